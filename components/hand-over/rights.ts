// What the new instance is told, and what it may do. Every right names its resources, and ends after some days.
import type { HandOverSettings } from "../agent/protocol";
import { type ArnScope, allow, arn, type Statement } from "../iam/policy";
import type { HandOverRecord, Served } from "../records/format";

export interface HandOver extends HandOverRecord {
  readonly served: Served;
  readonly predecessors: readonly string[];
}

export interface Taker {
  readonly instanceId: string;
  readonly interfaceId: string;
  readonly volumeIds: readonly string[];
}

const MOVES = ["StopInstances", "StartInstances", "DetachVolume", "AttachVolume", "AssociateAddress"].map(
  (action) => `ec2:${action}`,
);
/** What EBS needs from whoever attaches an encrypted volume, or starts an instance that has one. */
const KEY_ACTIONS = ["CreateGrant", "Decrypt", "DescribeKey", "GenerateDataKeyWithoutPlaintext", "ReEncrypt*"];

export function handOverSettings(scope: ArnScope, handOver: HandOver): HandOverSettings {
  const { predecessors, served, allocationId = null, keys, snapshots, rollback } = handOver;
  const { id, devices, mustStart } = served;
  const hadAddress = served.allocationId === allocationId;
  const back = { id, devices, hadAddress, mustStart };
  return { predecessors, served: back, allocationId, keys, grantee: accountOf(scope), snapshots, rollback };
}

export function handOverStatements(scope: ArnScope, handOver: HandOver, taker: Taker): Statement[] {
  const { served, predecessors, allocationId, snapshots, until } = handOver;
  const arns = (kind: string, ids: readonly (string | undefined)[]): string[] =>
    [...new Set(ids)].flatMap((id) => (id ? arn(scope, "ec2", `${kind}/${id}`) : [])).sort();
  const volumes = arns("volume", [...taker.volumeIds, ...Object.keys(served.devices)]);
  const instances = arns("instance", [taker.instanceId, served.id, ...predecessors]);
  const interfaces = arns("network-interface", [taker.interfaceId, served.interfaceId]);
  const address = allocationId ? [...arns("elastic-ip", [allocationId]), ...interfaces] : [];
  const anySnapshot = arn({ ...scope, account: "" }, "ec2", "snapshot/*");
  const inEc2 = [
    // EC2 cannot limit these to resources.
    allow(["ec2:DescribeInstances", "ec2:DescribeVolumes", "ec2:DescribeAddresses"], ["*"]),
    // In one statement, as a role has little room for policies.
    allow(MOVES, [...instances, ...volumes, ...address]),
    ...(snapshots.length > 0 ? [allow(["ec2:CreateSnapshot"], [...arns("volume", snapshots), anySnapshot])] : []),
  ];
  // The old instances have the same role.
  const onlyTaker = { ArnEquals: { "ec2:SourceInstanceARN": arn(scope, "ec2", `instance/${taker.instanceId}`) } };
  return [...inEc2.map((each) => ({ ...each, Condition: onlyTaker })), ...keyStatements(scope, handOver.keys)].map(
    (each) => ({ ...each, Condition: { ...each.Condition, DateLessThan: { "aws:CurrentTime": until } } }),
  );
}

function keyStatements(scope: ArnScope, keys: readonly string[]): Statement[] {
  if (keys.length === 0) return [];
  const actions = KEY_ACTIONS.map((action) => `kms:${action}`);
  return [
    { ...allow(actions, keys), Condition: { StringLike: { "kms:ViaService": `ec2.${scope.region}.amazonaws.*` } } },
    // For the dry run. A real grant of this kind would let the account describe its key, and no more.
    {
      ...allow(["kms:CreateGrant"], keys),
      Condition: {
        StringEquals: { "kms:GranteePrincipal": accountOf(scope) },
        "ForAllValues:StringEquals": { "kms:GrantOperations": "DescribeKey" },
      },
    },
  ];
}

function accountOf({ partition, account }: ArnScope): string {
  return `arn:${partition}:iam::${account}:root`;
}
