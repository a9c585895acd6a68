import { isUnknown, type Maybe, UNKNOWN } from "./arguments/unknown";

export type Tags = Maybe<Record<string, Maybe<string>>>;

/** Later layers win, and an empty value leaves a tag out. */
export function mergeTags(...layers: (Tags | undefined)[]): Tags {
  if (layers.some(isUnknown)) return UNKNOWN;
  const merged: Record<string, Maybe<string>> = Object.assign({}, ...layers);
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== ""));
}
