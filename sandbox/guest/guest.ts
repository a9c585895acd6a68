import { readFile } from "node:fs/promises";
import path from "node:path";
import { MachineOff } from "./channels";
import { launchMachine, type Machine, type MachineOptions } from "./machine";
import { type Identity, type MetadataService, serveMetadata } from "./metadata";
import { until } from "./until";

export interface Disk {
  readonly volumeId: string;
  readonly file: string;
  readonly bytes: number;
}

export interface GuestOptions extends Omit<MachineOptions, "metadataPort"> {
  readonly identity: Identity;
  /** The disks that are there from the start. */
  readonly disks: readonly Disk[];
}

/** A machine that takes itself for an EC2 instance, from power on to power off, through any reboots. */
export class Guest {
  /** What is plugged in, by volume id. */
  readonly disks: Map<string, Disk>;
  readonly identity: Identity;
  /** Resolves when the guest is off for good. Rejects if QEMU failed. */
  readonly life: Promise<void>;
  readonly startedAt = Date.now();
  boots = 0;
  running = true;

  private machine: Machine | undefined;
  private ending = false;

  static async start(options: GuestOptions): Promise<Guest> {
    const guest = new Guest(options, await serveMetadata(options.identity));
    await Promise.race([guest.life, until("QEMU to start", () => guest.boots > 0 || !guest.running)]);
    return guest;
  }

  private constructor(
    private readonly options: GuestOptions,
    readonly metadata: MetadataService,
  ) {
    this.identity = options.identity;
    this.disks = new Map(options.disks.map((disk) => [disk.volumeId, disk]));
    this.life = this.keepRunning().finally(() => {
      this.running = false;
      metadata.close();
    });
  }

  /** Whether the system is far enough up to run commands and to notice disks. */
  get ready(): boolean {
    return this.machine?.shell.ready ?? false;
  }

  /** Runs a shell command as root and returns its trimmed output. Throws if it fails. */
  async run(command: string): Promise<string> {
    await this.until("come up", () => this.ready || !this.running);
    const { exitCode, output } = await this.current().shell.run(command);
    if (exitCode !== 0) throw new Error(`On the guest, \`${command}\` exited with ${exitCode}:\n${output}`);
    return output.trim();
  }

  /** The port on 127.0.0.1 that leads to this TCP port of the guest, until it reboots or goes off. */
  async forward(port: number): Promise<number> {
    return this.current().forward(port);
  }

  /** Reboots, and returns when the next boot has begun. */
  async reboot(): Promise<void> {
    const boots = this.boots;
    await unlessOff(this.run("systemctl --no-block reboot"));
    await this.until("reboot", () => this.boots > boots);
  }

  /** Shuts the system down cleanly, as EC2 does on stop and termination. */
  async shutDown(): Promise<void> {
    this.ending = true;
    // A system that is already on its way down refuses.
    await unlessOff(this.run("systemctl --no-block poweroff || true"));
    await this.until("shut down", () => !this.running);
  }

  async pullPlug(): Promise<void> {
    this.ending = true;
    this.machine?.kill();
    await this.life;
  }

  async plug(disk: Disk): Promise<void> {
    await plug(this.current(), disk);
    this.disks.set(disk.volumeId, disk);
  }

  async resize(disk: Disk): Promise<void> {
    await this.current().monitor.execute("block_resize", { "node-name": disk.volumeId, size: disk.bytes });
    this.disks.set(disk.volumeId, disk);
  }

  async unplug(volumeId: string): Promise<void> {
    const { monitor } = this.current();
    await monitor.execute("device_del", { id: volumeId });
    // QEMU lets go of the file only when the guest has let go of the device.
    const release = () => monitor.execute("blockdev-del", { "node-name": volumeId });
    await this.until(`release ${volumeId}`, () =>
      release().then(
        () => true,
        (error) => error instanceof MachineOff,
      ),
    );
    this.disks.delete(volumeId);
  }

  console(): Promise<string> {
    return readFile(path.join(this.options.folder, "console.log"), "utf8");
  }

  private async keepRunning(): Promise<void> {
    for (let again = true; again && !this.ending; ) {
      const machine = await launchMachine({ ...this.options, metadataPort: this.metadata.port });
      for (const disk of this.disks.values()) await plug(machine, disk);
      await machine.monitor.execute("cont");
      this.machine = machine;
      this.boots++;
      if (this.ending) machine.kill();
      const errors = await machine.exited;
      this.machine = undefined;
      if (!machine.monitor.shutdownReason && !this.ending) throw new Error(`QEMU ended by itself. ${errors}`);
      again = machine.monitor.shutdownReason === "guest-reset";
    }
  }

  private current(): Machine {
    if (!this.machine) throw new MachineOff();
    return this.machine;
  }

  private until(verb: string, probe: () => boolean | Promise<boolean>): Promise<boolean> {
    return until(`${this.identity.instanceId} to ${verb}`, probe);
  }
}

/** Waits for work that a reboot or a shutdown may cut short. */
export async function unlessOff(work: Promise<unknown>): Promise<void> {
  await work.catch((error) => {
    if (!(error instanceof MachineOff)) throw error;
  });
}

async function plug({ monitor }: Machine, { volumeId, file }: Disk): Promise<void> {
  const backing = { driver: "file", filename: file };
  await monitor.execute("blockdev-add", { driver: "raw", "node-name": volumeId, file: backing });
  const serial = volumeId.replace("-", "");
  await monitor.execute("device_add", { driver: "virtio-blk-pci", id: volumeId, drive: volumeId, serial });
}
