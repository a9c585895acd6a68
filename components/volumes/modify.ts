import { setTimeout as sleep } from "node:timers/promises";
import { readVolume } from "../lookups/volumes";
import { type Component, refusal, refuse } from "../refusal";
import { differences, isAskedFor } from "./match";
import type { PlannedVolume } from "./plan";

const PATIENCE_SECONDS = 90;
const POLL_SECONDS = 3;

/**
 * Resolves once EC2 shows the changes that the program made to the volume. When EC2 refuses a modification, the
 * provider saves the new values in the state all the same, so the next update would succeed without asking EC2 again.
 */
export async function confirmModification(host: Component, id: string, volume: PlannedVolume): Promise<string> {
  const { kept, path } = volume;
  let live = kept?.live;
  for (let waited = -POLL_SECONDS; kept && live; waited += POLL_SECONDS) {
    const pending = differences(volume, live).filter((difference) => isAskedFor(difference, kept));
    if (pending.length === 0) break;
    if (waited >= PATIENCE_SECONDS) {
      const facts = pending.map(
        ({ field, wanted, actual }) => `${path}.${field} is ${wanted}, and ${id} still has ${actual}.`,
      );
      const fix = "After a modification that EC2 refused, run pulumi up --refresh to try it again.";
      const ignored = "If a transform ignores the change, take it out of the program.";
      refuse(host, refusal("volume-not-modified", [...facts, fix, ignored].join(" ")));
    }
    if (waited >= 0) await sleep(POLL_SECONDS * 1000);
    live = await readVolume(host, id);
  }
  return id;
}
