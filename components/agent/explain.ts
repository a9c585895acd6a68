import { quote } from "shlex";
import { startCommand } from "../instance/states";
import { reasonOf } from "../lookups/lookup";
import { type Refusal, refusal } from "../refusal";
import type { BootFailure, Report } from "./protocol";

/** What the messages about a host need to know. */
export interface WatchedHost {
  readonly instanceId: string;
  readonly instanceUrn: string;
  readonly instanceType: string;
  readonly region: string;
  readonly logGroupName: string;
  readonly partLabels: Record<string, string>;
  readonly bootTimeoutMinutes: number;
}

/** Spells out control characters, marks that reorder text, and the start of Pulumi's own colour tags. */
export function asText(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]|(?<=<\{)%|(?<=##(?:vso)?)\[/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** The bar sets the host's words apart, and stops a CI runner from taking "::error::" in them for a command. */
export function outputLine(host: WatchedHost, text: string): string {
  const named = text.replace(/(?<=ec2-host: part )\S+/, (part) => labelOf(host, part));
  return `| ${asText(named)}`;
}

/** A terminal shows only the newest line, and cloud-init's banners would hide what the scripts said last. */
export function isWorthShowing(text: string): boolean {
  return text.trim() !== "" && !/^Cloud-init v\. \S+ (?:running|finished)/.test(text);
}

/** What `up` is waiting for, unless the host's own lines say. A terminal has room for about 30 characters. */
export function status(report: Report | undefined, hash: string): string | undefined {
  if (!report) return "waiting for the host to boot";
  if (report.settings !== hash) return "sending the new settings";
  return report.waitingFor.length > 0 ? `waiting for ${asText(report.waitingFor.join(" and "))}` : undefined;
}

export function skipped(host: WatchedHost, count: number): string {
  return `(${plural(count, "line")} skipped; to see all: ${logCommand(host)})`;
}

export function badBoot(host: WatchedHost, failures: readonly BootFailure[]): Refusal {
  return refusal(
    "boot-failed",
    `The boot of ${host.instanceId} failed.`,
    ...failures.flatMap(({ code, part, what, lines }) => [
      `${withCode(part ? `${labelOf(host, part)} ${what}` : what, code)}${lines.length > 0 ? ". Its last lines:" : "."}`,
      ...lines.map((text) => `  | ${asText(text)}`),
    ]),
    `The whole log: ${logCommand(host)}`,
    "User data runs once, so every update fails until the host is replaced. Edit the user data, or run it again as it is:",
    `  ${replaceCommand(host)}`,
  );
}

export function notApplied(host: WatchedHost, { problems, boot }: Report): Refusal {
  return refusal(
    "settings-not-applied",
    `${host.instanceId} could not apply its settings, or is not ready.`,
    ...problems.map(({ code, message }) => withCode(message, code)),
    boot || problems.some(({ code }) => code === "not-ready")
      ? "Once that is fixed, run `pulumi up` again."
      : "Its user data is held back until that is fixed. Then run `pulumi up` again: the same host carries on.",
  );
}

/** For a hand-over that was undone for any reason but a failed script. */
export function gaveUp(host: WatchedHost, { problems, lines }: Report): Refusal {
  return refusal(
    "boot-failed",
    `${host.instanceId} could not take over.`,
    ...problems.map(({ code, message }) => withCode(message, code)),
    ...(lines.length > 0 ? ["Its last lines:"] : []),
    ...lines.slice(-10).map((text) => `  ${outputLine(host, text)}`),
    `The whole log: ${logCommand(host)}`,
    ...(problems.some(({ code }) => code === "hand-over-failed")
      ? ["An instance tries one hand-over, so the next update launches another."]
      : ["An instance tries one hand-over. To try again with the program as it is:", `  ${replaceCommand(host)}`]),
  );
}

export function snapshotLine(volumeId: string, snapshotId: string): string {
  return asText(`${snapshotId} has ${volumeId} as the old instance left it, and stays until you delete it.`);
}

export function timedOut(host: WatchedHost, { waitingFor, lines }: Report): Refusal {
  const pending = waitingFor.length > 0 ? `waiting for ${asText(waitingFor.join(" and "))}` : "booting";
  return refusal(
    "boot-timeout",
    `${host.instanceId} was still ${pending} after ${plural(host.bootTimeoutMinutes, "minute")}. Its last lines:`,
    ...lines.slice(-10).map((text) => `  ${outputLine(host, text)}`),
    `The whole log: ${logCommand(host)}`,
    "The host carries on. Run `pulumi up` again to keep waiting, and raise bootTimeoutMinutes if it needs this long.",
  );
}

export function silent({ instanceId, region }: WatchedHost, minutes: number, hasSpoken: boolean): Refusal {
  const endpoints = ["ssm", "logs"].map((service) => `com.amazonaws.${region}.${service}`).join(" and ");
  return refusal(
    "no-report",
    `No word from ${instanceId} ${hasSpoken ? "about its new settings " : ""}in ${plural(minutes, "minute")}.`,
    "It needs outbound HTTPS to AWS: a route to a NAT gateway, or to an internet gateway with a public address, " +
      `or the VPC endpoints ${endpoints} (and .secretsmanager for secrets, .ec2 to move volumes).`,
    hasSpoken
      ? "If it has that, look at its agent on the host: systemctl status ec2-host"
      : "Its user data waits until it gets through. For a network with none of these, or an image without cloud-init " +
          "and Python 3.9 or later, set `agent: false`.",
    `Its console may say more: aws ec2 get-console-output --region ${region} --instance-id ${instanceId} --output text`,
  );
}

export function stoppedBeforeVerdict(host: WatchedHost, report: Report | undefined): Refusal {
  const fact = `${host.instanceId} is stopped, and has never reported a good boot. No earlier instance has been deleted.`;
  if (report?.handOver) return refusal("no-verdict", `${fact} The next update launches another.`);
  return refusal(
    "no-verdict",
    fact,
    "Edit the user data to launch another, or start this one and run `pulumi up` again:",
    `  ${startCommand(host.instanceId, host.region)}`,
  );
}

export function unreadable(error: unknown): Refusal {
  return refusal(
    "lookup-failed",
    `Could not read the host's report from Parameter Store: ${reasonOf(error)}`,
    "Reading it needs ssm:GetParameter. If the parameter was deleted, run `pulumi up --refresh`.",
  );
}

function withCode(text: string, code: string | undefined): string {
  return asText(code ? `${text} [${code}]` : text);
}

function labelOf({ partLabels }: WatchedHost, part: string): string {
  const own = (name: string) => (Object.hasOwn(partLabels, name) ? partLabels[name] : undefined);
  const config = own("cloud-config");
  return own(part) ?? (config && (part === "runcmd" || part === "bootcmd") ? `${part} in ${config}` : part);
}

function replaceCommand({ instanceUrn }: WatchedHost): string {
  return `pulumi up --replace ${quote(instanceUrn)}`;
}

function logCommand({ logGroupName, instanceId, region }: WatchedHost): string {
  return `aws logs tail ${logGroupName} --log-stream-names ${instanceId}/cloud-init --since 30d --region ${region}`;
}

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
