import type { Change } from "../arguments/compare";
import { type ArgumentName, EVERY_ARGUMENT, type Given, type Values } from "../arguments/values";
import { shortHash } from "../hash";
import { isUnknown, type Maybe, UNKNOWN } from "../sdk/unknown";

export interface Cause {
  /** Missing if the instance is replaced because its hand-over has failed. */
  readonly argument?: ArgumentName;
  /** `possible` if a preview does not know the value, and `forced` if the provider sees no difference. */
  readonly kind: "certain" | "possible" | "forced";
}

const REPLACING = EVERY_ARGUMENT.flatMap(([name, { replaces }]) => (replaces ? [{ name, replaces }] : []));

/** Why this update replaces the instance. It does not if there is no cause. */
export function replacementCauses(values: Values, change: Change): Cause[] {
  const causes = REPLACING.flatMap(({ name: argument, replaces }): Cause[] => {
    const answer = replaces(values[argument], change);
    if (!answer) return [];
    return [{ argument, kind: isUnknown(answer) ? "possible" : answer === "forced" ? answer : "certain" }];
  });
  // The agent's loader is part of the user data.
  const isAgentSwitched = causes.some(({ argument }) => argument === "agent");
  return causes.filter(({ argument }) => argument !== "userData" || !isAgentSwitched);
}

/** The arguments that can replace the instance and were given, and their fields, so that a removal shows. */
export function givenPaths(given: Given): string[] {
  return REPLACING.flatMap(({ name }) => {
    const value = given[name];
    if (value === undefined || (Array.isArray(value) && value.length === 0)) return [];
    const isObject = typeof value === "object" && !Array.isArray(value) && !isUnknown(value);
    return [name, ...(isObject ? Object.keys(value).map((field) => `${name}.${field}`) : [])];
  });
}

/** Changes whenever there may be a cause. */
export function fingerprint(values: Values, userData: Maybe<Buffer>): Maybe<string> {
  let isKnown = !isUnknown(userData);
  const text = JSON.stringify(
    REPLACING.filter(({ name }) => name !== "userData")
      .map(({ name }) => [name, values[name]])
      .filter(([, value]) => value !== undefined),
    (key, value) => {
      isKnown &&= !isUnknown(value);
      // Tags replace nothing, and some languages give them in a new order on each run.
      return key === "tags" ? undefined : value;
    },
  );
  return isKnown ? shortHash(text + (userData as Buffer).toString("base64"), 16) : UNKNOWN;
}
