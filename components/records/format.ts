// The state tells a program little, and nothing of an update that failed, yet a host must know what it had before it
// allows a change. So it keeps small records in SSM parameters. They are children like any other, so they follow
// renames, and each stays until the end of the update that removes its volume.
// Their names and values are a stored format. Every field that format 1 lacked is optional.
import type { SecretSettings, ServedSettings } from "../agent/protocol";

export const RECORDS_PATH = "/ec2-host/records";

/** What the program asked of the instance, which EC2 does not give back as it was asked. */
export interface InstanceRecord {
  readonly id: string;
  readonly agent: boolean;
  /** Such as `debian-13/arm64`. Missing if `amiId` chose the image. */
  readonly image?: string;
  readonly publicIp?: boolean;
  readonly spot?: true;
  /** `rootVolume.kmsKeyId` as it was given. */
  readonly rootKey?: string;
  readonly terminationProtection?: true;
  /** Whether the host allocated its Elastic IP. */
  readonly ownsAddress?: true;
  readonly adopted?: true;

  /** The host's own. */
  readonly urn?: string;
  readonly instanceType?: string;
  /** The type in the stack's state, if a transform keeps it from being the one asked for. */
  readonly keptType?: string;
  readonly elasticIpAllocationId?: string;
  readonly rootSizeGiB?: number;
  readonly maxPrice?: string;
  readonly spotRequestId?: string;
  readonly recoveryAlarm?: true;
  /** Which of the arguments that can replace the instance were given, such as `placement.group`. */
  readonly given?: readonly string[];
  /** A hash of their values. While it stays the same, the instance need not be described. */
  readonly fingerprint?: string;
  /** The value of the tag that last forced a replacement. */
  readonly forcedReplacementOf?: string;
  /** The instances that Pulumi would delete at the end of the first update that succeeded after this one's launch. */
  readonly predecessors?: readonly string[];
  /** If the instance was launched beside another that served. It changes no more once the instance has booted well. */
  readonly succession?: Succession;
  /** The volumes that got a snapshot when the instance replaced one that was deleted first. */
  readonly snapshots?: readonly string[];
  /** How many changes of type have ended. */
  readonly resizes?: number;
  readonly childIds?: StoredChildIds;
}

export interface Succession {
  readonly served: Served;
  /** The SSM parameter that has the new instance's report. */
  readonly report: string;
  /** Missing if there is nothing to move. */
  readonly handOver?: HandOverRecord;
}

/** The instance that a failed replacement goes back to, as it was before the hand-over. */
export interface Served extends Omit<ServedSettings, "hadAddress"> {
  /** The host's Elastic IP, if it had that. */
  readonly allocationId?: string;
  /** The KMS key of its root volume. */
  readonly rootKey?: string;
  /** As in its own record. */
  readonly image?: string;
  readonly report?: string;
  readonly publicIp?: string;
  readonly interfaceId?: string;
}

export interface HandOverRecord {
  readonly allocationId?: string;
  readonly keys: readonly string[];
  readonly snapshots: readonly string[];
  readonly rollback: boolean;
  /** When the rights to hand over end. */
  readonly until: string;
  /** A hash of the arguments that it was last tried with, and the version of the secrets. */
  readonly tried: string;
  readonly secret: SecretSettings | null;
}

/** Written before a change of type stops the instance. */
export interface ResizeRecord {
  /** How many have begun. */
  readonly resizes: number;
  readonly wasRunning: boolean;
  /** The type was changed outside Pulumi, which changes it back in the first update after a refresh. */
  readonly isDrift?: true;
}

/** See child-ids.ts. */
export interface StoredChildIds {
  /** The first characters of each id that comes from its child's content. */
  readonly byContent?: string;
  /** The other ids, by the hash of their child's content. */
  readonly byKey: Readonly<Record<string, string>>;
}

/** `leave` is for a volume that is managed elsewhere. */
export type OnDelete = "protect" | "retain" | "snapshot" | "delete" | "leave";

export interface VolumeRecord {
  readonly id: string;
  readonly key: string;
  readonly slug: string;
  readonly device: string;
  readonly onDelete: OnDelete;
  /** `kmsKeyId` as it was given. */
  readonly kmsKey?: string;

  /** `null` if the agent does not mount it. */
  readonly mountPath?: string | null;
  /** As the program asked for it. */
  readonly performance?: { readonly type: string; readonly iops?: number; readonly throughputMiBps?: number };
  /** The snapshot that it was made from. */
  readonly snapshotId?: string;
  /** The retained volume whose place it took. */
  readonly replaces?: string;
}

export interface Records {
  readonly instance?: InstanceRecord;
  readonly resize?: ResizeRecord;
  readonly volumes: readonly (VolumeRecord & { readonly parameter: string })[];
}

/** The records among these parameters, by the id of their host. */
export function parseRecords(names: readonly string[], values: readonly string[]): Map<string, Records> {
  const hosts = new Map<string, Records>();
  for (const [index, parameter] of names.entries()) {
    const [hostId = "", kind] = parameter.slice(RECORDS_PATH.length + 1).split("/");
    const record = parseObject(values[index] ?? "");
    if (!record) continue;
    const before = hosts.get(hostId) ?? { volumes: [] };
    if (kind === "instance" || kind === "resize") hosts.set(hostId, { ...before, [kind]: record });
    if (kind === "volume")
      hosts.set(hostId, { ...before, volumes: [...before.volumes, { ...(record as VolumeRecord), parameter }] });
  }
  return hosts;
}

/** Anyone may put other text under the path, and the identity holds a name. */
function parseObject(text: string): object | undefined {
  try {
    return text.startsWith("{") ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
