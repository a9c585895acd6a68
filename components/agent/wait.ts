import * as explain from "./explain";
import type { Report } from "./protocol";

/** The wait's view of the world: the host, the terminal, and a clock in seconds. */
export interface Line {
  read(): Promise<Report | undefined>;
  state(): Promise<"running" | "stopped" | "terminated">;
  print(text: string): void;
  warn(text: string): void;
  fail(text: string): never;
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
 * `earlier` is its report from before the settings were published.
 */
export async function waitForHost(
  line: Line,
  host: explain.WatchedHost,
  hash: string,
  earlier: Report | undefined,
): Promise<Record<string, string>> {
  hostsWaitedFor++;
  try {
    return await watch(line, host, hash, earlier);
  } finally {
    hostsWaitedFor--;
  }
}

/** For runs that do not wait: the outputs of a good boot. Bad news becomes a warning. */
export function lastKnownOutputs(
  line: Line,
  host: explain.WatchedHost,
  report: Report | undefined,
): Record<string, string> | undefined {
  if (report?.boot?.failures.length) {
    line.warn(explain.badBoot(host, report.boot.failures));
    return undefined;
  }
  if (report?.problems.length) line.warn(explain.notApplied(host, report));
  return report?.boot?.outputs;
}

async function watch(line: Line, host: explain.WatchedHost, hash: string, earlier: Report | undefined) {
  const started = line.now();
  const read = patientReader(line);
  // The output of a boot that had already ended is not news.
  let printed = earlier?.boot ? earlier.lineCount : 0;
  let report = earlier;
  let nextStateCheck = started;
  let wasGone = false;
  for (;;) {
    if (report) printed = printNewLines(line, host, report, printed);
    const outputs = report && verdict(line, host, hash, report);
    if (outputs) return outputs;

    if (line.now() >= nextStateCheck) {
      const state = await line.state().catch(() => "running");
      if (state === "stopped") return stopped(line, host, (await read()) ?? report);
      // EC2's lookups can miss an instance that is new or between states, so only a second miss counts.
      if (state === "terminated" && wasGone) line.fail(explain.terminated(host));
      wasGone = state === "terminated";
      nextStateCheck = line.now() + (wasGone ? 3 : STATE_CHECK_SECONDS);
    }
    checkDeadlines(line, host, hash, report, (line.now() - started) / 60);
    await line.sleep(Math.max(1, hostsWaitedFor / READS_PER_SECOND) * (0.75 + Math.random() / 2));
    report = (await read()) ?? report;
  }
}

/** The outputs if all is well, nothing if it is too early to say, and otherwise an error. */
function verdict(line: Line, host: explain.WatchedHost, hash: string, report: Report) {
  if (report.boot?.failures.length) line.fail(explain.badBoot(host, report.boot.failures));
  if (report.settings !== hash) return undefined;
  if (report.problems.length > 0) line.fail(explain.notApplied(host, report));
  if (!report.boot || report.waitingFor.length > 0) return undefined;
  for (const warning of report.warnings) line.warn(explain.asText(warning));
  return report.boot.outputs;
}

function stopped(line: Line, host: explain.WatchedHost, report: Report | undefined): Record<string, string> {
  if (report?.boot?.failures.length) line.fail(explain.badBoot(host, report.boot.failures));
  if (report && !report.boot) line.fail(explain.stoppedMidBoot(host));
  line.warn(explain.stopped(host, report));
  return report?.boot?.outputs ?? {};
}

function checkDeadlines(
  line: Line,
  host: explain.WatchedHost,
  hash: string,
  report: Report | undefined,
  minutes: number,
): void {
  const timeout = host.bootTimeoutMinutes;
  if (report?.settings === hash) {
    if (minutes >= timeout) line.fail(explain.timedOut(host, report));
    return;
  }
  // Bare metal tests its hardware for many minutes before it boots.
  const limit = host.instanceType.includes(".metal") ? timeout : Math.min(timeout, FIRST_WORD_MINUTES);
  if (minutes >= limit) line.fail(explain.silent(host, limit, report !== undefined));
}

function printNewLines(line: Line, host: explain.WatchedHost, report: Report, printed: number): number {
  const unseen = report.lineCount - printed;
  if (unseen <= 0) return printed;
  if (unseen > report.lines.length) line.print(explain.skipped(host, unseen - report.lines.length));
  for (const text of report.lines.slice(-unseen)) line.print(explain.outputLine(host, text));
  return report.lineCount;
}

/** Rides out throttling, and a new parameter that SSM does not show yet. */
function patientReader(line: Line): () => Promise<Report | undefined> {
  let failingSince: number | undefined;
  return async () => {
    try {
      const report = await line.read();
      failingSince = undefined;
      return report;
    } catch (error) {
      failingSince ??= line.now();
      if (line.now() - failingSince < READ_FAILURE_SECONDS) return undefined;
      line.fail(explain.unreadable((error as Error).message));
    }
  };
}
