// What a change would do to the instance that a host has.
import type { CheckedHost } from "../arguments/check";
import { findInstances } from "../lookups/instances";
import { type CheckResult, refusal, refusalIf, refuseIfNew } from "../refusal";
import { known } from "../sdk/unknown";
import { describeCauses } from "./explain";
import { type InstancePlan, isUnchanged } from "./plan";
import { stoppedWarning } from "./states";

const PASSED: CheckResult = { refusals: [], warnings: [] };

/** `isPending` says that the instance has yet to take over, in which case the error will say that it is stopped. */
export function changeChecks(host: CheckedHost, plan: InstancePlan, isPending: boolean): CheckResult[] {
  return [
    protection(host, plan),
    rootSize(host, plan),
    recovery(host, plan),
    leftovers(host, plan),
    isPending ? PASSED : stopped(host, plan),
  ];
}

/** Pulumi's protection lifts at once, and EC2's only once the old instance has been updated. */
function protection(host: CheckedHost, { live, record, causes }: InstancePlan): CheckResult {
  if (!live?.disableApiTermination || causes.length === 0) return PASSED;
  const cause = `${describeCauses(host, live, causes)} It has termination protection.`;
  const fix = record?.terminationProtection
    ? ["First set terminationProtection: false, with no other change, and run pulumi up. Then make the change again."]
    : [
        "It was turned on outside Pulumi, not by terminationProtection. To allow the replacement, run:",
        `  aws ec2 modify-instance-attribute --instance-id ${live.id} --no-disable-api-termination`,
      ];
  // A transform may ignore a difference that the program did not just make. If not, the engine refuses the replacement.
  const mayBeOld = record && (!record.given || isUnchanged(host, record));
  const engineRefuses = mayBeOld && host.values.terminationProtection;
  return refuseIfNew([refusal("termination-protected", `${cause} ${fix.join("\n")}`)], !engineRefuses);
}

function rootSize({ values }: CheckedHost, { live, record, launches }: InstancePlan): CheckResult {
  const [size, actual] = [known(values.rootVolume.sizeGiB), live?.rootBlockDevices[0]?.volumeSize];
  const message = `rootVolume.sizeGiB is ${size}, but the root volume has ${actual} GiB and EBS cannot shrink. Set ${actual} or more.`;
  const refusals = refusalIf(!launches && size && actual && size < actual, "volume-shrink", message);
  return refuseIfNew(refusals, record?.given && record.rootSizeGiB !== size);
}

function recovery({ values, lookups }: CheckedHost, { record, launches, resizing }: InstancePlan): CheckResult {
  const refusals = refusalIf(
    values.recoveryAlarm && known(lookups.instanceType)?.autoRecoverySupported === false,
    "cannot-recover",
    `recoveryAlarm is set, and EC2 cannot recover a ${values.instanceType}. Remove it, or choose another instanceType.`,
  );
  return refuseIfNew(refusals, launches || resizing || !record || (record.given && !record.recoveryAlarm));
}

/** Format 1 did not record these, and an upgrade must not replace a host that one was removed from. */
function leftovers({ values }: CheckedHost, { live, launches }: InstancePlan): CheckResult {
  const kept = [
    !values.keyName && live?.keyName && `the key pair ${live.keyName}`,
    !values.placement.group && live?.placementGroup && `the placement group ${live.placementGroup}`,
  ].filter(Boolean);
  const message = `${live?.id} still has ${kept.join(" and ")}, which the program does not give it. That ends when the host is next replaced.`;
  return { refusals: [], warnings: kept.length > 0 && !launches && !values.adoptInstanceId ? [message] : [] };
}

function stopped({ values }: CheckedHost, { record, state, launches, resizing }: InstancePlan): CheckResult {
  const isLeftStopped = record && state === "stopped" && !launches && resizing !== "first try";
  return { refusals: [], warnings: isLeftStopped ? [stoppedWarning(record.id, values.agent)] : [] };
}

/** A persistent spot request outlives its instance. Pulumi cancels it only if Pulumi terminates the instance. */
export async function spotCheck(host: CheckedHost, { record, state }: InstancePlan): Promise<CheckResult> {
  if (!record?.spotRequestId || state !== "terminated") return PASSED;
  const strays = await findInstances(host, { "spot-instance-request-id": [record.spotRequestId] });
  const cancel = `  aws ec2 cancel-spot-instance-requests --spot-instance-request-ids ${record.spotRequestId}`;
  if (strays.length === 0) {
    const risk = `If ${record.id} was terminated outside Pulumi, EC2 may launch another instance for its spot request. To prevent that, run:`;
    return { refusals: [], warnings: [`${risk}\n${cancel}`] };
  }
  const stray = refusal(
    "stray-spot-instance",
    `${record.id} was terminated outside Pulumi, and its spot request has launched ${strays.join(", ")}, which Pulumi does not manage and which has none of the host's volumes. Run these, and then pulumi up --refresh:`,
    cancel,
    `  aws ec2 terminate-instances --instance-ids ${strays.join(" ")}`,
  );
  return { ...PASSED, refusals: [stray] };
}
