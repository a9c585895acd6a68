import { listedDisks, moveDisksFirst } from "./support/disks";
import { Field } from "./support/field";
import { hostTypeOf, hostTypesWith, usesLaunchTemplate } from "./support/host-types";
import type { Problem, Resource, ResourceRule } from "./support/rule";

const VOLUME_TYPES = ["aws:ebs/volume:Volume", "aws-native:ec2:Volume"];
/** Its disks have no `encrypted` input. */
const OPSWORKS_INSTANCE = "aws:opsworks/instance:Instance";

export const encryptedVolumes: ResourceRule = {
  name: "encrypted-volumes",
  description: "EBS disks must be encrypted.",
  defaultLevel: "advisory",
  types: new Set([
    ...VOLUME_TYPES,
    ...hostTypesWith((host) => host.ebsDisks ?? host.mappings).filter((type) => type !== OPSWORKS_INSTANCE),
  ]),
  check: (resource) => disksOf(resource).flatMap((disk) => checkDisk(resource, disk)),
};

function disksOf(resource: Resource): Field[] {
  const inputs = Field.inputsOf(resource);
  if (VOLUME_TYPES.includes(resource.type)) return [inputs];
  const { rootDisks } = hostTypeOf(resource);
  const roots = rootDisks ? inputs.select(rootDisks) : [];
  return [
    ...roots.filter((root) => root.get("encrypted").isSet || !usesLaunchTemplate(resource)),
    ...listedDisks(resource).map((disk) => disk.settings),
  ];
}

function checkDisk(resource: Resource, disk: Field): Problem[] {
  const encrypted = disk.get("encrypted");
  if (encrypted.hidden) return [encrypted.unchecked()];
  if (encrypted.isTrue) return [];
  const { path } = encrypted;
  if (!encrypted.isSet && disk.get("snapshotId").isSet) {
    const message = `${path} is not set, so the disk is encrypted if its snapshot is, which is unchecked. Set it to true on a new disk.`;
    return [{ path, message, unchecked: "invisible" }];
  }
  const message =
    `${path} is not true, so the disk is unencrypted unless its image or the account's default encrypts it. ` +
    "Set it to true. On an unencrypted disk that exists this is a replacement, so restore its data from a snapshot.";
  return [{ path, message: message + moveDisksFirst(resource) }];
}
