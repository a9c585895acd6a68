import { pathTo } from "../arguments/shape";
import { isUnknown, known, type Maybe } from "../arguments/unknown";
import type { Attachment, LiveInstance, LiveVolume } from "../live";
import type { VolumeRecord } from "../records";
import { freeDevice, slotOf } from "./devices";
import { performanceOf } from "./limits";
import type { WantedVolume } from "./wanted";

export interface RecordedVolume extends VolumeRecord {
  /** Missing if the volume was deleted behind Pulumi's back. */
  readonly live?: LiveVolume;
  /** The SSM parameter that holds the record. Missing for a volume that is being adopted. */
  readonly parameter?: string;
}

export interface Current {
  readonly volumes: readonly RecordedVolume[];
  readonly instance?: LiveInstance;
  readonly hasAgent: boolean;
}

export interface Wanted {
  readonly volumes: readonly WantedVolume[];
  readonly subnetId: Maybe<string>;
  readonly zone: Maybe<string>;
  readonly hasAgent: boolean;
}

export interface PlannedVolume extends WantedVolume {
  readonly deviceName: string;
  /** The volume that carries on under this key, if the key gets no new one. */
  readonly kept?: LiveVolume;
}

export interface Plan {
  readonly volumes: readonly PlannedVolume[];
  /** Attached volumes that the host must let go of. */
  readonly leaving: readonly Attachment[];
  /** If there is any, nothing may change. */
  readonly refusals: readonly string[];
}

const LET_GO = 'set onDelete to "retain", "snapshot" or "delete" and run pulumi up';

/** How much is lost with a volume. The engine acts on the value of the last update, not on the program's. */
const LOSS = { leave: 0, protect: 0, retain: 0, snapshot: 1, delete: 2 };

/** Decides what happens to each volume, and refuses whatever would lose one. */
export function planVolumes(current: Current, wanted: Wanted): Plan {
  const refusals: string[] = [];
  const matched = wanted.volumes.map((volume) => {
    const earlier = current.volumes.filter((record) => record.slug === volume.slug);
    const fitting = newest(earlier.filter((record) => record.live && !whyReplaced(volume, record, wanted.zone)));
    const kept = fitting && !isSwappedOut(fitting, earlier) ? fitting : undefined;
    if (kept) refusals.push(...keptRefusals(volume, kept));
    else if (fitting) refusals.push(goingBackRefusal(volume, fitting));
    else refusals.push(...newRefusals(volume, earlier, current, wanted.zone));
    return { volume, kept, earlier: kept ?? newest(earlier) };
  });

  const dropped = current.volumes.filter((record) => record.live && !matched.some(({ kept }) => kept === record));
  const removed = dropped.filter((record) => !wanted.volumes.some(({ slug }) => slug === record.slug));
  refusals.push(...removed.filter((record) => record.onDelete === "protect").map(removalRefusal));

  const attached = current.instance?.attachments ?? [];
  const stillWanted = (id: string): boolean =>
    matched.some(({ volume, kept }) => id === kept?.id || id === volume.volumeId);
  const leaving = attached.filter(
    ({ volumeId }) => !stillWanted(volumeId) && dropped.some(({ id }) => id === volumeId),
  );
  if (refusals.length === 0) refusals.push(...releaseRefusals(leaving, current, wanted));

  const volumes = assignDevices(matched, attached, leaving, refusals);
  return { volumes, leaving, refusals };
}

function newest(records: readonly RecordedVolume[]): RecordedVolume | undefined {
  return records.toSorted((a, b) => (a.live?.createTime ?? "").localeCompare(b.live?.createTime ?? "")).at(-1);
}

/** After a swap that did not finish a key has two volumes, and the engine never goes back to the older one. */
function isSwappedOut(record: RecordedVolume, earlier: readonly RecordedVolume[]): boolean {
  const managed = earlier.filter(({ live, onDelete }) => live && onDelete !== "leave");
  return managed.includes(record) && record !== newest(managed);
}

