import fs from "node:fs";
import path from "node:path";
import { parse, stringify } from "yaml";

const BIN = path.join(__dirname, "bin");
const STAND_INS = {
  languages: [{ name: "nodejs", path: BIN }],
  analyzers: [{ name: "policy", path: BIN }],
  providers: [{ name: "aws", path: BIN }],
};

/**
 * Writes a Pulumi.yaml in `folder` whose `main` is the program. The engine then runs the program in the program's own
 * folder, but keeps the stack's configuration in ours.
 */
export function writeProject(folder: string, program: string, name: string | undefined, standIns: boolean): void {
  const source = fs.realpathSync(program);
  const project = fs.statSync(source).isDirectory()
    ? parse(fs.readFileSync(path.join(source, "Pulumi.yaml"), "utf8"))
    : { name: "project", runtime: { name: "nodejs", options: { typescript: source.endsWith(".ts") } } };
  const main = path.relative(folder, path.resolve(source, project.main ?? "."));
  const ours = { name: name ?? project.name, main, ...(standIns ? { plugins: STAND_INS } : {}) };
  fs.writeFileSync(path.join(folder, "Pulumi.yaml"), stringify({ ...project, ...ours }));
}
