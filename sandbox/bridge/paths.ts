import { type Bag, isBag, mapBag, type Value } from "./values";

export type Path = (string | number)[];

/** Writes a path as Pulumi does: `rootBlockDevice.tags["a:b"]`, `ingress[0].toPort`. */
export function formatPath(path: Path): string {
  const step = (key: string | number): string =>
    typeof key === "string" && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return path.map(step).join("").replace(/^\./, "");
}

export function parsePath(text: string): Path {
  const steps = text.matchAll(/\[("(?:[^"\\]|\\.)*"|\d+)\]|[^.[\]]+/g);
  return [...steps].map(([whole, bracketed]) => (bracketed ? JSON.parse(bracketed) : whole));
}

/** Whether pulumi-aws finds this path in an SDK v2 resource. It compares text: no wildcard or quoted key matches. */
export function isSpeltOut(text: string, props: Bag): boolean {
  const step = (value: Value | undefined, key: string | number) => (value as Bag | null | undefined)?.[key];
  return !text.includes('"') && parsePath(text).reduce(step, props) !== undefined;
}

/** The new inputs, with the old state's values at the paths in `ignoreChanges`. */
export function ignoreChanges(paths: string[], olds: Bag, news: Bag): Bag {
  return paths.reduce((inputs, path) => restore(parsePath(path), olds, inputs) as Bag, news);
}

function restore([step, ...rest]: Path, old: Value, next: Value): Value {
  if (step === undefined) return old;
  const matches = (key: string | number): boolean => step === "*" || step === key;
  if (Array.isArray(old) && Array.isArray(next)) {
    return next.map((element, i) => (matches(i) && i < old.length ? restore(rest, old[i] ?? null, element) : element));
  }
  if (!isBag(next)) return next;
  const olds = isBag(old) ? old : {};
  const keys = Object.fromEntries(Object.keys(olds).flatMap((key) => (matches(key) ? [[key, null]] : [])));
  return mapBag({ ...keys, ...next }, (value, key) => (matches(key) ? restore(rest, olds[key] ?? null, value) : value));
}
