// An instance tries one hand-over. Trying again takes another instance, and may take the host down again.
import * as aws from "@pulumi/aws";
import { secretText } from "../agent/prepare";
import type { CheckedHost } from "../arguments/check";
import { shortHash } from "../hash";
import { describeInstance, type InstanceState, userDataOf } from "../lookups/instances";
import type { HandOverRecord } from "../records/format";
import { ifKnown, isUnknown, known, type Maybe, UNKNOWN } from "../sdk/unknown";
import type { Pending } from "./standing";

/** Whether the new instance will never take over, and if so whether the program may be at fault. */
export function failureOf({ handOver, lastReport }: Pending, state?: InstanceState): "program" | "other" | undefined {
  if (!handOver) return undefined;
  if (lastReport?.boot) return "program";
  const stage = lastReport?.handOver?.stage;
  if (stage !== "returning" && stage !== "failed") return state === "running" ? undefined : "other";
  return lastReport?.problems.some(({ code }) => code === "hand-over-failed") ? "other" : "program";
}

/** An unchanged program that has failed would only fail again, and each run of a pipeline would be an outage. */
export async function isWorthRetrying(host: CheckedHost, pending: Pending, state?: InstanceState): Promise<boolean> {
  const failure = failureOf(pending, state);
  if (!failure || !pending.handOver) return false;
  if (failure === "other" || pending.handOver.tried !== digestOf(host)) return true;
  return haveSecretsChanged(host, pending.handOver);
}

/** User data replaces the instance by itself, and a hash of `secrets` would let people guess them. */
export function digestOf({ values, userData }: CheckedHost): Maybe<string> {
  const early = ifKnown(userData, ({ beforeVolumes }) => beforeVolumes);
  let isKnown = true;
  const asked = { ...values, userData: early, secrets: Object.keys(values.secrets).sort(), terminationProtection: 0 };
  const text = JSON.stringify(asked, (_, value) => {
    isKnown &&= !isUnknown(value);
    const isMap = value && typeof value === "object" && !Array.isArray(value);
    return isMap ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value;
  });
  return isKnown ? shortHash(text, 16) : UNKNOWN;
}

async function haveSecretsChanged({ values, parent }: CheckedHost, { secret }: HandOverRecord): Promise<boolean> {
  if (!secret) return false;
  const version = { secretId: secret.arn, versionId: secret.versionId };
  const stored = await aws.secretsmanager.getSecretVersion(version, { parent }).catch(() => undefined);
  return stored?.secretString !== secretText(values.secrets);
}

/** Undoing a failed edit launches what served, and not the newest release of its image. */
export async function withImageOfUndo(host: CheckedHost, pending: Pending | undefined): Promise<CheckedHost> {
  const { parent, lookups } = host;
  if (!pending || !lookups.image || lookups.image !== pending.served.image) return host;
  const old = await describeInstance(host, pending.served.id);
  if (!old || old.ami === lookups.amiId || !known(host.userData)?.bytes.equals(userDataOf(old))) return host;
  const filters = [{ name: "image-id", values: [old.ami] }];
  const image = await aws.ec2.getAmi({ filters, includeDeprecated: true }, { parent }).catch(() => undefined);
  return image ? { ...host, lookups: { ...lookups, amiId: old.ami } } : host;
}
