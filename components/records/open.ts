import type { CheckedHost } from "../arguments/check";
import { type Refusal, refuseIfAny } from "../refusal";
import { known } from "../sdk/unknown";
import type { Records } from "./format";
import { createIdentity, type Identity } from "./identity";
import { type LastUpdate, type Provider, providerUrn } from "./last-update";
import { readRecords } from "./read";
import { recoverRecords } from "./recover";
import { renameRefusals } from "./renames";

export interface History {
  readonly identity: Identity;
  readonly records: Records;
  readonly last: LastUpdate;
  readonly provider: Provider;
  /** Whether the last good update was made in format 1. */
  readonly isFormat1: boolean;
}

/** Finds out which host this is and what it has, and refuses if Pulumi is about to take it for a new one. */
export async function openRecords(host: CheckedHost, last: LastUpdate): Promise<History> {
  const applies = host.operation !== "destroy or refresh";
  const check = (refusals: Refusal[]): void => refuseIfAny(host, applies ? refusals : []);
  if (applies && !last.instanceId) check(await renameRefusals(host));

  const identity = await createIdentity(host);
  const provider = { urn: await providerUrn(host), region: known(identity.region) };
  const isFormat1 = Boolean(last.instanceId && !last.provider);
  const own = await readRecords(host, identity.id);
  if (own.instance || !last.instanceId)
    return { identity, records: withPredecessor(own, last), last, provider, isFormat1 };
  const { records, refusals } = await recoverRecords(host, last, provider, own);
  check(refusals);
  return { identity, records, last, provider, isFormat1 };
}

/** Format 1 did not record predecessors. If its last update failed, the one before that says which instance serves. */
function withPredecessor(records: Records, { instanceId }: LastUpdate): Records {
  const { instance } = records;
  if (!instance || instance.given || !instanceId || instanceId === instance.id) return records;
  return { ...records, instance: { ...instance, predecessors: [instanceId] } };
}
