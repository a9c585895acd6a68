import type * as pulumi from "@pulumi/pulumi";
import type { ProblemCode } from "../userdata/build";
import type { Code } from "./codes";
import { plainError } from "./sdk/errors";

/** A reason to stop an update. The message names the place, the cause and the fix. */
export interface Refusal {
  readonly code: Code | ProblemCode;
  readonly message: string;
}

export interface CheckResult {
  readonly refusals: readonly Refusal[];
  readonly warnings: readonly string[];
}

export interface Component {
  readonly name: string;
  /** The component itself: the parent of every child and lookup, which gives them the stack's provider. */
  readonly parent: pulumi.Resource;
}

export function refusal(code: Code, ...lines: string[]): Refusal {
  return { code, message: lines.join("\n") };
}

/** For lists of checks: one refusal, or none. */
export function refusalIf(condition: unknown, code: Code, ...lines: string[]): Refusal[] {
  return condition ? [refusal(code, ...lines)] : [];
}

/** A problem that a running host already had does not block it. */
export function refuseIfNew(refusals: Refusal[], isNew: unknown): CheckResult {
  return isNew ? { refusals, warnings: [] } : { refusals: [], warnings: refusals.map(({ message }) => message) };
}

/**
 * When the provider fails to update a resource, it saves the new values in the state all the same. The next update
 * then finds nothing to change, reads the truth back and succeeds, and only the one after that would try again.
 * So what a step reports is compared with what was asked of it, and this is what the user is told.
 */
export function unfinished(fact: string): Refusal {
  const cause = "an earlier update failed part-way, or --target leaves it out";
  return refusal("update-unfinished", `${fact}: ${cause}. Run pulumi up again.`);
}

/** The code stays off the line of a command, which people copy. */
export function describeRefusal({ code, message }: Refusal): string {
  return `${message}${message.includes("\n") ? "\n" : " "}[${code}]`;
}

/** Stops the deployment with every problem at once, under the host's name and with no stack trace. */
export function refuse({ name, parent }: Component, ...refusals: Refusal[]): never {
  const texts = refusals.map(describeRefusal);
  const list = texts.map((text) => `\n  - ${text.replaceAll("\n", "\n    ")}`).join("");
  const body = texts.length === 1 ? `: ${texts[0]}` : ` has ${texts.length} problems:${list}`;
  throw plainError(parent, `Ec2Host ${JSON.stringify(name)}${body}`);
}

export function refuseIfAny(host: Component, refusals: readonly Refusal[]): void {
  if (refusals.length > 0) refuse(host, ...refusals);
}
