import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { policyDocument, sessionManagerStatements } from "./agent";
import { derivedFrom } from "./arguments/unknown";
import { contentName } from "./child-name";
import type { Host } from "./host";

/** A role that one AWS service may take on, within the host's permissions boundary. */
export function createServiceRole(
  { name, parent, tags, args, values }: Host,
  child: string,
  service: string,
): aws.iam.Role {
  const boundary = values.role?.permissionsBoundary;
  return new aws.iam.Role(
    `${name}-${child}`,
    {
      assumeRolePolicy: JSON.stringify({
        Version: "2012-10-17",
        Statement: [{ Effect: "Allow", Principal: { Service: service }, Action: "sts:AssumeRole" }],
      }),
      permissionsBoundary: boundary && derivedFrom(args.role, boundary),
      tags,
    },
    { parent },
  );
}

export interface HostRole {
  readonly role: aws.iam.Role;
  readonly profile: aws.iam.InstanceProfile;
  readonly policies: pulumi.Resource[];
}

export function createHostRole(host: Host): HostRole | undefined {
  const { name, parent, tags, args, values } = host;
  if (values.instanceProfile || values.createRole === false) return undefined;
  const { policyArns = [], policies = {}, sessionManager = true } = values.role ?? {};
  const managed = new Map(policyArns.map((arn, index) => [contentName([arn], String(index)), arn]));
  const role = createServiceRole(host, "role", "ec2.amazonaws.com");
  const inline = (child: string, policy: pulumi.Input<string>): pulumi.Resource =>
    new aws.iam.RolePolicy(`${name}-${child}`, { role: role.name, policy }, { parent });
  const attach = (child: string, policyArn: pulumi.Input<string>): pulumi.Resource =>
    new aws.iam.RolePolicyAttachment(`${name}-${child}`, { role: role.name, policyArn }, { parent });
  return {
    role,
    profile: new aws.iam.InstanceProfile(`${name}-profile`, { role: role.name, tags }, { parent }),
    policies: [
      ...(sessionManager ? [inline("session-manager", policyDocument(sessionManagerStatements()))] : []),
      ...Object.entries(policies).map(([key, policy]) => inline(`policy-${key}`, derivedFrom(args.role, policy))),
      ...Array.from(managed, ([id, arn]) => attach(`managed-${id}`, derivedFrom(args.role, arn))),
    ],
  };
}
