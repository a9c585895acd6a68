import type * as pulumi from "@pulumi/pulumi";
import type { Ec2HostArgs } from "./args";
import type { Values } from "./arguments/values";
import type { HostContext } from "./context";

export interface Host extends HostContext {
  /** The component's own parent. */
  readonly grandparent?: pulumi.Resource;
  /** As the program gave them, for their dependencies and secrecy. */
  readonly args: Ec2HostArgs;
  /** The same, resolved and checked, for decisions. */
  readonly values: Values;
}
