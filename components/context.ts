import type * as pulumi from "@pulumi/pulumi";

/** What every child of a host needs to know about it. */
export interface HostContext {
  /** The component's name. Children are named `${name}-…`, so that an alias on the host reaches them. */
  readonly name: string;
  /** The parent of every child and lookup, which gives them the stack's provider. */
  readonly parent: pulumi.Resource;
  /** The user's tags, for every child that takes tags. */
  readonly tags: pulumi.Input<Record<string, pulumi.Input<string>>> | undefined;
}
