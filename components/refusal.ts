import * as pulumi from "@pulumi/pulumi";
import type { HostContext } from "./context";

type Owner = Pick<HostContext, "name" | "parent">;

/** An error that Pulumi prints as it is, against the host. */
export function hostError(parent: pulumi.Resource, message: string): Error {
  const error = new pulumi.ResourceError(message, parent, true);
  // The SDK inspects every error with colours, and Node loops until memory runs out on a frame in @pulumi/output.ts.
  error.stack = message;
  // The SDK would put 'error serializing property "outputs"' before it.
  return Object.defineProperty(error, "message", { get: () => message, set() {} });
}

/** Stops the deployment with every problem at once, under the host's name and with no stack trace. */
export function refuse(host: Owner, ...problems: string[]): never {
  const list = problems.map((problem) => `\n  - ${problem.replaceAll("\n", "\n    ")}`).join("");
  const body = problems.length === 1 ? `: ${problems[0]}` : ` has ${problems.length} problems:${list}`;
  throw hostError(host.parent, `Ec2Host ${JSON.stringify(host.name)}${body}`);
}

export function refuseIfAny(host: Owner, problems: readonly string[]): void {
  if (problems.length > 0) refuse(host, ...problems);
}
