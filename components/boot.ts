import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { type ConnectArgs, connectAgent } from "./agent/connect";
import type { PreparedAgent } from "./agent/prepare";
import type { CheckedHost } from "./arguments/check";
import { createDestroyGuard, protectsAnything } from "./destroy-guard";
import { withAftermath } from "./hand-over/failure";
import { confirmLetGo, keepPredecessors, noVerdict } from "./hand-over/predecessors";
import { createRecoveryAlarm } from "./instance/alarm";
import { confirmLaunch, type Launched } from "./instance/confirm";
import { allocateElasticIp, associateElasticIp, type ElasticIp } from "./network/address";
import type { Plan } from "./plan";
import type { History } from "./records/open";
import { refuse } from "./refusal";
import { derivedFrom, known, resolved, UNKNOWN } from "./sdk/unknown";
import { attachVolumes, waitForRelease } from "./volumes/attach";
import { confirmAttachments } from "./volumes/confirm";
import type { CreatedVolume } from "./volumes/create";
import { renameReplacedVolumes } from "./volumes/replaced";
import { announceSnapshots, takeSnapshots } from "./volumes/snapshots";

export interface Children {
  readonly history: History;
  readonly instance: aws.ec2.Instance;
  readonly agent?: PreparedAgent;
  readonly volumes: readonly CreatedVolume[];
  /** Those that the instance does not depend on. */
  readonly others: readonly pulumi.Resource[];
}

export interface AfterBoot {
  /** False if the engine failed or skipped a child, and went on. */
  readonly isReady: boolean;
  readonly instanceId: pulumi.Output<string>;
  readonly amiId: pulumi.Output<string>;
  readonly privateIp: pulumi.Output<string>;
  readonly publicIp: pulumi.Output<string>;
  readonly bootOutputs: pulumi.Output<Record<string, string>>;
}

/** Ties the rest of the host to its instance, and resolves once that has booted well. */
export async function bootHost(host: CheckedHost, plan: Plan, children: Children): Promise<AfterBoot> {
  const { history, instance, agent, volumes } = children;
  const region = known(history.identity.region) ?? "";
  const address = allocateElasticIp(host);
  let { pending } = plan.replacement;
  try {
    const launched = await confirmLaunch(host, history.identity, plan.instance, {
      ...{ instance, agent, volumes, allocationId: address?.allocationId },
      ...{ plan: plan.replacement, childIds: plan.childIds.stored, records: history.records, last: history.last },
    });
    if (launched.id) pending = launched.pending;
    if (launched.id && !launched.handOver) {
      const things = { volumes, allocationId: address?.allocationId };
      await confirmLetGo(host, launched.predecessors, things, { reason: plan.replacement.mode.reason, region });
    }
    return await tieToInstance(host, plan, children, { launched, address, region });
  } catch (error) {
    throw pending ? await withAftermath(host, pending, region, error) : error;
  }
}

interface Ties {
  readonly launched: Launched;
  readonly address?: ElasticIp;
  readonly region: string;
}

async function tieToInstance(host: CheckedHost, plan: Plan, children: Children, ties: Ties): Promise<AfterBoot> {
  const { instance, agent, volumes } = children;
  const { launched, address, region } = ties;
  const { keepsOld } = plan.replacement;
  // The provider must not tie anything to an instance that has yet to take over, or that the engine failed to launch.
  const isHeldBack = launched.pending
    ? launched.handOver || (!address && volumes.length === 0)
    : !launched.id && keepsOld;
  const connect = () => ({
    association: address && associateElasticIp(host, address, instance),
    alarm: createRecoveryAlarm(host, instance),
  });
  const early = isHeldBack && host.operation === "update" ? undefined : connect();
  const snapshots = takeSnapshots(host, volumes, instance, launched.snapshots);
  // The host would wait for its volumes, and give up, while a large snapshot is made.
  if (!launched.isSame) await announceSnapshots(host, snapshots);
  const connected = agent && (await connectAgent(host, agent, connectArgs(host, plan, children, launched)));
  const verdict = Promise.resolve(connected?.outputs);
  await waitForRelease(host, plan.volumes.leaving, instance, verdict);
  // The agent can only let go of a volume that its settings have listed.
  const settings = (): pulumi.Resource[] => [launched.record, ...(connected?.resources() ?? []), ...snapshots];
  const guard = (rest: (pulumi.Resource | undefined)[]) => {
    const all = [...settings(), ...children.others, ...rest].filter((child) => child !== undefined);
    return resolved(createDestroyGuard(host, plan.protection, all).urn);
  };
  if (!early) await awaitTakeOver(host, verdict, () => (protectsAnything(plan.protection) ? undefined : guard([])));
  const { association, alarm } = early ?? connect();
  const attachments = attachVolumes(host, volumes, instance, settings());
  const [boot, tags] = await Promise.allSettled([
    Promise.all([verdict, confirmAttachments(host, attachments)]),
    renameReplacedVolumes(host, volumes),
  ]);

  // After the boot, good or bad, since its long name would take the terminal's room for the boot's lines.
  await guard([association, alarm, ...attachments, ...(tags.status === "fulfilled" ? tags.value : [])]);
  if (boot.status === "rejected") throw boot.reason;
  if (tags.status === "rejected") throw tags.reason;
  const [outputs] = boot.value;
  const isReady = Boolean(agent ? outputs : launched.id);
  await keepPredecessors(host, launched, isReady, region);

  const shown = agent && host.values.waitForBoot ? (outputs ?? (pulumi.runtime.isDryRun() ? UNKNOWN : {})) : {};
  return {
    isReady,
    instanceId: instance.id,
    amiId: instance.ami,
    privateIp: instance.privateIp,
    publicIp: address?.publicIp ?? association?.publicIp ?? instance.publicIp,
    // If they depended on the report, deleting it would take their users along before the new host has booted.
    bootOutputs: pulumi.unsecret(derivedFrom<Record<string, string>>(instance.id, shown)),
  };
}

function connectArgs(host: CheckedHost, plan: Plan, children: Children, launched: Launched): ConnectArgs {
  const { id, isSame, predecessors, pending, handOver, record } = launched;
  return {
    instance: children.instance,
    volumes: children.volumes,
    isFormat1: children.history.isFormat1,
    isKnownInstance: isSame,
    isVolumeLeaving: plan.volumes.leaving.length > 0 && !pending,
    waits: host.values.waitForBoot || predecessors.length > 0,
    handOver,
    record,
    isPending: pending !== undefined,
    keepsOld: plan.replacement.mode.kind !== "delete first" && (predecessors.length > 0 || !id),
  };
}

/**
 * A guard that is registered now would not depend on the old instance's attachments and address, so a protected one
 * stays as it is. `liftGuard` lets a host be destroyed after a failure, once its protection is off.
 */
async function awaitTakeOver(host: CheckedHost, verdict: Promise<unknown>, liftGuard: () => unknown): Promise<void> {
  try {
    if (!(await verdict)) refuse(host, noVerdict("the old one must stay"));
  } catch (error) {
    await liftGuard();
    throw error;
  }
}
