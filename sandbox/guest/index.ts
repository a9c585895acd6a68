import { type Sandbox, startSandbox } from "..";
import { Fleet } from "./fleet";
import { guestImage, type Release } from "./image";

export type { Fleet } from "./fleet";
export type { Guest } from "./guest";
export type { Release } from "./image";
export { until } from "./until";

/** A sandbox in which every instance boots as a real guest. */
export interface GuestSandbox {
  readonly sandbox: Sandbox;
  readonly fleet: Fleet;
  /** Ends every process and deletes every disk. Throws if the fleet had broken. */
  stop(): Promise<void>;
}

export async function startGuestSandbox(release: Release): Promise<GuestSandbox> {
  const image = await guestImage(release);
  const sandbox = await startSandbox();
  const fleet = new Fleet(sandbox, image);
  return { sandbox, fleet, stop: () => fleet.stop().finally(() => sandbox.stop()) };
}
