import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import type { Host } from "../host";
import type { Child, ChildIds } from "../records/child-ids";
import { derivedFrom, known, sourcesAt } from "../sdk/unknown";
import { tagsFor } from "../tags";
import { policyDocument, sessionManagerStatements, trustStatements } from "./policy";

/** A role has 10,240 characters for its inline policies. This much fits twice, beside the host's own. */
const ROOM_FOR_POLICIES = 2000;

/** Pulumi deletes a replaced policy when the update has succeeded, so an instance that still serves keeps its rights. */
export function keepingOld(keepsOld: boolean): pulumi.CustomResourceOptions {
  return { replaceOnChanges: keepsOld ? ["policy"] : [] };
}

/** A role that one AWS service may take on, within the host's permissions boundary. */
export function createServiceRole(host: Host, name: string, service: string): aws.iam.Role {
  const boundary = host.values.role.permissionsBoundary;
  return new aws.iam.Role(
    name,
    {
      assumeRolePolicy: policyDocument(trustStatements(service)),
      permissionsBoundary: boundary && derivedFrom(host.args.role, boundary),
      tags: tagsFor(host, "iam"),
    },
    { parent: host.parent },
  );
}

export interface HostRole {
  readonly role: aws.iam.Role;
  readonly profile: aws.iam.InstanceProfile;
  readonly policies: pulumi.Resource[];
}

export function createHostRole(host: Host, { ids }: ChildIds, keepsOld: boolean): HostRole | undefined {
  const { parent, args, values } = host;
  if (values.instanceProfile || !values.createRole) return undefined;
  const names = childNames(host.name);
  const { policyArns, policies, sessionManager } = values.role;
  const managed = new Map(policyArns.map((arn, index) => [names.managedPolicy(ids.get(keyOf(index)) as string), arn]));
  const role = createServiceRole(host, names.role, "ec2.amazonaws.com");
  const hasRoomForBoth = Object.values(policies).map(known).join("").replace(/\s/g, "").length <= ROOM_FOR_POLICIES;
  const inline = (name: string, policy: pulumi.Input<string>): pulumi.Resource =>
    new aws.iam.RolePolicy(name, { role: role.name, policy }, { parent, ...keepingOld(keepsOld && hasRoomForBoth) });
  const attach = (name: string, policyArn: pulumi.Input<string>): pulumi.Resource =>
    new aws.iam.RolePolicyAttachment(name, { role: role.name, policyArn }, { parent });
  return {
    role,
    profile: new aws.iam.InstanceProfile(names.profile, { role: role.name, tags: tagsFor(host, "iam") }, { parent }),
    policies: [
      ...(sessionManager ? [inline(names.sessionManagerPolicy, policyDocument(sessionManagerStatements()))] : []),
      ...Object.entries(policies).map(([key, policy]) =>
        inline(names.inlinePolicy(key), derivedFrom(args.role, policy)),
      ),
      ...Array.from(managed, ([name, arn]) => attach(name, derivedFrom(args.role, arn))),
    ],
  };
}

export function managedPolicyChildren({ args, values }: Host): Promise<Child[]> {
  return Promise.all(
    values.role.policyArns.map(async (arn, index) => ({
      key: keyOf(index),
      kind: "managed policy",
      content: [arn],
      comesFromResource: (await sourcesAt(args.role, ["policyArns", index])).length > 0,
    })),
  );
}

function keyOf(index: number): string {
  return `policy ${index}`;
}
