import type { Refusal } from "../refusal";
import { fields } from "./shape";
import { ARGUMENTS, type Argument } from "./table";

export type ArgumentName = keyof typeof ARGUMENTS;

/** The arguments that the program gave, as plain values: each of the right shape, or UNKNOWN. */
export type Given = { readonly [Name in ArgumentName]?: ReturnType<(typeof ARGUMENTS)[Name]["shape"]> };

/** The same, with their defaults. */
export type Values = { readonly [Name in ArgumentName]: ReturnType<(typeof ARGUMENTS)[Name]["withDefault"]> };

/** The table, for code that treats all arguments alike. */
export const EVERY_ARGUMENT = Object.entries(ARGUMENTS) as [ArgumentName, Argument<unknown, unknown>][];

const host = fields(Object.fromEntries(EVERY_ARGUMENT.map(([name, { shape }]) => [name, shape])), [
  "subnetId",
  "instanceType",
]);

export function readArguments(args: object): { given: Given; values: Values; problems: Refusal[] } {
  const problems: Refusal[] = [];
  const given = host(args, "", problems) as Given;
  const values = Object.fromEntries(EVERY_ARGUMENT.map(([name, { withDefault }]) => [name, withDefault(given[name])]));
  return { given, values: values as Values, problems };
}
