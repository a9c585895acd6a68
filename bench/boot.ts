/** Times a real boot as `pulumi up` shows it, and weighs the agent inside the guest. Needs `npm run build`. */
import { execSync } from "node:child_process";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "../sandbox";
import { type Guest, startGuestSandbox, until } from "../sandbox/guest";

const PROGRAM = path.join(__dirname, "../test/boot/fixtures/program.js");
const TICKS = 20;
const IDLE_SECONDS = 40;
const FLOOD_MB = 8;
const AGENT_CGROUP = "/sys/fs/cgroup/system.slice/ec2-host.service";

interface Row {
  readonly measure: string;
  readonly value: number;
  readonly target: number;
  /** Whether the target is a floor, not a ceiling. */
  readonly atLeast?: boolean;
}

const now = (): number => Date.now() / 1000;

async function main(): Promise<void> {
  const { sandbox, fleet, stop } = await startGuestSandbox("trixie");
  try {
    const boot = await watchBoot(sandbox);
    const guest = fleet.running[0] as Guest;
    const skew = await clockSkew(guest);
    const delays = boot.ticks.map(({ printed, seen }) => seen - (printed - skew)).sort((a, b) => a - b);
    const cloudInitEnd = Number(await guest.run("date -r /run/cloud-init/result.json +%s.%N")) - skew;
    const rows: Row[] = [
      { measure: "cloud-init's end to up's end, s", value: boot.ended - cloudInitEnd, target: 5 },
      { measure: "print to terminal, median s", value: delays[TICKS / 2] as number, target: 5 },
      { measure: "print to terminal, worst s", value: delays.at(-1) as number, target: 5 },
      { measure: "idle CPU, % of a core", value: await idleCpu(guest), target: 0.5 },
      { measure: "idle memory, MB", value: await memoryMB(guest), target: 30 },
      { measure: "logs shipped, MB/s", value: await throughput(sandbox, guest), target: 1, atLeast: true },
      { measure: "memory after that flood, MB", value: await memoryMB(guest), target: 30 },
    ];
    console.table(Object.fromEntries(rows.map((row) => [row.measure, cells(row)])));
    console.log(
      `The guest's CPU is emulated: it runs awk ${(await slowdown(guest)).toFixed(0)} times slower than this machine.`,
    );
  } finally {
    await stop();
  }
}

function cells({ value, target, atLeast }: Row): object {
  const met = atLeast ? value >= target : value <= target;
  return { measured: Number(value.toFixed(2)), target, ratio: Number((value / target).toFixed(2)), met };
}

/** Runs `up` on a host whose script prints its own clock, and notes when each such line is on the terminal. */
async function watchBoot(sandbox: Sandbox): Promise<{ ticks: { printed: number; seen: number }[]; ended: number }> {
  const { Subnets } = await sandbox.aws("ec2", "describe_subnets");
  const args = {
    subnetId: Subnets[0].SubnetId,
    instanceType: "t3.small",
    volumes: { data: { sizeGiB: 1, mountPath: "/data" } },
    logs: { files: { flood: "/var/log/flood.log" } },
    userData: [{ content: `#!/bin/sh\nfor n in $(seq ${TICKS}); do date '+tick %s.%N'; sleep 0.9; done\n` }],
  };
  const seen = new Map<number, number>();
  const onOutput = (chunk: string): void => {
    // Pulumi repeats every line in its summary.
    for (const [, time] of chunk.matchAll(/tick (\d+\.\d{9})/g))
      seen.set(Number(time), seen.get(Number(time)) ?? now());
  };
  const stack = await sandbox.stack({ program: PROGRAM });
  const { code, output } = await stack.up({ env: { HOST_ARGS: JSON.stringify(args) }, skipPreview: true, onOutput });
  if (code !== 0 || seen.size !== TICKS) throw new Error(`The boot failed, or lost lines:\n${output}`);
  return { ticks: [...seen].map(([printed, at]) => ({ printed, seen: at })), ended: now() };
}

/** How far the guest's clock is ahead, by the quickest of a few readings. */
async function clockSkew(guest: Guest): Promise<number> {
  let best = { skew: 0, took: Number.POSITIVE_INFINITY };
  for (let reading = 0; reading < 5; reading++) {
    const asked = now();
    const time = Number(await guest.run("date +%s.%N"));
    const took = now() - asked;
    if (took < best.took) best = { skew: time - (asked + took / 2), took };
  }
  return best.skew;
}

async function idleCpu(guest: Guest): Promise<number> {
  const cpuSeconds = async () =>
    Number(await guest.run(`awk '/^usage_usec/ {print $2}' ${AGENT_CGROUP}/cpu.stat`)) / 1e6;
  await sleep(10_000);
  const before = await cpuSeconds();
  await sleep(IDLE_SECONDS * 1000);
  return (((await cpuSeconds()) - before) / IDLE_SECONDS) * 100;
}

/** The resident memory of all the agent's processes, with each shared page split among those that map it. */
async function memoryMB(guest: Guest): Promise<number> {
  const files = `$(sed 's,.*,/proc/&/smaps_rollup,' ${AGENT_CGROUP}/cgroup.procs)`;
  return Number(await guest.run(`awk '/^Pss:/ {sum += $2} END {print sum}' ${files}`)) / 1000;
}

async function throughput(sandbox: Sandbox, guest: Guest): Promise<number> {
  await guest.run(`head -c ${FLOOD_MB * 750_000} /dev/urandom | base64 -w 120 >/var/flood; echo the-end >>/var/flood`);
  await guest.run("mv /var/flood /var/log/flood.log");
  const started = now();
  const [last] = await until("the flood's last line", async () => {
    await sleep(2000);
    const calls = await sandbox.calls({ action: "PutLogEvents", containing: "the-end" });
    return calls.length > 0 ? calls : undefined;
  });
  return FLOOD_MB / ((last?.time as number) - started);
}

async function slowdown(guest: Guest): Promise<number> {
  const loop = "s=$(date +%s%N); awk 'BEGIN {for (i = 0; i < 3e6; i++) s += length(i)}'; echo $(($(date +%s%N) - s))";
  return Number(await guest.run(loop)) / Number(execSync(loop));
}

void main();
