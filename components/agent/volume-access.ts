import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import { type HandOver, handOverStatements } from "../hand-over/rights";
import { detachStatements, policyDocument } from "../iam/policy";
import { keepingOld } from "../iam/role";
import type { Component } from "../refusal";
import { isProtected } from "../sdk/state";
import type { CreatedVolume } from "../volumes/create";
import type { PreparedAgent } from "./prepare";

export interface VolumeAccess {
  readonly instance: aws.ec2.Instance;
  readonly volumes: readonly CreatedVolume[];
  readonly isVolumeLeaving: boolean;
  /** Whether the last good update was made in format 1. */
  readonly isFormat1: boolean;
  /** Whether an earlier update launched and recorded the instance. */
  readonly isKnownInstance: boolean;
  readonly handOver?: HandOver;
}

/**
 * Lets the agent detach its volumes, and take them over. Pulumi deletes a removed or replaced resource at the end of the update, so
 * replacing the policy leaves the old rights there for as long as a volume is leaving. Otherwise it changes in place,
 * as a role has room for 10,240 characters of policy.
 */
export function grantVolumeAccess(
  { name, parent }: Component,
  agent: PreparedAgent,
  { instance, volumes, isVolumeLeaving, isFormat1, isKnownInstance, handOver }: VolumeAccess,
): pulumi.Resource[] {
  if (volumes.length === 0 && !handOver) return [];
  const names = childNames(name);
  const grant = (child: string, granted: readonly CreatedVolume[], options: pulumi.CustomResourceOptions) => {
    const policy = pulumi
      .all([agent.scope, pulumi.all(granted.map(({ id }) => id)), instance.id, instance.primaryNetworkInterfaceId])
      .apply(([scope, volumeIds, instanceId, interfaceId]) => {
        const isTaker = handOver && child === names.volumePolicy;
        return policyDocument([
          ...(volumeIds.length > 0 ? detachStatements(scope, volumeIds, instanceId) : []),
          ...(isTaker ? handOverStatements(scope, handOver, { instanceId, interfaceId, volumeIds }) : []),
        ]);
      });
    const inputs = { role: agent.roleName, namePrefix: "ec2-host-detach-", policy };
    return new aws.iam.RolePolicy(child, inputs, { parent, ...options });
  };
  const formerName = ({ planned }: CreatedVolume): string => names.formerVolumePolicy(planned.kept?.slug ?? "");
  const [first, ...others] = isFormat1 ? volumes.filter(({ planned }) => planned.kept) : [];
  // The other policies of format 1 have inherited the host's protection. This update lifts it, and the next deletes them.
  const protectedOthers = isProtected(parent) ? others : [];
  return [
    grant(names.volumePolicy, volumes, {
      ...keepingOld(isVolumeLeaving),
      // A preview could only show the old instance's rights turning into an unknown value.
      hideDiffs: isKnownInstance ? [] : ["policy"],
      aliases: first ? [{ name: formerName(first) }] : [],
    }),
    ...protectedOthers.map((volume) => grant(formerName(volume), [volume], { protect: false })),
  ];
}
