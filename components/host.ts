import type * as pulumi from "@pulumi/pulumi";
import type { Ec2HostArgs } from "./args";
import type { Given, Values } from "./arguments/values";
import type { Component } from "./refusal";
import type { Operation } from "./sdk/operation";

/** A host as the program declared it. */
export interface Declaration extends Component {
  /** As they were passed, for their dependencies and secrecy. */
  readonly args: Ec2HostArgs;
  readonly options: pulumi.ComponentResourceOptions;
}

export interface Host extends Declaration {
  readonly urn: string;
  readonly operation: Operation;
  /** The arguments, resolved and checked. */
  readonly given: Given;
  /** The same with their defaults, for decisions. */
  readonly values: Values;
}
