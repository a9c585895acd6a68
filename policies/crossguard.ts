import { rules } from "./rules";
import { SETTINGS_SCHEMA } from "./rules/support/config";
import { checkResource } from "./rules/support/evaluate";
import { type Exemption, Exemptions } from "./rules/support/exemptions";
import type { Problem, Resource, ResourceRule, Rule, StackRule } from "./rules/support/rule";

// These mirror the little of @pulumi/policy that the rules use. Its own declarations fail without `skipLibCheck`.
interface EngineResource {
  readonly type: string;
  readonly name: string;
  readonly urn: string;
  readonly props: Record<string, unknown>;
  readonly opts: { readonly ignoreChanges?: string[]; readonly deleteBeforeReplace?: boolean };
  readonly propertyDependencies?: Record<string, { readonly urn: string }[]>;
}

interface Configurable {
  getConfig<T extends object>(): T;
}

type Report = (message: string, urn?: string) => void;

interface PolicyInfo {
  name: string;
  description: string;
  enforcementLevel: "mandatory" | "advisory";
  configSchema: { properties: Record<string, object> };
}

export interface ResourcePolicy extends PolicyInfo {
  validateResource(args: EngineResource & Configurable, report: Report): Promise<void>;
}

export interface StackPolicy extends PolicyInfo {
  validateStack(args: { readonly resources: EngineResource[] } & Configurable, report: Report): void;
}

/** The rules as CrossGuard policies, for the `policies` of a `PolicyPack`. Importing them starts nothing. */
export const policies: (ResourcePolicy | StackPolicy)[] = rules.map((rule) => ({
  name: rule.name,
  description: rule.description,
  enforcementLevel: rule.defaultLevel,
  configSchema: SETTINGS_SCHEMA,
  ...("check" in rule ? { validateResource: resourceValidator(rule) } : { validateStack: stackValidator(rule) }),
}));

function resourceValidator(rule: ResourceRule): ResourcePolicy["validateResource"] {
  return async (args, report) => {
    if (!rule.types.has(args.type)) return;
    const resource = toResource(args);
    for (const problem of await checkResource(rule, resource)) announce(rule, resource, problem, args, report);
  };
}

function stackValidator(rule: StackRule): StackPolicy["validateStack"] {
  return (args, report) => {
    const resources = args.resources.filter(({ type }) => rule.types.has(type)).map(toResource);
    for (const problem of rule.checkStack(resources)) announce(rule, problem.resource, problem, args, report);
  };
}

function toResource({ type, name, urn, props, opts, propertyDependencies = {} }: EngineResource): Resource {
  // The SDK's proxy throws when an unknown value is read. Descriptors give the plain values, markers included.
  const plain = Object.entries(Object.getOwnPropertyDescriptors(props)).map(([key, { value }]) => [key, value]);
  const dependencies = Object.entries(propertyDependencies).map(([key, list]) => [key, list.map(({ urn }) => urn)]);
  return {
    type,
    name,
    urn,
    props: Object.fromEntries(plain),
    options: { ignoreChanges: opts.ignoreChanges, deleteBeforeReplace: opts.deleteBeforeReplace ?? false },
    propertyDependencies: Object.fromEntries(dependencies),
  };
}

function announce(rule: Rule, resource: Resource, found: Problem, args: Configurable, report: Report): void {
  // `up` runs every rule again with the real value. Only the rules that may then stop it say so beforehand.
  if (found.unchecked === "unknown" && rule.defaultLevel !== "mandatory") return;
  const problem = exemptionsOf(args).apply(resource, found);
  if (!problem) return;
  if (problem.unchecked) reportAsAdvisory(report, `${rule.description}\n${problem.message}`, resource.urn);
  else report(problem.message, resource.urn);
}

/** The SDK accepts an object that overrides the policy's level, though its types do not say so. */
function reportAsAdvisory(report: Report, message: string, urn: string): void {
  (report as (violation: unknown) => void)({ message, urn, enforcementLevel: "advisory" });
}

const indexed = new WeakMap<readonly Exemption[], Exemptions>();

/** The SDK hands out the same list on every call, and an organisation's baseline is too long to index each time. */
function exemptionsOf(args: Configurable): Exemptions {
  const { exempt = [] } = args.getConfig<{ exempt?: Exemption[] }>();
  const exemptions = indexed.get(exempt) ?? new Exemptions(exempt);
  indexed.set(exempt, exemptions);
  return exemptions;
}
