import * as pulumi from "@pulumi/pulumi";
import { planAdoption } from "./adoption";
import type { CheckedHost } from "./arguments/check";
import { autonamingRefusals } from "./autonaming";
import type { Protection } from "./child-names";
import { planReplacement, type ReplacementPlan, replacementCheck } from "./hand-over/plan";
import { isWorthRetrying } from "./hand-over/retry";
import type { Standing } from "./hand-over/standing";
import { managedPolicyChildren } from "./iam/role";
import { changeChecks, spotCheck } from "./instance/change-checks";
import { explainReplacement } from "./instance/explain";
import { launchRefusals } from "./instance/launch-checks";
import { type InstancePlan, isUnchanged, planInstance } from "./instance/plan";
import { attachmentsOf, describeInstance, stateAndDrift } from "./lookups/instances";
import { readVolume } from "./lookups/volumes";
import { addressCheck } from "./network/address";
import { ruleChildren } from "./network/firewall";
import { assignChildIds, type ChildIds } from "./records/child-ids";
import type { Records } from "./records/format";
import type { Identity } from "./records/identity";
import type { History } from "./records/open";
import { type CheckResult, refuseIfAny, refuseIfNew } from "./refusal";
import { autonamingConfig } from "./sdk/autonaming";
import { isToldToReplace } from "./sdk/operation";
import type { RecordedVolume } from "./volumes/match";
import { planVolumes, type VolumePlan } from "./volumes/plan";

/** All that is decided before the host's resources are registered. */
export interface Plan {
  readonly instance: InstancePlan;
  readonly volumes: VolumePlan;
  readonly childIds: ChildIds;
  readonly replacement: ReplacementPlan;
  readonly protection: Protection;
}

/** Compares what the host has with what it should have, and refuses a change that would lose something. */
export async function planHost(
  host: CheckedHost,
  { identity, records, last }: History,
  standing: Standing,
): Promise<Plan> {
  const { values, operation } = host;
  const [{ instance, volumes }, childIds] = await Promise.all([
    planHardware(host, records, standing),
    planChildIds(host, identity, records),
  ]);
  const replacement = await planReplacement(host, { records, last, standing, instance, volumes });
  const protection = {
    volumes: volumes.volumes.some(({ onDelete }) => onDelete === "protect"),
    instance: values.terminationProtection,
  };
  const plan = { instance, volumes, childIds, replacement, protection };
  if (operation === "destroy or refresh") return asLastUpdated(plan, records);

  const results = await runChecks(host, identity, plan);
  for (const warning of results.flatMap(({ warnings }) => warnings)) void pulumi.log.warn(warning, host.parent);
  refuseIfAny(
    host,
    results.flatMap(({ refusals }) => refusals),
  );
  const explanation = explainReplacement(host, instance, replacement);
  if (explanation) void pulumi.log.info(explanation, host.parent);
  return plan;
}

async function planHardware(
  host: CheckedHost,
  records: Records,
  { pending }: Standing,
): Promise<Pick<Plan, "instance" | "volumes">> {
  const { values, lookups } = host;
  const { instance: record } = records;
  if (values.adoptInstanceId && host.operation !== "destroy or refresh") {
    const current = await planAdoption(host, values.adoptInstanceId, records);
    return {
      instance: planInstance(host, records, {}),
      volumes: planVolumes(current, { ...lookups, replacesInstance: false }),
    };
  }

  const [status, recorded, isTold] = await Promise.all([
    record && stateAndDrift(host, record.id, record.keptType ?? record.instanceType),
    Promise.all(records.volumes.map(async (volume) => ({ ...volume, live: await readVolume(host, volume.id) }))),
    isToldToReplace(),
  ]);
  const isQuiet = record && !isTold && !pending && isUnchanged(host, record) && volumesStayPut(host, recorded);
  const live =
    record && !isQuiet && status?.state !== "terminated" ? await describeInstance(host, record.id) : undefined;
  const isRetried = pending && !live?.disableApiTermination && (await isWorthRetrying(host, pending, status?.state));
  const instance = planInstance(host, records, { ...status, live, isRetried, isToldToReplace: isTold });
  const current = {
    volumes: recorded,
    instance: live && { state: live.instanceState, attachments: attachmentsOf(live) },
    hasAgent: record?.agent ?? values.agent,
  };
  return {
    instance,
    volumes: planVolumes(current, { ...lookups, replacesInstance: instance.causes.length > 0 || Boolean(pending) }),
  };
}

/** Whether no volume comes, goes or moves, so that what is attached to the instance does not matter. */
function volumesStayPut({ lookups }: CheckedHost, recorded: readonly RecordedVolume[]): boolean {
  const { volumes } = planVolumes({ volumes: recorded, hasAgent: true }, { ...lookups, replacesInstance: false });
  return volumes.length === recorded.length && volumes.every(({ kept, deviceName }) => kept?.device === deviceName);
}

async function planChildIds(host: CheckedHost, identity: Identity, { instance }: Records): Promise<ChildIds> {
  const children = (await Promise.all([ruleChildren(host), managedPolicyChildren(host)])).flat();
  const none = instance || identity.isFormat1 ? undefined : { byContent: "", byKey: {} };
  return assignChildIds(children, instance?.childIds ?? none);
}

async function runChecks(host: CheckedHost, identity: Identity, plan: Plan): Promise<CheckResult[]> {
  const { instance, volumes, replacement } = plan;
  const [launch, address, spot, handOver] = await Promise.all([
    launchRefusals(host, identity, instance),
    addressCheck(host, instance),
    spotCheck(host, instance),
    replacementCheck(host, identity, replacement, plan),
  ]);
  const naming = autonamingRefusals(autonamingConfig());
  const keepsOldChildren =
    (instance.causes.length > 0 && replacement.mode.kind !== "delete first") ||
    volumes.leaving.length > 0 ||
    volumes.volumes.some(({ isSwapped }) => isSwapped);
  return [
    volumes,
    ...changeChecks(host, instance, Boolean(replacement.pending)),
    spot,
    { refusals: launch, warnings: [] },
    address,
    handOver,
    refuseIfNew(naming, keepsOldChildren),
  ];
}

/**
 * `destroy --run-program` takes `protect` and `retainOnDelete` from the program, and the final snapshot from the state.
 * An edit that was never applied could therefore delete a volume with no snapshot.
 */
function asLastUpdated(plan: Plan, records: Records): Plan {
  const volumes = plan.volumes.volumes.map((volume) => {
    const record =
      volume.kept ?? records.volumes.find(({ slug }) => slug === volume.slug || slug === volume.previousSlug);
    return { ...volume, onDelete: record?.onDelete ?? "retain" };
  });
  const protection = {
    volumes: records.volumes.some(({ onDelete }) => onDelete === "protect"),
    instance: Boolean(records.instance?.terminationProtection),
  };
  return { ...plan, volumes: { ...plan.volumes, volumes }, protection };
}
