import type * as aws from "@pulumi/aws";
import type { Host } from "../host";
import { attachedTo } from "../lookups/volumes";
import type { VolumeRecord } from "../records/format";
import { storedIn } from "../records/write";
import { type Refusal, refusal, refuseIfAny, unfinished } from "../refusal";
import { knownValue } from "../sdk/unknown";
import type { CreatedVolume } from "./create";

/** Resolves once the engine has done with each volume what the plan expected. Until then the instance must not change. */
export async function confirmVolumes(host: Host, volumes: readonly CreatedVolume[]): Promise<void> {
  if (host.operation === "update") refuseIfAny(host, (await Promise.all(volumes.map(surprises))).flat());
}

async function surprises({ planned: { path, kept, onDelete }, id, record }: CreatedVolume): Promise<Refusal[]> {
  const [actual, stored] = await Promise.all([knownValue(id), storedIn<VolumeRecord>(record)]);
  if (!stored) return [];
  const other = [actual, stored.id].find((each) => each && each !== kept?.id);
  if (kept && other) return [unfinished(`${path} is now ${other} in place of ${kept.id}`)];
  return stored.onDelete === onDelete ? [] : [unfinished(`${path}.onDelete is not recorded yet`)];
}

/** If a volume's removal is taken back after it was detached, the engine sees nothing to attach. */
export async function confirmAttachments(host: Host, attachments: readonly aws.ec2.VolumeAttachment[]): Promise<void> {
  if (host.operation !== "update") return;
  const all = await Promise.all(
    attachments.map(({ id, instanceId, volumeId }) => Promise.all([id, instanceId, volumeId].map(knownValue))),
  );
  const made = all.filter((values): values is string[] => values.every(Boolean));
  const [instanceId, ids] = [made[0]?.[1], made.map(([, , volumeId]) => volumeId as string)];
  if (!instanceId) return;
  const attached = await attachedTo(host, instanceId, ids);
  const explain = (id: string): Refusal =>
    refusal("volume-detached", `${id} has been detached. Run pulumi up --refresh to attach it again.`);
  refuseIfAny(host, ids.filter((id) => !attached.includes(id)).map(explain));
}
