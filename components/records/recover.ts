// Pulumi replaces every child of a host whose provider changes, and the identity before any other.
import type { Host } from "../host";
import { lookUp } from "../lookups/lookup";
import { type Refusal, refusalIf } from "../refusal";
import type { Records } from "./format";
import type { LastUpdate, Provider } from "./last-update";
import { NO_RECORDS, readAllRecords } from "./read";

export interface Recovered {
  readonly records: Records;
  readonly refusals: Refusal[];
}

/** For a host that has been deployed, and whose identity leads to no record of an instance. */
export async function recoverRecords(
  host: Host,
  last: LastUpdate,
  provider: Provider,
  own: Records,
): Promise<Recovered> {
  const all = await lookUp(host, "the records in Parameter Store", readAllRecords(host));
  const ids = Object.values(last.volumeIds ?? {});
  const isOurs = ({ instance, volumes }: Records): boolean =>
    instance?.id === last.instanceId || (instance?.urn === host.urn && volumes.some(({ id }) => ids.includes(id)));
  const found = [...all.values()].find(isOurs);
  // The change of provider was taken back, or someone deleted the identity. The records move to the new one.
  if (!hasChanged(last.provider, provider)) return { records: found ?? own, refusals: [] };

  const isKept = (id: string): boolean =>
    !/^(?:delete|leave)$/.test(found?.volumes.find((volume) => volume.id === id)?.onDelete ?? "");
  const kept = ids.filter(isKept);
  return {
    records: NO_RECORDS,
    refusals: refusalIf(
      kept.length > 0,
      "provider-changed",
      `The host has another AWS provider or region, so Pulumi would replace all of it, with blank volumes in place of ${kept.join(", ")}. Undo the change.`,
      "A current Pulumi changes to a provider with the same region and replaces nothing.",
      "For another region or account, copy snapshots of the volumes there, and declare a second host with their snapshotId.",
    ),
  };
}

function hasChanged(before: Provider | undefined, now: Provider): boolean {
  if (!before) return false;
  return before.urn !== now.urn || Boolean(before.region && now.region && before.region !== now.region);
}
