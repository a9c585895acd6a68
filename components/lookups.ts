import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { Ec2HostArgs } from "./args";
import { isUnknown, known, type Maybe, resolved, sourcesOf, UNKNOWN } from "./arguments/unknown";
import type { Host } from "./host";
import { type Architecture, DEFAULT_IMAGE, imageParameter } from "./image";
import { type LiveVolume, readVolume } from "./live";
import { sharedLookup } from "./shared-lookup";
import { type WantedVolume, wantedVolumes } from "./volumes/wanted";

/** What AWS says about the things that the arguments name. */
export interface Surroundings {
  readonly zone: Maybe<string>;
  readonly vpcId: Maybe<string>;
  readonly amiId: Maybe<string>;
  /** Such as `debian-13/arm64`. Missing if `amiId` chose the image. */
  readonly image?: Maybe<string>;
  /** Those that the instance type can run. */
  readonly architectures: Maybe<string[]>;
  /** The role of `instanceProfile`. */
  readonly existingRole?: Maybe<string>;
  readonly rootKeyArn?: Maybe<string>;
  readonly logsKeyArn?: Maybe<string>;
  /** With each key as its ARN. */
  readonly volumes: readonly WantedVolume[];
  /** By slug, the volumes that are managed elsewhere. */
  readonly external: ReadonlyMap<string, LiveVolume>;
}

type Ask = <T extends { id: string }>(
  argument: keyof Ec2HostArgs,
  value: Maybe<string>,
  failure: string,
  lookUp: (value: string) => Promise<T>,
) => Promise<Maybe<T>>;

export async function lookUpSurroundings(host: Host, problems: string[]): Promise<Surroundings> {
  const { values, parent } = host;
  const ask = asker(host, problems);
  const wanted = wantedVolumes(values);
  const keyArn = async (argument: keyof Ec2HostArgs, path: string, key?: Maybe<string>) => {
    if (!key) return undefined;
    const found = await ask(argument, key, `${path}.kmsKeyId names no key`, (keyId) => lookUpKey(parent, keyId));
    return known(found)?.arn ?? UNKNOWN;
  };

  const [subnet, image, existingRole, rootKeyArn, logsKeyArn, keys, external] = await Promise.all([
    ask("subnetId", values.subnetId, "subnetId names no subnet in this region", (id) =>
      sharedLookup(parent, id, () => aws.ec2.getSubnet({ id }, { parent })),
    ),
    lookUpImage(host, ask),
    values.instanceProfile && values.agent !== false
      ? ask("instanceProfile", values.instanceProfile, "instanceProfile names no profile", (name) =>
          sharedLookup(parent, `profile ${name}`, () => aws.iam.getInstanceProfile({ name }, { parent })),
        )
      : undefined,
    keyArn("rootVolume", "rootVolume", values.rootVolume?.kmsKeyId),
    keyArn("logs", "logs", values.logs?.kmsKeyId),
    Promise.all(wanted.map(({ path, kmsKeyId }) => keyArn("volumes", path, kmsKeyId))),
    lookUpExternal(parent, wanted, problems),
  ]);

  const zone = known(subnet)?.availabilityZone ?? UNKNOWN;
  for (const { slug, path } of wanted) {
    const other = external.get(slug)?.zone ?? zone;
    if (isUnknown(zone) || other === zone) continue;
    problems.push(`${path}.volumeId is in ${other}, and subnetId is in ${zone}. Use a subnet in ${other}.`);
  }
  return {
    zone,
    vpcId: known(subnet)?.vpcId ?? UNKNOWN,
    ...image,
    existingRole: existingRole && (known(existingRole)?.roleName ?? UNKNOWN),
    rootKeyArn,
    logsKeyArn,
    volumes: wanted.map((volume, index) => ({ ...volume, kmsKeyId: keys[index] })),
    external,
  };
}

/** Turns a failed lookup into a problem with the argument, unless the same preview is yet to create the thing. */
function asker({ args }: Host, problems: string[]): Ask {
  return async (argument, value, failure, lookUp) => {
    if (isUnknown(value)) return UNKNOWN;
    try {
      const answer = await lookUp(value);
      // While a provider's own settings are unknown, the engine answers every lookup with nothing.
      return answer.id === undefined ? UNKNOWN : answer;
    } catch (error) {
      const sources = (await sourcesOf(args[argument])).filter(pulumi.CustomResource.isInstance);
      const ids = await Promise.all(sources.map((source) => resolved(source.id)));
      if (!ids.some(isUnknown)) problems.push(`${failure}, or it may not be read. AWS said: ${reasonOf(error)}`);
      return UNKNOWN;
    }
  };
}

function reasonOf(error: unknown): string {
  return String((error as Error).message)
    .replace(/\s+/g, " ")
    .trim();
}

/** EBS reads a key back as its ARN, so an id or an alias would be a difference on every run. */
async function lookUpKey(parent: pulumi.Resource, keyId: string): Promise<{ id: string; arn: string }> {
  if (/^arn:.*:key\//.test(keyId)) return { id: keyId, arn: keyId };
  return sharedLookup(parent, `key ${keyId}`, () => aws.kms.getKey({ keyId }, { parent }));
}

async function lookUpImage(
  { values, parent }: Host,
  ask: Ask,
): Promise<Pick<Surroundings, "amiId" | "image" | "architectures">> {
  // Asked for with amiId too: EC2 would refuse a misspelt type only after the old host is gone.
  const type = await ask("instanceType", values.instanceType, "instanceType is not offered here", (instanceType) =>
    sharedLookup(parent, instanceType, () => aws.ec2.getInstanceType({ instanceType }, { parent })),
  );
  const architectures = known(type)?.supportedArchitectures ?? UNKNOWN;
  if (values.amiId) return { architectures, amiId: values.amiId };
  const { image = DEFAULT_IMAGE } = values;
  if (isUnknown(architectures) || isUnknown(image)) return { architectures, amiId: UNKNOWN, image: UNKNOWN };
  const architecture: Architecture = architectures.includes("arm64") ? "arm64" : "x86_64";
  const failure = `image ${image} is not published in this region (give amiId instead)`;
  const parameter = await ask("image", imageParameter(image, architecture), failure, (name) =>
    sharedLookup(parent, name, () => aws.ssm.getParameter({ name }, { parent })),
  );
  return { architectures, amiId: known(parameter)?.value ?? UNKNOWN, image: `${image}/${architecture}` };
}

async function lookUpExternal(
  parent: pulumi.Resource,
  wanted: readonly WantedVolume[],
  problems: string[],
): Promise<Map<string, LiveVolume>> {
  const found = new Map<string, LiveVolume>();
  await Promise.all(
    wanted.map(async ({ slug, path, volumeId }) => {
      if (!volumeId || isUnknown(volumeId)) return;
      const live = await readVolume(parent, volumeId);
      if (live) found.set(slug, live);
      else problems.push(`${path}.volumeId names no volume in this region. Correct it.`);
    }),
  );
  return found;
}
