import fs from "node:fs";
import path from "node:path";
import { parse, stringify } from "yaml";
import type { Json } from "./cloud";
import type { Tools } from "./tools";

export const STAND_IN_FOLDER = path.join(__dirname, "bin");

/** The `plugins` of a Pulumi.yaml, by kind. */
type Plugins = Record<string, { name: string; path: string }[]>;

/** The plugins that `tools` lack. With no version given, each serves whichever version a program asks for. */
export function standIns({ hasLanguageHosts, terraformProvider }: Tools): Plugins {
  const standIn = (name: string) => [{ name, path: STAND_IN_FOLDER }];
  return {
    ...(terraformProvider ? { providers: standIn("aws") } : {}),
    ...(hasLanguageHosts ? {} : { languages: standIn("nodejs"), analyzers: standIn("policy") }),
  };
}

/**
 * Writes a Pulumi.yaml in `folder` whose `main` is the program. The engine then runs the program in the program's own
 * folder, but keeps the stack's configuration in ours.
 */
export function writeProject(folder: string, program: string, name?: string, plugins: Plugins = {}): void {
  const source = fs.realpathSync(program);
  const project = fs.statSync(source).isDirectory()
    ? readProject(source)
    : { name: "project", runtime: { name: "nodejs", options: { typescript: source.endsWith(".ts") } } };
  project.name = name ?? project.name;
  project.main = path.relative(folder, path.resolve(source, project.main ?? "."));
  for (const [kind, ours] of Object.entries(plugins)) {
    project.plugins = { ...project.plugins, [kind]: [...(project.plugins?.[kind] ?? []), ...ours] };
  }
  fs.writeFileSync(path.join(folder, "Pulumi.yaml"), stringify(project));
}

/** The project file, with the paths that start at its folder made absolute. */
function readProject(source: string): Json {
  const project = parse(fs.readFileSync(path.join(source, "Pulumi.yaml"), "utf8"));
  const local = (place: string): string => (place.startsWith(".") ? path.resolve(source, place) : place);
  const options = project.runtime?.options;
  if (options?.virtualenv) options.virtualenv = path.resolve(source, options.virtualenv);
  for (const plugin of Object.values<Plugins[string]>(project.plugins ?? {}).flat()) {
    plugin.path = path.resolve(source, plugin.path);
  }
  for (const [name, spec] of Object.entries<Json>(project.packages ?? {})) {
    project.packages[name] = typeof spec === "string" ? local(spec) : { ...spec, source: local(spec.source) };
  }
  return project;
}
