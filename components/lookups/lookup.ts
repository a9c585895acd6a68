import type * as pulumi from "@pulumi/pulumi";
import { type Component, type Refusal, refusal, refuse } from "../refusal";
import { perRun } from "../sdk/per-run";

/** The provider gives a failed lookup as text alone. These are its words, and AWS's, for a thing that is not there. */
const MISSING =
  /couldn't find resource|returned no results|no matching|empty result|NotFound|NoSuchEntity|InvalidInstanceType|Invalid\w+\.(?:Malformed|Unavailable|Unknown)/i;
const DENIED = /AccessDenied|UnauthorizedOperation|not authorized/i;

const answers = perRun(() => new Map<pulumi.ProviderResource | undefined, Map<string, Promise<unknown>>>());

/** Asks once for all hosts that use the same AWS provider. */
export function shared<T>({ parent }: Component, question: string, ask: () => Promise<T>): Promise<T> {
  const provider = parent.getProvider("aws:ec2/instance:Instance");
  const known = answers().get(provider) ?? new Map<string, Promise<unknown>>();
  answers().set(provider, known);
  if (!known.has(question)) known.set(question, ask());
  return known.get(question) as Promise<T>;
}

/** The answer. A lookup that fails stops the update in plain words. */
export function lookUp<T>(host: Component, what: string, answer: Promise<T>): Promise<T> {
  return answer.catch((error) => refuse(host, lookupFailed(what, error)));
}

/** Nothing, if the lookup failed because the thing does not exist. A throttled or denied one still fails. */
export function unlessMissing<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((error) =>
    MISSING.test(reasonOf(error)) && !isDenied(error) ? undefined : Promise.reject(error),
  );
}

/** Like `unlessMissing`, where mistaking a failure would lose data: only a listing shows that the thing is gone. */
export async function unlessGone<T>(answer: Promise<T>, list: () => Promise<string[]>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if ((await list()).length === 0) return undefined;
    throw error;
  }
}

export function isDenied(error: unknown): boolean {
  return DENIED.test(reasonOf(error));
}

export function lookupFailed(what: string, error: unknown): Refusal {
  const fix = isDenied(error) ? "Give the deployer that right." : "Try again.";
  return refusal("lookup-failed", `Could not look up ${what}. ${fix} AWS said: ${reasonOf(error)}`);
}

export function reasonOf(error: unknown): string {
  const text = String((error as Error).message).replace(/\s+/g, " ");
  return text.replace(/^.*?returned an error: (?:\d+ errors? occurred: \* )?/, "").trim();
}
