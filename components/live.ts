import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";

export interface LiveVolume {
  readonly id: string;
  readonly zone: string;
  readonly sizeGiB: number;
  readonly type: string;
  readonly iops: number;
  readonly throughputMiBps: number;
  readonly encrypted: boolean;
  readonly kmsKeyId: string;
  readonly snapshotId: string;
  readonly createTime: string;
  readonly tags: Readonly<Record<string, string>>;
}

export interface Attachment {
  readonly volumeId: string;
  /** Exactly as EC2 spells it. */
  readonly device: string;
}

export interface LiveInstance {
  readonly id: string;
  readonly state: string;
  readonly subnetId: string;
  /** Every EBS volume but the root. */
  readonly attachments: readonly Attachment[];
}

/** The provider fails alike on a missing thing and on a refused call, so a listing must tell the two apart. */
async function unlessGone<T>(read: Promise<T>, list: () => Promise<{ ids: string[] }>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if ((await list()).ids.length === 0) return undefined;
    throw error;
  }
}

export async function readVolume(parent: pulumi.Resource, id: string): Promise<LiveVolume | undefined> {
  const filters = [{ name: "volume-id", values: [id] }];
  const volume = await unlessGone(aws.ebs.getVolume({ filters }, { parent }), () =>
    aws.ebs.getEbsVolumes({ filters }, { parent }),
  );
  if (!volume) return undefined;
  const { availabilityZone: zone, size: sizeGiB, volumeType: type, throughput: throughputMiBps } = volume;
  const { iops, encrypted, kmsKeyId, snapshotId, createTime, tags = {} } = volume;
  return { id, zone, sizeGiB, type, iops, throughputMiBps, encrypted, kmsKeyId, snapshotId, createTime, tags };
}

export function describeInstance(
  parent: pulumi.Resource,
  id: string,
  { getUserData = false } = {},
): Promise<aws.ec2.GetInstanceResult | undefined> {
  return unlessGone(aws.ec2.getInstance({ instanceId: id, getUserData }, { parent }), () => listAlive(parent, id));
}

export async function isAlive(parent: pulumi.Resource, id: string): Promise<boolean> {
  return (await listAlive(parent, id)).ids.length > 0;
}

function listAlive(parent: pulumi.Resource, id: string): Promise<{ ids: string[] }> {
  const filters = [{ name: "instance-id", values: [id] }];
  const instanceStateNames = ["pending", "running", "stopping", "stopped"];
  return aws.ec2.getInstances({ filters, instanceStateNames }, { parent });
}

export function toLiveInstance({
  id,
  instanceState,
  subnetId,
  ebsBlockDevices,
}: aws.ec2.GetInstanceResult): LiveInstance {
  const attachments = (ebsBlockDevices ?? []).map(({ volumeId, deviceName }) => ({ volumeId, device: deviceName }));
  return { id, state: instanceState, subnetId, attachments };
}

/** Those of the volumes that are still attached to the instance. */
export async function stillAttached(parent: pulumi.Resource, instanceId: string, ids: string[]): Promise<string[]> {
  const filters = [
    { name: "volume-id", values: ids },
    { name: "attachment.instance-id", values: [instanceId] },
  ];
  return (await aws.ebs.getEbsVolumes({ filters }, { parent })).ids;
}
