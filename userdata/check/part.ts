import type { Source, Spot } from "./source";

/** A header's value and where it stands. */
export interface Setting {
  value: string;
  spot: Spot;
}

/** One leaf of the user data, decoded. */
export interface Part {
  /** From 1, as cloud-init counts parts. */
  number: number;
  /** The MIME type that cloud-init gives it. */
  type: string;
  source: Source;
  /** Where its type was stated, unless it came from the first line. */
  typeSpot?: Spot;
  filename?: Setting;
  mergeType?: Setting;
  /** A Merge-Type header that cloud-init does not read for this part. */
  unreadMergeType?: Spot;
  /** Only some instances of a launch get it, so it may never meet the other parts. */
  hasLaunchIndex?: boolean;
  /** Whether it passes through cloud-init's MIME code unencoded, which damages all but ASCII. */
  isRawMime?: boolean;
  /** Text that cloud-init never reaches. The reason has been reported. */
  isLost?: boolean;
}
