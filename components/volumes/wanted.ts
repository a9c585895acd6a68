import { mountPathProblems, normalMountPath } from "../agent/validate";
import { needsAgent } from "../arguments/conflicts";
import type { VolumeValues } from "../arguments/nested";
import { pathTo } from "../arguments/shape";
import type { Values } from "../arguments/values";
import type { OnDelete } from "../records/format";
import { type Refusal, refusal, refusalIf } from "../refusal";
import { known } from "../sdk/unknown";
import { DEVICE, slotOf, spellDevice } from "./devices";
import { DISK_DEFAULTS, type Disk, diskProblems } from "./limits";

/** An entry of `volumes`, with its defaults. */
export interface WantedVolume extends Omit<VolumeValues, "onDelete" | keyof Disk>, Disk {
  readonly key: string;
  /** The key as it goes into the names of children: without `/dev/`. */
  readonly slug: string;
  readonly previousSlug?: string;
  /** The argument, for messages. */
  readonly path: string;
  readonly onDelete: OnDelete;
  /** `kmsKeyId` as it was given, also once that has become an ARN. */
  readonly kmsKey?: VolumeValues["kmsKeyId"];
}

const FOR_ATTACHING = ["volumeId", "previousKey", "deviceName", "mountPath", "fileSystem", "snapshotBeforeReplace"];

/** Sorted, since programs in some languages give the keys in a new order on each run. */
export function wantedVolumes({ volumes }: Pick<Values, "volumes">): WantedVolume[] {
  return Object.entries(volumes)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, volume]) => wantedVolume(key, volume));
}

export function wantedVolume(key: string, volume: VolumeValues): WantedVolume {
  const device = volume.deviceName ?? (DEVICE.test(key) ? key : undefined);
  return {
    ...DISK_DEFAULTS,
    ...volume,
    key,
    kmsKey: volume.kmsKeyId,
    slug: slugOf(key),
    previousSlug: volume.previousKey && slugOf(volume.previousKey),
    path: pathTo("volumes", key),
    deviceName: device && spellDevice(device),
    mountPath: volume.mountPath && normalMountPath(volume.mountPath),
    onDelete: volume.volumeId ? "leave" : (volume.onDelete ?? "protect"),
  };
}

function slugOf(key: string): string {
  return key.replace("/dev/", "");
}

/** Whether the entry starts empty if it gets a new volume. */
export function isBlank({ volumeId, snapshotId }: WantedVolume): boolean {
  return !volumeId && !snapshotId;
}

export function volumeProblems(values: Pick<Values, "volumes" | "agent">): Refusal[] {
  const wanted = wantedVolumes(values);
  const mountPaths = wanted.map(({ key }) => [key, values.volumes[key]?.mountPath]);
  return [
    ...wanted.flatMap((volume) => problemsOf(volume, values.volumes[volume.key] ?? {}, values.agent)),
    ...wanted.flatMap((volume) => previousKeyProblems(volume, wanted)),
    ...shared(wanted, "device", (volume) => volume.deviceName && slotOf(volume.deviceName)),
    ...mountPathProblems(Object.fromEntries(mountPaths)),
    ...shared(wanted, "volumeId", (volume) => known(volume.volumeId)),
    ...shared(wanted, "previousKey", (volume) => volume.previousSlug),
  ];
}

function problemsOf(volume: WantedVolume, given: VolumeValues, hasAgent: boolean): Refusal[] {
  const { key, path, mountPath } = volume;
  const extra = Object.keys(given).filter((name) => !FOR_ATTACHING.includes(name));
  return [
    volume.volumeId
      ? extra.map((name) =>
          refusal("conflicting-arguments", `${path}.${name} cannot be set: volumeId is managed elsewhere. Remove it.`),
        )
      : diskProblems(path, volume),
    refusalIf(
      isBlank(volume) && !volume.sizeGiB,
      "missing-argument",
      `${path}.sizeGiB is missing. Set it, or give snapshotId.`,
    ),
    refusalIf(
      DEVICE.test(key) && given.deviceName && slotOf(key) !== slotOf(given.deviceName),
      "conflicting-arguments",
      `${path}.deviceName is another device than the key. Remove it, or use a name as the key.`,
    ),
    mountPath && !hasAgent ? [needsAgent(`${path}.mountPath`)] : [],
    refusalIf(
      !mountPath && volume.fileSystem,
      "missing-argument",
      `${path}.fileSystem does nothing without mountPath. Add that, or remove it.`,
    ),
  ].flat();
}

function previousKeyProblems(volume: WantedVolume, all: readonly WantedVolume[]): Refusal[] {
  const other = all.find((each) => each !== volume && each.slug === volume.previousSlug);
  const fix = "Rename it in one update, delete previousKey, and use the old key again in a later one.";
  return refusalIf(other, "conflicting-arguments", `${volume.path}.previousKey is the key of ${other?.path}. ${fix}`);
}

function shared(wanted: WantedVolume[], what: string, pick: (volume: WantedVolume) => string | undefined): Refusal[] {
  const first = new Map<string, WantedVolume>();
  return wanted.flatMap((volume) => {
    const value = pick(volume);
    if (!value) return [];
    const other = first.get(value);
    if (!other) first.set(value, volume);
    return refusalIf(
      other,
      "conflicting-arguments",
      `${other?.path} and ${volume.path} have the same ${what}. Give each its own.`,
    );
  });
}
