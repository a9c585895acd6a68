import { isDeepStrictEqual } from "node:util";
import {
  type Correction,
  correctFields,
  correctTo,
  mustBeLeftOut,
  mustEqual,
  mustEqualIfGiven,
  valuesOf,
} from "../arguments/compare";
import { type ArgumentName, EVERY_ARGUMENT, type Given, type Values } from "../arguments/values";
import { instanceTags, rootVolumeTags } from "../instance/tags";
import { type Attachment, type LiveInstance, userDataOf } from "../lookups/instances";
import type { LiveVolume } from "../lookups/volumes";
import { known } from "../sdk/unknown";
import type { Tags } from "../tags";
import { slotOf } from "../volumes/devices";
import { type Disk, performanceOf, type VolumeType } from "../volumes/limits";
import { volumeTags } from "../volumes/tags";
import { type WantedVolume, wantedVolume } from "../volumes/wanted";

export const SAVED_USER_DATA = "adopted-user-data";

export interface AttachedVolume extends Attachment {
  readonly live: LiveVolume;
}

/** What is to be adopted. */
export interface Existing {
  readonly instance: LiveInstance;
  readonly volumes: readonly AttachedVolume[];
  readonly isSpot: boolean;
  /** The provider's, which it adds by itself. */
  readonly defaultTags: Readonly<Record<string, string>>;
}

export interface Asked {
  readonly name: string;
  readonly given: Given;
  readonly values: Values;
  readonly volumes: readonly WantedVolume[];
  readonly rootKeyArn?: Disk["kmsKeyId"];
  readonly userData?: Buffer;
}

/** The arguments that would change the instance, each with the value that would not, or undefined if it must go. */
export function differences(asked: Asked, existing: Existing): Record<string, unknown> {
  const { name, given, values } = asked;
  const { instance } = existing;
  const bare = instanceTags(name, { tags: undefined, spot: undefined });
  const tags = compareTags(instanceTags(name, { tags: values.tags, spot: undefined }), bare, instance.tags, existing);
  // The volumes inherit the tags, so one round of corrections must already count on the right ones.
  const hostTags = (tags ? tags.value : values.tags) as Tags;
  const compared: Partial<Record<ArgumentName, Correction>> = {
    tags,
    userData: compareUserData(asked, instance),
    rootVolume: compareRoot(asked, hostTags, existing),
    volumes: compareVolumes(asked, hostTags, existing),
  };
  const corrections = EVERY_ARGUMENT.map(([argument, { adoption }]) => [
    argument,
    typeof adoption === "function" ? adoption(values[argument], instance, given[argument]) : compared[argument],
  ]);
  return valuesOf(Object.fromEntries(corrections));
}

function compareUserData({ userData }: Asked, instance: LiveInstance): Correction {
  const live = userDataOf(instance);
  return correctTo(live.length > 0 ? [{ file: SAVED_USER_DATA, verbatim: true }] : undefined, userData?.equals(live));
}

/** The `tags` argument that gives exactly the live tags on top of `inherited`. */
function compareTags(
  wanted: Tags,
  inherited: Tags,
  live: LiveVolume["tags"] | undefined,
  { defaultTags }: Existing,
): Correction {
  const own = Object.entries(live ?? {}).filter(([key, value]) => defaultTags[key] !== value);
  const dropped = Object.keys(inherited).map((key) => [key, ""]);
  const correct = Object.entries(Object.fromEntries([...dropped, ...own]));
  const needed = correct.filter(([key, value]) => known(inherited)?.[key] !== value);
  return correctTo(Object.fromEntries(needed), isDeepStrictEqual(wanted, Object.fromEntries(own)));
}

type LiveDisk = Pick<LiveVolume, "sizeGiB" | "type" | "iops" | "throughputMiBps" | "encrypted" | "kmsKeyId">;

function compareDisk(disk: Disk, live: LiveDisk): Record<string, Correction> {
  const { iops, throughputMiBps } = performanceOf({ ...disk, type: live.type as VolumeType });
  return {
    sizeGiB: mustEqualIfGiven(disk.sizeGiB, live.sizeGiB),
    type: mustEqual(disk.type, live.type),
    iops: mustEqual(iops, /^(?:gp3|io)/.test(live.type) ? live.iops : undefined),
    throughputMiBps: mustEqual(throughputMiBps, live.type === "gp3" ? live.throughputMiBps : undefined),
    encrypted: correctTo(false, live.encrypted || !disk.encrypted),
    kmsKeyId: mustEqualIfGiven(disk.kmsKeyId, live.kmsKeyId),
  };
}

/** The entry that stands for an attached volume: the one with its id, or else with its device. */
export function entryFor(disk: Attachment, volumes: readonly WantedVolume[]): WantedVolume | undefined {
  return (
    volumes.find(({ volumeId }) => volumeId === disk.volumeId) ??
    volumes.find(({ volumeId, deviceName }) => !volumeId && deviceName && slotOf(deviceName) === slotOf(disk.device))
  );
}

function compareVolumes({ name, values, volumes }: Asked, tags: Tags, existing: Existing): Correction {
  const entries = existing.volumes.map(({ live, ...attachment }) => {
    const entry = entryFor(attachment, volumes) ?? wantedVolume(attachment.device, {});
    const given = values.volumes[entry.key];
    const inherited = volumeTags(name, { tags }, { ...entry, tags: undefined });
    const correction = correctFields(given, {
      ...compareDisk(entry, live),
      sizeGiB: mustEqual(entry.sizeGiB, live.sizeGiB),
      snapshotId: mustEqualIfGiven(entry.snapshotId, live.snapshotId),
      tags: compareTags(volumeTags(name, { tags }, entry), inherited, live.tags, existing),
      backups: mustBeLeftOut(entry.backups),
      onDelete: correctTo(undefined, entry.onDelete !== "snapshot"),
    });
    return { key: entry.key, given, correction: entry.volumeId ? undefined : correction };
  });
  const isRight = entries.length === volumes.length && entries.every(({ correction }) => !correction);
  return correctTo(
    Object.fromEntries(entries.map(({ key, given, correction }) => [key, correction?.value ?? given])),
    isRight,
  );
}

function compareRoot(
  { name, given, values: { rootVolume }, rootKeyArn }: Asked,
  tags: Tags,
  existing: Existing,
): Correction {
  const [root] = existing.instance.rootBlockDevices;
  if (!root) return undefined;
  const live = { ...root, sizeGiB: root.volumeSize, type: root.volumeType, throughputMiBps: root.throughput };
  return correctFields(given.rootVolume, {
    ...compareDisk({ ...rootVolume, kmsKeyId: rootKeyArn }, live),
    deleteOnTermination: mustEqual(rootVolume.deleteOnTermination, root.deleteOnTermination),
    tags: compareTags(
      rootVolumeTags(name, tags, rootVolume.tags),
      rootVolumeTags(name, tags, undefined),
      root.tags,
      existing,
    ),
  });
}
