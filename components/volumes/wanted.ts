import { mountPathProblems } from "../agent";
import { needsAgent } from "../arguments/conflicts";
import { pathTo } from "../arguments/shape";
import { known } from "../arguments/unknown";
import type { Values, VolumeValues } from "../arguments/values";
import { DEVICE, slotOf, spellDevice } from "./devices";
import { diskProblems } from "./limits";

/** `leave` is for a volume that is managed elsewhere. */
export type OnDelete = NonNullable<VolumeValues["onDelete"]> | "leave";

export interface WantedVolume extends Omit<VolumeValues, "onDelete"> {
  readonly key: string;
  /** The key as it goes into the names of children: without `/dev/`. */
  readonly slug: string;
  /** The argument, for messages. */
  readonly path: string;
  readonly onDelete: OnDelete;
  /** `kmsKeyId` as it was given, also once that has become an ARN. */
  readonly kmsKey?: VolumeValues["kmsKeyId"];
}

const FOR_ATTACHING = ["volumeId", "deviceName", "mountPath", "fileSystem"];

/** Sorted, since programs in some languages give the keys in a new order on each run. */
export function wantedVolumes({ volumes = {} }: Pick<Values, "volumes">): WantedVolume[] {
  return Object.entries(volumes)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, volume]) => {
      const device = volume.deviceName ?? (DEVICE.test(key) ? key : undefined);
      return {
        ...volume,
        key,
        kmsKey: volume.kmsKeyId,
        slug: key.replace("/dev/", ""),
        path: pathTo("volumes", key),
        deviceName: device && spellDevice(device),
        onDelete: volume.volumeId ? "leave" : (volume.onDelete ?? "protect"),
      };
    });
}

export function volumeProblems(values: Values): string[] {
  const wanted = wantedVolumes(values);
  return [
    ...wanted.flatMap((volume) => problemsOf(volume, values.volumes?.[volume.key] ?? {}, values.agent ?? true)),
    ...shared(wanted, "device", (volume) => volume.deviceName && slotOf(volume.deviceName)),
    ...mountPathProblems(Object.fromEntries(wanted.map(({ key, mountPath }) => [key, mountPath]))),
    ...shared(wanted, "volumeId", (volume) => known(volume.volumeId)),
  ];
}

function problemsOf(volume: WantedVolume, given: VolumeValues, hasAgent: boolean): string[] {
  const { key, path, mountPath } = volume;
  const problems: string[] = [];
  if (volume.volumeId) {
    const extra = Object.keys(given).filter((name) => !FOR_ATTACHING.includes(name));
    problems.push(...extra.map((name) => `${path}.${name} cannot be set: volumeId is managed elsewhere. Remove it.`));
  } else {
    if (!volume.sizeGiB && !volume.snapshotId) problems.push(`${path}.sizeGiB is missing. Set it, or give snapshotId.`);
    problems.push(...diskProblems(path, volume));
  }
  if (DEVICE.test(key) && given.deviceName && slotOf(key) !== slotOf(given.deviceName)) {
    problems.push(`${path}.deviceName is another device than the key. Remove it, or use a name as the key.`);
  }
  if (mountPath && !hasAgent) problems.push(needsAgent(`${path}.mountPath`));
  if (!mountPath && volume.fileSystem) {
    problems.push(`${path}.fileSystem does nothing without mountPath. Add that, or remove it.`);
  }
  return problems;
}

function shared(wanted: WantedVolume[], what: string, pick: (volume: WantedVolume) => string | undefined): string[] {
  const first = new Map<string, WantedVolume>();
  return wanted.flatMap((volume) => {
    const value = pick(volume);
    if (!value) return [];
    const other = first.get(value);
    if (!other) first.set(value, volume);
    return other ? [`${other.path} and ${volume.path} have the same ${what}. Give each its own.`] : [];
  });
}
