import { type Sandbox, startSandbox } from "..";
import { Fleet } from "./fleet";
import { guestImage, type Release } from "./image";

export type { Fleet } from "./fleet";
export type { Guest } from "./guest";
export type { Release } from "./image";
export { until } from "./until";

/** Runs `use` with a sandbox of its own, in which every instance boots as a real guest. Leaves nothing behind. */
export async function withGuests<T>(release: Release, use: (sandbox: Sandbox, fleet: Fleet) => Promise<T>): Promise<T> {
  const image = await guestImage(release);
  const sandbox = await startSandbox();
  const fleet = new Fleet(sandbox, image);
  try {
    return await use(sandbox, fleet);
  } finally {
    await fleet.stop().finally(() => sandbox.stop());
  }
}
