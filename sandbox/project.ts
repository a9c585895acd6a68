import fs from "node:fs";
import path from "node:path";
import { parse, stringify } from "yaml";

/**
 * Writes a Pulumi.yaml in `folder` whose `main` is the program. The engine then runs the program in the program's own
 * folder, but keeps the stack's configuration in ours.
 */
export function writeProject(folder: string, program: string, name?: string): void {
  const source = fs.realpathSync(program);
  const project = fs.statSync(source).isDirectory()
    ? parse(fs.readFileSync(path.join(source, "Pulumi.yaml"), "utf8"))
    : { name: "project", runtime: { name: "nodejs", options: { typescript: source.endsWith(".ts") } } };
  const main = path.relative(folder, path.resolve(source, project.main ?? "."));
  fs.writeFileSync(path.join(folder, "Pulumi.yaml"), stringify({ ...project, name: name ?? project.name, main }));
}
