import * as aws from "@pulumi/aws";
import type { Component } from "../refusal";
import { lookUp, unlessGone } from "./lookup";

export type LiveInstance = aws.ec2.GetInstanceResult;
export type InstanceState = "running" | "stopped" | "terminated";

export interface Attachment {
  readonly volumeId: string;
  /** Exactly as EC2 spells it. */
  readonly device: string;
}

type Filters = Readonly<Record<string, readonly string[]>>;

const RUNNING = ["pending", "running"];
const STOPPED = ["stopping", "stopped"];

/** Takes the provider nine calls. */
export function describeInstance(host: Component, id: string): Promise<LiveInstance | undefined> {
  const described = aws.ec2.getInstance({ instanceId: id, getUserData: true }, { parent: host.parent });
  return lookUp(
    host,
    id,
    unlessGone(described, () => list(host, { "instance-id": [id] }, [...RUNNING, ...STOPPED])),
  );
}

export async function stateOf(host: Component, id: string): Promise<InstanceState> {
  const isIn = async (states: string[]) =>
    (await lookUp(host, id, list(host, { "instance-id": [id] }, states))).length > 0;
  if (await isIn(RUNNING)) return "running";
  return (await isIn(STOPPED)) ? "stopped" : "terminated";
}

/** Takes one call for an instance that runs and has the type. */
export async function stateAndDrift(
  host: Component,
  id: string,
  type: string | undefined,
): Promise<{ state: InstanceState; hasOtherType: boolean }> {
  if (!type) return { state: await stateOf(host, id), hasOtherType: false };
  const running = await lookUp(host, id, list(host, { "instance-id": [id], "instance-type": [type] }, RUNNING));
  if (running.length > 0) return { state: "running", hasOtherType: false };
  const [state, isSame] = await Promise.all([stateOf(host, id), hasType(host, id, type)]);
  return { state, hasOtherType: state !== "terminated" && !isSame };
}

export async function hasType(host: Component, id: string, type: string): Promise<boolean> {
  return (await findInstances(host, { "instance-id": [id], "instance-type": [type] })).length > 0;
}

/** The ids of the instances that match EC2's filters and are not terminated. */
export async function findInstances(host: Component, filters: Filters): Promise<string[]> {
  if (Object.values(filters).some((values) => values.length === 0)) return [];
  return (await lookUp(host, "instances", list(host, filters, [...RUNNING, ...STOPPED]))).sort();
}

export function userDataOf({ userDataBase64 }: LiveInstance): Buffer {
  return Buffer.from(userDataBase64 ?? "", "base64");
}

/** Every EBS volume but the root. */
export function attachmentsOf({ ebsBlockDevices = [] }: LiveInstance): Attachment[] {
  return ebsBlockDevices.map(({ volumeId, deviceName }) => ({ volumeId, device: deviceName }));
}

async function list({ parent }: Component, wanted: Filters, instanceStateNames: string[]): Promise<string[]> {
  const filters = Object.entries(wanted).map(([name, values]) => ({ name, values: [...values] }));
  return (await aws.ec2.getInstances({ filters, instanceStateNames }, { parent })).ids;
}
