export type Value = null | boolean | number | string | Value[] | Bag;
export interface Bag {
  [key: string]: Value;
}

/** Pulumi's marker for a value that is not known yet. The bridge uses it on Terraform's side too. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const SIGNATURE = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";

export function isBag(value: unknown): value is Bag {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function mapBag(bag: Bag, change: (value: Value, key: string) => Value): Bag {
  return Object.fromEntries(Object.entries(bag).map(([key, value]) => [key, change(value, key)]));
}

export function mapChildren(value: Value, change: (child: Value) => Value): Value {
  if (Array.isArray(value)) return value.map((child) => change(child));
  return isBag(value) ? mapBag(value, (child) => change(child)) : value;
}

/** Terraform's SDK does not tell a missing value from the empty value of its type. */
export function isBlank(value: Value | undefined): boolean {
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}

function isSecret(value: Value | undefined): value is Bag {
  return isBag(value) && value[SIGNATURE] === SECRET;
}

function holdsSecret(value: Value | undefined): boolean {
  return isSecret(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsSecret));
}

export function secret(value: Value): Bag {
  return { [SIGNATURE]: SECRET, value: reveal(value) };
}

export function reveal<T extends Value>(value: T): T {
  return (isSecret(value) ? reveal(value.value ?? null) : mapChildren(value, reveal)) as T;
}

/** Makes `value` secret wherever `model` is. A list may have been reordered, so it becomes secret as a whole. */
export function secretLike<T extends Value>(model: Value | undefined, value: T): T {
  if (!holdsSecret(model)) return value;
  if (isSecret(model) || isSecret(value) || !isBag(model) || !isBag(value)) return secret(value) as T;
  return mapBag(value, (child, key) => secretLike(model[key], child)) as T;
}
