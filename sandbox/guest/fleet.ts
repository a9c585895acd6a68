import { EventEmitter, once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import type { Cloud } from "../cloud";
import {
  type Address,
  dataVolumes,
  holderOf,
  type Instance,
  identityOf,
  runningInstances,
  snapshotsOf,
  type Volume,
} from "./account";
import { DiskStore } from "./disks";
import { type Disk, Guest, unlessOff } from "./guest";
import type { Image } from "./image";
import { until } from "./until";

const PASS_MS = 1000;
/** When volumes stop waiting for a loader that may not be there. */
const PATIENCE_MS = 120_000;

/** Keeps one guest running for each running instance of a pretend account, with that instance's volumes. */
export class Fleet {
  /** Says which attached volumes do not reach their guest for now. */
  withhold: (volume: Volume) => boolean = () => false;
  /** Aborted, with the error as its reason, if the fleet breaks. */
  readonly broken: AbortSignal;

  private readonly guests = new Map<string, Guest>();
  private readonly folder = mkdtempSync(path.join(os.tmpdir(), "ec2-host-fleet-"));
  private readonly forgetExit = onExit(() => this.removeFolder());
  private readonly store = new DiskStore(this.folder);
  private readonly passes = new EventEmitter();
  private readonly watching: Promise<void>;
  private stopping = false;

  constructor(
    private readonly cloud: Cloud,
    private readonly image: Image,
    private readonly aptPort?: number,
  ) {
    const failure = new AbortController();
    this.broken = failure.signal;
    this.watching = this.watch().catch((error) => failure.abort(error));
  }

  /** The guests that are running, oldest first. */
  get running(): Guest[] {
    return [...this.guests.values()];
  }

  guest(instanceId: string): Promise<Guest> {
    return until(`a guest for ${instanceId}`, () => {
      this.broken.throwIfAborted();
      return this.guests.get(instanceId);
    });
  }

  /** The guest that a client of this address would reach now, if there is one. */
  async serving(address: Address): Promise<Guest | undefined> {
    const instanceId = await holderOf(this.cloud, address);
    return instanceId ? this.guests.get(instanceId) : undefined;
  }

  /** Returns when the fleet has acted on all that was asked of AWS before this call. */
  async caughtUp(): Promise<void> {
    await once(this.passes, "begin", { signal: this.broken });
    await once(this.passes, "end", { signal: this.broken });
  }

  /** Ends every guest and deletes every disk. Throws if the fleet had broken. */
  async stop(): Promise<void> {
    this.stopping = true;
    const pullPlugs = () => Promise.allSettled(this.running.map((guest) => guest.pullPlug()));
    await pullPlugs();
    await this.watching;
    await pullPlugs();
    this.removeFolder();
    this.forgetExit();
    this.broken.throwIfAborted();
  }

  private async watch(): Promise<void> {
    while (!this.stopping) {
      this.passes.emit("begin");
      await this.pass();
      this.passes.emit("end");
      await sleep(PASS_MS);
    }
  }

  /** Takes disks away before it hands any out, so that no two guests ever share one. */
  private async pass(): Promise<void> {
    // In this order, an instance that has lost its volumes to termination is never seen as still running.
    const volumes = await dataVolumes(this.cloud);
    const instances = await runningInstances(this.cloud);
    const attachedTo = ({ id }: Instance) => volumes.filter(({ instanceId }) => instanceId === id);

    for (const guest of this.running) {
      const { instanceId, instanceType } = guest.identity;
      // A new type means a stop and a start, which can both fall between two passes.
      const instance = instances.find(({ id, type }) => id === instanceId && type === instanceType);
      if (instance) await unlessOff(this.unplugDetached(guest, attachedTo(instance)));
      else await this.retire(guest);
    }
    for (const snapshot of await snapshotsOf(this.cloud, [...this.store.used])) await this.store.capture(snapshot);
    for (const instance of instances) {
      const guest = this.guests.get(instance.id);
      const due = attachedTo(instance).filter((volume) => !this.withhold(volume) && !this.heldByOther(volume));
      if (!guest) await this.start(instance, due);
      else if (guest.ready) await unlessOff(this.plugAndResize(guest, due));
      else if (!guest.running) await this.notePowerOff(guest);
    }
  }

  private async start(instance: Instance, volumes: Volume[]): Promise<void> {
    const folder = path.join(this.folder, instance.id);
    const isFirstBoot = mkdirSync(folder, { recursive: true }) !== undefined;
    const guest = await Guest.start({
      image: this.image,
      folder,
      awsPort: Number(new URL(this.cloud.endpoint).port),
      aptPort: this.aptPort,
      identity: await identityOf(this.cloud, instance),
      disks: isFirstBoot ? [] : await Promise.all(volumes.map((volume) => this.take(volume))),
    });
    this.guests.set(instance.id, guest);
    await this.cloud.setPower(instance.id, true);
  }

  private async retire(guest: Guest): Promise<void> {
    await guest.shutDown();
    await this.cloud.setPower(guest.identity.instanceId, false);
    this.guests.delete(guest.identity.instanceId);
  }

  /** EC2 stops an instance that powers itself off. */
  private async notePowerOff(guest: Guest): Promise<void> {
    await guest.life;
    // It may be on its way to termination by now.
    await this.cloud.aws("ec2", "stop_instances", { InstanceIds: [guest.identity.instanceId] }).catch((error) => {
      if (error.code !== "IncorrectInstanceState") throw error;
    });
  }

  /** As on EC2, volumes come after the boot has begun. Here they also come one by one, the last device first. */
  private async plugAndResize(guest: Guest, volumes: Volume[]): Promise<void> {
    for (const volume of volumes) {
      const plugged = guest.disks.get(volume.id);
      if (plugged && plugged.bytes < volume.bytes) await guest.resize(this.store.describe(volume));
    }
    if (!guest.metadata.credentialsServed() && Date.now() < guest.startedAt + PATIENCE_MS) return;
    const absent = volumes.filter(({ id }) => !guest.disks.has(id));
    const [next] = absent.sort((a, b) => String(b.device).localeCompare(String(a.device)));
    if (next) await guest.plug(await this.take(next));
  }

  private async unplugDetached(guest: Guest, attached: Volume[]): Promise<void> {
    for (const volumeId of guest.disks.keys()) {
      if (!guest.ready || attached.some(({ id }) => id === volumeId)) continue;
      await guest.unplug(volumeId);
      await this.cloud.releaseVolume(volumeId);
    }
  }

  /** From now on, detaching the volume takes until its guest has let go of it. */
  private async take(volume: Volume): Promise<Disk> {
    await this.cloud.holdVolume(volume.id);
    return this.store.prepare(volume);
  }

  private heldByOther({ id, instanceId }: Volume): boolean {
    return this.running.some((guest) => guest.disks.has(id) && guest.identity.instanceId !== instanceId);
  }

  private removeFolder(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
