import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import execa from "execa";

const ROOT = join(__dirname, "../..");

/** The commit of each stored format. */
export const FORMAT_1 = "53a01b5";

const built = new Map<string, Promise<string>>();

/** The folder of the package as it was at a commit, built from this clone's history with today's dependencies. */
export function packageAt(commit: string): Promise<string> {
  const building = built.get(commit) ?? build(commit);
  built.set(commit, building);
  return building;
}

async function build(commit: string): Promise<string> {
  const folder = fs.mkdtempSync(join(tmpdir(), "ec2-host-release-"));
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  const archive = await execa("git", ["archive", commit], {
    cwd: ROOT,
    encoding: null,
    stripFinalNewline: false,
  }).catch(() => {
    throw new Error(`Upgrades are tested from commit ${commit}, which this clone lacks. Run: git fetch --unshallow`);
  });
  await execa("tar", ["-x"], { cwd: folder, input: archive.stdout });
  fs.symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  await execa(process.execPath, ["--require", "tsx/cjs", "scripts/build.ts", "library"], { cwd: folder });
  return join(folder, "dist/index.js");
}
