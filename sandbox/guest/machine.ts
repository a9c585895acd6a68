import { existsSync } from "node:fs";
import path from "node:path";
import type { Duplex } from "node:stream";
import execa from "execa";
import { Monitor, Shell } from "./channels";
import type { Image } from "./image";
import { GUEST_MAC } from "./metadata";

export interface MachineOptions {
  readonly image: Image;
  /** Holds the root disk, which lasts from boot to boot, and the console's output. */
  readonly folder: string;
  readonly metadataPort: number;
  readonly awsPort: number;
  /** Where an apt repository listens, to be the guest's only source of packages. */
  readonly aptPort?: number;
}

/** One boot of a QEMU machine. A reboot ends it, because a new QEMU boots three times as fast as a used one. */
export interface Machine {
  readonly monitor: Monitor;
  readonly shell: Shell;
  /** Gives QEMU's standard error when it has exited, and never rejects. */
  readonly exited: Promise<string>;
  /** The port on 127.0.0.1 that leads to this TCP port of the machine. */
  forward(port: number): Promise<number>;
  kill(): void;
}

/** cloud-init uses IMDSv2 only when the machine's UUID and serial number are equal and begin with "ec2". */
const MACHINE_ID = "ec2e1916-9099-7caf-fd21-012345abcdef";

const KERNEL_ARGUMENTS = [
  "root=PARTUUID=00000ec2-01 rootwait rw console=ttyS0 quiet net.ifnames=0",
  // As on EC2: one path to each disk, and no limit on how long it may take.
  "nvme_core.multipath=0 nvme_core.io_timeout=4294967295",
  // QEMU reuses translated code only at the same address, and these keep addresses the same.
  "nokaslr norandmaps",
  "mitigations=off cryptomgr.notests init_on_alloc=0 audit=0 lsm=capability nowatchdog no_timer_check tsc=reliable",
].join(" ");

const APT_ADDRESS = "10.0.2.102";
/** Has systemd write apt's sources early in the boot, so that one image serves with and without a repository. */
const APT_ARGUMENT = `systemd.set_credential="tmpfiles.extra:f+ /etc/apt/sources.list - - - - deb [trusted=yes] http://${APT_ADDRESS}/ ./"`;

/** Starts QEMU with its CPU paused, so that disks can be plugged in before the monitor's `cont`. */
export async function launchMachine(options: MachineOptions): Promise<Machine> {
  const root = path.join(options.folder, "root.qcow2");
  if (!existsSync(root)) await execa("qemu-img", ["create", "-fqcow2", "-Fraw", "-b", options.image.disk, root]);
  // setpriv ends QEMU with this process, however this process ends.
  const qemu = execa("setpriv", ["--pdeathsig=KILL", "qemu-system-x86_64", ...qemuArguments(options)], {
    cwd: options.folder,
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    reject: false,
  });
  const monitor = new Monitor(qemu.stdio[3] as Duplex);
  const shell = new Shell(qemu.stdio[4] as Duplex);
  await monitor.execute("qmp_capabilities").catch(async () => {
    throw new Error(`QEMU did not start: ${(await qemu).stderr}`);
  });
  // The monitor's last words say why the machine ended, so wait for them too.
  const exited = Promise.all([qemu, monitor.closed]).then(([{ stderr }]) => stderr);
  const forwards = new Map<number, Promise<number>>();
  const forward = (port: number): Promise<number> => {
    const local = forwards.get(port) ?? addForward(monitor, port);
    forwards.set(port, local);
    return local;
  };
  return { monitor, shell, exited, forward, kill: () => qemu.kill("SIGKILL") };
}

/** QEMU picks a free port itself, and tells which only in a table that is meant for people. */
async function addForward(monitor: Monitor, port: number): Promise<number> {
  const ask = (line: string) => monitor.execute("human-monitor-command", { "command-line": line });
  const complaint = await ask(`hostfwd_add net tcp:127.0.0.1:0-10.0.2.15:${port}`);
  const row = new RegExp(String.raw`HOST_FORWARD\]\s+\d+\s+127\.0\.0\.1\s+(\d+)\s+\S+\s+${port}\s`);
  const local = row.exec(String(await ask("info usernet")))?.[1];
  if (!local) throw new Error(`QEMU did not forward port ${port}. ${complaint}`);
  return Number(local);
}

function qemuArguments({ image, metadataPort, awsPort, aptPort }: MachineOptions): string[] {
  // The image's settings name these two addresses. `restrict` closes all others.
  const forward = (address: string, port: number) => `guestfwd=tcp:${address}:80-cmd:socat - TCP:127.0.0.1:${port}`;
  const routes = [forward("10.0.2.100", metadataPort), forward("10.0.2.101", awsPort)];
  if (aptPort) routes.push(forward(APT_ADDRESS, aptPort));
  return [
    ["-S", "-no-reboot", "-nodefaults", "-display", "none"],
    ["-machine", "pc", "-accel", "tcg", "-cpu", "qemu64,-svm", "-m", "1024"],
    ["-smbios", `type=1,uuid=${MACHINE_ID},serial=${MACHINE_ID}`],
    ["-kernel", image.kernel, "-append", aptPort ? `${KERNEL_ARGUMENTS} ${APT_ARGUMENT}` : KERNEL_ARGUMENTS],
    ["-drive", "file=root.qcow2,if=none,id=root,cache=unsafe"],
    ["-device", "nvme,drive=root,serial=vol00000000000000000"],
    ["-netdev", `user,id=net,restrict=on,ipv6=off,${routes.join(",")}`],
    ["-device", `virtio-net-pci,netdev=net,mac=${GUEST_MAC},romfile=`, "-device", "virtio-rng-pci"],
    ["-chardev", "socket,id=monitor,fd=3", "-mon", "chardev=monitor,mode=control"],
    ["-chardev", "file,id=console,path=console.log,append=on", "-serial", "chardev:console"],
    ["-chardev", "socket,id=shell,fd=4", "-serial", "chardev:shell"],
  ].flat();
}
