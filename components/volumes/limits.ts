import { type Refusal, refusal } from "../refusal";
import { isUnknown, known, type Maybe } from "../sdk/unknown";

type Range = readonly [min: number, max: number];

interface Limits {
  readonly sizeGiB: Range;
  readonly iops?: Range;
  readonly iopsPerGiB?: number;
}

/** From EC2's CreateVolume reference. */
const LIMITS = {
  gp3: { sizeGiB: [1, 65536], iops: [3000, 80000], iopsPerGiB: 500 },
  gp2: { sizeGiB: [1, 16384] },
  io1: { sizeGiB: [4, 16384], iops: [100, 64000], iopsPerGiB: 50 },
  io2: { sizeGiB: [4, 65536], iops: [100, 256000], iopsPerGiB: 1000 },
  st1: { sizeGiB: [125, 16384] },
  sc1: { sizeGiB: [125, 16384] },
  standard: { sizeGiB: [1, 1024] },
} satisfies Record<string, Limits>;

export type VolumeType = keyof typeof LIMITS;
export const VOLUME_TYPES = Object.keys(LIMITS) as VolumeType[];

export const DISK_DEFAULTS: Pick<Disk, "type" | "encrypted"> = { type: "gp3", encrypted: true };

const GP3_BASELINE = { iops: 3000, throughput: 125 };
const GP3_THROUGHPUT: Range = [125, 2000];
const GP3_IOPS_PER_MIBPS = 4;

export interface Disk {
  readonly sizeGiB?: Maybe<number>;
  readonly type: Maybe<VolumeType>;
  readonly iops?: Maybe<number>;
  readonly throughputMiBps?: Maybe<number>;
  readonly encrypted: boolean;
  readonly kmsKeyId?: Maybe<string>;
}

export interface Performance {
  readonly type: Maybe<VolumeType>;
  readonly iops?: Maybe<number>;
  readonly throughputMiBps?: Maybe<number>;
}

/** Spells out gp3's baseline: left unset, the provider would carry over the IOPS of the volume's earlier type. */
export function performanceOf({ type, iops, throughputMiBps }: Disk): Performance {
  const baseline = type === "gp3" ? GP3_BASELINE : undefined;
  return { type, iops: iops ?? baseline?.iops, throughputMiBps: throughputMiBps ?? baseline?.throughput };
}

/** What EC2 would refuse, which it would do only in `up`. */
export function diskProblems(path: string, disk: Disk): Refusal[] {
  const { type, iops: givenIops, throughputMiBps: throughput } = performanceOf(disk);
  const problems: Refusal[] = [];
  const conflict = (message: string) => problems.push(refusal("conflicting-arguments", message));
  if (disk.kmsKeyId && !disk.encrypted) {
    conflict(`${path}.kmsKeyId is set, and ${path}.encrypted is false. Remove one.`);
  }
  if (isUnknown(type)) return problems;
  const limits: Limits = LIMITS[type];
  const size = known(disk.sizeGiB);
  const iops = known(givenIops);
  const within = (key: string, value: number | undefined, [min, max]: Range, where = ""): void => {
    if (value === undefined || (value >= min && value <= max)) return;
    const cause = `${path}.${key} is ${value}, but ${type}${where} takes ${min} to ${max}.`;
    problems.push(refusal("out-of-range", `${cause} Set a value in that range.`));
  };

  within("sizeGiB", size, limits.sizeGiB);
  if (!limits.iops) {
    if (givenIops !== undefined) conflict(`${path}.iops cannot be set on ${type}. Remove it, or use gp3.`);
  } else if (givenIops === undefined) {
    const fix = `Set it to at least ${limits.iops[0]}.`;
    problems.push(refusal("missing-argument", `${path}.iops is missing, and ${type} requires it. ${fix}`));
  } else {
    const [min, max] = limits.iops;
    const forSize = Math.max(min, (size ?? max) * (limits.iopsPerGiB ?? max));
    within("iops", iops, [min, Math.min(max, forSize)], forSize < max ? ` of ${size} GiB` : "");
  }
  if (type === "gp3") {
    const [min, max] = GP3_THROUGHPUT;
    const forIops = Math.max(min, Math.floor((iops ?? Infinity) / GP3_IOPS_PER_MIBPS));
    const where = forIops < max ? ` with ${iops} IOPS` : "";
    within("throughputMiBps", known(throughput), [min, Math.min(max, forIops)], where);
  } else if (throughput !== undefined) {
    conflict(`${path}.throughputMiBps cannot be set on ${type}. Remove it, or use gp3.`);
  }
  return problems;
}
