import assert from "node:assert/strict";
import type { Guest, GuestSandbox } from "../../sandbox/guest";
import type { Writer } from "./postgres-client";

/** Far shorter than the fleet's pause between taking a disk away and handing it out. */
const LOOK_MS = 50;

/** Notes which guests have each volume plugged in, from now until `stop`. */
export class VolumeWatch {
  /** By volume id, each set of instances that had it, in order. */
  readonly holders = new Map<string, string[][]>();

  private readonly timer = setInterval(() => this.look(), LOOK_MS).unref();

  constructor(private readonly lab: GuestSandbox) {}

  stop(): void {
    clearInterval(this.timer);
  }

  /** Every volume went through exactly these instances, one at a time, and was never taken by force. */
  async assertPassedThrough(instanceIds: readonly string[]): Promise<void> {
    const oneByOne = instanceIds.map((id) => [id]);
    assert.notEqual(this.holders.size, 0, "No guest had a volume.");
    for (const [volumeId, holders] of this.holders) assert.deepEqual({ [volumeId]: holders }, { [volumeId]: oneByOne });
    // The fleet waits for a guest to let go even then, so the guests alone would not show it.
    for (const action of ["DetachVolume", "StopInstances"]) {
      const forced = (await this.lab.sandbox.calls({ action })).filter(({ params }) => params.Force === "true");
      assert.deepEqual(forced, []);
    }
  }

  private look(): void {
    const guests = this.lab.fleet.running.filter(({ running }) => running);
    for (const volumeId of new Set(guests.flatMap(({ disks }) => [...disks.keys()]))) {
      const now = guests.filter(({ disks }) => disks.has(volumeId)).map(({ identity }) => identity.instanceId);
      const before = this.holders.get(volumeId) ?? [];
      if (String(before.at(-1)) !== String(now)) this.holders.set(volumeId, [...before, now]);
    }
  }
}

/** What had to recover in the guest's current boot: the mount paths of volumes, and "PostgreSQL". */
export async function recoveries(guest: Guest): Promise<string[]> {
  const kernel = await guest.run("dmesg");
  const mounts = (await guest.run("findmnt -rn -t ext4 -o SOURCE,TARGET")).split("\n").map((line) => line.split(" "));
  const recovered = mounts.flatMap(([source = "", target = ""]) => {
    const prefix = `EXT4-fs (${source.replace("/dev/", "")}):`;
    assert.ok(kernel.includes(`${prefix} mounted`), `The kernel's log does not go back to the mounting of ${target}.`);
    return target !== "/" && kernel.includes(`${prefix} recovery complete`) ? [target] : [];
  });

  // The log outlasts a reboot, and a boot may start the server more than once.
  const since = `awk -v boot="$(date -d "@$(awk '/^btime/ {print $2}' /proc/stat)" '+%F %T')" '$1 " " $2 >= boot'`;
  const server = await guest.run(`${since} /var/log/postgresql/*.log`);
  assert.match(server, /ready to accept connections/);
  return [...recovered.sort(), ...(server.includes("automatic recovery in progress") ? ["PostgreSQL"] : [])];
}

/** The database serves, has every row that it acknowledged, and was shut down cleanly by whoever had it before. */
export async function assertIntact({ fleet }: GuestSandbox, writer: Writer): Promise<void> {
  const { instanceId } = await writer.answered();
  assert.deepEqual(await writer.lostRows(), []);
  assert.deepEqual(await recoveries(await fleet.guest(instanceId)), []);
}
