import { terminated } from "../instance/states";
import type { InstanceState } from "../lookups/instances";
import type { Refusal } from "../refusal";
import * as explain from "./explain";
import type { Report } from "./protocol";

/** What a wait uses: the host's report and state, the terminal, and a clock in seconds. */
export interface Monitor {
  read(): Promise<Report | undefined>;
  state(): Promise<InstanceState>;
  print(text: string): void;
  /** Shows on the host's row until the next line, and is left out of the summary. */
  status(text: string): void;
  warn(text: string): void;
  fail(refusal: Refusal): never;
  now(): number;
  sleep(seconds: number): Promise<void>;
}

const FIRST_WORD_MINUTES = 4;
const STATE_CHECK_SECONDS = 20;
const READ_FAILURE_SECONDS = 90;
/** An account may read 40 parameters a second. The rest is left for its other users. */
const READS_PER_SECOND = 25;

let hostsWaitedFor = 0;

/**
 * Prints the host's output until it has booted well and applied the settings with this hash, then gives its outputs.
 * `earlier` is its report from before the settings were published. `allow` is called once it is ready to take over.
 */
export async function waitForHost(
  monitor: Monitor,
  host: explain.WatchedHost,
  hash: string,
  earlier: Report | undefined,
  allow: () => void = () => {},
): Promise<Record<string, string>> {
  hostsWaitedFor++;
  try {
    return await watch(monitor, host, hash, earlier, allow);
  } finally {
    hostsWaitedFor--;
  }
}

/** For runs that do not wait: the outputs of a good boot. Bad news becomes a warning. */
export function lastKnownOutputs(
  monitor: Monitor,
  host: explain.WatchedHost,
  report: Report | undefined,
): Record<string, string> | undefined {
  if (report?.boot?.failures.length) {
    monitor.warn(explain.badBoot(host, report.boot.failures).message);
    return undefined;
  }
  if (report?.problems.length) monitor.warn(explain.notApplied(host, report).message);
  for (const warning of report?.warnings ?? []) monitor.warn(explain.asText(warning));
  return report?.boot?.outputs;
}

async function watch(
  monitor: Monitor,
  host: explain.WatchedHost,
  hash: string,
  earlier: Report | undefined,
  allow: () => void,
) {
  let started = monitor.now();
  let stage = earlier?.handOver?.stage;
  const read = patientReader(monitor);
  // The output of a boot that had already ended is not news.
  let printed = earlier?.boot ? earlier.lineCount : 0;
  let report = earlier;
  let nextStateCheck = started;
  let wasGone = false;
  let status: string | undefined;
  for (;;) {
    if (report) printed = printNewLines(monitor, host, report, printed);
    if (report && needsRights(report, hash)) allow();
    // Each stage of a hand-over has the whole time.
    if (report?.handOver?.stage !== stage && report?.handOver?.stage !== "preparing") started = monitor.now();
    stage = report?.handOver?.stage;
    const outputs = report && verdict(monitor, host, hash, report);
    if (outputs) {
      const snapshots = earlier?.boot ? [] : Object.entries(report?.handOver?.snapshots ?? {});
      for (const [volumeId, snapshotId] of snapshots) monitor.print(explain.snapshotLine(volumeId, snapshotId));
      return outputs;
    }
    const next = explain.status(report, hash);
    if (next && next !== status) monitor.status(next);
    status = next;

    if (monitor.now() >= nextStateCheck) {
      const state = await monitor.state().catch(() => "running");
      if (state === "stopped") return stopped(monitor, host, (await read()) ?? report);
      // EC2's lookups can miss an instance that is new or between states, so only a second miss counts.
      if (state === "terminated" && wasGone) monitor.fail(terminated(host.instanceId));
      wasGone = state === "terminated";
      nextStateCheck = monitor.now() + (wasGone ? 3 : STATE_CHECK_SECONDS);
    }
    checkDeadlines(monitor, host, hash, report, (monitor.now() - started) / 60);
    await monitor.sleep(Math.max(1, hostsWaitedFor / READS_PER_SECOND) * (0.75 + Math.random() / 2));
    report = (await read()) ?? report;
  }
}

function needsRights({ handOver, settings, problems, boot }: Report, hash: string): boolean {
  if (handOver?.stage === "checking") return settings === hash && problems.length === 0 && !boot;
  return handOver !== undefined && handOver.stage !== "preparing";
}

/** The outputs if all is well, nothing if it is too early to say, and otherwise an error. */
function verdict(monitor: Monitor, host: explain.WatchedHost, hash: string, report: Report) {
  if (report.handOver?.stage === "returning" && !report.handOver.obstacle) return undefined;
  failIfBad(monitor, host, report);
  if (report.settings !== hash) return undefined;
  if (report.problems.length > 0) monitor.fail(explain.notApplied(host, report));
  if (!report.boot || report.waitingFor.length > 0) return undefined;
  for (const warning of report.warnings) monitor.warn(explain.asText(warning));
  return report.boot.outputs;
}

/** For what no change of settings can mend. */
function failIfBad(monitor: Monitor, host: explain.WatchedHost, report: Report | undefined): void {
  if (report?.boot?.failures.length) monitor.fail(explain.badBoot(host, report.boot.failures));
  const stage = report?.handOver?.stage;
  if (report && (stage === "returning" || stage === "failed")) monitor.fail(explain.gaveUp(host, report));
}

/** A host that booted well applies new settings when it starts. */
function stopped(monitor: Monitor, host: explain.WatchedHost, report: Report | undefined): Record<string, string> {
  failIfBad(monitor, host, report);
  if (!report?.boot) monitor.fail(explain.stoppedBeforeVerdict(host, report));
  return report.boot.outputs;
}

function checkDeadlines(
  monitor: Monitor,
  host: explain.WatchedHost,
  hash: string,
  report: Report | undefined,
  minutes: number,
): void {
  const timeout = host.bootTimeoutMinutes;
  if (report?.settings === hash) {
    // Once it has begun to take over, the agent has the same limit, and its own account says more.
    const margin = ["taking", "starting"].includes(report.handOver?.stage ?? "") ? 1 : 0;
    if (minutes < timeout + margin) return;
    failIfBad(monitor, host, report);
    monitor.fail(explain.timedOut(host, report));
  }
  // Bare metal tests its hardware for many minutes before it boots.
  const limit = host.instanceType.includes(".metal") ? timeout : Math.min(timeout, FIRST_WORD_MINUTES);
  if (minutes >= limit) monitor.fail(explain.silent(host, limit, report !== undefined));
}

function printNewLines(monitor: Monitor, host: explain.WatchedHost, report: Report, printed: number): number {
  const unseen = report.lineCount - printed;
  if (unseen <= 0) return printed;
  if (unseen > report.lines.length) monitor.print(explain.skipped(host, unseen - report.lines.length));
  for (const text of report.lines.slice(-unseen).filter(explain.isWorthShowing))
    monitor.print(explain.outputLine(host, text));
  return report.lineCount;
}

/** Rides out throttling, and a new parameter that SSM does not show yet. */
function patientReader(monitor: Monitor): () => Promise<Report | undefined> {
  let failingSince: number | undefined;
  return async () => {
    try {
      const report = await monitor.read();
      failingSince = undefined;
      return report;
    } catch (error) {
      failingSince ??= monitor.now();
      if (monitor.now() - failingSince < READ_FAILURE_SECONDS) return undefined;
      monitor.fail(explain.unreadable(error));
    }
  };
}
