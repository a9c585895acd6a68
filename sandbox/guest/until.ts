import { setTimeout as sleep } from "node:timers/promises";

/** Asks `probe` until it gives something truthy. `what` completes the sentence "Gave up waiting for…". */
export async function until<T>(what: string, probe: () => T | Promise<T>, seconds = 600): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} after ${seconds} s.`);
    await sleep(500);
  }
}