/** The change that EBS cannot make to the recorded volume, if there is one. */
function whyReplaced(volume: WantedVolume, record: RecordedVolume, zone: Maybe<string>): string | undefined {
  const { path, volumeId, kmsKeyId, snapshotId, encrypted = true } = volume;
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

/** Whether the volume needs another size, type or speed. */
export function isModified(volume: WantedVolume, live: LiveVolume): boolean {
  const { type, iops = live.iops, throughput = live.throughputMiBps } = performanceOf(volume);
  const { sizeGiB = live.sizeGiB } = volume;
  return sizeGiB !== live.sizeGiB || type !== live.type || iops !== live.iops || throughput !== live.throughputMiBps;
}

function keptRefusals(volume: WantedVolume, { id, live, onDelete }: RecordedVolume): string[] {
  if (!live) return [];
  const { path } = volume;
  const size = known(volume.sizeGiB);
  if (size !== undefined && size < live.sizeGiB) {
    return [
      `${path}.sizeGiB is ${size}, but ${id} has ${live.sizeGiB} GiB and EBS cannot shrink. Set ${live.sizeGiB} or more.`,
    ];
  }
  // The provider sends EC2 a modification for this setting, and on any type but gp3 an empty one, which EC2 refuses.
  const flips = (onDelete === "snapshot") !== (volume.onDelete === "snapshot");
  if (flips && live.type !== "gp3" && !isModified(volume, live)) {
    const limit = `On ${live.type}, the AWS provider can change to or from "snapshot" only along with the size or type`;
    return [
      `${path}.onDelete cannot change alone. ${limit}: change one of those as well, or take a snapshot yourself.`,
    ];
  }
  return [];
}

function newRefusals(
  volume: WantedVolume,
  earlier: readonly RecordedVolume[],
  current: Current,
  zone: Maybe<string>,
): string[] {
  const { path } = volume;
  const managed = current.volumes.find(({ id }) => id === volume.volumeId);
  if (managed && managed.onDelete !== "retain" && managed.onDelete !== "leave") {
    const fix = `Keep that entry as it was, set its onDelete to "retain" and run pulumi up first.`;
    return [`${path}.volumeId is the volume that ${pathTo("volumes", managed.key)} manages. ${fix}`];
  }
  const guarded = earlier.find((record) => record.live && record.onDelete === "protect");
  if (guarded) {
    const cause = `${whyReplaced(volume, guarded, zone)}. That takes a new volume, and ${guarded.id} is protected.`;
    return [`${cause} Undo the change. To let the old volume go, first ${LET_GO}.`];
  }
  const last = newest(earlier.filter((record) => record.live));
  if (last && !volume.volumeId && LOSS[last.onDelete] > LOSS[volume.onDelete]) {
    const cause = `${whyReplaced(volume, last, zone)}. That takes a new volume, and ${last.id} still has onDelete "${last.onDelete}".`;
    return [
      `${cause} Undo the change, run pulumi up with onDelete "${volume.onDelete === "snapshot" ? "snapshot" : "retain"}", and then make it again.`,
    ];
  }
  const [lost] = earlier;
  if (lost && earlier.every((record) => !record.live) && !volume.volumeId && !volume.snapshotId) {
    const restore = `Run pulumi refresh, then set ${path}.snapshotId to restore it`;
    const forget = `To start empty instead, refresh and then run:\n  aws ssm delete-parameter --name ${lost.parameter}`;
    return [`${path} was ${lost.id}, which no longer exists. ${restore}. ${forget}`];
  }
  return [];
}

function goingBackRefusal({ path }: WantedVolume, { id }: RecordedVolume): string {
  const cause = `An update that did not finish has swapped ${id} out of ${path}, and going back would give it an empty volume.`;
  return `${cause} Make that change again, or run aws ec2 create-snapshot --volume-id ${id} and set ${path}.snapshotId.`;
}

function removalRefusal({ key, id }: RecordedVolume): string {
  const cause = `${pathTo("volumes", key)} was removed or renamed, and its volume ${id} is protected.`;
  return `${cause} Put the key back. To let the volume go, first ${LET_GO}.`;
}

/** Only a running agent unmounts and detaches. A replaced instance lets go of its volumes as it shuts down. */
function releaseRefusals(leaving: readonly Attachment[], { instance, hasAgent }: Current, wanted: Wanted): string[] {
  if (!instance || instance.subnetId !== wanted.subnetId || hasAgent !== wanted.hasAgent) return [];
  if (hasAgent && instance.state === "running") return [];
  const why = hasAgent ? `the host is ${instance.state}` : "the host has no agent";
  return leaving.map(
    (attachment) =>
      `${attachment.volumeId} is to leave the host, but nothing can detach it, as ${why}. ${detachSteps(attachment, instance)}`,
  );
}

function detachSteps({ volumeId }: Attachment, instance?: LiveInstance): string {
  const unmount = "On the host, stop what uses it, run umount on it, and take it out of /etc/fstab. Then run:";
  const detach = `aws ec2 detach-volume --volume-id ${volumeId}`;
  return `${instance?.state === "stopped" ? "First run:" : unmount}\n  ${detach}`;
}

interface Match {
  readonly volume: WantedVolume;
  readonly kept?: RecordedVolume;
  readonly earlier?: RecordedVolume;
}

/** A key keeps its device for life. A new key gets the first free one. */
function assignDevices(
  matches: readonly Match[],
  attached: readonly Attachment[],
  leaving: readonly Attachment[],
  refusals: string[],
): PlannedVolume[] {
  const owners = new Map<string, string>();
  const chosen = matches.map(({ volume, kept, earlier }) => {
    const id = kept?.id ?? volume.volumeId;
    const own = attached.find(({ volumeId }) => volumeId === id);
    const present = own?.device ?? earlier?.device;
    const moves = volume.deviceName && (!present || slotOf(present) !== slotOf(volume.deviceName));
    const device = moves ? volume.deviceName : present;
    if (!device) return undefined;
    const occupant = attached.find((other) => other !== own && slotOf(other.device) === slotOf(device));
    const rival = owners.get(slotOf(device)) ?? (occupant && !leaving.includes(occupant) && occupant.volumeId);
    if (moves && own) {
      refusals.push(`${volume.path}.deviceName has changed while it is attached as ${own.device}. ${detachSteps(own)}`);
    } else if (rival) {
      refusals.push(`${volume.path} and ${rival} both want the device ${device}. Give the newer one another.`);
    }
    owners.set(slotOf(device), volume.path);
    return device;
  });

  const taken = new Set([...owners.keys(), ...attached.map(({ device }) => slotOf(device))]);
  return matches.flatMap(({ volume, kept }, index) => {
    const deviceName = chosen[index] ?? freeDevice(taken);
    if (!deviceName) {
      refusals.push(`${volume.path} has no free device up to /dev/sdz. Set its deviceName, such as xvdba.`);
      return [];
    }
    taken.add(slotOf(deviceName));
    return [{ ...volume, deviceName, kept: kept?.live }];
  });
}
