import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { CheckedHost } from "../arguments/check";
import { childNames } from "../child-names";
import type { Identity } from "../records/identity";
import { recordVolume } from "../records/write";
import { derivedFrom, knownValue, type Maybe, UNKNOWN } from "../sdk/unknown";
import { mergeTags } from "../tags";
import { performanceOf } from "./limits";
import { confirmModification } from "./modify";
import type { PlannedVolume } from "./plan";
import { backupTag, volumeTags } from "./tags";

export interface CreatedVolume {
  readonly planned: PlannedVolume;
  readonly id: pulumi.Output<string>;
  readonly sizeGiB: pulumi.Output<number>;
  readonly record: aws.ssm.Parameter;
  /** What its backup policy picks it by. */
  readonly backupTag?: Record<string, Maybe<string>>;
}

export function createVolumes(
  host: CheckedHost,
  identity: Identity,
  planned: readonly PlannedVolume[],
): CreatedVolume[] {
  return planned.map((volume) =>
    volume.volumeId ? useVolume(host, identity, volume) : createVolume(host, identity, volume),
  );
}

/** The ids of those that exist. */
export async function idsOf(volumes: readonly CreatedVolume[]): Promise<string[]> {
  return (await Promise.all(volumes.map(({ id }) => knownValue(id)))).filter((id) => id !== undefined);
}

/** Pulumi's option that finds a volume's child under the keys that the volume had. */
export function formerNames({ formerSlugs }: PlannedVolume, nameOf: (slug: string) => string): pulumi.Alias[] {
  return formerSlugs.map((slug) => ({ name: nameOf(slug) }));
}

function useVolume(host: CheckedHost, identity: Identity, planned: PlannedVolume): CreatedVolume {
  const id = derivedFrom(host.args.volumes, planned.volumeId as Maybe<string>);
  const sizeGiB = pulumi.output(host.lookups.external.get(planned.slug)?.sizeGiB ?? UNKNOWN);
  return { planned, id, sizeGiB, record: record(host, identity, planned, id) };
}

function createVolume(host: CheckedHost, identity: Identity, planned: PlannedVolume): CreatedVolume {
  const { name, parent, args, values } = host;
  const { slug, kept, onDelete, sizeGiB, encrypted } = planned;
  const names = childNames(name);
  const { type, iops, throughputMiBps } = performanceOf(planned);
  const tag = planned.backups && backupTag(identity.id, planned);
  // The record of a new key comes first. If the rename then fails and is taken back, both keys lead to the volume.
  const renamed = kept && kept.slug !== slug ? record(host, identity, planned, kept.id) : undefined;
  const volume = new aws.ebs.Volume(
    names.volume(slug),
    // Only the tags carry dependencies. On any other input, the engine could delete the volume
    // ahead of a delete-first replacement of the subnet or the key.
    {
      availabilityZone: kept?.live?.zone ?? host.lookups.zone,
      size: sizeGiB,
      type,
      iops,
      throughput: throughputMiBps,
      // An account that encrypts by default would turn false into a replacement on every run.
      encrypted: encrypted || undefined,
      kmsKeyId: planned.kmsKeyId && (kept?.live?.kmsKeyId ?? planned.kmsKeyId),
      snapshotId: planned.snapshotId,
      finalSnapshot: onDelete === "snapshot" || undefined,
      tags: derivedFrom([args.tags, args.volumes], mergeTags(volumeTags(name, values, planned), tag)),
    },
    {
      parent,
      dependsOn: renamed,
      aliases: formerNames(planned, names.volume),
      protect: onDelete === "protect" || undefined,
      // Protection lifts at once, while this is read from the old state: no single edit can delete the volume.
      retainOnDelete: onDelete === "protect" || onDelete === "retain" || undefined,
      import: values.adoptInstanceId && kept?.id,
      // A final snapshot of a large disk takes hours, and the provider would give up after ten minutes.
      customTimeouts: onDelete === "snapshot" ? { delete: "12h" } : undefined,
    },
  );
  const id = host.operation === "update" ? volume.id.apply((id) => confirmModification(host, id, planned)) : volume.id;
  return {
    planned,
    id,
    // The provider may have read the size before EC2 showed the new one.
    sizeGiB: sizeGiB ? derivedFrom(id, sizeGiB) : volume.size,
    record: renamed ?? record(host, identity, planned, id),
    backupTag: tag,
  };
}

function record(
  host: CheckedHost,
  identity: Identity,
  planned: PlannedVolume,
  id: pulumi.Input<string>,
): aws.ssm.Parameter {
  const { key, slug, deviceName: device, onDelete, kmsKey, mountPath = null, replaces } = planned;
  const performance = planned.volumeId ? undefined : pulumi.output(performanceOf(planned));
  const snapshotId = planned.kept?.live?.snapshotId || planned.snapshotId;
  const place = { id, key, slug, device, onDelete, kmsKey, mountPath };
  return recordVolume(host, identity, { ...place, performance, snapshotId, replaces });
}
