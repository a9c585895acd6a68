import type { Cloud, Json } from "../cloud";
import type { Identity, Role } from "./metadata";

export interface Instance {
  readonly id: string;
  readonly type: string;
  /** As DescribeInstances gave it. */
  readonly description: Json;
}

export interface Volume {
  readonly id: string;
  readonly bytes: number;
  readonly snapshotId?: string;
  /** Missing unless the volume is attached, and is to stay so. */
  readonly instanceId?: string;
  readonly device?: string;
}

export interface Snapshot {
  readonly id: string;
  readonly volumeId: string;
}

/** What a host keeps when it is replaced, and so where its clients look for it. */
export type Address = { readonly elasticIp: string } | { readonly volumeId: string };

const GIB = 2 ** 30;

export async function runningInstances({ aws }: Cloud): Promise<Instance[]> {
  const Filters = [{ Name: "instance-state-name", Values: ["running"] }];
  const { Reservations } = await aws("ec2", "describe_instances", { Filters });
  return Reservations.flatMap((reservation: Json) => reservation.Instances).map((description: Json) => ({
    id: description.InstanceId,
    type: description.InstanceType,
    description,
  }));
}

/** Every volume but root disks, which guests bring themselves. */
export async function dataVolumes({ aws }: Cloud): Promise<Volume[]> {
  const { Volumes } = await aws("ec2", "describe_volumes");
  const volumes: Volume[] = Volumes.map(({ VolumeId, Size, SnapshotId, Attachments }: Json) => ({
    id: VolumeId,
    bytes: Size * GIB,
    snapshotId: SnapshotId,
    instanceId: Attachments?.[0]?.State === "attached" ? Attachments[0].InstanceId : undefined,
    device: Attachments?.[0]?.Device,
  }));
  return volumes.filter(({ device }) => device !== "/dev/sda1" && device !== "/dev/xvda");
}

/** The id of the instance that has the Elastic IP or the volume now, if any has. */
export async function holderOf(cloud: Cloud, address: Address): Promise<string | undefined> {
  if ("volumeId" in address) return (await dataVolumes(cloud)).find(({ id }) => id === address.volumeId)?.instanceId;
  const { Addresses } = await cloud.aws("ec2", "describe_addresses");
  return Addresses.find(({ PublicIp }: Json) => PublicIp === address.elasticIp)?.InstanceId || undefined;
}

export async function snapshotsOf({ aws }: Cloud, volumeIds: readonly string[]): Promise<Snapshot[]> {
  if (volumeIds.length === 0) return [];
  const { Snapshots } = await aws("ec2", "describe_snapshots", { Filters: [{ Name: "volume-id", Values: volumeIds }] });
  return Snapshots.map(({ SnapshotId, VolumeId }: Json) => ({ id: SnapshotId, volumeId: VolumeId }));
}

export async function identityOf(cloud: Cloud, { id, type, description }: Instance): Promise<Identity> {
  const { UserData } = await cloud.aws("ec2", "describe_instance_attribute", { InstanceId: id, Attribute: "userData" });
  const { Account } = await cloud.aws("sts", "get_caller_identity");
  const profileArn = description.IamInstanceProfile?.Arn;
  return {
    instanceId: id,
    instanceType: type,
    imageId: description.ImageId,
    zone: description.Placement.AvailabilityZone,
    privateIp: description.PrivateIpAddress,
    accountId: Account,
    userData: Buffer.from(UserData?.Value ?? "", "base64"),
    role: profileArn && (await assumeProfile(cloud, profileArn, id)),
  };
}

async function assumeProfile({ aws }: Cloud, profileArn: string, instanceId: string): Promise<Role> {
  const profile = await aws("iam", "get_instance_profile", { InstanceProfileName: profileArn.split("/").at(-1) });
  const [{ RoleName, Arn }] = profile.InstanceProfile.Roles;
  const { Credentials } = await aws("sts", "assume_role", { RoleArn: Arn, RoleSessionName: instanceId });
  const { AccessKeyId, SecretAccessKey, SessionToken } = Credentials;
  return { name: RoleName, profileArn, credentials: { AccessKeyId, SecretAccessKey, Token: SessionToken } };
}
