/** Values between Pulumi's shape and Terraform's. */
import type { Field, Fields, Type } from "./schema";
import { type Bag, isBag, isBlank, mapBag, mapChildren, secret, UNKNOWN, type Value } from "./values";

/** Lists, in each object of the checked inputs, the properties that the program did not set. */
export const DEFAULTS = "__defaults";

export function nameOf(key: string, field: Field | undefined): string {
  return field?.name ?? key;
}

export function toTerraform(fields: Fields, props: Bag, as: "config" | "state"): Bag {
  const convert = (type: Type, value: Value): Value => {
    if (value === null || value === UNKNOWN) return value;
    if (type.kind === "object") return isBag(value) ? toTerraform(type.fields, value, as) : value;
    if (type.kind === "map" && isBag(value)) value = withoutNulls(value);
    if ("element" in type) return mapChildren(value, (element) => convert(type.element, element));
    if (type.kind === "string" && typeof value !== "string") return JSON.stringify(value);
    if (type.kind === "bool" && (value === "true" || value === "false")) return value === "true";
    return value;
  };
  const entries = Object.entries(fields).map(([key, field]) => {
    const value = as === "config" && !field.settable ? null : (props[nameOf(key, field)] ?? null);
    if (value === null) return [key, field.isBlock && field.type.kind !== "object" ? [] : null];
    return [key, convert(field.type, field.flattened && value !== UNKNOWN ? [value] : value)];
  });
  return Object.fromEntries(entries);
}

/** Sensitive properties become secrets. */
export function toPulumi(fields: Fields, state: Bag): Bag {
  const convert = (type: Type, value: Value): Value => {
    if (type.kind === "object" && isBag(value)) return toPulumi(type.fields, value);
    return "element" in type ? mapChildren(value, (element) => convert(type.element, element)) : value;
  };
  const entries = Object.entries(fields).flatMap(([key, field]) => {
    const converted = convert(field.type, state[key] ?? null);
    const value = field.flattened && Array.isArray(converted) ? (converted[0] ?? null) : converted;
    if (value === null) return [];
    return [[nameOf(key, field), field.sensitive && value !== UNKNOWN ? secret(value) : value]];
  });
  return Object.fromEntries(entries);
}

function withoutNulls(bag: Bag): Bag {
  return Object.fromEntries(Object.entries(bag).filter(([, value]) => value !== null));
}

/** Terraform's "proposed new state": computed values that the configuration leaves out carry over. */
export function propose(fields: Fields, prior: Value | undefined, config: Bag): Bag {
  return mapBag(config, (value, key) => {
    const { type, isBlock, computed } = fields[key] as Field;
    const before = isBag(prior) ? (prior[key] ?? null) : null;
    if (!isBlock || !Array.isArray(value) || !("element" in type) || type.element.kind !== "object") {
      return value === null && computed ? before : value;
    }
    const inner = type.element.fields;
    const olds = Array.isArray(before) ? before : [];
    return value.map((element, index) => {
      if (!isBag(element)) return element;
      const twin = type.kind === "list" ? olds[index] : olds.find((old) => agrees(inner, old, element));
      return propose(inner, twin, element);
    });
  });
}

/** Whether an element of a set in the state came from this configuration. */
function agrees(fields: Fields, old: Value, config: Bag): boolean {
  return Object.entries(config).every(
    ([key, value]) => (value === null && fields[key]?.computed) || equivalent((old as Bag)[key], value),
  );
}

export function equivalent(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b || (isBlank(a) && isBlank(b))) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((x, i) => equivalent(x, b[i]));
  return isBag(a) && isBag(b) && Object.keys({ ...a, ...b }).every((key) => equivalent(a[key], b[key]));
}

/** After a refresh, the inputs that the program gave take the values that were read. */
export function refreshInputs(inputs: Value, outputs: Value): Value {
  if (Array.isArray(inputs) && Array.isArray(outputs)) {
    return outputs.map((output, index) => refreshInputs(inputs[index] ?? null, output));
  }
  if (!isBag(inputs) || !isBag(outputs)) return outputs;
  const kept = mapBag(inputs, (input, key) => (key === DEFAULTS ? input : refreshInputs(input, outputs[key] ?? null)));
  return withoutNulls(kept);
}
