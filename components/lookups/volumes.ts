import * as aws from "@pulumi/aws";
import type { Component } from "../refusal";
import { lookUp, unlessGone } from "./lookup";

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

export async function readVolume(host: Component, id: string): Promise<LiveVolume | undefined> {
  const { parent } = host;
  const filters = [{ name: "volume-id", values: [id] }];
  const list = async () => (await aws.ebs.getEbsVolumes({ filters }, { parent })).ids;
  const volume = await lookUp(host, id, unlessGone(aws.ebs.getVolume({ filters }, { parent }), list));
  if (!volume) return undefined;
  const { availabilityZone: zone, size: sizeGiB, volumeType: type, throughput: throughputMiBps } = volume;
  const { iops, encrypted, kmsKeyId, snapshotId, createTime, tags = {} } = volume;
  return { id, zone, sizeGiB, type, iops, throughputMiBps, encrypted, kmsKeyId, snapshotId, createTime, tags };
}

/** Those of the volumes that are attached to the instance. */
export async function attachedTo(host: Component, instanceId: string, ids: string[]): Promise<string[]> {
  const filters = [
    { name: "volume-id", values: ids },
    { name: "attachment.instance-id", values: [instanceId] },
  ];
  return (
    await lookUp(host, `the volumes of ${instanceId}`, aws.ebs.getEbsVolumes({ filters }, { parent: host.parent }))
  ).ids;
}
