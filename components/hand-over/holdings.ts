// Who has the host's volumes and Elastic IP now. The stack's state cannot tell, as the agent moves them.
import * as aws from "@pulumi/aws";
import { findInstances, type InstanceState, stateOf } from "../lookups/instances";
import { lookUp, unlessMissing } from "../lookups/lookup";
import type { Component } from "../refusal";
import type { Pending } from "./standing";

export interface Holdings {
  /** Of the instance that served, and of the new one. */
  readonly old: InstanceState;
  readonly successor: InstanceState;
  /** The volumes that the old instance had and lacks now, each with the instance that has it, if any. */
  readonly away: readonly { readonly volumeId: string; readonly device: string; readonly holder?: string }[];
  readonly lacksAddress: boolean;
}

export async function readHoldings(host: Component, { id, served, predecessors }: Pending): Promise<Holdings> {
  const ours = [served.id, id, ...predecessors];
  const find = async ([volumeId, device]: [string, string]) => {
    const holders = await findInstances(host, { "block-device-mapping.volume-id": [volumeId] });
    return { volumeId, device, holder: ours.find((each) => holders.includes(each)) ?? holders[0] };
  };
  const [old, successor, volumes, address] = await Promise.all([
    stateOf(host, served.id),
    stateOf(host, id),
    Promise.all(Object.entries(served.devices).map(find)),
    addressHolder(host, served.allocationId),
  ]);
  const away = volumes.filter(({ holder }) => holder !== served.id);
  return { old, successor, away, lacksAddress: Boolean(served.allocationId) && address !== served.id };
}

export function isServing({ old, away, lacksAddress }: Holdings): boolean {
  return old === "running" && away.length === 0 && !lacksAddress;
}

export async function addressHolder(host: Component, id: string | undefined): Promise<string | undefined> {
  if (!id) return undefined;
  const address = unlessMissing(aws.ec2.getElasticIp({ id }, { parent: host.parent }));
  return (await lookUp(host, "the Elastic IP", address))?.instanceId;
}
