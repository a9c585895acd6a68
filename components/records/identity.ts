import { randomUUID } from "node:crypto";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { knownValue, type Maybe, UNKNOWN } from "../sdk/unknown";
import { tagsFor } from "../tags";
import { RECORDS_PATH } from "./format";

export interface Identity {
  readonly resource: pulumi.Resource;
  /** Random, and the same for as long as the host is in the stack. */
  readonly id: Maybe<string>;
  readonly region: Maybe<string>;
  readonly isNew: boolean;
  /** Whether the host was first deployed in format 1. */
  readonly isFormat1: boolean;
}

/** Registers the one child that may come before a refusal. No other stack can have its id. */
export async function createIdentity(host: Host): Promise<Identity> {
  const newId = randomUUID();
  const resource = new aws.ssm.Parameter(
    childNames(host.name).identity,
    {
      name: pulumi.runtime.isDryRun() ? UNKNOWN : `${RECORDS_PATH}/${newId}/host`,
      description: "The parameters beside this one protect the volumes of an Ec2Host. Do not delete them.",
      type: "String",
      insecureValue: host.name,
      tags: tagsFor(host, "ssm"),
    },
    { parent: host.parent, ignoreChanges: ["name", "description"] },
  );
  const [name, region, description] = await Promise.all(
    [resource.name, resource.region, resource.description].map(knownValue),
  );
  const id = name?.split("/")[3];
  return {
    resource,
    id: id ?? UNKNOWN,
    region: region ?? UNKNOWN,
    isNew: !id || id === newId,
    isFormat1: Boolean(id && !description),
  };
}
