import { setTimeout as sleep } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import type { Host } from "../host";
import type { Attachment } from "../lookups/instances";
import { attachedTo } from "../lookups/volumes";
import { type Refusal, refusal, refuseIfAny } from "../refusal";
import { knownValue } from "../sdk/unknown";
import { type CreatedVolume, formerNames } from "./create";

const POLL_MS = 2000;

/**
 * Resolves once the agent has detached the volumes that leave the host, so that their devices are free and Pulumi
 * may delete them. Rejects as soon as `verdict` does.
 */
export async function waitForRelease(
  host: Host,
  leaving: readonly Attachment[],
  instance: aws.ec2.Instance,
  verdict: Promise<unknown>,
): Promise<void> {
  if (leaving.length === 0 || host.operation !== "update") return;
  const instanceId = await knownValue(instance.id);
  if (!instanceId) return;
  const { bootTimeoutMinutes } = host.values;
  const failure = verdict.then(() => new Promise<never>(() => {}));
  const deadline = Date.now() + bootTimeoutMinutes * 60_000;
  let ids = leaving.map(({ volumeId }) => volumeId);
  while (Date.now() < deadline) {
    ids = await Promise.race([attachedTo(host, instanceId, ids), failure]);
    if (ids.length === 0) return;
    await Promise.race([sleep(POLL_MS), failure]);
  }
  const explain = (id: string): Refusal =>
    refusal(
      "volume-still-attached",
      `${id} is still attached after ${bootTimeoutMinutes} minutes, and nothing was deleted. Stop what uses it on the host, and run pulumi up again. If it is not mounted, first run:`,
      `  aws ec2 detach-volume --volume-id ${id}`,
    );
  refuseIfAny(host, ids.map(explain));
}

export function attachVolumes(
  { name, parent }: Host,
  volumes: readonly CreatedVolume[],
  instance: aws.ec2.Instance,
  after: pulumi.Resource[],
): aws.ec2.VolumeAttachment[] {
  const { attachment } = childNames(name);
  return volumes.map(
    ({ planned, id }) =>
      new aws.ec2.VolumeAttachment(
        attachment(planned.slug),
        // Detaching a mounted volume hangs, or damages it. The agent or a clean shutdown lets go instead.
        { instanceId: instance.id, volumeId: id, deviceName: planned.deviceName, skipDestroy: true },
        { parent, dependsOn: after, aliases: formerNames(planned, attachment) },
      ),
  );
}
