// What an update does when its new instance has not booted well, before it fails.
import { setTimeout as sleep } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { readReport } from "../agent/monitor";
import { isGoodBoot } from "../agent/protocol";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { describeInstance, stateOf } from "../lookups/instances";
import { describeRefusal, refusal } from "../refusal";
import { plainError } from "../sdk/errors";
import { resolved } from "../sdk/unknown";
import { describeAftermath } from "./aftermath";
import { type Holdings, isServing, readHoldings } from "./holdings";
import type { Pending } from "./standing";

const POLL_MS = 1000;
const WHAT_NEXT =
  "No other edit reaches the host until a new instance has booted well. Mend the edit or undo it, and run pulumi up.";
const UNKNOWN_AFTERMATH = "AWS did not say which instance serves. Run pulumi up again to find out.";

/** Gives the error again, with who serves now. */
export async function withAftermath(host: Host, before: Pending, region: string, error: unknown): Promise<unknown> {
  if (!(error instanceof pulumi.ResourceError) || host.operation !== "update") return error;
  const lines = await lookAfter(host, before, region).catch(() => [UNKNOWN_AFTERMATH]);
  if (!lines) return error;
  return plainError(host.parent, `${error.message}\n${describeRefusal(refusal("replacement-failed", ...lines))}`);
}

async function lookAfter(host: Host, before: Pending, region: string): Promise<string[] | undefined> {
  const pending = { ...before, lastReport: await readReport(host, before.report) };
  if (isGoodBoot(pending.lastReport)) return undefined;
  const holdings = await readHoldings(host, pending);
  const [isReady] = await Promise.all([
    isServing(holdings) ? awaitReadiness(host, pending, before) : undefined,
    stopEarlierFailures(host, pending, holdings),
  ]);
  const { publicIp } = (await describeInstance(host, pending.served.id)) ?? {};
  return [...describeAftermath({ ...pending, ...holdings, region, isReady, publicIp }), WHAT_NEXT];
}

/** The old instance's agent tries its own `readyWhen` after each boot. */
async function awaitReadiness(
  host: Host,
  { served, lastReport }: Pending,
  before: Pending,
): Promise<boolean | undefined> {
  const stoppedAt = lastReport?.handOver?.stoppedAt;
  if (!stoppedAt || !served.report) return undefined;
  const hasWaitedBefore = before.lastReport?.handOver?.stage === "failed";
  const deadline = Date.now() + (hasWaitedBefore ? 0 : host.values.bootTimeoutMinutes * 60_000);
  for (let round = 0; ; round++) {
    const readyAt = (await readReport(host, served.report))?.readyAt;
    if (!readyAt) return undefined;
    if (readyAt > stoppedAt || Date.now() >= deadline) return readyAt > stoppedAt;
    if (round === 0) void pulumi.log.info(`waiting for ${served.id} to be ready again`, host.parent, undefined, true);
    await sleep(POLL_MS);
  }
}

/** Only the newest instance that failed stays running, for inspection. The others are deleted with the old one. */
async function stopEarlierFailures(host: Host, { served, predecessors }: Pending, { away }: Holdings): Promise<void> {
  const spared = [served.id, ...away.map(({ holder }) => holder)];
  const stops = predecessors.map(async (instanceId) => {
    if (spared.includes(instanceId) || (await stateOf(host, instanceId)) !== "running") return;
    const name = childNames(host.name).stoppedInstance(instanceId);
    const options = { parent: host.parent, protect: false };
    await resolved(new aws.ec2transitgateway.InstanceState(name, { instanceId, state: "stopped" }, options).urn);
  });
  await Promise.all(stops);
}
