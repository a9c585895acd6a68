import { inflateSync } from "node:zlib";
import { shortHash } from "../hash";

/** What the agent is to do. `agent/ec2_host/protocol.py` has the other end. */
export interface Settings {
  /** Changes to make the agent try again, after a failure to apply the settings or when its report is lost. */
  readonly attempt: number;
  /** Unused on the host, but a new type then needs a new report. */
  readonly instanceType: string;
  /** How long the agent waits for a volume or for secrets before it reports a problem. */
  readonly patienceSeconds: number;
  readonly rootSizeGiB: number;
  readonly volumes: readonly VolumeSettings[];
  readonly secret: SecretSettings | null;
  readonly logs: LogSettings;
  readonly readyWhen?: string;
  /** The scripts that run before the volumes are mounted. Missing if no part does. */
  readonly beforeVolumes?: readonly string[];
  /** For an instance that takes its volumes and address itself. It stays for the instance's life, so it makes no diff. */
  readonly handOver?: HandOverSettings;
}

export interface HandOverSettings {
  /** The only instances that it may stop, and take anything from. */
  readonly predecessors: readonly string[];
  readonly served: ServedSettings;
  readonly allocationId: string | null;
  /** The customer managed KMS keys of the volumes, and of the root volume of the instance that served. */
  readonly keys: readonly string[];
  /** Whom the dry run of a grant on those keys names. */
  readonly grantee: string;
  /** The ids of the volumes to take a snapshot of. */
  readonly snapshots: readonly string[];
  readonly rollback: boolean;
}

/** The instance to go back to. */
export interface ServedSettings {
  readonly id: string;
  /** The host's volumes that it had, with their devices. */
  readonly devices: Readonly<Record<string, string>>;
  readonly hadAddress: boolean;
  /** Whether it was an earlier hand-over that stopped it. */
  readonly mustStart: boolean;
}

export interface SecretSettings {
  readonly arn: string;
  readonly versionId: string;
}

export interface LogSettings {
  readonly group: string;
  readonly journal: boolean;
  readonly files: Record<string, string>;
}

export interface VolumeSettings {
  readonly key: string;
  readonly volumeId: string;
  readonly deviceName: string;
  readonly sizeGiB: number;
  readonly mountPath: string | null;
  readonly fileSystem: "ext4" | "xfs" | null;
  readonly mayFormat: boolean;
}

/** What the agent has to say. */
export interface Report {
  /** The `settingsHash` of the settings that this report is about. */
  readonly settings: string;
  readonly attempt: number;
  /** What still has to happen before the settings are applied. */
  readonly waitingFor: readonly string[];
  /** Why the settings could not be applied. */
  readonly problems: readonly Problem[];
  readonly warnings: readonly string[];
  /** How the instance's first boot ended, once it has failed or `readyWhen` has passed. It never changes afterwards. */
  readonly boot: BootVerdict | null;
  /** The newest lines of output, and how many there have been in all. */
  readonly lines: readonly string[];
  readonly lineCount: number;
  /** When `readyWhen` last passed, in seconds since 1970. */
  readonly readyAt?: number;
  readonly handOver?: HandOverReport;
}

/** It goes forward to `done`, or from `taking` or `starting` to `returning`, and from there to `failed`. */
export type HandOverStage = "preparing" | "checking" | "taking" | "starting" | "done" | "returning" | "failed";

export interface HandOverReport {
  readonly stage: HandOverStage;
  /** When it stopped the instance that served, in seconds since 1970. It is 0 if that was not running. */
  readonly stoppedAt: number;
  /** By volume id. */
  readonly snapshots: Readonly<Record<string, string>>;
  /** What keeps it from giving the volumes back. */
  readonly obstacle: string;
}

export function isGoodBoot(report: Report | undefined): boolean {
  return report?.boot?.failures.length === 0;
}

export interface BootVerdict {
  readonly failures: readonly BootFailure[];
  readonly outputs: Record<string, string>;
}

/** `agent/ec2_host/codes.py` lists the codes. An agent of format 1 sends none. */
export interface Problem {
  readonly code?: string;
  readonly message: string;
}

export interface BootFailure {
  readonly code?: string;
  /** The MIME filename of the part at fault, or `runcmd` or `bootcmd`. Empty if no one part is. */
  readonly part: string;
  /** Continues a sentence that starts with the part's name: "exited with code 3". */
  readonly what: string;
  readonly lines: readonly string[];
}

const HASH_LENGTH = 16;

/** The parameter's value until the agent first writes it. */
export const NO_REPORT = "no report yet";

/** Starts the name of the document and of the parameter, which the instance id ends. The loader works it out too. */
export function documentPrefix(roleName: string): string {
  return `ec2-host-${shortHash(roleName, HASH_LENGTH)}-`;
}

/** A Command document that does nothing if someone runs it: the agent and its settings are two comments. */
export function documentContent(agentPayload: string, settings: Settings): string {
  // SSM reads "{{" as a parameter reference. In JSON it can only occur inside a string, where it can be escaped.
  const settingsJson = JSON.stringify(settings).replace(/(?<=\{)\{/g, "\\u007b");
  return JSON.stringify({
    schemaVersion: "2.2",
    description: "The ec2-host agent and its settings. The host reads this document; there is no need to run it.",
    mainSteps: [
      { action: "aws:runShellScript", name: "agent", inputs: { runCommand: [`#${agentPayload}`, `#${settingsJson}`] } },
    ],
  });
}

/** Identifies the settings in a document, whatever the agent's code. */
export function settingsHash(content: string): string {
  return shortHash(JSON.parse(content).mainSteps[0].inputs.runCommand[1], HASH_LENGTH);
}

/** Anything that is not a report, such as `NO_REPORT`, gives `undefined`. */
export function decodeReport(value: string): Report | undefined {
  try {
    const report = JSON.parse(inflateSync(Buffer.from(value, "base64")).toString());
    // A host reports in format 1 until its agent has updated itself.
    const problems = report.problems.map((each: Problem | string) =>
      typeof each === "string" ? { message: each } : each,
    );
    return typeof report.settings === "string" ? { ...report, problems } : undefined;
  } catch {
    return undefined;
  }
}

/** Stays the same while all is well, so that a good `up` leaves no diff for the next. */
export function nextAttempt(last: Report | undefined): number {
  return last ? last.attempt + Math.sign(last.problems.length) : 0;
}

/** A third of the wait, so that the host's own account of a problem arrives before the wait ends. */
export function patienceSeconds(bootTimeoutMinutes: number): number {
  return Math.max(30, Math.round(bootTimeoutMinutes * 20));
}
