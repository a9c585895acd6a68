import { isDeepStrictEqual } from "node:util";
import type * as aws from "@pulumi/aws";
import { known } from "../arguments/unknown";
import type { Values } from "../arguments/values";
import { instanceTags, rootVolumeTags } from "../instance";
import type { Attachment, LiveVolume } from "../live";
import type { Tags } from "../tags";
import { volumeTags } from "../volumes/create";
import { slotOf } from "../volumes/devices";
import { type Disk, performanceOf } from "../volumes/limits";
import type { WantedVolume } from "../volumes/wanted";

export interface AttachedVolume extends Attachment {
  readonly live: LiveVolume;
}

export interface Machine {
  readonly instance: aws.ec2.GetInstanceResult;
  readonly disks: readonly AttachedVolume[];
  /** The provider's, which it adds by itself. */
  readonly defaultTags: Readonly<Record<string, string>>;
}

/** By argument, the value that describes the machine as it is. `undefined` means that the argument must go. */
export type Corrections = Record<string, unknown>;

type Comparison = readonly [argument: string, matches: unknown, correct: unknown];

function corrections(comparisons: readonly Comparison[]): Corrections {
  return Object.fromEntries(comparisons.filter(([, matches]) => !matches).map(([name, , correct]) => [name, correct]));
}

/** Compares an argument that has a default. */
function setting(argument: string, given: unknown, live: unknown, fallback: unknown): Comparison {
  return [argument, (given ?? fallback) === live, live];
}

/** Compares an argument that, if left out, leaves the machine as it is. */
function ifGiven(argument: string, given: unknown, live: unknown): Comparison {
  return [argument, given === undefined || given === live, live || undefined];
}

type LiveTags = Readonly<Record<string, string>> | undefined;

/** The `tags` argument that gives exactly the live tags on top of `inherited`. */
function compareTags(wanted: Tags, inherited: Tags, live: LiveTags, { defaultTags }: Machine): Comparison {
  const own = Object.entries(live ?? {}).filter(([key, value]) => defaultTags[key] !== value);
  const dropped = Object.keys(inherited).map((key) => [key, ""]);
  const correct = Object.entries(Object.fromEntries([...dropped, ...own]));
  const needed = correct.filter(([key, value]) => known(inherited)?.[key] !== value);
  return ["tags", isDeepStrictEqual(wanted, Object.fromEntries(own)), Object.fromEntries(needed)];
}

type LiveDisk = Pick<LiveVolume, "sizeGiB" | "type" | "iops" | "throughputMiBps" | "encrypted" | "kmsKeyId">;

function compareDisk(disk: Disk, live: LiveDisk): Comparison[] {
  const { iops, throughput } = performanceOf({ ...disk, type: live.type as "gp3" });
  return [
    ifGiven("sizeGiB", disk.sizeGiB, live.sizeGiB),
    setting("type", disk.type, live.type, "gp3"),
    setting("iops", iops, /^(?:gp3|io)/.test(live.type) ? live.iops : undefined, undefined),
    setting("throughputMiBps", throughput, live.type === "gp3" ? live.throughputMiBps : undefined, undefined),
    ["encrypted", live.encrypted || disk.encrypted === false, false],
    ifGiven("kmsKeyId", disk.kmsKeyId, live.kmsKeyId),
  ];
}

/** Compares an argument that is an object, and keeps whatever in it is right. */
function nested(argument: string, given: object | undefined, comparisons: readonly Comparison[]): Comparison {
  const wrong = corrections(comparisons);
  return [argument, Object.keys(wrong).length === 0, { ...given, ...wrong }];
}

/** The entry that stands for an attached volume: the one with its id, or else with its device. */
export function entryFor(disk: Attachment, volumes: readonly WantedVolume[]): WantedVolume | undefined {
  return (
    volumes.find(({ volumeId }) => volumeId === disk.volumeId) ??
    volumes.find(({ volumeId, deviceName }) => !volumeId && deviceName && slotOf(deviceName) === slotOf(disk.device))
  );
}

