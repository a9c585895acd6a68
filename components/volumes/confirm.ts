import { setTimeout as sleep } from "node:timers/promises";
import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { known, resolved } from "../arguments/unknown";
import type { HostContext } from "../context";
import { readVolume, stillAttached } from "../live";
import type { VolumeRecord } from "../records";
import { refuse, refuseIfAny } from "../refusal";
import { unfinished } from "../unfinished";
import type { CreatedVolume } from "./create";
import { isModified } from "./plan";
import type { WantedVolume } from "./wanted";

const PATIENCE_SECONDS = 90;
const POLL_SECONDS = 3;

/**
 * Resolves once EC2 shows the volume as it is wanted. When EC2 refuses a modification, the provider saves the new
 * values in the state all the same, so the next update would otherwise succeed without asking EC2 again.
 */
export async function confirmModification(host: HostContext, id: string, volume: WantedVolume): Promise<string> {
  for (let waited = 0; ; waited += POLL_SECONDS) {
    const live = await readVolume(host.parent, id);
    if (!live || !isModified(volume, live)) return id;
    if (waited >= PATIENCE_SECONDS) {
      const fact = `${volume.path} has not changed: ${id} is still ${live.sizeGiB} GiB of ${live.type}.`;
      refuse(host, `${fact} After a modification that EC2 refused, run pulumi up --refresh to try it again.`);
    }
    await sleep(POLL_SECONDS * 1000);
  }
}

/** Resolves once the engine has done with each volume what the plan expected. Until then the instance must not change. */
export async function confirmVolumes(host: HostContext, volumes: readonly CreatedVolume[]): Promise<void> {
  if (pulumi.runtime.isDryRun()) return;
  refuseIfAny(host, (await Promise.all(volumes.map(surprises))).flat());
}

async function surprises({ planned: { path, kept, onDelete }, record }: CreatedVolume): Promise<string[]> {
  const stored = known(await resolved(record.insecureValue));
  // Resources that --target leaves out have no outputs.
  if (!stored) return [];
  const recorded: VolumeRecord = JSON.parse(stored);
  if (kept && recorded.id !== kept.id) return [unfinished(`${path} is now ${recorded.id} in place of ${kept.id}`)];
  return recorded.onDelete === onDelete ? [] : [unfinished(`${path}.onDelete is not recorded yet`)];
}

/** If a volume's removal is taken back after it was detached, the engine sees nothing to attach. */
export async function confirmAttachments(host: HostContext, made: readonly aws.ec2.VolumeAttachment[]): Promise<void> {
  if (pulumi.runtime.isDryRun()) return;
  const pairs = pulumi.output(made.map(({ instanceId, volumeId }) => ({ instanceId, volumeId })));
  const attachments = known(await resolved(pairs))?.filter(({ instanceId }) => known(instanceId)) ?? [];
  if (!attachments[0]) return;
  const ids = attachments.map(({ volumeId }) => volumeId);
  const attached = await stillAttached(host.parent, attachments[0].instanceId, ids);
  const explain = (id: string): string => `${id} has been detached. Run pulumi up --refresh to attach it again.`;
  refuseIfAny(host, ids.filter((id) => !attached.includes(id)).map(explain));
}
