import * as pulumi from "@pulumi/pulumi";
import type { HostContext } from "./context";

type Owner = Pick<HostContext, "name" | "parent">;

/** Stops the deployment with every problem at once, under the host's name and with no stack trace. */
export function refuse(host: Owner, ...problems: string[]): never {
  const list = problems.map((problem) => `\n  - ${problem.replaceAll("\n", "\n    ")}`).join("");
  const body = problems.length === 1 ? `: ${problems[0]}` : ` has ${problems.length} problems:${list}`;
  throw new pulumi.ResourceError(`Ec2Host ${JSON.stringify(host.name)}${body}`, host.parent, true);
}

export function refuseIfAny(host: Owner, problems: readonly string[]): void {
  if (problems.length > 0) refuse(host, ...problems);
}
