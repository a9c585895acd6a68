import type * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { quote } from "shlex";
import type { CheckedHost } from "../arguments/check";
import { findInstances, hasType, stateOf } from "../lookups/instances";
import type { InstanceRecord, StoredChildIds } from "../records/format";
import type { Identity } from "../records/identity";
import { type Draft, recordInstance, storedIn } from "../records/write";
import { refusal, refuse, unfinished } from "../refusal";
import { derivedFrom, known, knownValue, type Maybe, UNKNOWN } from "../sdk/unknown";
import { fingerprintOf, type InstancePlan } from "./plan";
import { givenPaths } from "./replacement";
import { stoppedByUpdate, terminated } from "./states";

export interface Launched {
  readonly record: pulumi.Resource;
  /** Missing in a preview of a new instance, and if the engine skipped or failed it. */
  readonly id?: string;
  /** See the record. */
  readonly predecessors: readonly string[];
}

/** Records the instance, and makes sure that it is the one asked for. Nothing may be tied to it before this resolves. */
export async function confirmLaunch(
  host: CheckedHost,
  identity: Identity,
  plan: InstancePlan,
  instance: aws.ec2.Instance,
  childIds: Maybe<StoredChildIds>,
): Promise<Launched> {
  const { record: before } = plan;
  const [id, type, ami, spotRequestId] = await Promise.all(
    [instance.id, instance.instanceType, instance.ami, instance.spotInstanceRequestId].map(knownValue),
  );
  const isSame = id !== undefined && id === before?.id;
  if (isSame && host.operation !== "destroy or refresh") await checkKeptInstance(host, identity, plan, instance, id);

  // On a first try, a type that has not changed is one that a transform ignores.
  const isResizeLost =
    host.operation === "update" && isSame && plan.resizing === "retry" && type !== host.values.instanceType;
  const isStillDrifted = plan.resizing === "if refreshed" && isSame && type && !(await hasType(host, id, type));
  const predecessors = isSame || !id ? (before?.predecessors ?? []) : await livePredecessors(host, before);
  // An instance that a failed update launched and did not record has that update's image, whichever it was.
  const hasUnknownImage = before && !isSame && ami !== host.lookups.amiId;
  const draft: Draft<InstanceRecord> = {
    ...askedOfInstance(host),
    image: hasUnknownImage ? undefined : host.lookups.image,
    id: id ?? UNKNOWN,
    adopted: (id && id === host.values.adoptInstanceId) || (isSame && before?.adopted) || undefined,
    instanceType: isResizeLost ? before?.instanceType : host.values.instanceType,
    keptType: isSame && type !== host.values.instanceType ? type : undefined,
    spotRequestId,
    forcedReplacementOf: plan.forcedReplacementOf,
    predecessors: predecessors.length > 0 ? predecessors : undefined,
    resizes: isStillDrifted ? before?.resizes : plan.resize?.resizes,
    childIds,
  };
  const record = recordInstance(host, identity, derivedFrom(instance.id, draft));

  const stored = id && host.operation === "update" ? await storedIn<InstanceRecord>(record) : undefined;
  if (stored && stored.id !== id) {
    const fix = "Run pulumi up again. Leave out --target, or add --target-dependents.";
    refuse(
      host,
      refusal(
        "update-unfinished",
        `The instance is now ${id}, and the host's other children have not followed. ${fix}`,
      ),
    );
  }
  if (isResizeLost) refuse(host, unfinished(`${id} is still a ${type}`));
  if (stored && stored.image !== host.lookups.image) refuse(host, unfinished(`${id} may run another image`));
  return { record, id, predecessors };
}

/** These come before the record, which would make the next update forget them. */
async function checkKeptInstance(
  host: CheckedHost,
  identity: Identity,
  plan: InstancePlan,
  instance: aws.ec2.Instance,
  id: string,
): Promise<void> {
  // Without a refresh, the engine takes an instance that is gone for one that is unchanged.
  if (plan.state === "terminated") refuse(host, terminated(id));
  if (host.operation !== "update") return;
  if (plan.resizing && plan.resize?.wasRunning && (await stateOf(host, id)) === "stopped") {
    refuse(host, stoppedByUpdate(id, known(identity.region) ?? ""));
  }
  const forced = plan.causes.filter(({ kind }) => kind === "forced").map(({ argument }) => argument);
  if (forced.length === 0) return;
  refuse(
    host,
    refusal(
      "update-unfinished",
      `The change to ${forced.join(" and ")} needs a new instance, and ${id} was not replaced: --target leaves it out, or a transform ignores its tags. Run:`,
      `  pulumi up --replace ${quote((await knownValue(instance.urn)) ?? "")}`,
    ),
  );
}

/** A host that does not wait for its boot lets its predecessor go, unless an update that did wait has kept one. */
function livePredecessors(host: CheckedHost, before: InstanceRecord | undefined): Promise<string[]> {
  const own = before && host.values.agent && host.values.waitForBoot ? [before.id] : [];
  return findInstances(host, { "instance-id": [...(before?.predecessors ?? []), ...own] });
}

function askedOfInstance(host: CheckedHost): Omit<Draft<InstanceRecord>, "id"> {
  const { urn, given, values } = host;
  return {
    agent: values.agent,
    publicIp: values.associatePublicIp,
    spot: values.spot && true,
    rootKey: values.rootVolume.kmsKeyId,
    terminationProtection: values.terminationProtection || undefined,
    ownsAddress: (values.elasticIp && !values.elasticIpAllocationId) || undefined,
    urn,
    elasticIpAllocationId: values.elasticIpAllocationId,
    rootSizeGiB: values.rootVolume.sizeGiB,
    maxPrice: values.spot?.maxPrice,
    recoveryAlarm: values.recoveryAlarm && true,
    given: givenPaths(given),
    fingerprint: fingerprintOf(host),
  };
}
