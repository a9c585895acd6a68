import { Field } from "./field";
import { hostTypeOf } from "./host-types";
import { covers } from "./property-path";
import type { Resource } from "./rule";

export interface Disk {
  /** The item of the list, which has the `deviceName`. */
  readonly device: Field;
  /** The object that has `encrypted`, `snapshotId` and the like. */
  readonly settings: Field;
}

/** The names that Linux and Windows images give their root device. */
const ROOT_DEVICE = /^(\/dev\/)?(sda1?|xvda1?)$/;

/** The EBS disks that a resource lists by device name. Instance store is left out. */
export function listedDisks(resource: Resource): Disk[] {
  const { ebsDisks, mappings } = hostTypeOf(resource);
  const inputs = Field.inputsOf(resource);
  if (ebsDisks) return inputs.select(ebsDisks).map((device) => ({ device, settings: device }));
  const devices = mappings ? inputs.select(mappings) : [];
  return devices.map((device) => ({ device, settings: device.get("ebs") })).filter(({ settings }) => settings.isSet);
}

/** The data disks that live and die with a single host. Their device names may be hidden. */
export function inlineDataDisks(resource: Resource): Disk[] {
  if (!hostTypeOf(resource).single) return [];
  return listedDisks(resource).filter(
    (disk) => !ROOT_DEVICE.test(String(disk.device.get("deviceName").value)) && !isSeparateVolume(resource, disk),
  );
}

/**
 * Importing an instance copies every attached volume into its inputs. Such an entry has a `volumeId`, which no program
 * can set, or is held in place by `ignoreChanges`. If termination spares it, it is a separate volume.
 */
function isSeparateVolume({ options }: Resource, { settings }: Disk): boolean {
  const readFromAws = settings.get("volumeId").isSet || covers(options.ignoreChanges, settings.path);
  return readFromAws && settings.get("deleteOnTermination").value === false;
}

/** The sentence to add to any advice that can lead to a replacement. */
export function moveDisksFirst(resource: Resource): string {
  return inlineDataDisks(resource).length === 0
    ? ""
    : " Move the inline disks to separate volumes first (see no-inline-block-devices): replacing this host would lose their data.";
}
