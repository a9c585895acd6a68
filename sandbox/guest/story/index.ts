import assert from "node:assert/strict";
import path from "node:path";
import type { RunOptions, RunResult } from "../..";

export const STORY_PROGRAM = path.join(__dirname, "program");

/** A stack of the story's program, in the sandbox or on AWS. */
export interface StoryStack {
  run(args: string[], options?: Pick<RunOptions, "onOutput">): Promise<RunResult>;
}

export interface Audience {
  /** Told what comes next, and what has been shown. */
  narrate(sentence: string): void;
  /** Given what Pulumi prints, as it comes. */
  onOutput(chunk: string): void;
  /** Called after each `up`, for checks that need more than Pulumi. */
  inspect?(host: HostState): Promise<void>;
}

export interface HostState {
  readonly sizeGiB: number;
  readonly instanceId: string;
  readonly volumeIds: { data: string };
  readonly bootOutputs: { release: string; note: string; dataMiB: string };
}

/** Boots a host, grows its volume, replaces it, finds its data again, and survives a bad edit. Throws if any of that is not so. */
export async function tellStory(stack: StoryStack, audience: Audience): Promise<void> {
  audience.narrate("1. Create a host. Its script leaves a note on the data volume, and `up` shows the boot.");
  const first = await deploy(stack, audience, { release: 1, sizeGiB: 1 });
  const { note } = first.bootOutputs;
  assert.match(note, /^release 1 was here, \w{8}$/);
  assert.ok(first.output.includes(`Left a note on the data volume: ${note}`), "`up` did not show the boot.");

  audience.narrate("2. Grow the volume from 1 to 2 GiB. The host keeps running.");
  const grown = await deploy(stack, audience, { release: 1, sizeGiB: 2 });
  assert.equal(grown.instanceId, first.instanceId, "Growing the volume replaced the host.");

  audience.narrate("3. Edit the script. A new instance boots while the old one runs, and takes over its volume.");
  const second = await deploy(stack, audience, { release: 2, sizeGiB: 2 });
  assert.notEqual(second.instanceId, first.instanceId, "The edit did not replace the host.");
  assert.equal(second.bootOutputs.release, "2", "The edited script did not run.");
  assert.equal(second.volumeIds.data, first.volumeIds.data, "The volume was replaced.");
  assert.equal(second.bootOutputs.note, note, "The note is gone.");
  assert.ok(Number(second.bootOutputs.dataMiB) > 1800, "The file system did not grow.");

  audience.narrate(
    `${second.instanceId} read the note that ${first.instanceId} left: "${note}". ` +
      `The file system grew from ${first.bootOutputs.dataMiB} to ${second.bootOutputs.dataMiB} MiB.`,
  );

  audience.narrate("4. Make a bad edit. The new instance fails, gives the volume back, and starts the old one again.");
  await configure(stack, { release: "broken", sizeGiB: 2 });
  const bad = await stack.run(["up", "--yes", "--skip-preview"], { onOutput: audience.onOutput });
  assert.notEqual(bad.code, 0, "`up` did not fail.");
  assert.ok(bad.output.includes("There is no release broken"), "`up` did not show why the boot failed.");
  assert.match(bad.output, new RegExp(`${second.instanceId} .* serves again`), "The old instance does not serve.");
  audience.narrate(`${second.instanceId} has survived the bad edit, and its readyWhen has found the note again.`);
}

export async function destroyStory(stack: StoryStack, audience: Audience): Promise<void> {
  audience.narrate("Destroy everything.");
  await pulumi(stack, ["destroy", "--yes", "--skip-preview"], audience);
}

async function deploy(
  stack: StoryStack,
  audience: Audience,
  { release, sizeGiB }: { release: number; sizeGiB: number },
): Promise<HostState & { output: string }> {
  await configure(stack, { release, sizeGiB });
  const { output } = await pulumi(stack, ["up", "--yes", "--skip-preview"], audience);
  const { stdout } = await pulumi(stack, ["stack", "output", "--json"]);
  const host = { ...JSON.parse(stdout), sizeGiB, output };
  await audience.inspect?.(host);
  return host;
}

async function configure(stack: StoryStack, config: Record<string, string | number>): Promise<void> {
  await pulumi(stack, ["config", "set-all", ...Object.entries(config).map((pair) => `--plaintext=${pair.join("=")}`)]);
}

async function pulumi(stack: StoryStack, args: string[], audience?: Audience): Promise<RunResult> {
  const result = await stack.run(args, { onOutput: audience?.onOutput });
  if (result.code === 0) return result;
  throw new Error(`\`pulumi ${args[0]}\` failed${audience ? "." : `:\n${result.output}`}`);
}
