import type { CheckedHost } from "../arguments/check";
import type { InstanceState, LiveInstance } from "../lookups/instances";
import type { InstanceRecord, Records, ResizeRecord } from "../records/format";
import { ifKnown, known, type Maybe } from "../sdk/unknown";
import { type Cause, fingerprint, replacementCauses } from "./replacement";

/** What EC2 says about the recorded instance. */
export interface CurrentInstance {
  readonly state?: InstanceState;
  /** Whether its type is not the one that the last update left it with. */
  readonly hasOtherType?: boolean;
  /** Only if something that matters to it has changed. */
  readonly live?: LiveInstance;
  /** Whether its hand-over has failed, and another instance is to try. */
  readonly isRetried?: boolean;
  /** Whether the command line has `--replace`, for this resource or another. */
  readonly isToldToReplace?: boolean;
}

export interface InstancePlan extends CurrentInstance {
  readonly record?: InstanceRecord;
  readonly causes: readonly Cause[];
  /** Whether EC2 will be asked for a new instance. */
  readonly launches: boolean;
  /** The newest change of type, if there has been one. */
  readonly resize?: ResizeRecord;
  /** Whether that change is yet to end, and whether this is the first update that tries it. */
  readonly resizing?: "first try" | "retry" | "if refreshed";
  /** The instance whose replacement had to be forced, now or earlier. */
  readonly forcedReplacementOf?: string;
}

export function planInstance(host: CheckedHost, records: Records, current: CurrentInstance): InstancePlan {
  const { values, lookups } = host;
  const { instance: record } = records;
  const { live, state } = current;
  const edits =
    record && live
      ? replacementCauses(values, {
          ...lookups,
          live,
          record,
          userData: ifKnown(host.userData, ({ bytes }) => bytes),
          subnetAssignsPublicIp: ifKnown(lookups.subnet, (subnet) => subnet.mapPublicIpOnLaunch),
        })
      : [];
  const isReplaced = edits.some(({ kind }) => kind !== "possible");
  const causes: Cause[] = current.isRetried && !isReplaced ? [...edits, { kind: "forced" }] : edits;
  const launches = !values.adoptInstanceId && (!record || state === "terminated" || causes.length > 0);
  const forcedReplacementOf = causes.some(({ kind }) => kind === "forced") ? record?.id : record?.forcedReplacementOf;
  return {
    ...current,
    record,
    causes,
    launches,
    forcedReplacementOf,
    ...planResize(known(values.instanceType), records, current, launches),
  };
}

function planResize(
  type: string | undefined,
  { instance: record, resize }: Records,
  { live, state, hasOtherType }: CurrentInstance,
  launches: boolean,
): Pick<InstancePlan, "resize" | "resizing"> {
  const ended = record?.resizes ?? 0;
  const open = resize && resize.resizes > ended ? resize : undefined;
  if (open && !open.isDrift) return { resize, resizing: "retry" };
  if (launches) return { resize };
  const next = { resizes: ended + 1, wasRunning: state === "running" || Boolean(open?.wasRunning && !hasOtherType) };
  if (live && type && type !== live.instanceType && type !== record?.instanceType) {
    return { resize: next, resizing: "first try" };
  }
  return open || hasOtherType ? { resize: { ...next, isDrift: true }, resizing: "if refreshed" } : { resize };
}

/** There is none for secret user data, which a hash in the plain state would let people guess. */
export function fingerprintOf({ values, userData, userDataIsSecret }: CheckedHost): Maybe<string> | undefined {
  return userDataIsSecret
    ? undefined
    : fingerprint(
        values,
        ifKnown(userData, ({ bytes }) => bytes),
      );
}

/** Whether the record shows that the program asks nothing new of the instance. */
export function isUnchanged(host: CheckedHost, record: InstanceRecord): boolean {
  const isSame = record.fingerprint !== undefined && record.fingerprint === fingerprintOf(host);
  return isSame && record.instanceType === host.values.instanceType && record.image === host.lookups.image;
}
