// The two questions that table.ts asks of an argument, and the pieces that its answers are made of.
import type { LiveInstance } from "../lookups/instances";
import type { InstanceRecord } from "../records/format";
import { isUnknown, type Maybe, UNKNOWN } from "../sdk/unknown";

/** A host that has an instance, and what its arguments have come to in this update. */
export interface Change {
  readonly live: LiveInstance;
  readonly record: InstanceRecord;
  readonly userData: Maybe<Buffer>;
  readonly amiId: Maybe<string>;
  /** Such as `debian-13/arm64`. Missing if `amiId` chose the image. */
  readonly image?: Maybe<string>;
  readonly rootKeyArn?: Maybe<string>;
  readonly subnetAssignsPublicIp: Maybe<boolean>;
}

/** `forced` is for a change that needs a new instance and in which the provider sees no difference. */
export type Replaces = Maybe<boolean | "forced">;

/** Whether a value that was given is not the live one. */
export function differs<T>(value: Maybe<T> | undefined, live: T): Replaces {
  return isUnknown(value) ? UNKNOWN : value !== undefined && value !== live;
}

/** The provider takes a value that has been removed for "whatever it is now". */
export function differsOrRemoved<T>(path: string, value: Maybe<T> | undefined, live: T, { record }: Change): Replaces {
  if (value !== undefined) return differs(value, live);
  return Boolean(live && live !== "default" && record.given?.includes(path)) && "forced";
}

export function anyOf(...answers: Replaces[]): Replaces {
  return (
    answers.find((answer) => answer === true) ??
    answers.find((answer) => answer === "forced") ??
    answers.find(isUnknown) ??
    false
  );
}

/** For adoption, the value that describes the instance as it is. An undefined one means that the argument must go. */
export type Correction = { readonly value: unknown } | undefined;

export function correctTo(value: unknown, isRight: unknown): Correction {
  return isRight ? undefined : { value };
}

export function mustEqual(value: unknown, live: unknown): Correction {
  return correctTo(live, value === live);
}

/** For an argument that, if left out, leaves the instance as it is. */
export function mustEqualIfGiven(value: unknown, live: unknown): Correction {
  return correctTo(live || undefined, value === undefined || value === live);
}

export function mustBeLeftOut(value: unknown): Correction {
  return correctTo(undefined, value === undefined);
}

export function valuesOf(corrections: Record<string, Correction>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(corrections).flatMap(([name, wrong]) => (wrong ? [[name, wrong.value]] : [])),
  );
}

/** Corrects the fields of an object, and keeps whatever in it is right. */
export function correctFields(given: object | undefined, fields: Record<string, Correction>): Correction {
  const wrong = valuesOf(fields);
  return correctTo({ ...given, ...wrong }, Object.keys(wrong).length === 0);
}
