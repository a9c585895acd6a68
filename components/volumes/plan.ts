import { pathTo } from "../arguments/shape";
import type { Attachment } from "../lookups/instances";
import { type Refusal, refusal } from "../refusal";
import type { Maybe } from "../sdk/unknown";
import { freeDevice, slotOf } from "./devices";
import { differences, isAskedFor, type Match, matchVolume, newest, type RecordedVolume } from "./match";
import { displaced, entryRefusals, freshVolume, lacksDataOf, removedWhileProtected, takesPlaceOf } from "./refusals";
import type { WantedVolume } from "./wanted";

export interface CurrentVolumes {
  readonly volumes: readonly RecordedVolume[];
  readonly instance?: { readonly state: string; readonly attachments: readonly Attachment[] };
  readonly hasAgent: boolean;
}

export interface WantedVolumes {
  readonly volumes: readonly WantedVolume[];
  readonly zone: Maybe<string>;
  readonly replacesInstance: boolean;
}

export interface PlannedVolume extends WantedVolume {
  readonly deviceName: string;
  /** The volume that carries on under this key, if the key gets no new one. */
  readonly kept?: RecordedVolume;
  /** Other keys under which the stack's state may have it. */
  readonly formerSlugs: readonly string[];
  /** Whether this update swaps the key's volume, or an earlier one began to. */
  readonly isSwapped: boolean;
  /** The retained volume whose place it takes or took. */
  readonly replaces?: string;
}

export interface VolumePlan {
  readonly volumes: readonly PlannedVolume[];
  /** Attached volumes that the host must let go of. */
  readonly leaving: readonly Attachment[];
  /** If there is any, nothing may change. */
  readonly refusals: readonly Refusal[];
  readonly warnings: readonly string[];
}

/** Decides what happens to each volume, and refuses whatever would lose one. */
export function planVolumes(current: CurrentVolumes, wanted: WantedVolumes): VolumePlan {
  const matches = wanted.volumes.map((volume) => matchVolume(volume, current.volumes, wanted.zone));
  const stays = (id: string): boolean => matches.some(({ volume, kept }) => id === kept?.id || id === volume.volumeId);
  const attached = current.instance?.attachments ?? [];
  const leaving = attached.filter(
    ({ volumeId }) => !stays(volumeId) && current.volumes.some(({ id }) => id === volumeId),
  );

  const refusals = matches.flatMap((match) => entryRefusals(match, current.volumes, wanted.zone));
  const devices = assignDevices(matches, current, leaving, refusals);
  const volumes = matches.flatMap((match, index) => (devices[index] ? planVolume(match, devices[index], current) : []));
  const warnings = volumes.flatMap(driftWarnings);

  // After half a rename, one volume has two records.
  for (const record of new Map(current.volumes.map((each) => [each.id, each])).values()) {
    if (!record.live) continue;
    const entry = matches.find(({ earlier }) => earlier.some(({ id }) => id === record.id))?.volume;
    const fate = fateOf(record, entry, volumes, stays(record.id));
    if (typeof fate === "string") warnings.push(fate);
    else if (fate) refusals.push(fate);
  }
  if (refusals.length === 0 && !wanted.replacesInstance) refusals.push(...releaseRefusals(leaving, current));
  return { volumes, leaving, refusals, warnings };
}

function planVolume({ volume, earlier, kept }: Match, deviceName: string, current: CurrentVolumes): PlannedVolume {
  const others = earlier.filter(({ id, live }) => live && id !== kept?.id);
  // A rename that did not finish has left a record under each key, and the state has the volume under either.
  const twins = current.volumes.filter(({ id, onDelete }) => id === kept?.id && onDelete !== "leave");
  const formerSlugs = new Set([volume.previousSlug ?? volume.slug, ...twins.map(({ slug }) => slug)]);
  formerSlugs.delete(volume.slug);
  const retained = newest(others.filter(({ onDelete }) => onDelete === "retain"));
  return {
    ...volume,
    deviceName,
    kept,
    formerSlugs: [...formerSlugs].sort(),
    isSwapped: others.length > 0,
    replaces: volume.volumeId ? undefined : (retained?.id ?? kept?.replaces),
  };
}