function compareVolumes(name: string, values: Values, volumes: readonly WantedVolume[], machine: Machine): Comparison {
  const entries = machine.disks.map((disk): Comparison => {
    const { device, live } = disk;
    const found = entryFor(disk, volumes);
    const entry = found ?? { key: device, slug: device.replace("/dev/", ""), path: "", onDelete: "protect" };
    const given = values.volumes?.[entry.key];
    if (entry.volumeId) return [entry.key, true, given];
    const inherited = volumeTags(name, values, { ...entry, tags: undefined });
    return nested(entry.key, given, [
      ...compareDisk(entry, live),
      ["sizeGiB", entry.sizeGiB === live.sizeGiB, live.sizeGiB],
      ifGiven("snapshotId", entry.snapshotId, live.snapshotId),
      compareTags(volumeTags(name, values, entry), inherited, live.tags, machine),
      ["backups", !entry.backups, undefined],
      ["onDelete", entry.onDelete !== "snapshot", undefined],
    ]);
  });
  const matches = entries.length === volumes.length && entries.every(([, isRight]) => isRight);
  return ["volumes", matches, Object.fromEntries(entries.map(([key, , correct]) => [key, correct]))];
}

function compareRoot(name: string, values: Values, keyArn: Disk["kmsKeyId"], machine: Machine): Comparison[] {
  const [root] = machine.instance.rootBlockDevices;
  if (!root) return [];
  const live = { ...root, sizeGiB: root.volumeSize, type: root.volumeType, throughputMiBps: root.throughput };
  const inherited = rootVolumeTags(name, { ...values, rootVolume: undefined });
  return [
    nested("rootVolume", values.rootVolume, [
      ...compareDisk({ ...values.rootVolume, kmsKeyId: keyArn }, live),
      setting("deleteOnTermination", values.rootVolume?.deleteOnTermination, root.deleteOnTermination, true),
      compareTags(rootVolumeTags(name, values), inherited, root.tags, machine),
    ]),
  ];
}

function compareAccess(values: Values, { instance }: Machine): Comparison[] {
  const groups = instance.vpcSecurityGroupIds.toSorted();
  const profile = instance.iamInstanceProfile || undefined;
  const [metadata] = instance.metadataOptions;
  return [
    ["securityGroupIds", isDeepStrictEqual(known(values.securityGroupIds)?.toSorted(), groups), groups],
    ["ingress", !values.ingress, undefined],
    ["egress", !values.egress, undefined],
    ["elasticIp", !values.elasticIp, undefined],
    ["elasticIpAllocationId", !values.elasticIpAllocationId, undefined],
    setting("instanceProfile", values.instanceProfile, profile, undefined),
    ["createRole", profile || values.createRole === false, false],
    ["role", !values.role, undefined],
    setting("keyName", values.keyName, instance.keyName || undefined, undefined),
    ifGiven("privateIp", values.privateIp, instance.privateIp),
    ["associatePublicIp", values.associatePublicIp === undefined, undefined],
    ifGiven("ipv6", values.ipv6, instance.ipv6Addresses?.length > 0),
    setting("sourceDestCheck", values.sourceDestCheck, instance.sourceDestCheck, true),
    nested("metadata", values.metadata, [
      setting("requireTokens", values.metadata?.requireTokens, metadata?.httpTokens === "required", true),
      setting("hopLimit", values.metadata?.hopLimit, metadata?.httpPutResponseHopLimit ?? 1, 1),
    ]),
  ];
}

export interface Asked {
  readonly name: string;
  readonly values: Values;
  readonly volumes: readonly WantedVolume[];
  readonly rootKeyArn?: Disk["kmsKeyId"];
}

/** The arguments that would change the machine, each with the value that would not. */
export function differences({ name, values: given, volumes, rootKeyArn }: Asked, machine: Machine): Corrections {
  const { instance } = machine;
  const bare = instanceTags(name, { ...given, tags: undefined });
  const tags = compareTags(instanceTags(name, given), bare, instance.tags, machine);
  // The disks inherit the tags, so one round of corrections must already count on the right ones.
  const values = tags[1] ? given : { ...given, tags: tags[2] as Tags };
  return corrections([
    setting("subnetId", values.subnetId, instance.subnetId, undefined),
    setting("instanceType", values.instanceType, instance.instanceType, undefined),
    setting("amiId", values.amiId, instance.ami, undefined),
    ["image", !values.image, undefined],
    ["terminationProtection", values.terminationProtection, true],
    setting("detailedMonitoring", values.detailedMonitoring, instance.monitoring, false),
    ifGiven("cpuCredits", values.cpuCredits, instance.creditSpecifications?.[0]?.cpuCredits),
    nested("placement", values.placement, [
      setting("group", values.placement?.group, instance.placementGroup || undefined, undefined),
      setting("tenancy", values.placement?.tenancy, instance.tenancy || "default", "default"),
    ]),
    ...compareAccess(values, machine),
    tags,
    ...compareRoot(name, values, rootKeyArn, machine),
    compareVolumes(name, values, volumes, machine),
  ]);
}
