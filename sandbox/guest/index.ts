import { AWS_DELAYS, type Sandbox, type SandboxOptions, startSandbox } from "..";
import { Fleet } from "./fleet";
import { guestImage, type Release } from "./image";
import { servePackages } from "./packages";

export type { Address } from "./account";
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

export interface GuestSandboxOptions extends SandboxOptions {
  /** The Debian packages that guests can install with apt. @default none, and apt reaches nothing */
  readonly packages?: readonly string[];
}

export async function startGuestSandbox(
  release: Release,
  { packages, ...options }: GuestSandboxOptions = {},
): Promise<GuestSandbox> {
  const image = await guestImage(release);
  const repository = packages?.length ? await servePackages(release, packages) : undefined;
  const sandbox = await startSandbox(options).catch((error) => {
    repository?.close();
    throw error;
  });
  await sandbox.setDelays(AWS_DELAYS);
  const fleet = new Fleet(sandbox, image, repository?.port);
  const stopServers = () => {
    repository?.close();
    return sandbox.stop();
  };
  return { sandbox, fleet, stop: () => fleet.stop().finally(stopServers) };
}
