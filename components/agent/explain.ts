import { quote } from "shlex";
import type { Failure, Report } from "./protocol";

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

export function skipped(host: WatchedHost, count: number): string {
  return `(${plural(count, "line")} skipped; to see all: ${logCommand(host)})`;
}

export function badBoot(host: WatchedHost, failures: readonly Failure[]): string {
  return [
    `The boot of ${host.instanceId} failed.`,
    ...failures.flatMap(({ part, what, lines }) => [
      `${asText(part ? `${labelOf(host, part)} ${what}` : what)}${lines.length > 0 ? ". Its last lines:" : "."}`,
      ...lines.map((text) => `  | ${asText(text)}`),
    ]),
    `The whole log: ${logCommand(host)}`,
    "User data runs once, so every update fails until the host is replaced. Edit the user data, or run it again as it is:",
    `  pulumi up --replace ${quote(host.instanceUrn)}`,
  ].join("\n");
}

export function notApplied(host: WatchedHost, { problems, boot }: Report): string {
  return [
    `${host.instanceId} could not apply its settings.`,
    ...problems.map(asText),
    boot
      ? "Once that is fixed, run `pulumi up` again."
      : "Its user data is held back until that is fixed. Then run `pulumi up` again: the same host carries on.",
  ].join("\n");
}

export function timedOut(host: WatchedHost, { waitingFor, lines }: Report): string {
  const pending = waitingFor.length > 0 ? `waiting for ${asText(waitingFor.join(" and "))}` : "booting";
  return [
    `${host.instanceId} was still ${pending} after ${plural(host.bootTimeoutMinutes, "minute")}. Its last lines:`,
    ...lines.slice(-10).map((text) => `  ${outputLine(host, text)}`),
    `The whole log: ${logCommand(host)}`,
    "The host carries on. Run `pulumi up` again to keep waiting, and raise bootTimeoutMinutes if it needs this long.",
  ].join("\n");
}

export function silent({ instanceId, region }: WatchedHost, minutes: number, hasSpoken: boolean): string {
  const endpoints = ["ssm", "logs"].map((service) => `com.amazonaws.${region}.${service}`).join(" and ");
  return [
    `No word from ${instanceId} ${hasSpoken ? "about its new settings " : ""}in ${plural(minutes, "minute")}.`,
    "It needs outbound HTTPS to AWS: a route to a NAT gateway, or to an internet gateway with a public address, " +
      `or the VPC endpoints ${endpoints} (and .secretsmanager for secrets, .ec2 to remove volumes).`,
    hasSpoken
      ? "If it has that, look at its agent on the host: systemctl status ec2-host"
      : "Its user data waits until it gets through. For a network with none of these, or an image without cloud-init " +
        "and Python 3.9 or later, set `agent: false`.",
    `Its console may say more: aws ec2 get-console-output --region ${region} --instance-id ${instanceId} --output text`,
  ].join("\n");
}

export function stopped({ instanceId }: WatchedHost, report: Report | undefined): string {
  const outputs = report ? "" : " It has never reported, so bootOutputs is empty.";
  return `${instanceId} is stopped. It will apply these settings when it is started.${outputs}`;
}

export function stoppedMidBoot({ instanceId }: WatchedHost): string {
  return `${instanceId} was stopped before its first boot ended. Start it and run \`pulumi up\` again to see how far it got.`;
}

export function terminated({ instanceId }: WatchedHost): string {
  return `${instanceId} has been terminated. Run \`pulumi up --refresh\` to launch a new instance.`;
}

export function unreadable(reason: string): string {
  return [
    `Could not read the host's report from Parameter Store: ${reason.trim()}`,
    "Reading it needs ssm:GetParameter. If the parameter was deleted, run `pulumi up --refresh`.",
  ].join("\n");
}

function labelOf({ partLabels }: WatchedHost, part: string): string {
  const own = (name: string) => (Object.hasOwn(partLabels, name) ? partLabels[name] : undefined);
  const config = own("cloud-config");
  return own(part) ?? (config && (part === "runcmd" || part === "bootcmd") ? `${part} in ${config}` : part);
}

function logCommand({ logGroupName, instanceId, region }: WatchedHost): string {
  return `aws logs tail ${logGroupName} --log-stream-names ${instanceId}/cloud-init --since 30d --region ${region}`;
}

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
