import { channelPrefix } from "./protocol";

export interface Statement {
  readonly Effect: "Allow";
  readonly Action: string[];
  readonly Resource: string[];
}

/** Where a host is. */
export interface Place {
  readonly partition: string;
  readonly region: string;
  readonly account: string;
}

/** Reading the place from an ARN that exists anyway saves three lookups. */
export function placeOf(arn: string): Place {
  const [, partition = "", , region = "", account = ""] = arn.split(":");
  return { partition, region, account };
}

/** All that the agent needs, apart from releasing volumes. */
export function agentStatements(
  place: Place,
  host: { roleName: string; logGroupName: string; secretArn?: string },
): Statement[] {
  const channels = `${channelPrefix(host.roleName)}*`;
  return [
    allow(["ssm:DescribeDocument", "ssm:GetDocument"], [arn(place, "ssm", `document/${channels}`)]),
    allow(["ssm:GetParameter", "ssm:PutParameter"], [arn(place, "ssm", `parameter/${channels}`)]),
    allow(["logs:CreateLogStream", "logs:PutLogEvents"], [arn(place, "logs", `log-group:${host.logGroupName}:*`)]),
    ...(host.secretArn ? [allow(["secretsmanager:GetSecretValue"], [host.secretArn])] : []),
  ];
}

/** EC2 authorises a detachment against both the volume and the instance. */
export function detachStatements(place: Place, volumeId: string, instanceId: string): Statement[] {
  const resources = [arn(place, "ec2", `volume/${volumeId}`), arn(place, "ec2", `instance/${instanceId}`)];
  return [allow(["ec2:DetachVolume"], resources)];
}

/** What Session Manager needs. None of it reads data, unlike `AmazonSSMManagedInstanceCore`. */
export function sessionManagerStatements(): Statement[] {
  const channels = ["CreateControlChannel", "CreateDataChannel", "OpenControlChannel", "OpenDataChannel"];
  return [allow(["ssm:UpdateInstanceInformation", ...channels.map((action) => `ssmmessages:${action}`)], ["*"])];
}

export function policyDocument(statements: Statement[]): string {
  return JSON.stringify({ Version: "2012-10-17", Statement: statements });
}

function allow(actions: string[], resources: string[]): Statement {
  return { Effect: "Allow", Action: actions, Resource: resources };
}

function arn({ partition, region, account }: Place, service: string, resource: string): string {
  return `arn:${partition}:${service}:${region}:${account}:${resource}`;
}
