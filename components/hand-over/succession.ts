// The record of a replacement. It is written before the new instance gets its settings, and so before any stop.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { PreparedAgent } from "../agent/prepare";
import { documentPrefix, type SecretSettings } from "../agent/protocol";
import type { CheckedHost } from "../arguments/check";
import { attachmentsOf, describeInstance, type LiveInstance } from "../lookups/instances";
import { shared } from "../lookups/lookup";
import { readVolume } from "../lookups/volumes";
import type { HandOverRecord, Records, Served, Succession } from "../records/format";
import type { LastUpdate } from "../records/last-update";
import { known, knownValue } from "../sdk/unknown";
import { type CreatedVolume, idsOf } from "../volumes/create";
import { dueSnapshots } from "../volumes/snapshots";
import { addressHolder } from "./holdings";
import type { ReplacementPlan } from "./plan";
import { digestOf } from "./retry";

const DAY_MS = 86_400_000;
/** Longer than the longest `bootTimeoutMinutes` for each stage. */
const DAYS_OF_RIGHTS = 4;

export interface SuccessionArgs {
  readonly plan: ReplacementPlan;
  readonly records: Records;
  readonly last: LastUpdate;
  readonly agent?: PreparedAgent;
  readonly volumes: readonly CreatedVolume[];
  readonly allocationId?: pulumi.Output<string>;
}

export interface Successor {
  readonly id: string;
  /** Whether the record already has this instance. */
  readonly isSame: boolean;
  readonly predecessors: readonly string[];
}

/** Gives nothing for an instance that has no other beside it. */
export async function successionOf(
  host: CheckedHost,
  args: SuccessionArgs,
  { id, isSame, predecessors }: Successor,
): Promise<Succession | undefined> {
  const { plan, agent } = args;
  const before = args.records.instance?.succession;
  // A preview cannot know what is new, and shows no change to the record until an update makes one.
  if (isSame && (!plan.pending || !before || host.operation !== "update")) return before;
  const roleName = await knownValue(agent?.roleName);
  if (!roleName || (!isSame && predecessors.length === 0)) return undefined;
  const served = isSame ? before?.served : await servedOf(host, args);
  if (!served) return undefined;
  const handsOver = plan.mode.kind === "hand over" && (!isSame || before?.handOver);
  const handOver = handsOver ? await handOverOf(host, args, served) : undefined;
  return { served, report: `${documentPrefix(roleName)}${id}`, handOver };
}

async function servedOf(host: CheckedHost, args: SuccessionArgs): Promise<Served | undefined> {
  const { plan, records, last } = args;
  const { pending, servedId } = plan;
  if (pending && pending.served.id === servedId) {
    const { stage, stoppedAt, obstacle } = pending.lastReport?.handOver ?? {};
    const wasStarted = (stage === "failed" && !obstacle) || plan.holdings?.old === "running";
    return { ...pending.served, mustStart: !wasStarted && (Boolean(stoppedAt) || pending.served.mustStart) };
  }
  const old = servedId ? (plan.old ?? (await describeInstance(host, servedId))) : undefined;
  if (!old) return undefined;
  const managed = new Set([...(await idsOf(args.volumes)), ...records.volumes.map(({ id }) => id)]);
  const own = attachmentsOf(old).filter(({ volumeId }) => managed.has(volumeId));
  const allocationId = await knownValue(args.allocationId);
  const isRecorded = old.id === records.instance?.id;
  return {
    id: old.id,
    devices: Object.fromEntries(own.map(({ volumeId, device }) => [volumeId, device]).sort()),
    allocationId: (await addressHolder(host, allocationId)) === old.id ? allocationId : undefined,
    mustStart: false,
    image: isRecorded ? records.instance?.image : undefined,
    report:
      (isRecorded && records.instance?.succession?.report) ||
      (last.roleName ? `${documentPrefix(last.roleName)}${old.id}` : undefined),
    publicIp: old.publicIp || undefined,
    interfaceId: old.networkInterfaceId,
    rootKey: rootKeyOf(old),
  };
}

function rootKeyOf({ rootBlockDevices: [root] }: LiveInstance): string | undefined {
  return root?.kmsKeyId || undefined;
}

async function handOverOf(host: CheckedHost, args: SuccessionArgs, served: Served): Promise<HandOverRecord> {
  const volumeIds = [...new Set([...(await idsOf(args.volumes)), ...Object.keys(served.devices)])];
  const live = await Promise.all(volumeIds.map((id) => readVolume(host, id)));
  return {
    allocationId: await knownValue(args.allocationId),
    keys: await customerKeys(host, [served.rootKey, ...live.map((volume) => volume?.kmsKeyId)]),
    snapshots: dueSnapshots(args.volumes),
    rollback: host.values.rollback,
    until: new Date((Math.floor(Date.now() / DAY_MS) + DAYS_OF_RIGHTS + 1) * DAY_MS).toISOString(),
    tried: known(digestOf(host)) ?? "",
    secret: (await knownValue<SecretSettings | null | undefined>(args.agent?.settings.secret)) ?? null,
  };
}

/** The policy of an AWS managed key lets the whole account use it through EC2. */
async function customerKeys(host: CheckedHost, arns: readonly (string | undefined)[]): Promise<string[]> {
  const keys = [...new Set(arns)].sort().map(async (keyId) => {
    if (!keyId) return [];
    const describe = () => aws.kms.getKey({ keyId }, { parent: host.parent }).catch(() => undefined);
    const key = await shared(host, `manager of ${keyId}`, describe);
    // A deployer that uses a customer managed key needs the right to describe it.
    return key?.keyManager === "CUSTOMER" ? [keyId] : [];
  });
  return (await Promise.all(keys)).flat();
}
