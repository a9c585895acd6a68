import type * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { quote } from "shlex";
import type { CheckedHost } from "../arguments/check";
import type { ReplacementPlan } from "../hand-over/plan";
import type { HandOver } from "../hand-over/rights";
import type { Pending } from "../hand-over/standing";
import { type SuccessionArgs, successionOf } from "../hand-over/succession";
import { findInstances, hasType, stateOf } from "../lookups/instances";
import type { InstanceRecord, StoredChildIds } from "../records/format";
import type { Identity } from "../records/identity";
import { type Draft, recordInstance, storedIn } from "../records/write";
import { refusal, refuse, unfinished } from "../refusal";
import { derivedFrom, known, knownValue, type Maybe, UNKNOWN } from "../sdk/unknown";
import { dueSnapshots } from "../volumes/snapshots";
import { fingerprintOf, type InstancePlan } from "./plan";
import { givenPaths } from "./replacement";
import { stoppedByUpdate, terminated } from "./states";

export interface Launched {
  readonly record: pulumi.Resource;
  /** Missing in a preview of a new instance, and if the engine skipped or failed it. */
  readonly id?: string;
  /** Whether an earlier update launched and recorded it. */
  readonly isSame: boolean;
  /** The earlier instances that Pulumi has yet to delete. */
  readonly predecessors: readonly string[];
  /** Until the instance has booted well. */
  readonly pending?: Pending;
  readonly handOver?: HandOver;
  /** The volumes that get a snapshot without a hand-over. */
  readonly snapshots: readonly string[];
}

export interface Launch extends SuccessionArgs {
  readonly instance: aws.ec2.Instance;
  readonly childIds: Maybe<StoredChildIds>;
}

/** Records the instance, and makes sure that it is the one asked for. Nothing may be tied to it before this resolves. */
export async function confirmLaunch(
  host: CheckedHost,
  identity: Identity,
  plan: InstancePlan,
  launch: Launch,
): Promise<Launched> {
  const { record: before } = plan;
  const { instance, childIds, plan: replacement } = launch;
  const [id, type, ami, spotRequestId] = await Promise.all(
    [instance.id, instance.instanceType, instance.ami, instance.spotInstanceRequestId].map(knownValue),
  );
  const isSame = id !== undefined && id === before?.id;
  if (isSame && host.operation !== "destroy or refresh") await checkKeptInstance(host, identity, plan, instance, id);

  // On a first try, a type that has not changed is one that a transform ignores.
  const isResizeLost =
    host.operation === "update" && isSame && plan.resizing === "retry" && type !== host.values.instanceType;
  const isStillDrifted = plan.resizing === "if refreshed" && isSame && type && !(await hasType(host, id, type));
  const isNew = id !== undefined && !isSame;
  const alive = isNew ? await predecessorsOfNew(host, before, replacement) : replacement.predecessors;
  const predecessors = isNew ? alive : (before?.predecessors ?? []);
  const succession = id ? await successionOf(host, launch, { id, isSame, predecessors }) : undefined;
  const mayHandOver = succession?.handOver || (!id && replacement.old && replacement.mode.kind === "hand over");
  const lacksSnapshots = before && (!isSame || before.succession?.handOver);
  const snapshots = mayHandOver ? [] : lacksSnapshots ? dueSnapshots(launch.volumes) : (before?.snapshots ?? []);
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
    succession,
    snapshots: snapshots.length > 0 ? snapshots : undefined,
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
  const isPending = id && succession && (isNew || replacement.pending);
  const lastReport = isSame ? replacement.pending?.lastReport : undefined;
  return {
    record,
    id,
    isSame,
    predecessors: alive,
    pending: isPending ? { ...succession, id, predecessors: alive, lastReport } : undefined,
    handOver: succession?.handOver && { ...succession.handOver, served: succession.served, predecessors },
    snapshots,
  };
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
  const what = forced.every(Boolean) ? `The change to ${forced.join(" and ")}` : "Another hand-over";
  refuse(
    host,
    refusal(
      "update-unfinished",
      `${what} needs a new instance, and ${id} was not replaced: --target leaves it out, or a transform ignores its tags. Run:`,
      `  pulumi up --replace ${quote((await knownValue(instance.urn)) ?? "")}`,
    ),
  );
}

/** A host that does not wait for its boot lets its predecessor go, unless that has something which the new one needs. */
function predecessorsOfNew(
  host: CheckedHost,
  before: InstanceRecord | undefined,
  { predecessors, mode }: ReplacementPlan,
): Promise<string[]> {
  const matters = (host.values.agent && host.values.waitForBoot) || mode.kind === "delete first";
  return findInstances(host, { "instance-id": [...predecessors, ...(before && matters ? [before.id] : [])] });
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
