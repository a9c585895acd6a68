import * as pulumi from "@pulumi/pulumi";

declare const brand: unique symbol;

/** What a preview has for a value that only `up` can tell. Resources accept it as an input. */
export type Unknown = Promise<never> & { readonly [brand]: true };
export type Maybe<T> = T | Unknown;

export const UNKNOWN = pulumi.unknown as unknown as Unknown;

export function isUnknown(value: unknown): value is Unknown {
  return pulumi.isUnknown(value);
}

export function known<T>(value: Maybe<T>): T | undefined {
  return isUnknown(value) ? undefined : value;
}

export function knownValues<T>(map: Readonly<Record<string, Maybe<T>>>): Record<string, T | undefined> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, known(value)]));
}

export function ifKnown<T, U>(value: Maybe<T>, use: (value: T) => U): Maybe<U> {
  return isUnknown(value) ? UNKNOWN : use(value);
}

/** How the SDK itself reads an Output in a preview. `apply` would skip a whole object for one unknown value in it. */
interface WithUnknowns<T> {
  promise(withUnknowns: true): Promise<T>;
  apply<U>(use: () => U, withUnknowns: true): pulumi.Output<U>;
}

/** The value of an input, with UNKNOWN at each place that is not known. */
export function resolved<T>(input: pulumi.Input<T>): Promise<Maybe<T>> {
  return (pulumi.output(input) as unknown as WithUnknowns<T>).promise(true);
}

/** `value` with the dependencies and the secrecy of the input that it was worked out from. */
export function derivedFrom<T>(input: unknown, value: pulumi.Input<T>): pulumi.Output<T> {
  return (pulumi.output(input) as unknown as WithUnknowns<unknown>).apply(() => value as T, true);
}

/** The resources that an input comes from. */
export async function sourcesOf(input: unknown): Promise<pulumi.Resource[]> {
  return [...(await pulumi.getAllResources(pulumi.output(input)))];
}

/** The value of an output, or nothing if it is unknown, or the engine skipped its resource. */
export async function knownValue<T>(output: pulumi.Input<T>): Promise<T | undefined> {
  return known(await resolved(output)) || undefined;
}

/** Like `sourcesOf`, for one place within an input, whatever is beside it. */
export async function sourcesAt(input: unknown, [step, ...rest]: (string | number)[]): Promise<pulumi.Resource[]> {
  const value = await input;
  if (step === undefined || pulumi.Output.isInstance(value)) return sourcesOf(value);
  return sourcesAt((value as Record<string, unknown> | undefined)?.[step], rest);
}
