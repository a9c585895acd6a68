import type * as pulumi from "@pulumi/pulumi";
import type { Host } from "./host";
import { derivedFrom, ifKnown, isUnknown, type Maybe, UNKNOWN } from "./sdk/unknown";

export type Tags = Maybe<Record<string, Maybe<string>>>;

const ANY = /^/;
const COMMON = /^[\p{L}\p{Z}\p{N}_.:/=+@-]*$/u;

/** The keys and the values that each service takes, from its API reference. */
const ALLOWED = {
  ec2: [ANY, ANY],
  ssm: [COMMON, COMMON],
  iam: [COMMON, COMMON],
  logs: [COMMON, COMMON],
  secretsmanager: [COMMON, COMMON],
  cloudwatch: [COMMON, COMMON],
  dlm: [/^[a-zA-Z+-=._:/]+$/, ANY],
} satisfies Record<string, [key: RegExp, value: RegExp]>;

export type Service = keyof typeof ALLOWED;

/** Later layers win, and an empty value leaves a tag out. */
export function mergeTags(...layers: (Tags | undefined)[]): Tags {
  if (layers.some(isUnknown)) return UNKNOWN;
  const merged: Record<string, Maybe<string>> = Object.assign({}, ...layers);
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== ""));
}

/** Leaves out the tags that the service would refuse. */
export function allowedTags(tags: Tags, service: Service): Tags {
  const [keys, values] = ALLOWED[service];
  return ifKnown(tags, (all) => {
    const entries = Object.entries(all).filter(
      ([key, value]) => keys.test(key) && (isUnknown(value) || values.test(value)),
    );
    if (service !== "iam") return Object.fromEntries(entries);
    // To IAM, keys that differ only in case are one.
    const sorted = entries.sort(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(new Map(sorted.map((entry) => [entry[0].toLowerCase(), entry])).values());
  });
}

/** The host's tags, for a child that belongs to this service. */
export function tagsFor(
  { args, values }: Host,
  service: Service,
): pulumi.Input<Record<string, pulumi.Input<string>>> | undefined {
  return values.tags && derivedFrom(args.tags, allowedTags(mergeTags(values.tags), service));
}
