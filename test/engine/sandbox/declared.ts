import { join } from "node:path";
import { succeeded } from "../../support/engine";

export const AMAZON_LINUX = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64";
export const PROGRAM = join(__dirname, "fixtures", "declared.js");

/** A stack whose resources each run lists afresh (see fixtures/declared.js). */
export async function declared(sandbox, options = {}) {
  const stack = await sandbox.stack({ program: PROGRAM, ...options });
  const run = (command, spec, more = {}) =>
    stack[command]({ skipPreview: command !== "preview", env: { SPEC: JSON.stringify(spec) }, ...more });
  return {
    stack,
    run,
    up: async (spec) => succeeded(await run("up", spec)),
    /** Such as { volume: "update size" }. */
    plan: async (spec) => changesOf(succeeded(await run("preview", spec))),
    stored: async (name) => (await stack.export()).deployment.resources.find(({ urn }) => urn.endsWith(`::${name}`)),
  };
}

export function changesOf({ changes }) {
  return Object.fromEntries(changes.map(({ name, op, diffs }) => [name, [op, ...diffs.toSorted()].join(" ")]));
}

export async function imageId({ aws }, Name = AMAZON_LINUX) {
  return (await aws("ssm", "get_parameter", { Name })).Parameter.Value;
}
