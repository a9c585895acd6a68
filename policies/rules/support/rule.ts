export type Level = "mandatory" | "advisory" | "disabled";

export interface ResourceOptions {
  readonly ignoreChanges?: readonly string[];
  /** Absent when the source does not say: stack state never records it. */
  readonly deleteBeforeReplace?: boolean;
  /** Recent stack state records it; the engine does not show it to policies. */
  readonly replaceOnChanges?: readonly string[];
}

/** What a rule may know about a resource, whether it comes from the engine or from a stack export. */
export interface Resource {
  readonly type: string;
  readonly name: string;
  readonly urn: string;
  /** The inputs as Pulumi writes them, with its markers for unknown values and its envelopes for secrets. */
  readonly props: Readonly<Record<string, unknown>>;
  readonly options: ResourceOptions;
  /** For each input, the URNs of the resources that its value comes from. Only stack rules need it. */
  readonly propertyDependencies?: Readonly<Record<string, readonly string[] | null>>;
}

/** Why a value could not be judged: not known until `up`, a secret in an export, or not visible from here at all. */
export type UncheckedCause = "unknown" | "encrypted" | "invisible";

export interface Problem {
  /** The input or option at fault, such as `ebsBlockDevices[0]`. */
  readonly path: string;
  /** The place, the reason and the fix. Never quotes user data. */
  readonly message: string;
  /** Set when this is no violation, but a value that the rule could not judge. */
  readonly unchecked?: UncheckedCause;
}

export interface StackProblem extends Problem {
  readonly resource: Resource;
}

interface RuleInfo {
  readonly name: string;
  /** One sentence, which Pulumi prints above each message. */
  readonly description: string;
  readonly defaultLevel: Exclude<Level, "disabled">;
  /** The type tokens that the rule reads. It is given no other resources. */
  readonly types: ReadonlySet<string>;
}

export interface ResourceRule extends RuleInfo {
  check(resource: Resource): Problem[] | Promise<Problem[]>;
}

/** A rule about how resources refer to each other, which Pulumi reveals only for a whole stack. */
export interface StackRule extends RuleInfo {
  checkStack(resources: readonly Resource[]): StackProblem[];
}

export type Rule = ResourceRule | StackRule;
