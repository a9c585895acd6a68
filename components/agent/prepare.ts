import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { CheckedHost } from "../arguments/check";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { type ArnScope, agentStatements, policyDocument, scopeOf } from "../iam/policy";
import { keepingOld } from "../iam/role";
import { derivedFrom } from "../sdk/unknown";
import { tagsFor } from "../tags";
import type { Settings } from "./protocol";

export interface PreparedAgent {
  readonly logGroupName: pulumi.Output<string>;
  /** What must exist before the instance is launched. */
  readonly launchAfter: pulumi.Resource[];
  /** The host's own role, or that of an existing instance profile. */
  readonly roleName: pulumi.Output<string>;
  readonly scope: pulumi.Output<ArnScope>;
  readonly settings: { [Key in "logs" | "secret"]: pulumi.Input<Settings[Key]> };
}

/** Creates what outlives each instance: the log group, the secret, and the role's access to them. */
export function prepareAgent(host: CheckedHost, roleName: pulumi.Output<string>, keepsOld: boolean): PreparedAgent {
  const { parent, args, values, lookups } = host;
  const names = childNames(host.name);
  const { retentionDays, journal, files } = values.logs;
  const logsKeyArn = lookups.logsKeyArn && derivedFrom(args.logs, lookups.logsKeyArn);
  const logGroup = new aws.cloudwatch.LogGroup(
    names.logGroup,
    {
      namePrefix: `/${namePrefix(host)}`,
      retentionInDays: retentionDays,
      kmsKeyId: logsKeyArn,
      tags: tagsFor(host, "logs"),
    },
    { parent, ...KEEP_NAME },
  );
  const secret = Object.keys(values.secrets).length > 0 ? storeSecrets(host) : undefined;
  const scope = logGroup.arn.apply(scopeOf);
  const policy = new aws.iam.RolePolicy(
    names.agentPolicy,
    {
      role: roleName,
      namePrefix: "ec2-host-agent-",
      policy: pulumi
        .output({ scope, roleName, logGroupName: logGroup.name, secretArn: secret?.arn, logsKeyArn })
        .apply(({ scope, ...own }) => policyDocument(agentStatements(scope, own))),
    },
    { parent, ...keepingOld(keepsOld) },
  );
  return {
    logGroupName: logGroup.name,
    launchAfter: secret ? [policy, secret.version] : [policy],
    roleName,
    scope,
    settings: {
      logs: pulumi
        .output({ group: logGroup.name, journal, files })
        .apply((logs) => ({ group: logs.group, journal: logs.journal, files: sortedByKey(logs.files) })),
      secret: secret ? pulumi.unsecret(pulumi.output({ arn: secret.arn, versionId: secret.version.versionId })) : null,
    },
  };
}

/** Renaming a host or its stack must not replace its logs or its secret. */
const KEEP_NAME = { ignoreChanges: ["namePrefix"] };

function namePrefix({ name }: Host): string {
  const words = [pulumi.getProject(), pulumi.getStack(), name];
  return `ec2-host/${words.map((word) => word.replace(/[^\w.-]+/g, "-").slice(0, 60)).join("/")}-`;
}

function storeSecrets(host: Host) {
  const { parent, args, values } = host;
  const names = childNames(host.name);
  const json = pulumi.secret(derivedFrom(args.secrets, values.secrets)).apply(secretText);
  const { arn } = new aws.secretsmanager.Secret(
    names.secret,
    // The program has the values, so a recovery window would only keep a copy of them around.
    { namePrefix: namePrefix(host), recoveryWindowInDays: 0, tags: tagsFor(host, "secretsmanager") },
    { parent, ...KEEP_NAME },
  );
  const version = new aws.secretsmanager.SecretVersion(
    names.secretVersion,
    { secretId: arn, secretString: json },
    // A version cannot be deleted. The provider only removes the labels in the state, and fails if they have moved on.
    { parent, retainOnDelete: true },
  );
  return { arn, version };
}

export function secretText(secrets: Record<string, unknown>): string {
  return JSON.stringify(sortedByKey(secrets));
}

/** Reordering a map in the program is no change. */
function sortedByKey<T>(map: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)));
}
