import { setTimeout as sleep } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { resolved } from "../arguments/unknown";
import type { Host } from "../host";
import { stillAttached } from "../live";
import { refuseIfAny } from "../refusal";
import type { CreatedVolume } from "./create";
import type { Plan } from "./plan";

const POLL_MS = 2000;

/**
 * Resolves once the agent has detached the volumes that leave the host, so that their devices are free and Pulumi
 * may delete them. Rejects as soon as `verdict` does.
 */
export async function waitForRelease(
  host: Host,
  { leaving }: Plan,
  instance: aws.ec2.Instance,
  verdict: Promise<unknown>,
  timeoutMinutes: number,
): Promise<void> {
  if (leaving.length === 0 || pulumi.runtime.isDryRun()) return;
  const instanceId = (await resolved(instance.id)) as string;
  const failure = verdict.then(() => new Promise<never>(() => {}));
  const deadline = Date.now() + timeoutMinutes * 60_000;
  let ids = leaving.map(({ volumeId }) => volumeId);
  while (Date.now() < deadline) {
    ids = await Promise.race([stillAttached(host.parent, instanceId, ids), failure]);
    if (ids.length === 0) return;
    await Promise.race([sleep(POLL_MS), failure]);
  }
  const explain = (id: string): string =>
    `${id} is still attached after ${timeoutMinutes} minutes, and nothing was deleted. Stop what uses it on the host, ` +
    `and run pulumi up again. If it is not mounted, first run:\n  aws ec2 detach-volume --volume-id ${id}`;
  refuseIfAny(host, ids.map(explain));
}

export function attachVolumes(
  { name, parent }: Host,
  volumes: readonly CreatedVolume[],
  instance: aws.ec2.Instance,
  after: pulumi.Resource[],
): aws.ec2.VolumeAttachment[] {
  return volumes.map(
    ({ planned, id }) =>
      new aws.ec2.VolumeAttachment(
        `${name}-attachment-${planned.slug}`,
        // Detaching a mounted volume hangs, or damages it. The agent or a clean shutdown lets go instead.
        { instanceId: instance.id, volumeId: id, deviceName: planned.deviceName, skipDestroy: true },
        { parent, dependsOn: after },
      ),
  );
}
