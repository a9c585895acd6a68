import * as pulumi from "@pulumi/pulumi";
import type { Component } from "../refusal";
import { outputsOf } from "../sdk/state";
import { resolved } from "../sdk/unknown";

/** The outputs of a host's last good update. Unlike the records, they do not depend on the provider or the identity. */
export interface LastUpdate {
  readonly instanceId?: string;
  readonly volumeIds?: Readonly<Record<string, string>>;
  readonly roleName?: string;
  /** Where the host is deployed. Missing in format 1. */
  readonly provider?: Provider;
  /** The URN that the host had. Missing in format 1. */
  readonly deployedAs?: string;
}

export interface Provider {
  /** `default` for the default provider. */
  readonly urn: string;
  readonly region?: string;
}

export async function readLastUpdate({ parent }: Component): Promise<LastUpdate> {
  const { instanceId, volumeIds, roleName, provider, deployedAs } = await outputsOf<LastUpdate>(parent);
  return (await resolved(pulumi.output({ instanceId, volumeIds, roleName, provider, deployedAs }))) as LastUpdate;
}

export async function providerUrn({ parent }: Component): Promise<string> {
  const provider = parent.getProvider("aws:ec2/instance:Instance");
  return provider ? ((await resolved(provider.urn)) as string) : "default";
}
