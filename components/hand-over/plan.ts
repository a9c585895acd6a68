import type { CheckedHost } from "../arguments/check";
import { autonamingRefusals } from "../autonaming";
import type { InstancePlan } from "../instance/plan";
import { describeInstance, type LiveInstance } from "../lookups/instances";
import type { Records } from "../records/format";
import type { Identity } from "../records/identity";
import type { LastUpdate } from "../records/last-update";
import type { CheckResult } from "../refusal";
import { autonamingConfig } from "../sdk/autonaming";
import { known } from "../sdk/unknown";
import type { VolumePlan } from "../volumes/plan";
import { describeAftermath } from "./aftermath";
import { type Holdings, isServing, readHoldings } from "./holdings";
import { chooseMode, type Mode, swapRefusals } from "./mode";
import { predecessorRefusals } from "./predecessors";
import { failureOf } from "./retry";
import type { Standing } from "./standing";
import { readSurroundings } from "./surroundings";

export interface ReplacementPlan extends Standing {
  readonly mode: Mode;
  /** The instance to go back to, if this update launches one and that fails. */
  readonly servedId?: string;
  /** The same, if the update may replace it. */
  readonly old?: LiveInstance;
  /** While a replacement is pending. */
  readonly holdings?: Holdings;
  /** Whether an earlier instance serves beside a new one, and so needs what it has until the update succeeds. */
  readonly keepsOld: boolean;
}

export interface Current {
  readonly records: Records;
  readonly last: LastUpdate;
  readonly standing: Standing;
  readonly instance: InstancePlan;
  readonly volumes: VolumePlan;
}

export async function planReplacement(host: CheckedHost, current: Current): Promise<ReplacementPlan> {
  const { records, standing, instance, volumes } = current;
  const { pending } = standing;
  const holdings = pending && (await readHoldings(host, pending));
  const servedId = servedIdOf(current, holdings);
  const mayReplace = Boolean(pending) || instance.causes.length > 0 || Boolean(instance.isToldToReplace);
  const isRecorded = servedId === instance.record?.id;
  const old =
    mayReplace && servedId ? (isRecorded ? instance.live : await describeInstance(host, servedId)) : undefined;
  const managed = [
    ...records.volumes.map(({ id }) => id),
    ...volumes.volumes.map((each) => known(each.volumeId) ?? ""),
  ];
  const mode = chooseMode(host, volumes, {
    ...(old ? await readSurroundings(host, old, managed) : { unmanaged: [] }),
    zone: old?.availabilityZone,
    hasFixedNames: autonamingRefusals(autonamingConfig()).length > 0,
  });
  return { ...standing, mode, servedId, old, holdings, keepsOld: Boolean(old) && mode.kind !== "delete first" };
}

function servedIdOf({ standing, instance, last }: Current, holdings: Holdings | undefined): string | undefined {
  const { pending, predecessors } = standing;
  if (!pending) {
    // Releases before the hand-over did not record who served.
    const earlier = !instance.record?.succession && predecessors.find((id) => id === last.instanceId);
    return earlier || instance.record?.id;
  }
  // Data that the old software must not follow has been written, unless someone has given the volumes back by hand.
  const hasMovedOn = pending.handOver?.rollback === false && pending.lastReport?.handOver?.stage === "starting";
  return hasMovedOn && holdings?.away.length ? pending.id : pending.served.id;
}

export async function replacementCheck(
  host: CheckedHost,
  identity: Identity,
  { mode, pending, predecessors, holdings, old }: ReplacementPlan,
  { instance, volumes }: Pick<Current, "instance" | "volumes">,
): Promise<CheckResult> {
  const region = known(identity.region) ?? "";
  const isCertain = Boolean(pending) || instance.causes.some(({ kind }) => kind !== "possible");
  const mayGoBack = mode.kind === "hand over" && host.values.rollback && isCertain && old;
  const belongings = {
    volumeIds: volumes.volumes.flatMap(({ kept, volumeId }) => kept?.id ?? known(volumeId) ?? []),
    allocationId: pending?.served.allocationId,
  };
  const blocked = mode.reason ? await predecessorRefusals(host, predecessors, belongings, { ...mode, region }) : [];
  // This update may fail in the engine, where the host cannot add a word.
  const isDown = pending && holdings && failureOf(pending, instance.state) && !isServing(holdings);
  return {
    refusals: [...(mayGoBack ? swapRefusals(volumes) : []), ...blocked],
    warnings: isDown ? [describeAftermath({ ...pending, ...holdings, region }).join("\n")] : [],
  };
}
