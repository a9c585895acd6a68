import { isUnknown, type Maybe } from "./arguments/unknown";
import type { Values } from "./arguments/values";
import type { InstanceRecord, Launch } from "./records";

export interface WantedLaunch extends Omit<Launch, "image" | "rootKey"> {
  readonly image?: Maybe<string>;
  readonly rootKey?: Maybe<string>;
}

export function launchOf(values: Values, image: Maybe<string> | undefined): WantedLaunch {
  return {
    agent: values.agent ?? true,
    image,
    publicIp: values.associatePublicIp,
    spot: values.spot && true,
    rootKey: values.rootVolume?.kmsKeyId,
    terminationProtection: values.terminationProtection || undefined,
    ownsAddress: (values.elasticIp && !values.elasticIpAllocationId) || undefined,
  };
}

export interface ReplacementRules {
  readonly ignoreChanges: string[];
  readonly replaceOnChanges: string[];
}

/** Which differences replace the instance, beyond those that the provider knows of, and which must not. */
export function replacementRules(
  before: InstanceRecord | undefined,
  now: WantedLaunch,
  adopted: boolean,
): ReplacementRules {
  const ignoreChanges: string[] = [];
  const replaceOnChanges: string[] = [];
  // A newer release of the same image is no reason. A replacement for another reason gets it all the same.
  if (now.image && (!before || before.image === now.image || isUnknown(now.image))) ignoreChanges.push("ami");
  // The provider reads this back as "has a public address now", which a stop or an Elastic IP changes.
  if (now.publicIp !== undefined && (!before || before.publicIp === now.publicIp)) {
    ignoreChanges.push("associatePublicIpAddress");
  }
  // An alias may be pointed at a new key, which is for new disks only.
  if (now.rootKey && before?.rootKey === now.rootKey) ignoreChanges.push("rootBlockDevice.kmsKeyId");
  // EC2 cannot change the type of a spot instance.
  if (now.spot) replaceOnChanges.push("instanceType");
  // The provider sees no difference when spot is dropped, but the tag that marks it goes too.
  else if (before?.spot) replaceOnChanges.push("tags");
  // An import cannot set the flag, so the engine does its work until the host is first replaced.
  if (adopted) {
    ignoreChanges.push("userDataReplaceOnChange");
    replaceOnChanges.push("userData", "userDataBase64");
  }
  return { ignoreChanges, replaceOnChanges };
}
