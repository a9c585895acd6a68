import type { Values } from "../arguments/values";
import { isUnknown, type Maybe } from "../sdk/unknown";
import type { InstancePlan } from "./plan";

export interface DiffOptions {
  readonly ignoreChanges: string[];
  readonly replaceOnChanges: string[];
}

/** Settings that Ec2Host has no argument for, and that the provider would otherwise reset to its defaults. */
const KEPT_AS_ADOPTED = [
  ...["metadataOptions.httpEndpoint", "metadataOptions.httpProtocolIpv6"],
  ...["hibernation", "launchTemplate"],
];

/** Makes the engine replace the instance for each of the plan's causes, and for nothing else. */
export function diffOptions(
  values: Values,
  image: Maybe<string> | undefined,
  { record, causes }: Pick<InstancePlan, "record" | "causes">,
): DiffOptions {
  const ignoreChanges: string[] = [];
  const replaceOnChanges: string[] = [];
  // A newer release of the same image is no reason. A replacement for another reason gets it all the same.
  if (image && (!record || record.image === image || isUnknown(image))) ignoreChanges.push("ami");
  // The provider reads this back as "has a public address now", which a stop or an Elastic IP changes.
  if (values.associatePublicIp !== undefined) ignoreChanges.push("associatePublicIpAddress");
  // An alias may be pointed at a new key, which is for new disks only.
  const { kmsKeyId } = values.rootVolume;
  if (kmsKeyId && record?.rootKey === kmsKeyId) ignoreChanges.push("rootBlockDevice.kmsKeyId");
  if (values.spot) replaceOnChanges.push("instanceType");
  // A forced replacement changes a tag, which gives the engine a difference to act on.
  if (causes.some(({ kind }) => kind === "forced")) replaceOnChanges.push("tags");
  if (values.adoptInstanceId ?? record?.adopted) {
    // An import cannot set this flag, so the engine does its work until the host is first replaced.
    ignoreChanges.push("userDataReplaceOnChange");
    // Some engines hand an ignored nested value on to the replacement.
    if (causes.length === 0) ignoreChanges.push(...KEPT_AS_ADOPTED);
    replaceOnChanges.push("userData", "userDataBase64");
  }
  return { ignoreChanges, replaceOnChanges };
}
