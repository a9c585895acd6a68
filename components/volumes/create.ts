import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { derivedFrom, type Maybe, UNKNOWN } from "../arguments/unknown";
import type { Values } from "../arguments/values";
import type { Host } from "../host";
import type { Prepared } from "../prepare";
import { type Identity, recordVolume } from "../records";
import { mergeTags, type Tags } from "../tags";
import { backupTag } from "./backups";
import { confirmModification } from "./confirm";
import { performanceOf } from "./limits";
import { isModified, type PlannedVolume } from "./plan";
import type { WantedVolume } from "./wanted";

export interface CreatedVolume {
  readonly planned: PlannedVolume;
  readonly id: pulumi.Output<string>;
  readonly sizeGiB: pulumi.Output<number>;
  /** Comes after the volume. */
  readonly record: aws.ssm.Parameter;
}

export function volumeTags(name: string, values: Values, volume: WantedVolume): Tags {
  return mergeTags(values.tags, { Name: `${name}-${volume.slug}` }, volume.tags);
}

export function createVolumes(host: Host, identity: Identity, prepared: Prepared): CreatedVolume[] {
  return prepared.plan.volumes.map((planned) => {
    const { id, sizeGiB } = planned.volumeId
      ? {
          id: derivedFrom(host.args.volumes, planned.volumeId),
          sizeGiB: pulumi.output(prepared.surroundings.external.get(planned.slug)?.sizeGiB ?? UNKNOWN),
        }
      : createVolume(host, identity.id, prepared, planned);
    const record = recordVolume(host, identity, { ...planned, device: planned.deviceName }, id);
    return { planned, id, sizeGiB, record };
  });
}

function createVolume(
  host: Host,
  hostId: Maybe<string>,
  { surroundings, adoption }: Prepared,
  planned: PlannedVolume,
): Pick<CreatedVolume, "id" | "sizeGiB"> {
  const { name, parent, args, values } = host;
  const { slug, kept, onDelete, sizeGiB, encrypted = true } = planned;
  const tags = mergeTags(volumeTags(name, values, planned), planned.backups && backupTag(hostId, planned));
  const volume = new aws.ebs.Volume(
    `${name}-volume-${slug}`,
    // Only the tags carry dependencies. On any other input, the engine could delete the volume
    // ahead of a delete-first replacement of the subnet or the key.
    {
      availabilityZone: kept?.zone ?? surroundings.zone,
      size: sizeGiB,
      ...performanceOf(planned),
      // An account that encrypts by default would turn false into a replacement on every run.
      encrypted: encrypted || undefined,
      kmsKeyId: planned.kmsKeyId && (kept?.kmsKeyId ?? planned.kmsKeyId),
      snapshotId: planned.snapshotId,
      finalSnapshot: onDelete === "snapshot" || undefined,
      tags: derivedFrom([args.tags, args.volumes], tags),
    },
    {
      parent,
      protect: onDelete === "protect" || undefined,
      // Protection lifts at once, while this is read from the old state: no single edit can delete the volume.
      retainOnDelete: onDelete === "protect" || onDelete === "retain" || undefined,
      import: adoption?.volumeIds.get(slug),
      // A final snapshot of a large disk takes hours, and the provider would give up after ten minutes.
      customTimeouts: onDelete === "snapshot" ? { delete: "12h" } : undefined,
    },
  );
  const needsConfirming = kept && isModified(planned, kept) && !pulumi.runtime.isDryRun();
  const id = needsConfirming ? volume.id.apply((known) => confirmModification(host, known, planned)) : volume.id;
  // The provider may have read the size before EC2 showed the new one.
  return { id, sizeGiB: sizeGiB ? derivedFrom(id, sizeGiB) : volume.size };
}
