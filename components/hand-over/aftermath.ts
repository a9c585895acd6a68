// What to say after a replacement that did not succeed: who serves, or how to bring the old instance back.
import { asText, snapshotLine } from "../agent/explain";
import { startCommand } from "../instance/states";
import { type Holdings, isServing } from "./holdings";
import { failureOf } from "./retry";
import type { Pending } from "./standing";

export interface Aftermath extends Pending, Holdings {
  readonly region: string;
  /** Whether the old instance's `readyWhen` has passed since it was started again. Missing if it cannot tell. */
  readonly isReady?: boolean;
  /** The old instance's public address now. */
  readonly publicIp?: string;
}

export function describeAftermath(after: Aftermath): string[] {
  const snapshots = Object.entries(after.lastReport?.handOver?.snapshots ?? {});
  return [...whoServes(after), ...snapshots.map(([volumeId, snapshotId]) => snapshotLine(volumeId, snapshotId))];
}

function whoServes(after: Aftermath): string[] {
  const { id, served, old, lastReport } = after;
  const { stage, stoppedAt = 0, obstacle } = lastReport?.handOver ?? {};
  if (old === "terminated")
    return [`${served.id}, which served before, has been terminated, so there is no going back.`];
  const hasAll = after.away.length === 0 && !after.lacksAddress;
  const hasBegun = Boolean(stage) && stage !== "preparing" && stage !== "checking";
  if (isServing(after) && !stoppedAt) return [`${served.id} still serves, and was not touched.`];
  if (isServing(after) && stage !== "taking") return servesAgain(after);
  if (hasAll && !stoppedAt && !served.mustStart) {
    const fact = `${served.id} has all that it had. It was stopped before, and stays so. To start it:`;
    return [fact, `  ${startCommand(served.id, after.region)}`];
  }
  const isAtWork = hasBegun && after.successor === "running" && (stage === "returning" || !failureOf(after, "running"));
  const isKept = stage === "starting" && after.handOver?.rollback === false;
  const cause = obstacle
    ? `${id} could not give everything back (${asText(obstacle)}).`
    : isKept
      ? `rollback is false, so ${id} keeps the volumes.`
      : isAtWork
        ? `${id} goes on with the hand-over by itself, and pulumi up follows it if you run that again.`
        : `${id} did not finish the hand-over.`;
  const when = isKept ? "If the old software may run on the data as it is now, these" : "These";
  return [`${served.id} does not serve. ${cause}`, `${when} commands bring ${served.id} back:`, ...commands(after)];
}

function servesAgain({ served, isReady, publicIp }: Aftermath): string[] {
  const checked = isReady ? "It serves again: its readyWhen has passed." : "Its readyWhen has not passed, so check it.";
  const readiness = isReady === undefined ? "That it serves was not verified, as it reports no readyWhen." : checked;
  const hasMoved = publicIp && served.publicIp && publicIp !== served.publicIp;
  return [
    `${served.id} has all that it had, and was started again. ${readiness}`,
    ...(hasMoved ? [`Its public address is now ${publicIp}. The stack's outputs still have ${served.publicIp}.`] : []),
  ];
}

/** Nothing is detached from a running instance, and the old one boots only when it has all its volumes. */
function commands({ id, served, old, successor, away, lacksAddress, region }: Aftermath): string[] {
  const ec2 = (command: string, options: string): string => `  aws ec2 ${command} --region ${region} ${options}`;
  const holders = away.flatMap(({ holder }) => holder ?? []);
  const awake = [successor === "running" && id, ...holders, (away.length > 0 || old === "stopped") && served.id];
  const instances = `--instance-ids ${[...new Set(awake.filter(Boolean))].join(" ")}`;
  const volumes = `--volume-ids ${away.map(({ volumeId }) => volumeId).join(" ")}`;
  const address = `--allocation-id ${served.allocationId} --instance-id ${served.id} --allow-reassociation`;
  return [
    awake.some(Boolean) && [ec2("stop-instances", instances), ec2("wait instance-stopped", instances)],
    away.filter(({ holder }) => holder).map(({ volumeId }) => ec2("detach-volume", `--volume-id ${volumeId}`)),
    away.length > 0 && ec2("wait volume-available", volumes),
    away.map((each) =>
      ec2("attach-volume", `--volume-id ${each.volumeId} --instance-id ${served.id} --device ${each.device}`),
    ),
    away.length > 0 && ec2("wait volume-in-use", volumes),
    lacksAddress && ec2("associate-address", address),
    `  ${startCommand(served.id, region)}`,
  ].flatMap((lines) => lines || []);
}
