import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { connectAgent } from "./agent/connect";
import type { PreparedAgent } from "./agent/prepare";
import type { CheckedHost } from "./arguments/check";
import { createDestroyGuard } from "./destroy-guard";
import { createRecoveryAlarm } from "./instance/alarm";
import { confirmLaunch, type Launched } from "./instance/confirm";
import { startCommand } from "./instance/states";
import { findInstances, stateOf } from "./lookups/instances";
import { createElasticIp } from "./network/address";
import type { Plan } from "./plan";
import type { History } from "./records/open";
import { refusal, refuse } from "./refusal";
import { derivedFrom, known, resolved, UNKNOWN } from "./sdk/unknown";
import { attachVolumes, waitForRelease } from "./volumes/attach";
import { confirmAttachments } from "./volumes/confirm";
import type { CreatedVolume } from "./volumes/create";
import { renameReplacedVolumes } from "./volumes/replaced";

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
  const { leaving } = plan.volumes;
  const launched = await confirmLaunch(host, history.identity, plan.instance, instance, plan.childIds.stored);
  const address = createElasticIp(host, instance);
  const alarm = createRecoveryAlarm(host, instance);
  const connected =
    agent &&
    (await connectAgent(host, agent, {
      instance,
      isKnownInstance: launched.id !== undefined && launched.id === plan.instance.record?.id,
      isFormat1: history.isFormat1,
      volumes,
      isVolumeLeaving: leaving.length > 0,
      waits: host.values.waitForBoot || (await livePredecessors(host, launched)).length > 0,
    }));
  const verdict = Promise.resolve(connected?.outputs);
  await waitForRelease(host, leaving, instance, verdict);
  // The agent can only let go of a volume that its settings have listed.
  const settings = [launched.record, ...(connected?.resources ?? [])];
  const attachments = attachVolumes(host, volumes, instance, settings);
  const [boot, tags] = await Promise.allSettled([
    Promise.all([verdict, confirmAttachments(host, attachments)]),
    renameReplacedVolumes(host, volumes),
  ]);

  // After the boot, good or bad, since its long name would take the terminal's room for the boot's lines.
  const rest = [
    ...settings,
    address?.association,
    alarm,
    ...attachments,
    ...children.others,
    ...(tags.status === "fulfilled" ? tags.value : []),
  ];
  await resolved(
    createDestroyGuard(
      host,
      plan.protection,
      rest.filter((child) => child !== undefined),
    ).urn,
  );
  if (boot.status === "rejected") throw boot.reason;
  if (tags.status === "rejected") throw tags.reason;
  const [outputs] = boot.value;
  const isReady = Boolean(agent ? outputs : launched.id);
  await keepPredecessors(host, launched, isReady, known(history.identity.region) ?? "");

  const shown = agent && host.values.waitForBoot ? (outputs ?? (pulumi.runtime.isDryRun() ? UNKNOWN : {})) : {};
  return {
    isReady,
    instanceId: instance.id,
    amiId: instance.ami,
    privateIp: instance.privateIp,
    publicIp: address?.publicIp ?? instance.publicIp,
    // If they depended on the report, deleting it would take their users along before the new host has booted.
    bootOutputs: pulumi.unsecret(derivedFrom<Record<string, string>>(instance.id, shown)),
  };
}

function livePredecessors(host: CheckedHost, { predecessors }: Launched): Promise<string[]> {
  return findInstances(host, { "instance-id": predecessors });
}

/** Pulumi deletes a replaced instance at the end of any program that does not throw, whatever else has failed. */
async function keepPredecessors(
  host: CheckedHost,
  launched: Launched,
  isReady: boolean,
  region: string,
): Promise<void> {
  const kept = host.operation === "update" ? await livePredecessors(host, launched) : [];
  if (kept.length === 0) return;
  const stays = `so ${kept.join(" and ")} must stay.`;
  const { id } = launched;
  if (!isReady || !id) {
    const cause = `This update has not heard of a good boot from the new instance, ${stays}`;
    refuse(host, refusal("no-verdict", `${cause} Fix any other error, and run pulumi up again without --target.`));
  }
  if ((await stateOf(host, id)) === "running") return;
  const cause = `The new instance ${id} is not running, ${stays}`;
  refuse(host, refusal("no-verdict", `${cause} Start it, and run pulumi up again:`, `  ${startCommand(id, region)}`));
}
