import assert from "node:assert/strict";
import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { build } from "../../../scripts/build";

let scratch: string;
/** The built command. It is far from any node_modules, so it can load only what is bundled. */
export let cli: string;

export const GOOD = "#cloud-config\npackages: [nginx]\n";
/** cloud-init drops this: line 3 is indented with a tab. */
export const TABBED = "#cloud-config\nruncmd:\n\t- echo hunter2\n";

/** Call inside `describe`. The command is built once for the whole run. */
export function useCommand() {
  before(async () => {
    if (scratch) return;
    scratch = mkdtempSync(path.join(tmpdir(), "ec2-host-cli-"));
    process.on("exit", () => rmSync(scratch, { recursive: true }));
    await build("command", scratch);
    cli = path.join(scratch, "dist/cli.js");
  });
}

/** A new folder with these files, and ways to run the command in it. Objects are written as JSON. */
export function project(files: Record<string, string | object> = {}) {
  const folder = mkdtempSync(path.join(scratch, "project-"));
  const at = (name: string) => path.join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(at(name)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(at(name), isRaw ? content : JSON.stringify(content, null, 4));
  }
  const run = (args: string[], options: SpawnSyncOptions = {}) => {
    const result = spawnSync(process.execPath, [cli, ...args], { cwd: folder, env: {}, ...options });
    return {
      status: result.status,
      bytes: result.stdout,
      stdout: String(result.stdout),
      stderr: String(result.stderr),
    };
  };
  const json = (args: string[], options?: SpawnSyncOptions) =>
    JSON.parse(run([...args, "--format", "json"], options).stdout);
  return { folder, at, run, json };
}

export function assertRefused({ status, stderr }: { status: number | null; stderr: string }, message: RegExp) {
  assert.match(stderr, /^ec2-host: [^\n]+\n$/);
  assert.match(stderr, message);
  assert.equal(status, 2);
}
