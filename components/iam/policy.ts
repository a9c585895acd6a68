import { documentPrefix } from "../agent/protocol";

export interface Statement {
  readonly Effect: "Allow";
  readonly Action: string | string[];
  readonly Resource?: string[];
  readonly Principal?: { readonly Service: string };
  readonly Condition?: Record<string, Record<string, string>>;
}

/** What every ARN of a host starts with. */
export interface ArnScope {
  readonly partition: string;
  readonly region: string;
  readonly account: string;
}

/** Reading the scope from an ARN that exists anyway saves three lookups. */
export function scopeOf(arn: string): ArnScope {
  const [, partition = "", , region = "", account = ""] = arn.split(":");
  return { partition, region, account };
}

/** All that the agent needs, apart from releasing volumes and taking them over. */
export function agentStatements(
  scope: ArnScope,
  host: { roleName: string; logGroupName: string; secretArn?: string; logsKeyArn?: string },
): Statement[] {
  const documents = `${documentPrefix(host.roleName)}*`;
  return [
    allow(["ssm:DescribeDocument", "ssm:GetDocument"], [arn(scope, "ssm", `document/${documents}`)]),
    allow(["ssm:GetParameter", "ssm:PutParameter"], [arn(scope, "ssm", `parameter/${documents}`)]),
    allow(["logs:CreateLogStream", "logs:PutLogEvents"], [arn(scope, "logs", `log-group:${host.logGroupName}:*`)]),
    ...(host.secretArn ? [allow(["secretsmanager:GetSecretValue"], [host.secretArn])] : []),
    ...(host.logsKeyArn ? [logsKeyStatement(scope, host.logsKeyArn)] : []),
  ];
}

/** Whoever writes to an encrypted log group needs these on its key, though only through CloudWatch Logs. */
function logsKeyStatement({ region }: ArnScope, keyArn: string): Statement {
  const actions = ["kms:Encrypt", "kms:ReEncrypt*", "kms:Decrypt", "kms:GenerateDataKey*", "kms:DescribeKey"];
  return { ...allow(actions, [keyArn]), Condition: { StringLike: { "kms:ViaService": `logs.${region}.amazonaws.*` } } };
}

/** EC2 authorises a detachment against both the volume and the instance. */
export function detachStatements(scope: ArnScope, volumeIds: readonly string[], instanceId: string): Statement[] {
  const resources = [...volumeIds.toSorted().map((id) => `volume/${id}`), `instance/${instanceId}`];
  return [
    allow(
      ["ec2:DetachVolume"],
      resources.map((resource) => arn(scope, "ec2", resource)),
    ),
  ];
}

/** What Session Manager needs. None of it reads data, unlike `AmazonSSMManagedInstanceCore`. */
export function sessionManagerStatements(): Statement[] {
  const channels = ["CreateControlChannel", "CreateDataChannel", "OpenControlChannel", "OpenDataChannel"];
  return [allow(["ssm:UpdateInstanceInformation", ...channels.map((action) => `ssmmessages:${action}`)], ["*"])];
}

export function trustStatements(service: string): Statement[] {
  return [{ Effect: "Allow", Principal: { Service: service }, Action: "sts:AssumeRole" }];
}

export function policyDocument(statements: Statement[]): string {
  return JSON.stringify({ Version: "2012-10-17", Statement: statements });
}

export function allow(actions: string[], resources: readonly string[]): Statement {
  return { Effect: "Allow", Action: actions, Resource: [...resources] };
}

export function arn({ partition, region, account }: ArnScope, service: string, resource: string): string {
  return `arn:${partition}:${service}:${region}:${account}:${resource}`;
}
