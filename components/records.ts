// A program cannot read its own stack's state, yet a host must know what it had before it allows a change. So it
// keeps small records in SSM parameters. They are children like any other, so they follow renames, and each stays
// until the end of the update that removes its volume. Their names and values are a stored format.
import { randomUUID } from "node:crypto";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { known, type Maybe, resolved, UNKNOWN } from "./arguments/unknown";
import type { HostContext } from "./context";
import type { OnDelete } from "./volumes/wanted";

/** What the program asked of the instance, which EC2 does not give back as it was asked. */
export interface Launch {
  readonly agent: boolean;
  /** Such as `debian-13/arm64`. Missing if `amiId` chose the image. */
  readonly image?: string;
  readonly publicIp?: boolean;
  readonly spot?: true;
  /** `rootVolume.kmsKeyId` as it was given. */
  readonly rootKey?: string;
  readonly terminationProtection?: true;
  /** Whether the host allocated its Elastic IP. */
  readonly ownsAddress?: true;
}

export interface InstanceRecord extends Launch {
  readonly id: string;
  readonly adopted?: true;
}

export interface VolumeRecord {
  readonly id: string;
  readonly key: string;
  readonly slug: string;
  readonly device: string;
  readonly onDelete: OnDelete;
  /** `kmsKeyId` as it was given. */
  readonly kmsKey?: string;
}

export interface Records {
  readonly instance?: InstanceRecord;
  readonly volumes: readonly (VolumeRecord & { readonly parameter: string })[];
}

const PREFIX = "/ec2-host/records";

export interface Identity {
  readonly resource: pulumi.Resource;
  /** Random, and the same for as long as the host is in the stack. */
  readonly id: Maybe<string>;
}

/** Registers the one child that comes before any refusal. No other stack can have its id. */
export async function createIdentity({ name, parent, tags }: HostContext): Promise<Identity> {
  const resource = new aws.ssm.Parameter(
    `${name}-identity`,
    {
      name: pulumi.runtime.isDryRun() ? UNKNOWN : `${PREFIX}/${randomUUID()}/host`,
      type: "String",
      insecureValue: name,
      tags,
    },
    { parent, ignoreChanges: ["name"] },
  );
  const id = known(await resolved(resource.name))?.split("/")[3];
  return { resource, id: id ?? UNKNOWN };
}

export async function readRecords({ parent }: HostContext, identity: Identity): Promise<Records> {
  const id = known(identity.id);
  if (!id) return { volumes: [] };
  const path = `${PREFIX}/${id}`;
  const { names = [], values = [] } = await aws.ssm.getParametersByPath({ path, recursive: true }, { parent });
  const under = <T>(prefix: string): (T & { parameter: string })[] =>
    names.flatMap((parameter, index) =>
      parameter.startsWith(prefix) ? { ...JSON.parse(values[index] as string), parameter } : [],
    );
  return { instance: under<InstanceRecord>(`${path}/instance`)[0], volumes: under<VolumeRecord>(`${path}/volume/`) };
}

function createRecord(
  { name, parent, tags }: HostContext,
  identity: Identity,
  child: string,
  path: pulumi.Input<string>,
  value: pulumi.Input<object>,
): aws.ssm.Parameter {
  return new aws.ssm.Parameter(
    `${name}-${child}`,
    {
      name: pulumi.interpolate`${PREFIX}/${identity.id}/${path}`,
      type: "String",
      insecureValue: pulumi.unsecret(pulumi.jsonStringify(value)),
      // An update that was killed may have written it without the state knowing.
      overwrite: true,
      tags,
    },
    { parent, dependsOn: identity.resource, deleteBeforeReplace: false, protect: false, retainOnDelete: false },
  );
}

export function recordInstance(
  host: HostContext,
  identity: Identity,
  record: pulumi.Input<InstanceRecord>,
): aws.ssm.Parameter {
  return createRecord(host, identity, "record", "instance", record);
}

export function recordVolume(
  host: HostContext,
  identity: Identity,
  { key, slug, device, onDelete, kmsKey }: Omit<VolumeRecord, "id" | "kmsKey"> & { kmsKey?: Maybe<string> },
  id: pulumi.Input<string>,
): aws.ssm.Parameter {
  const path = pulumi.interpolate`volume/${slug}/${id}`;
  return createRecord(host, identity, `record-${slug}`, path, { id, key, slug, device, onDelete, kmsKey });
}
