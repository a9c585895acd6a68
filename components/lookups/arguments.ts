import * as aws from "@pulumi/aws";
import type { Ec2HostArgs } from "../args";
import { type Architecture, imageParameter } from "../arguments/image";
import type { Host } from "../host";
import { type Refusal, refusalIf } from "../refusal";
import { outputsOf, typeOf } from "../sdk/state";
import { ifKnown, isUnknown, known, knownValue, type Maybe, sourcesOf, UNKNOWN } from "../sdk/unknown";
import type { WantedVolume } from "../volumes/wanted";
import { lookUpNamed, type Named } from "./named";
import { type LiveVolume, readVolume } from "./volumes";

/** What AWS says about the things that the arguments name. */
export interface Lookups {
  readonly subnet: Maybe<aws.ec2.GetSubnetResult>;
  readonly zone: Maybe<string>;
  readonly instanceType: Maybe<aws.ec2.GetInstanceTypeResult>;
  readonly amiId: Maybe<string>;
  /** Such as `debian-13/arm64`. Missing if `amiId` chose the image. */
  readonly image?: Maybe<string>;
  /** The role of `instanceProfile`, which the agent needs. */
  readonly existingRole?: Maybe<string>;
  readonly rootKeyArn?: Maybe<string>;
  readonly logsKeyArn?: Maybe<string>;
  /** With each key as its ARN. */
  readonly volumes: readonly WantedVolume[];
  /** By slug, the volumes that are managed elsewhere. */
  readonly external: ReadonlyMap<string, LiveVolume | undefined>;
}

type Find = <T extends { id: string }>(named: Named<T>) => Promise<Maybe<T>>;

export async function lookUpArguments(
  host: Host,
  volumes: readonly WantedVolume[],
): Promise<{ lookups: Lookups; refusals: Refusal[] }> {
  const { values, parent } = host;
  const refusals: Refusal[] = [];
  const find: Find = async (named) => {
    const answer = await lookUpNamed(host, named);
    refusals.push(...answer.refusals);
    return answer.found;
  };
  // EBS reads a key back as its ARN, so an id or an alias would be a difference on every run.
  const keyArn = async (argument: keyof Ec2HostArgs, path: string, name?: Maybe<string>) => {
    if (!name || isUnknown(name) || /^arn:.*:key\//.test(name)) return name;
    const read = (keyId: string) => aws.kms.getKey({ keyId }, { parent });
    const missing = `${path}.kmsKeyId names no KMS key in this region. Correct it.`;
    return known(await find({ argument, kind: "KMS key", name, read, missing }))?.arn ?? UNKNOWN;
  };

  const [subnet, image, profile, rootKeyArn, logsKeyArn, keys, external] = await Promise.all([
    find({
      argument: "subnetId",
      kind: "subnet",
      name: values.subnetId,
      read: (id) => aws.ec2.getSubnet({ id }, { parent }),
    }),
    lookUpImage(host, find),
    values.instanceProfile && values.agent ? find(instanceProfile(host, values.instanceProfile)) : undefined,
    keyArn("rootVolume", "rootVolume", values.rootVolume.kmsKeyId),
    keyArn("logs", "logs", values.logs.kmsKeyId),
    Promise.all(volumes.map(({ path, kmsKeyId }) => keyArn("volumes", path, kmsKeyId))),
    lookUpExternal(host, volumes),
  ]);
  const zone = known(subnet)?.availabilityZone ?? (await zoneOfNewSubnet(host));
  refusals.push(...volumes.flatMap((volume) => externalRefusals(volume, external, zone)));
  return {
    lookups: {
      subnet,
      zone,
      ...image,
      existingRole: profile && ifKnown(profile, ({ roleName }) => roleName),
      rootKeyArn,
      logsKeyArn,
      volumes: volumes.map((volume, index) => ({ ...volume, kmsKeyId: keys[index] })),
      external,
    },
    refusals: refusals.sort((a, b) => a.message.localeCompare(b.message)),
  };
}

export function instanceProfile({ parent }: Host, name: Maybe<string>): Named<aws.iam.GetInstanceProfileResult> {
  return {
    argument: "instanceProfile",
    kind: "instance profile",
    name,
    read: (name) => aws.iam.getInstanceProfile({ name }, { parent }),
    missing: "instanceProfile names no instance profile in this account. Correct it.",
  };
}

/** A subnet that is replaced delete-first takes the instance with it, so its zone has to be judged in the preview. */
async function zoneOfNewSubnet({ args, values }: Host): Promise<Maybe<string>> {
  if (!isUnknown(values.subnetId)) return UNKNOWN;
  const zones = (await sourcesOf(args.subnetId)).map(async (source) => {
    if (typeOf((await knownValue(source.urn)) ?? "") !== "aws:ec2/subnet:Subnet") return [];
    return [await knownValue((await outputsOf<{ availabilityZone: string }>(source)).availabilityZone)];
  });
  const [zone, ...others] = new Set((await Promise.all(zones)).flat());
  return zone && others.length === 0 ? zone : UNKNOWN;
}

async function lookUpImage(
  { values, parent }: Host,
  find: Find,
): Promise<Pick<Lookups, "amiId" | "image" | "instanceType">> {
  const instanceType = await find({
    argument: "instanceType",
    kind: "instance type",
    name: values.instanceType,
    read: (instanceType) => aws.ec2.getInstanceType({ instanceType }, { parent }),
  });
  const { amiId, image } = values;
  if (amiId) return { instanceType, amiId };
  if (isUnknown(instanceType) || isUnknown(image)) return { instanceType, amiId: UNKNOWN, image: UNKNOWN };
  const architecture: Architecture = instanceType.supportedArchitectures.includes("arm64") ? "arm64" : "x86_64";
  const parameter = await find({
    argument: "image",
    kind: "newest release",
    name: imageParameter(image, architecture),
    read: (name) => aws.ssm.getParameter({ name }, { parent }),
    missing: `image ${image} is not published in this region. Give amiId instead.`,
  });
  return { instanceType, amiId: known(parameter)?.value ?? UNKNOWN, image: `${image}/${architecture}` };
}

async function lookUpExternal(host: Host, volumes: readonly WantedVolume[]): Promise<Lookups["external"]> {
  const entries = volumes.map(async ({ slug, volumeId }) =>
    !volumeId || isUnknown(volumeId) ? [] : [[slug, await readVolume(host, volumeId)] as const],
  );
  return new Map((await Promise.all(entries)).flat());
}

function externalRefusals({ slug, path }: WantedVolume, external: Lookups["external"], zone: Maybe<string>): Refusal[] {
  const other = external.get(slug)?.zone;
  return [
    ...refusalIf(
      external.has(slug) && !external.get(slug),
      "not-found",
      `${path}.volumeId names no volume in this region. Correct it.`,
    ),
    ...refusalIf(
      other && known(zone) && other !== zone,
      "wrong-zone",
      `${path}.volumeId is in ${other}, and subnetId is in ${zone}. Use a subnet in ${other}.`,
    ),
  ];
}
