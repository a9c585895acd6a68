/** The provider's own configuration. */
import { DEFAULT_REGION } from "../environment";
import { equivalent } from "./convert";
import type { Difference } from "./diff";
import { type Bag, mapBag, reveal } from "./values";

/** Programs and stack configuration send objects and lists as JSON text. */
export function parseSettings(args: Bag): Bag {
  return mapBag({ region: DEFAULT_REGION, ...reveal(args) }, (value) =>
    typeof value === "string" && /^[[{]/.test(value) ? JSON.parse(value) : value,
  );
}

/** As in pulumi-aws, only a change of region replaces a provider, and with it all of its resources. */
export function diffSettings(oldArgs: Bag, newArgs: Bag): Difference[] {
  const [olds, news] = [parseSettings(oldArgs), parseSettings(newArgs)];
  return Object.keys({ ...olds, ...news })
    .filter((key) => !key.startsWith("__") && !equivalent(olds[key], news[key]))
    .map((key) => ({ path: [key], kind: "UPDATE", replaces: key === "region" }));
}
