// The package as users get it, made once per run from a copy of the working tree, outside the checkout.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import execa from "execa";

export const ROOT = join(__dirname, "../..");
export const FIXTURES = join(__dirname, "fixtures");
export const manifest = require("../../package.json");

/** Without the checkout's tools, which `npm run` puts there and a user does not have. */
export const PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);

function once(make) {
  let made: unknown;
  return () => (made ??= make());
}

export const scratch = once(() => {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ec2-host package ")));
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
});

export async function run(cwd, command, args, env = {}) {
  return (await execa(command, args, { cwd, env: { PATH, ...env } })).stdout;
}

export function install(cwd, args = [], env = {}) {
  return run(cwd, "npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", ...args], env);
}

export const gitUrl = once(async () => {
  const folder = join(scratch(), "repository");
  const files = await run(ROOT, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter((file) => file && fs.existsSync(join(ROOT, file)))) {
    fs.mkdirSync(dirname(join(folder, file)), { recursive: true });
    fs.copyFileSync(join(ROOT, file), join(folder, file));
  }
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((s) => ["-c", s]);
  for (const args of [["init"], ["add", "--all"], [...settings, "commit", "--message=release"]]) {
    await run(folder, "git", args);
  }
  return pathToFileURL(folder).href;
});

/** All that `pulumi package add` does before it starts a plugin: a clone, then `npm install`. */
export async function clonePlugin(name) {
  await run(scratch(), "git", ["clone", await gitUrl(), name]);
  const folder = join(scratch(), name);
  await install(folder, ["--prefer-offline"]);
  return folder;
}

export const pluginFolder = once(() => clonePlugin("plugin"));

/** The install has just run the same `prepare` that packing would. */
export const tarball = once(async () => {
  const args = ["pack", "--json", "--ignore-scripts", "--pack-destination", scratch()];
  const [{ filename, files }] = Object.values(JSON.parse(await run(await pluginFolder(), "npm", args)));
  return { file: join(scratch(), filename), paths: files.map(({ path }) => path).sort() };
});
