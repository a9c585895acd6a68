import * as pulumi from "@pulumi/pulumi";
import { planAdoption } from "./adoption";
import type { CheckedHost } from "./arguments/check";
import { autonamingRefusals } from "./autonaming";
import type { Protection } from "./child-names";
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
import { type CheckResult, refuseIfAny, refuseIfNew } from "./refusal";
import { autonamingConfig } from "./sdk/autonaming";
import type { RecordedVolume } from "./volumes/match";
import { planVolumes, type VolumePlan } from "./volumes/plan";

/** All that is decided before the host's resources are registered. */
export interface Plan {
  readonly instance: InstancePlan;
  readonly volumes: VolumePlan;
  readonly childIds: ChildIds;
  /** Whether an instance is deleted before its successor is launched. */
  readonly deleteFirst: boolean;
  readonly protection: Protection;
}

/** Compares what the host has with what it should have, and refuses a change that would lose something. */
export async function planHost(host: CheckedHost, identity: Identity, records: Records): Promise<Plan> {
  const { values, operation } = host;
  const [{ instance, volumes }, childIds] = await Promise.all([
    planHardware(host, records),
    planChildIds(host, identity, records),
  ]);
  const unshared = unsharedBy(host, volumes);
  const protection = {
    volumes: volumes.volumes.some(({ onDelete }) => onDelete === "protect"),
    instance: values.terminationProtection,
  };
  const plan = { instance, volumes, childIds, deleteFirst: unshared !== undefined, protection };
  if (operation === "destroy or refresh") return asLastUpdated(plan, records);

  const results = await runChecks(host, identity, plan);
  for (const warning of results.flatMap(({ warnings }) => warnings)) void pulumi.log.warn(warning, host.parent);
  refuseIfAny(
    host,
    results.flatMap(({ refusals }) => refusals),
  );
  const explanation = explainReplacement(host, instance, unshared);
  if (explanation) void pulumi.log.info(explanation, host.parent);
  return plan;
}

/** What the host has that two instances cannot have at once, if anything. */
function unsharedBy({ values }: CheckedHost, { volumes, leaving }: VolumePlan): string | undefined {
  const things = [
    volumes.length + leaving.length > 0 && "its volumes",
    values.privateIp && "its privateIp",
    (values.elasticIp || values.elasticIpAllocationId) && "its Elastic IP",
  ];
  return things.filter(Boolean).join(" or ") || undefined;
}

async function planHardware(host: CheckedHost, records: Records): Promise<Pick<Plan, "instance" | "volumes">> {
  const { values, lookups } = host;
  const { instance: record } = records;
  if (values.adoptInstanceId && host.operation !== "destroy or refresh") {
    const current = await planAdoption(host, values.adoptInstanceId, records);
    return {
      instance: planInstance(host, records, {}),
      volumes: planVolumes(current, { ...lookups, replacesInstance: false }),
    };
  }

  const [status, recorded] = await Promise.all([
    record && stateAndDrift(host, record.id, record.keptType ?? record.instanceType),
    Promise.all(records.volumes.map(async (volume) => ({ ...volume, live: await readVolume(host, volume.id) }))),
  ]);
  const matters =
    record && status?.state !== "terminated" && !(isUnchanged(host, record) && volumesStayPut(host, recorded));
  const live = matters ? await describeInstance(host, record.id) : undefined;
  const instance = planInstance(host, records, { ...status, live });
  const current = {
    volumes: recorded,
    instance: live && { state: live.instanceState, attachments: attachmentsOf(live) },
    hasAgent: record?.agent ?? values.agent,
  };
  return { instance, volumes: planVolumes(current, { ...lookups, replacesInstance: instance.causes.length > 0 }) };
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
  const { instance, volumes } = plan;
  const [launch, address, spot] = await Promise.all([
    launchRefusals(host, identity, instance),
    addressCheck(host, instance),
    spotCheck(host, instance),
  ]);
  const naming = autonamingRefusals(autonamingConfig());
  const keepsOldChildren =
    (instance.causes.length > 0 && !plan.deleteFirst) ||
    volumes.leaving.length > 0 ||
    volumes.volumes.some(({ isSwapped }) => isSwapped);
  return [
    volumes,
    ...changeChecks(host, instance),
    spot,
    { refusals: launch, warnings: [] },
    address,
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
