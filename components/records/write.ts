import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { CheckedHost } from "../arguments/check";
import { childNames } from "../child-names";
import { knownValue } from "../sdk/unknown";
import { tagsFor } from "../tags";
import { type InstanceRecord, RECORDS_PATH, type ResizeRecord, type VolumeRecord } from "./format";
import type { Identity } from "./identity";

/** A record whose fields may be Outputs, or unknown. */
export type Draft<T> = { readonly [K in keyof T]: pulumi.Input<T[K]> };

export function recordInstance(
  host: CheckedHost,
  identity: Identity,
  record: pulumi.Input<Draft<InstanceRecord>>,
): aws.ssm.Parameter {
  return createRecord(host, identity, childNames(host.name).instanceRecord, "instance", record);
}

export function recordResize(host: CheckedHost, identity: Identity, record: ResizeRecord): aws.ssm.Parameter {
  return createRecord(host, identity, childNames(host.name).resizeRecord, "resize", record);
}

export function recordVolume(
  host: CheckedHost,
  identity: Identity,
  record: Draft<VolumeRecord> & { slug: string },
): aws.ssm.Parameter {
  const path = pulumi.interpolate`volume/${record.slug}/${record.id}`;
  return createRecord(host, identity, childNames(host.name).volumeRecord(record.slug), path, record);
}

/** What a record holds once the engine has dealt with it. A new one that --target leaves out holds nothing. */
export async function storedIn<T>(record: aws.ssm.Parameter): Promise<T | undefined> {
  const [id, text] = await Promise.all([knownValue(record.id), knownValue(record.insecureValue)]);
  return id && text ? JSON.parse(text) : undefined;
}

function createRecord(
  host: CheckedHost,
  identity: Identity,
  name: string,
  path: pulumi.Input<string>,
  value: pulumi.Input<object>,
): aws.ssm.Parameter {
  const text = pulumi.jsonStringify(value);
  return new aws.ssm.Parameter(
    name,
    {
      name: pulumi.interpolate`${RECORDS_PATH}/${identity.id}/${path}`,
      type: "String",
      insecureValue: host.hasSecretSetting ? pulumi.secret(text) : pulumi.unsecret(text),
      // An update that was killed may have written it without the state knowing.
      overwrite: true,
      tags: tagsFor(host, "ssm"),
    },
    {
      parent: host.parent,
      dependsOn: identity.resource,
      deleteBeforeReplace: false,
      protect: false,
      retainOnDelete: false,
      hideDiffs: ["insecureValue"],
    },
  );
}
