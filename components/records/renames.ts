// To Pulumi, a host that is renamed without an alias is a new host and a deleted one. It would make the new one, with
// blank volumes, and only then come to the old one's protection.
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "shlex";
import type { CheckedHost } from "../arguments/check";
import { stateOf } from "../lookups/instances";
import { readVolume } from "../lookups/volumes";
import { type Refusal, refusal } from "../refusal";
import { perRun } from "../sdk/per-run";
import { nameOf, stackOf } from "../sdk/state";
import { takesPlaceOf } from "../volumes/refusals";
import { RECORDS_PATH, type Records } from "./format";
import { readAllRecords } from "./read";

/** How long after the newest host of a program another may still be declared. */
const QUIET_MS = 10_000;
const POLL_MS = 50;

const declared = perRun(() => ({ names: new Set<string | undefined>(), lastAt: 0 }));

/** Notes that the program has a host that has or had this URN, or had this instance. */
export function noteDeclared(...names: (string | undefined)[]): void {
  for (const name of names) if (name) declared().names.add(name);
  declared().lastAt = performance.now();
}

/** For a host that the stack does not have yet. It must come before any child, so that an alias still works after it. */
export async function renameRefusals(host: CheckedHost): Promise<Refusal[]> {
  const { values, lookups } = host;
  if (values.adoptInstanceId || (lookups.volumes.length === 0 && !values.terminationProtection)) return [];
  // A deployer may be allowed to read only below the path. Pulumi's own protection then remains.
  const all = await readAllRecords(host).catch(() => new Map<string, Records>());
  const similar = [...all].flatMap(([hostId, records]) => lookAlike(host, hostId, records) ?? []);
  const undeclared = () =>
    similar.filter(({ urn, instanceId }) => !declared().names.has(urn) && !declared().names.has(instanceId));
  while (undeclared().length > 0 && performance.now() < declared().lastAt + QUIET_MS) await sleep(POLL_MS);
  for (const former of undeclared()) {
    const { volumeId, instanceId } = former;
    const exists = volumeId ? await readVolume(host, volumeId) : (await stateOf(host, instanceId)) !== "terminated";
    if (exists) return [renamed(former)];
  }
  return [];
}

interface LookAlike {
  readonly hostId: string;
  readonly urn: string;
  readonly instanceId: string;
  readonly volumeId?: string;
}

/** Another host of the same stack, if it keeps a volume where this one would have one, or is as protected. */
function lookAlike(host: CheckedHost, hostId: string, { instance, volumes }: Records): LookAlike | undefined {
  if (!instance?.urn || instance.urn === host.urn || stackOf(instance.urn) !== stackOf(host.urn)) return undefined;
  const volume = volumes.find(
    (record) =>
      record.onDelete !== "delete" &&
      host.lookups.volumes.some(
        (own) => [own.slug, own.previousSlug].includes(record.slug) || takesPlaceOf(own, record, Boolean(own.volumeId)),
      ),
  );
  const isAlike = volume || (instance.terminationProtection && host.values.terminationProtection);
  return isAlike ? { hostId, urn: instance.urn, instanceId: instance.id, volumeId: volume?.id } : undefined;
}

function renamed({ hostId, urn, instanceId, volumeId }: LookAlike): Refusal {
  const name = JSON.stringify(nameOf(urn));
  return refusal(
    "host-renamed",
    `Pulumi would make this host anew, while the host ${name}, which has ${volumeId ?? instanceId}, is no longer in the program.`,
    "If you renamed it or gave it another parent, keep its instance and volumes with this option:",
    `  aliases: [${JSON.stringify(urn)}]`,
    `If this is another host, first deploy it beside ${name}, without using its outputs there.`,
    `If pulumi stack shows no ${name}, its record is left over from a stack that was removed. Run:`,
    `  aws ssm delete-parameter --name ${quote(`${RECORDS_PATH}/${hostId}/instance`)}`,
  );
}
