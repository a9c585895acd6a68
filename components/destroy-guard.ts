import * as pulumi from "@pulumi/pulumi";
import type { HostContext } from "./context";

/**
 * Without a preview, `destroy` would reach a protected volume last, with the host already gone. This empty child
 * depends on all the others, so `destroy` reaches it first. It stays when nothing is protected, since taking a
 * protected child out of a program is itself refused.
 */
export function createDestroyGuard(
  { name, parent }: HostContext,
  protect: boolean,
  dependsOn: pulumi.Resource[],
): void {
  const options = { parent, dependsOn, protect: protect || undefined };
  new pulumi.ComponentResource("ec2-host:index:DestroyGuard", `${name}-volume-guard`, {}, options);
}
