// JavaScript, YAML and Outputs reach the component past the compiler, so every argument's shape is checked here.
import { nearest } from "../../userdata/nearest";
import { type Refusal, refusal } from "../refusal";
import { isUnknown, type Maybe, UNKNOWN, type Unknown } from "../sdk/unknown";

/**
 * Checks a value and adds what is wrong to `problems`, never quoting text, which may be secret. Returns what later
 * checks may rely on: a bad value comes back as UNKNOWN or not at all, so that each fault is reported once.
 */
export type Shape<T> = (value: unknown, path: string, problems: Refusal[]) => T;

/** What a shape gives for a value that is known and good. */
export type Checked<S extends Shape<unknown>> = Exclude<ReturnType<S>, Unknown | undefined>;

const STRINGIFIED = /Calling \[to(?:String|JSON)\] on an \[Output<T>\]|\[object Promise\]/;

export function pathTo(path: string, key: string): string {
  if (!/^[\w-]+$/.test(key)) return `${path}[${JSON.stringify(key.slice(0, 64))}]`;
  return path ? `${path}.${key}` : key;
}

function kindOf(value: unknown): string {
  if (value === undefined || value === null) return "missing";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (typeof value === "string") return value ? "text" : "empty";
  return Array.isArray(value) ? "a list" : typeof value === "object" ? "an object" : `a ${typeof value}`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `read` gives undefined for a value that is not what is `expected`. */
function shape<T>(expected: string, read: Shape<T | undefined>): Shape<Maybe<T>> {
  return (value, path, problems) => {
    if (isUnknown(value)) return UNKNOWN;
    if (typeof value === "string" && STRINGIFIED.test(value)) {
      const fix = "Use pulumi.interpolate or apply.";
      problems.push(refusal("output-as-text", `${path} has an Output or a Promise that was turned into text. ${fix}`));
      return UNKNOWN;
    }
    const result = read(value, path, problems);
    if (result !== undefined) return result;
    const kind = kindOf(value);
    const code = kind === "missing" ? "missing-argument" : "bad-argument";
    problems.push(refusal(code, `${path} ${kind === "text" ? "" : `is ${kind}, but `}must be ${expected}.`));
    return UNKNOWN;
  };
}

export function text(expected: string, pattern: Pick<RegExp, "test"> = /./s): Shape<Maybe<string>> {
  return shape(expected, (value) => (typeof value === "string" && pattern.test(value) ? value : undefined));
}

/** Any text, and the numbers and booleans that YAML programs and config give in its place. */
export const anyText = shape("text", (value) =>
  ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined,
);

export const flag = shape("true or false", (value) => (typeof value === "boolean" ? value : undefined));

export const anyObject = shape("an object", (value) => (isObject(value) ? value : undefined));

export function whole(min: number, max?: number): Shape<Maybe<number>> {
  const range = max === undefined ? `of at least ${min}` : `from ${min} to ${max}`;
  return shape(`a whole number ${range}`, (value) =>
    typeof value === "number" && Number.isInteger(value) && value >= min && value <= (max ?? value) ? value : undefined,
  );
}

export function oneOf<const T extends string | number>(choices: readonly T[]): Shape<Maybe<T>> {
  return shape(`one of ${choices.join(", ")}`, (value) => choices.find((choice) => choice === value));
}

export function listOf<T>(item: Shape<T>, expected = "a list"): Shape<Maybe<T[]>> {
  return shape(expected, (value, path, problems) =>
    Array.isArray(value) ? value.map((each, index) => item(each, `${path}[${index}]`, problems)) : undefined,
  );
}

export interface KeyRule {
  readonly pattern: RegExp;
  readonly fix: string;
}

/** Entries whose value is undefined are left out, so that a program can switch one off. */
export function mapOf<T>(item: Shape<T | undefined>, keys?: KeyRule): Shape<Maybe<Record<string, T>>> {
  return shape("an object with a name for each entry", (value, path, problems) => {
    if (!isObject(value)) return undefined;
    const entries = Object.entries(value).flatMap(([key, each]): [string, T][] => {
      if (STRINGIFIED.test(key)) {
        problems.push(refusal("output-as-text", `${path} has an Output as a name. Names must be plain text.`));
      } else if (keys && !keys.pattern.test(key)) {
        problems.push(refusal("bad-argument", `${pathTo(path, key)} has a bad name. ${keys.fix}`));
      } else if (each !== undefined) {
        const checked = item(each, pathTo(path, key), problems);
        return checked === undefined ? [] : [[key, checked]];
      }
      return [];
    });
    return Object.fromEntries(entries);
  });
}

type Shapes = Record<string, Shape<unknown>>;
type Fields<S extends Shapes, R extends keyof S> = { readonly [K in keyof S]?: ReturnType<S[K]> } & {
  readonly [K in R]: ReturnType<S[K]>;
};

export function fields<S extends Shapes, R extends keyof S & string = never>(
  shapes: S,
  required: readonly R[] = [],
  expected = "an object",
): Shape<Maybe<Fields<S, NoInfer<R>>>> {
  const names = Object.keys(shapes);
  return shape(expected, (value, path, problems) => {
    if (!isObject(value)) return undefined;
    for (const key of Object.keys(value)) {
      if (value[key] !== undefined && !names.includes(key)) problems.push(noSuchArgument(path, key, names));
    }
    const given = names.filter((key) => (value[key] ?? undefined) !== undefined || required.includes(key as R));
    const entries = given.map((key) => [key, shapes[key]?.(value[key], pathTo(path, key), problems)]);
    return Object.fromEntries(entries.filter(([, checked]) => checked !== undefined)) as Fields<S, R>;
  });
}

function noSuchArgument(path: string, key: string, names: readonly string[]): Refusal {
  const near = nearest(key, names);
  const hint = near ? `Did you mean ${near.name}?` : `The choices are ${names.join(", ")}.`;
  return refusal("unknown-argument", `${pathTo(path, key)} is not an argument. ${hint}`);
}

/** For a value that decides which resources exist: a preview could not show them without it. */
export function early<T>(inner: Shape<Maybe<T>>): Shape<T | undefined> {
  return (value, path, problems) => {
    if (isUnknown(value)) {
      const fix = "Do not take it from a resource that is about to change.";
      problems.push(refusal("not-known-in-preview", `${path} must be known in a preview. ${fix}`));
    }
    const checked = inner(value, path, problems);
    return isUnknown(checked) ? undefined : checked;
  };
}

export const id = (prefix: string): Shape<Maybe<string>> =>
  text(`an id that starts with ${prefix}-`, new RegExp(`^${prefix}-\\w+$`));
export const arn = text("an ARN", /^arn:\S+$/);
export const texts = mapOf(anyText);
export const switched = early(flag);
