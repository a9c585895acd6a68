// The changes to a host's volumes that would lose data, or that AWS would fail half-way.
import { pathTo } from "../arguments/shape";
import { type Refusal, refusal, refusalIf } from "../refusal";
import { isUnknown, known, type Maybe } from "../sdk/unknown";
import { slotOf } from "./devices";
import { differences, type Match, newest, type RecordedVolume, whyReplaced } from "./match";
import { isBlank, type WantedVolume } from "./wanted";

/** How much is lost with a volume. The engine acts on the value of the last update, not on the program's. */
const LOSS = { leave: 0, protect: 0, retain: 0, snapshot: 1, delete: 2 };

/** For one entry of `volumes`. */
export function entryRefusals(match: Match, recorded: readonly RecordedVolume[], zone: Maybe<string>): Refusal[] {
  const { volume, kept, swappedOut } = match;
  const taken = keyInUse(match, recorded);
  if (taken.length > 0) return taken;
  if (kept) return keptRefusals(volume, kept);
  return swappedOut ? [goingBack(volume, swappedOut)] : newRefusals(match, recorded, zone);
}

/** A rename or a swap that did not finish also leaves a record under both keys, but with one device. */
function keyInUse({ volume: { path, previousSlug }, earlier }: Match, recorded: readonly RecordedVolume[]): Refusal[] {
  const own = earlier.filter(({ live }) => live);
  const other = recorded.find(
    ({ slug, live, id, device }) =>
      slug === previousSlug && live && own.every((each) => each.id !== id && each.device !== device),
  );
  return refusalIf(
    other && own.length > 0,
    "conflicting-arguments",
    `${path}.previousKey names ${other?.id}, but the key already has ${own[0]?.id}. Undo the change. To free the key, rename its entry with previousKey in an update of its own.`,
  );
}

function keptRefusals(volume: WantedVolume, { id, live, onDelete }: RecordedVolume): Refusal[] {
  if (!live) return [];
  const { path } = volume;
  const size = known(volume.sizeGiB);
  if (size !== undefined && size < live.sizeGiB) {
    const cause = `${path}.sizeGiB is ${size}, but ${id} has ${live.sizeGiB} GiB and EBS cannot shrink.`;
    return [refusal("volume-shrink", `${cause} Set ${live.sizeGiB} or more.`)];
  }
  // The provider sends EC2 a modification for this setting, and on any type but gp3 an empty one, which EC2 refuses.
  const flips = (onDelete === "snapshot") !== (volume.onDelete === "snapshot");
  const limit = `On ${live.type}, the AWS provider can change to or from "snapshot" only along with the size or type`;
  return refusalIf(
    flips && live.type !== "gp3" && !isUnknown(volume.sizeGiB) && differences(volume, live).length === 0,
    "on-delete-needs-modification",
    `${path}.onDelete cannot change alone. ${limit}: change one of those as well, or take a snapshot yourself.`,
  );
}

function newRefusals({ volume, earlier }: Match, recorded: readonly RecordedVolume[], zone: Maybe<string>): Refusal[] {
  const { path } = volume;
  const managed = recorded.find(({ id }) => id === volume.volumeId);
  if (managed && managed.onDelete !== "retain" && managed.onDelete !== "leave") {
    const cause = `${path}.volumeId is the volume that ${pathTo("volumes", managed.key)} manages.`;
    const rename = `To rename it, keep its settings and give previousKey: ${JSON.stringify(managed.key)} in place of volumeId.`;
    const leave =
      'To manage it elsewhere, keep that entry as it was, set its onDelete to "retain" and run pulumi up first.';
    return [refusal("volume-managed", `${cause} ${rename} ${leave}`)];
  }
  const live = earlier.filter((record) => record.live);
  const last = newest(live);
  if (!last) return earlier[0] && lacksDataOf(volume, earlier[0]) ? [gone(volume, earlier[0])] : [];

  const old = live.find(({ onDelete }) => onDelete === "protect") ?? last;
  const cause = `${whyReplaced(volume, old, zone)}. That takes a new volume`;
  if (lacksDataOf(volume, old) && old.onDelete !== "delete") return [throughSnapshot(cause, volume, old)];
  if (old.onDelete === "protect") {
    const fix = `Undo the change, set ${path}.onDelete to "retain", run pulumi up, and then make the change again.`;
    return [
      refusal("volume-protected", `${cause}, and ${old.id} is protected. ${fix} ${old.id} will stay in the account.`),
    ];
  }
  const safer = volume.onDelete === "snapshot" ? "snapshot" : "retain";
  return refusalIf(
    !volume.volumeId && LOSS[last.onDelete] > LOSS[volume.onDelete],
    "on-delete-not-applied",
    `${cause}, and ${last.id} still has onDelete "${last.onDelete}". Undo the change, run pulumi up with onDelete "${safer}", and then make it again.`,
  );
}

