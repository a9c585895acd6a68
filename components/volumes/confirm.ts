import { setTimeout as sleep } from "node:timers/promises";
import type { HostContext } from "../context";
import { readVolume } from "../live";
import { refuse } from "../refusal";
import { isModified } from "./plan";
import type { WantedVolume } from "./wanted";

const PATIENCE_SECONDS = 90;
const POLL_SECONDS = 3;

/**
 * Resolves once EC2 shows the volume as it is wanted. When EC2 refuses a modification, the provider saves the new
 * values in the state all the same, so the next update would otherwise succeed without asking EC2 again.
 */
export async function confirmModification(host: HostContext, id: string, volume: WantedVolume): Promise<string> {
  for (let waited = 0; ; waited += POLL_SECONDS) {
    const live = await readVolume(host.parent, id);
    if (!live || !isModified(volume, live)) return id;
    if (waited >= PATIENCE_SECONDS) {
      const fact = `${volume.path} has not changed: ${id} is still ${live.sizeGiB} GiB of ${live.type}.`;
      refuse(host, `${fact} After a modification that EC2 refused, run pulumi up --refresh to try it again.`);
    }
    await sleep(POLL_SECONDS * 1000);
  }
}
