import { checkedTypes, type Resource } from "../../policies/rules";
import { isRecord } from "../../policies/rules/support/field";

const URN = /^urn:pulumi:(?<stack>.*?)::(?<project>.*?)::.*?::(?<name>.*)$/s;

export interface Stack {
  /** As `project/stack`. A stack without resources does not record it. */
  name?: string;
  /** Only those that a rule reads. */
  resources: Resource[];
}

/** Reads the JSON of `pulumi stack export`. Gives nothing if it is some other JSON. */
export function readStack(json: unknown): Stack | undefined {
  if (!isRecord(json) || typeof json.version !== "number" || !("deployment" in json)) return undefined;
  const deployment = json.deployment ?? {};
  const states = isRecord(deployment) ? (deployment.resources ?? []) : undefined;
  if (!Array.isArray(states)) throw damaged("deployment.resources");

  const resources: Resource[] = [];
  states.forEach((state: unknown, index) => {
    if (!isRecord(state) || typeof state.type !== "string") throw damaged(`deployment.resources[${index}]`);
    // The engine runs no policy on what waits to be deleted, or on what was only read with `.get()`.
    if (checkedTypes.has(state.type) && !state.delete && !state.external) resources.push(toResource(state, index));
  });
  const first = URN.exec(states[0]?.urn)?.groups;
  return { name: first && `${first.project}/${first.stack}`, resources };
}

function toResource(state: Record<string, unknown>, index: number): Resource {
  const field = <T>(key: string, isValid: (value: unknown) => value is T): T | undefined => {
    const value = state[key] ?? undefined;
    if (value === undefined || isValid(value)) return value;
    throw damaged(`deployment.resources[${index}].${key}`);
  };
  const urn = field("urn", isString) ?? "";
  const name = URN.exec(urn)?.groups?.name;
  if (name === undefined) throw damaged(`deployment.resources[${index}].urn`);
  return {
    type: state.type as string,
    urn,
    name,
    props: field("inputs", isRecord) ?? {},
    options: {
      ignoreChanges: field("ignoreChanges", isStrings),
      replaceOnChanges: field("replaceOnChanges", isStrings),
    },
    propertyDependencies: field("propertyDependencies", isDependencies),
  };
}

function isString(value: unknown): value is string {
  return typeof value === "string";
}

function isStrings(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isString);
}

function isDependencies(value: unknown): value is Record<string, string[] | null> {
  return isRecord(value) && Object.values(value).every((urns) => urns === null || isStrings(urns));
}

function damaged(place: string): Error {
  return new Error(`${place} is not as Pulumi writes it. Run \`pulumi stack export\` again.`);
}
