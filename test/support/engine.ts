import assert from "node:assert/strict";
import os from "node:os";
import pLimit from "p-limit";
import { type RunResult, type Sandbox, startSandbox } from "../../sandbox";

const SCENARIO_TIMEOUT_MS = 20 * 60_000;
const limit = pLimit(Number(process.env.EC2_HOST_SCENARIOS) || os.availableParallelism() + 1);
const bodies = new Map<Mocha.Test, (sandbox: Sandbox) => Promise<unknown>>();
const runs = new Map<Mocha.Test, Promise<unknown>>();
let shared: Promise<Sandbox> | undefined;

/** The one sandbox of this mocha run. */
export function sharedSandbox(): Promise<Sandbox> {
  shared ??= startSandbox();
  return shared;
}

/**
 * Like `it`, but the scenarios of one `describe` run side by side, after its `before` hooks. They share an AWS
 * account, so each makes its own resources. `beforeEach` and `afterEach` do not line up with them.
 */
export function scenario(title: string, body: (sandbox: Sandbox) => Promise<unknown>): void {
  const test = it(title, async () => {
    for (const sibling of test.parent?.tests ?? []) if (sibling === test || isSelected(sibling)) start(sibling);
    await runs.get(test);
  }).timeout(SCENARIO_TIMEOUT_MS);
  bodies.set(test, body);
}

/** Returns the run if it succeeded, and otherwise fails with its output. */
export function succeeded<T extends RunResult>(run: T): T {
  assert.equal(run.code, 0, run.output);
  return run;
}

function start(test: Mocha.Test): void {
  const body = bodies.get(test);
  if (!body || runs.has(test)) return;
  const run = limit(async () => body(await sharedSandbox()));
  run.catch(() => {}); // reported when mocha reaches that test
  runs.set(test, run);
}

/** Mocha does not tell a test which others `--grep` or `--fgrep` picked, so this asks its option parser again. */
function isSelected(test: Mocha.Test): boolean {
  const { grep, fgrep, invert } = options;
  if (!grep && !fgrep) return true;
  const pattern = new Mocha({ grep, fgrep }).options.grep as RegExp;
  return pattern.test(test.fullTitle()) !== Boolean(invert);
}

const Mocha = require("mocha");
const options = require("mocha/lib/cli/options").loadOptions(process.argv.slice(2));

after(async () => {
  limit.clearQueue();
  await (await shared)?.stop();
});
