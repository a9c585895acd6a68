// To Pulumi, a host that is renamed without an alias is a new host and a deleted one. It would make the new one, with
// blank volumes, and only then come to the old one's protection.
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "shlex";
import type { Host } from "../host";
import { readVolume } from "../lookups/volumes";
import { type Refusal, refusal } from "../refusal";
import { perRun } from "../sdk/per-run";
import { nameOf, stackOf } from "../sdk/state";
import { isBlank, type WantedVolume } from "../volumes/wanted";
import type { Records } from "./format";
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
export async function renameRefusals(host: Host, volumes: readonly WantedVolume[]): Promise<Refusal[]> {
  const blank = volumes.filter(isBlank);
  if (blank.length === 0 || host.values.adoptInstanceId) return [];
  // A deployer may be allowed to read only below the path. Pulumi's own protection then remains.
  const all = await readAllRecords(host).catch(() => new Map<string, Records>());
  const similar = [...all.values()].flatMap((records) => lookAlike(host.urn, blank, records) ?? []);
  const undeclared = () =>
    similar.filter(({ urn, instanceId }) => !declared().names.has(urn) && !declared().names.has(instanceId));
  while (undeclared().length > 0 && performance.now() < declared().lastAt + QUIET_MS) await sleep(POLL_MS);
  for (const former of undeclared()) {
    if (await readVolume(host, former.volume.id)) return [renamed(former)];
  }
  return [];
}

interface LookAlike {
  readonly urn: string;
  readonly instanceId: string;
  readonly volume: Records["volumes"][number];
}

/** Another host of the same stack, if it keeps a volume where this one would have a blank one. */
function lookAlike(
  ownUrn: string,
  blank: readonly WantedVolume[],
  { instance, volumes }: Records,
): LookAlike | undefined {
  if (!instance?.urn || instance.urn === ownUrn || stackOf(instance.urn) !== stackOf(ownUrn)) return undefined;
  const volume = volumes.find(
    ({ onDelete, slug, mountPath }) =>
      onDelete !== "delete" &&
      blank.some((other) => other.slug === slug || (mountPath && other.mountPath === mountPath)),
  );
  return volume && { urn: instance.urn, instanceId: instance.id, volume };
}

function renamed({ urn, volume }: LookAlike): Refusal {
  const name = JSON.stringify(nameOf(urn));
  return refusal(
    "host-renamed",
    `This host is new and would get blank volumes, while the host ${name}, which has ${volume.id}, is no longer in the program.`,
    "If you renamed it or gave it another parent, keep its instance and volumes with this option:",
    `  aliases: [${JSON.stringify(urn)}]`,
    `If this is another host, first deploy it beside ${name}, without using its outputs there.`,
    `If ${name} is no longer in this stack at all, remove its record:`,
    `  aws ssm delete-parameter --name ${quote(volume.parameter)}`,
  );
}
