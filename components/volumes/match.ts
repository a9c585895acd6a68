// Which of the volumes that a host has each entry of `volumes` stands for.
import type { LiveVolume } from "../lookups/volumes";
import type { VolumeRecord } from "../records/format";
import { isUnknown, known, type Maybe } from "../sdk/unknown";
import { performanceOf } from "./limits";
import type { WantedVolume } from "./wanted";

export interface RecordedVolume extends VolumeRecord {
  /** Missing if the volume was deleted behind Pulumi's back. */
  readonly live?: LiveVolume;
  /** The SSM parameter that holds the record. Missing for a volume that is being adopted. */
  readonly parameter?: string;
}

export interface Match {
  readonly volume: WantedVolume;
  /** The volumes that were recorded under its key, or else under its previous key. */
  readonly earlier: readonly RecordedVolume[];
  /** The one that carries on, if the entry gets no new volume. */
  readonly kept?: RecordedVolume;
  /** One that the entry fits, but that an unfinished update has swapped out. */
  readonly swappedOut?: RecordedVolume;
}

export function matchVolume(volume: WantedVolume, recorded: readonly RecordedVolume[], zone: Maybe<string>): Match {
  const own = recorded.filter(({ slug }) => slug === volume.slug);
  const earlier = own.length > 0 ? own : recorded.filter(({ slug }) => slug === volume.previousSlug);
  const fitting = newest(earlier.filter((record) => record.live && !whyReplaced(volume, record, zone)));
  // After a swap that did not finish a key has two volumes, and the engine never goes back to the older one.
  const managed = earlier.filter(({ live, onDelete }) => live && onDelete !== "leave");
  const isSwappedOut = fitting && managed.includes(fitting) && fitting !== newest(managed);
  return { volume, earlier, ...(isSwappedOut ? { swappedOut: fitting } : { kept: fitting }) };
}

export function newest(records: readonly RecordedVolume[]): RecordedVolume | undefined {
  return records.toSorted((a, b) => (a.live?.createTime ?? "").localeCompare(b.live?.createTime ?? "")).at(-1);
}

/** The change that EBS cannot make to the recorded volume, if there is one. */
export function whyReplaced(volume: WantedVolume, record: RecordedVolume, zone: Maybe<string>): string | undefined {
  const { path, volumeId, kmsKeyId, snapshotId, encrypted } = volume;
  const { live } = record;
  if (volumeId || record.onDelete === "leave") {
    const same = record.onDelete === "leave" && (volumeId === record.id || isUnknown(volumeId));
    return same ? undefined : `${path}.volumeId has changed`;
  }
  if (!live) return undefined;
  if (!isUnknown(zone) && zone !== live.zone) return `subnetId is in ${zone}, and ${path} is in ${live.zone}`;
  if (encrypted && !live.encrypted) return `${path}.encrypted is true, and the volume is not encrypted`;
  // An alias may be pointed at a new key, which is for new volumes only.
  const hasNewKey = kmsKeyId && kmsKeyId !== live.kmsKeyId && volume.kmsKey !== record.kmsKey;
  if (hasNewKey) return `${path}.kmsKeyId is not the volume's key`;
  if (snapshotId && snapshotId !== live.snapshotId) return `${path}.snapshotId is not the volume's snapshot`;
  return undefined;
}

export interface Difference {
  readonly field: "sizeGiB" | "type" | "iops" | "throughputMiBps";
  readonly wanted: string | number;
  readonly actual: string | number;
}

/** Where the volume does not have the size, type or speed that the entry asks for. */
export function differences(volume: WantedVolume, live: LiveVolume): Difference[] {
  const asked = { sizeGiB: volume.sizeGiB, ...performanceOf(volume) };
  return (["sizeGiB", "type", "iops", "throughputMiBps"] as const).flatMap((field) => {
    const wanted = known<string | number | undefined>(asked[field]);
    return wanted === undefined || wanted === live[field] ? [] : [{ field, wanted, actual: live[field] }];
  });
}

/** Whether it is the program that has changed. Otherwise someone has modified the volume, and Pulumi does not know. */
export function isAskedFor({ field, wanted }: Difference, { performance }: VolumeRecord): boolean {
  return field === "sizeGiB" || (performance !== undefined && performance[field] !== wanted);
}