/** A refusal or a warning, if the update takes a volume's data from where it was. `entry` is the one with its key. */
function fateOf(
  record: RecordedVolume,
  entry: WantedVolume | undefined,
  planned: readonly PlannedVolume[],
  isKept: boolean,
): Refusal | string | undefined {
  const { id, key, onDelete } = record;
  const hasEntry = isKept || entry !== undefined;
  const successor = planned.find(
    (volume) =>
      !volume.kept &&
      lacksDataOf(volume, record) &&
      (volume.slug === entry?.slug || takesPlaceOf(volume, record, hasEntry)),
  );
  if (!successor) return !hasEntry && onDelete === "protect" ? removedWhileProtected(record) : undefined;
  if (onDelete === "delete") {
    const loss = isKept ? "" : ` ${id} will be deleted with its data, as its onDelete is "delete".`;
    return `${successor.path} will be ${freshVolume(successor)} where ${pathTo("volumes", key)} (${id}) was.${loss}`;
  }
  // Under the same key, `entryRefusals` has had its say.
  return successor.slug === entry?.slug ? undefined : displaced(successor, record, hasEntry);
}

function driftWarnings(volume: PlannedVolume): string[] {
  const { path, kept } = volume;
  if (!kept?.live || volume.volumeId) return [];
  return differences(volume, kept.live)
    .filter((difference) => kept.performance && !isAskedFor(difference, kept))
    .map(
      ({ field, wanted, actual }) =>
        `${path}.${field} is ${wanted}, but ${kept.id} was changed to ${actual} outside Pulumi. Put ${actual} in the program to keep that, or run pulumi up --refresh to undo it.`,
    );
}

/** Only a running agent unmounts and detaches. A replaced instance lets go of its volumes as it shuts down. */
function releaseRefusals(leaving: readonly Attachment[], { instance, hasAgent }: CurrentVolumes): Refusal[] {
  if (!instance || (hasAgent && instance.state === "running")) return [];
  const why = hasAgent ? `the host is ${instance.state}` : "the host has no agent";
  return leaving.map((attachment) =>
    detachFirst(
      `${attachment.volumeId} is to leave the host, but nothing can detach it, as ${why}.`,
      attachment,
      instance.state,
    ),
  );
}

function detachFirst(cause: string, { volumeId }: Attachment, state?: string): Refusal {
  const unmount = "On the host, stop what uses it, run umount on it, and take it out of /etc/fstab. Then run:";
  return refusal(
    "detach-first",
    `${cause} ${state === "stopped" ? "First run:" : unmount}`,
    `  aws ec2 detach-volume --volume-id ${volumeId}`,
  );
}

/** A key keeps its device for life. A new key gets the first free one. */
function assignDevices(
  matches: readonly Match[],
  { volumes: recorded, instance }: CurrentVolumes,
  leaving: readonly Attachment[],
  refusals: Refusal[],
): (string | undefined)[] {
  const attached = instance?.attachments ?? [];
  const owners = new Map<string, string>();
  const chosen = matches.map(({ volume, kept, earlier }) => {
    const id = kept?.id ?? volume.volumeId;
    const own = attached.find(({ volumeId }) => volumeId === id);
    const present = own?.device ?? (kept ?? newest(earlier))?.device;
    const moves = volume.deviceName && (!present || slotOf(present) !== slotOf(volume.deviceName));
    const device = moves ? volume.deviceName : present;
    if (!device) return undefined;
    const occupant = attached.find((other) => other !== own && slotOf(other.device) === slotOf(device));
    const rival = owners.get(slotOf(device)) ?? (occupant && !leaving.includes(occupant) && occupant.volumeId);
    if (moves && own) {
      refusals.push(detachFirst(`${volume.path}.deviceName has changed while it is attached as ${own.device}.`, own));
    } else if (rival) {
      const cause = `${volume.path} and ${rival} both want the device ${device}.`;
      refusals.push(refusal("device-unavailable", `${cause} Give the newer one another.`));
    }
    owners.set(slotOf(device), volume.path);
    return device;
  });

  // A volume that is not attached here may be with the old instance, and come back when the edit is undone.
  const others = [...attached, ...recorded.filter(({ live }) => live)];
  const taken = new Set([...owners.keys(), ...others.map(({ device }) => slotOf(device))]);
  return matches.map(({ volume }, index) => {
    const device = chosen[index] ?? freeDevice(taken);
    if (device) taken.add(slotOf(device));
    else
      refusals.push(
        refusal(
          "device-unavailable",
          `${volume.path} has no free device up to /dev/sdz. Set its deviceName, such as xvdba.`,
        ),
      );
    return device;
  });
}
