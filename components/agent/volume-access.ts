import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import { detachStatements, policyDocument } from "../iam/policy";
import type { Component } from "../refusal";
import type { CreatedVolume } from "../volumes/create";
import type { PreparedAgent } from "./prepare";

/**
 * Lets the agent detach its volumes. Pulumi deletes a removed or replaced resource at the end of the update, so
 * replacing the policy leaves the old rights there for as long as a volume is leaving. Otherwise it changes in place,
 * as a role has room for 10,240 characters of policy.
 */
export function grantVolumeAccess(
  { name, parent }: Component,
  agent: PreparedAgent,
  instance: aws.ec2.Instance,
  volumes: readonly CreatedVolume[],
  isVolumeLeaving: boolean,
): pulumi.Resource[] {
  if (volumes.length === 0) return [];
  const names = childNames(name);
  const policy = pulumi
    .all([agent.scope, pulumi.all(volumes.map(({ id }) => id)), instance.id])
    .apply(([scope, volumeIds, instanceId]) => policyDocument(detachStatements(scope, volumeIds, instanceId)));
  const format1 = volumes.map(({ planned }) => planned.kept).find((kept) => kept && kept.mountPath === undefined);
  const options = {
    parent,
    replaceOnChanges: isVolumeLeaving ? ["policy"] : [],
    aliases: format1 ? [{ name: names.formerVolumePolicy(format1.slug) }] : [],
  };
  return [
    new aws.iam.RolePolicy(
      names.volumePolicy,
      { role: agent.roleName, namePrefix: "ec2-host-detach-", policy },
      options,
    ),
  ];
}
