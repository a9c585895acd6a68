import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { HostContext } from "../context";
import { refuseIfAny } from "../refusal";
import type { PrepareArgs } from "./args";
import { agentStatements, type Place, placeOf, policyDocument } from "./policy";
import type { Settings } from "./protocol";
import { secretsProblems } from "./validate";

export interface PreparedAgent {
  readonly logGroupName: pulumi.Output<string>;
  /** What must exist before the instance is launched. */
  readonly launchAfter: pulumi.Resource[];
  readonly roleName: pulumi.Output<string>;
  readonly place: pulumi.Output<Place>;
  readonly settings: { [Key in "logs" | "secret"]: pulumi.Input<Settings[Key]> };
}

/** Creates what outlives each instance: the log group, the secret, and the role's access to them. */
export function prepareAgent(host: HostContext, { roleName, logs = {}, secrets = {} }: PrepareArgs): PreparedAgent {
  const logGroup = new aws.cloudwatch.LogGroup(
    `${host.name}-logs`,
    {
      namePrefix: `/${namePrefix(host)}`,
      retentionInDays: pulumi.output(logs.retentionDays).apply((days) => days ?? 30),
      kmsKeyId: logs.kmsKeyId,
      tags: host.tags,
    },
    { parent: host.parent, ...KEEP_NAME },
  );
  const secret = Object.keys(secrets).length > 0 ? storeSecrets(host, secrets) : undefined;
  const place = logGroup.arn.apply(placeOf);
  const policy = new aws.iam.RolePolicy(
    `${host.name}-agent-policy`,
    {
      role: roleName,
      namePrefix: "ec2-host-agent-",
      policy: pulumi
        .output({ place, roleName, logGroupName: logGroup.name, secretArn: secret?.arn })
        .apply(({ place, ...names }) => policyDocument(agentStatements(place, names))),
    },
    { parent: host.parent },
  );
  return {
    logGroupName: logGroup.name,
    launchAfter: secret ? [policy, secret.version] : [policy],
    roleName,
    place,
    settings: {
      logs: pulumi
        .output({ group: logGroup.name, journal: logs.journal, files: logs.files })
        .apply(({ group, journal = true, files = {} }) => ({ group, journal, files: sortedByKey(files) })),
      secret: secret ? pulumi.unsecret(pulumi.output({ arn: secret.arn, versionId: secret.version.versionId })) : null,
    },
  };
}

/** Renaming a host or its stack must not replace its logs or its secret. */
const KEEP_NAME = { ignoreChanges: ["namePrefix"] };

function namePrefix(host: HostContext): string {
  const words = [pulumi.getProject(), pulumi.getStack(), host.name];
  return `ec2-host/${words.map((word) => word.replace(/[^\w.-]+/g, "-").slice(0, 60)).join("/")}-`;
}

function storeSecrets(host: HostContext, secrets: Record<string, pulumi.Input<string>>) {
  const json = pulumi.secret(secrets).apply((values) => {
    // Values that come from other resources are only known now.
    refuseIfAny(host, secretsProblems(values));
    return JSON.stringify(sortedByKey(values));
  });
  const { arn } = new aws.secretsmanager.Secret(
    `${host.name}-secrets`,
    // The program has the values, so a recovery window would only keep a copy of them around.
    { namePrefix: namePrefix(host), recoveryWindowInDays: 0, tags: host.tags },
    { parent: host.parent, ...KEEP_NAME },
  );
  const version = new aws.secretsmanager.SecretVersion(
    `${host.name}-secrets-version`,
    { secretId: arn, secretString: json },
    { parent: host.parent },
  );
  return { arn, version };
}

/** Reordering a map in the program is no change. */
function sortedByKey<T>(map: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)));
}
