// Who has the host's volumes and Elastic IP now. The stack's state cannot tell, as the agent moves them.
import * as aws from "@pulumi/aws";
import { type InstanceState, stateOf } from "../lookups/instances";
import { lookUp, unlessMissing } from "../lookups/lookup";
import { attachedTo } from "../lookups/volumes";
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
  const volumeIds = Object.keys(served.devices);
  const instances = [...new Set([served.id, id, ...predecessors])];
  const [old, successor, held, address] = await Promise.all([
    stateOf(host, served.id),
    stateOf(host, id),
    Promise.all(instances.map((instance) => attachedTo(host, instance, volumeIds))),
    addressHolder(host, served.allocationId),
  ]);
  const away = Object.entries(served.devices)
    .map(([volumeId, device]) => ({
      volumeId,
      device,
      holder: instances[held.findIndex((ids) => ids.includes(volumeId))],
    }))
    .filter(({ holder }) => holder !== served.id);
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