/** A `snapshotId` that was left in the program after a restore has none of what was written since. */
export function lacksDataOf(volume: WantedVolume, record: RecordedVolume): boolean {
  return isBlank(volume) || (!volume.volumeId && volume.snapshotId === (record.live ?? record).snapshotId);
}

/** How a new volume starts. */
export function freshVolume({ snapshotId }: WantedVolume): string {
  return snapshotId ? `a new copy of the old snapshot ${snapshotId}` : "a blank volume";
}

function throughSnapshot(cause: string, volume: WantedVolume, { id, onDelete }: RecordedVolume): Refusal {
  const { path } = volume;
  const steps = [
    ...(onDelete === "protect" ? [`Undo the change, set ${path}.onDelete to "retain", and run pulumi up.`] : []),
    `On the host, stop whatever writes to the volume. Then run:\n     aws ec2 create-snapshot --volume-id ${id}`,
    `When the snapshot is complete, make the change with ${path}.snapshotId set to its id.`,
  ];
  return refusal(
    "blank-volume",
    `${cause}. It would be ${freshVolume(volume)}, while the data is on ${id}. Move the data through a snapshot:`,
    ...steps.map((step, index) => `  ${index + 1}. ${step}`),
  );
}

function gone(volume: WantedVolume, { id, parameter }: RecordedVolume): Refusal {
  const { path } = volume;
  return refusal(
    "volume-gone",
    `${path} was ${id}, which no longer exists. Run pulumi refresh, then set ${path}.snapshotId to its newest snapshot to restore it. To start with ${freshVolume(volume)} instead, refresh and then run:`,
    `  aws ssm delete-parameter --name ${parameter}`,
  );
}

function goingBack({ path }: WantedVolume, { id }: RecordedVolume): Refusal {
  const cause = `An update that did not finish has swapped ${id} out of ${path}, and going back would give it an empty volume.`;
  const fix = `Make that change again, or run aws ec2 create-snapshot --volume-id ${id} and set ${path}.snapshotId.`;
  return refusal("swap-unfinished", `${cause} ${fix}`);
}

/** Whether programs on the host would look for the recorded volume's data on this one. */
export function takesPlaceOf(volume: WantedVolume, record: RecordedVolume, staysWithHost: boolean): boolean {
  if (staysWithHost) return Boolean(record.mountPath) && record.mountPath === volume.mountPath;
  const hasDevice = volume.deviceName && slotOf(volume.deviceName) === slotOf(record.device);
  // Format 1 did not record the path. Where neither has one, the user data may mount them anywhere.
  return hasDevice || record.mountPath === undefined || record.mountPath === (volume.mountPath ?? null);
}

export function displaced(
  volume: WantedVolume,
  { id, key, mountPath }: RecordedVolume,
  staysWithHost: boolean,
): Refusal {
  const { path } = volume;
  const [old, where] = [pathTo("volumes", key), mountPath ? `at ${mountPath}` : "in its place"];
  if (staysWithHost) {
    const fix = `If it is really meant to start afresh there, move ${old} in one update and add ${path} in the next.`;
    return refusal(
      "blank-volume",
      `${path} would be ${freshVolume(volume)} ${where}, where ${old} has its data. Give it another mountPath. ${fix}`,
    );
  }
  return refusal(
    "volume-renamed",
    `${old} is gone from the program, and ${path} would be ${freshVolume(volume)} ${where}. To keep ${id} and its data, set ${path}.previousKey to ${JSON.stringify(key)}.`,
    `If it is really meant to start afresh, remove ${old} in one update and add ${path} in the next.`,
  );
}

export function removedWhileProtected({ key, id }: RecordedVolume): Refusal {
  const cause = `${pathTo("volumes", key)} is gone from the program, and its volume ${id} is protected.`;
  const rename = `If you renamed it, give the new entry previousKey: ${JSON.stringify(key)}.`;
  const remove =
    'To remove it from the host, put the key back, set its onDelete to "retain", run pulumi up, and then remove it.';
  return refusal("volume-protected", `${cause} ${rename} ${remove}`);
}
