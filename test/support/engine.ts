import assert from "node:assert/strict";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import Mocha from "mocha";
import { loadOptions } from "mocha/lib/cli/options";
import pLimit from "p-limit";
import { type Deployment, type RunResult, type Sandbox, startSandbox } from "../../sandbox";

const SCENARIO_MINUTES = Number(process.env.EC2_HOST_SCENARIO_MINUTES) || 20;
const limit = pLimit(Number(process.env.EC2_HOST_SCENARIOS) || os.availableParallelism() + 1);
const options = loadOptions(process.argv.slice(2));
const bodies = new Map<Mocha.Test, (sandbox: Sandbox) => Promise<unknown>>();
const runs = new Map<Mocha.Test, Promise<unknown>>();
const ENGINE_TOO_OLD = Symbol();
let shared: Promise<Sandbox> | undefined;

/** The one sandbox of this mocha run. */
export function sharedSandbox(): Promise<Sandbox> {
  shared ??= startSandbox();
  return shared;
}

/**
 * Like `it`, but scenarios run side by side, each once the `before` hooks of its suites have run. They share an AWS
 * account, so each makes its own resources. `beforeEach` and `afterEach` do not line up with them.
 */
export function scenario(title: string, body: (sandbox: Sandbox) => Promise<unknown>): void {
  const test = it(title, async function () {
    start(test);
    for (const other of bodies.keys()) if (isSelected(other) && isPrepared(other.parent, test)) start(other);
    if ((await runs.get(test)) === ENGINE_TOO_OLD) this.skip();
  }).timeout(0); // it may wait long for its turn
  bodies.set(test, body);
}

/** A scenario for what older engines lack. On those it is reported as skipped. */
export function scenarioSince(version: string, title: string, body: (sandbox: Sandbox) => Promise<unknown>): void {
  scenario(`${title} (needs Pulumi ${version} on the PATH)`, async (sandbox) =>
    sandbox.pulumiIsAtLeast(version) ? body(sandbox) : ENGINE_TOO_OLD,
  );
}

/**
 * Engines before 3.135, such as conda-forge's, write a state that they themselves find invalid while they resume a
 * delete-first replacement. It is whole again by the end of the update.
 */
export function leniency(sandbox: Sandbox): string[] {
  return sandbox.pulumiIsAtLeast("3.135.0") ? [] : ["--disable-integrity-checking"];
}

/** Returns the run if it succeeded, and otherwise fails with its output. */
export function succeeded<T extends RunResult>(run: T): T {
  assert.equal(run.code, 0, run.output);
  return run;
}

/** The codes in a run's errors, each once. */
export function codesOf({ diagnostics }: Deployment): string[] {
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  return [...new Set(errors.join("\n").match(/(?<=\s\[)[a-z][a-z\d]*(?:-[a-z\d]+)*(?=\])/g))].sort();
}

/** Requires a failure with no stack trace. Each text is a code that it must have, and a pattern checks a detail. */
export function failed(run: Deployment, ...expected: (string | RegExp)[]): Deployment {
  assert.notEqual(run.code, 0, run.output);
  assert.doesNotMatch(run.output, /\n\s+at |Traceback|error serializing|promise leak/);
  for (const each of expected) {
    if (typeof each === "string") assert.ok(codesOf(run).includes(each), `No [${each}] in:\n${run.output}`);
    else assert.match(run.output, each);
  }
  return run;
}

export function warningsOf({ diagnostics }: Deployment): string {
  return diagnostics.flatMap(({ severity, message }) => (severity === "warning" ? message : [])).join("");
}

function start(test: Mocha.Test): void {
  if (runs.has(test)) return;
  const run = limit(async () => Promise.race([bodies.get(test)?.(await sharedSandbox()), timeUp()]));
  run.catch(() => {}); // reported when mocha reaches that test
  runs.set(test, run);
}

async function timeUp(): Promise<never> {
  await sleep(SCENARIO_MINUTES * 60_000, undefined, { ref: false });
  throw new Error(`The scenario took over ${SCENARIO_MINUTES} minutes (EC2_HOST_SCENARIO_MINUTES).`);
}

/** Whether the `before` hooks of `suite` and those around it have all run, given that mocha has reached `current`. */
function isPrepared(suite: Mocha.Suite | undefined, current: Mocha.Test): boolean {
  for (let around = current.parent; around; around = around.parent) if (around === suite) return true;
  return suite?.getHooks("beforeAll").length === 0 && isPrepared(suite.parent, current);
}

/** Mocha does not tell a test which others `--grep` or `--fgrep` picked, so this asks its option parser again. */
function isSelected(test: Mocha.Test): boolean {
  const { grep, fgrep, invert } = options;
  if (test.isPending()) return false;
  if (!grep && !fgrep) return true;
  const pattern = new Mocha({ grep, fgrep }).options.grep as RegExp;
  return pattern.test(test.fullTitle()) !== Boolean(invert);
}

after(async () => {
  limit.clearQueue();
  await (await shared)?.stop();
});
