import * as pulumi from "@pulumi/pulumi";
import type { Ec2HostArgs } from "../args";
import type { Host } from "../host";
import { type Refusal, refusal } from "../refusal";
import { isUnknown, type Maybe, resolved, sourcesOf, UNKNOWN } from "../sdk/unknown";
import { lookupFailed, shared, unlessMissing } from "./lookup";

/** A thing in AWS that an argument names. */
export interface Named<T> {
  readonly argument: keyof Ec2HostArgs;
  /** Such as "key pair". Hosts that ask for the same kind and name share the answer. */
  readonly kind: string;
  readonly name: Maybe<string>;
  readonly read: (name: string) => Promise<T | undefined>;
  /** What to say if it does not exist. */
  readonly missing?: string;
}

export interface Answer<T> {
  /** Unknown unless it was found. */
  readonly found: Maybe<T>;
  readonly refusals: Refusal[];
  /** Why the lookup failed, if it did. */
  readonly error?: unknown;
}

/** A thing that is missing is refused, unless this preview may be yet to create it. */
export async function lookUpNamed<T extends { id: string }>(host: Host, named: Named<T>): Promise<Answer<T>> {
  const { argument, kind, name, read, missing = `${argument} names no ${kind} in this region. Correct it.` } = named;
  if (isUnknown(name)) return { found: UNKNOWN, refusals: [] };
  try {
    const found = await shared(host, `${kind} ${name}`, () => unlessMissing(read(name)));
    // While a provider's own settings are unknown, the engine answers every lookup with nothing.
    if (found) return { found: found.id === undefined ? UNKNOWN : found, refusals: [] };
    return { found: UNKNOWN, refusals: (await mayBeCreated(host, argument)) ? [] : [refusal("not-found", missing)] };
  } catch (error) {
    return { found: UNKNOWN, refusals: [lookupFailed(`the ${kind} for ${argument}`, error)], error };
  }
}

async function mayBeCreated({ args, options, operation }: Host, argument: keyof Ec2HostArgs): Promise<boolean> {
  if (operation !== "preview") return false;
  const dependsOn = [(await resolved<unknown>(options.dependsOn)) ?? []].flat();
  const ids = [...(await sourcesOf(args[argument])), ...dependsOn].map((source) =>
    // A component does not say which of its children are new.
    pulumi.CustomResource.isInstance(source) ? resolved(source.id) : dependsOn.includes(source) && UNKNOWN,
  );
  return (await Promise.all(ids)).some(isUnknown);
}
