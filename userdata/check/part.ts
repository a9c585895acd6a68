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

export const SCRIPT = "text/x-shellscript";
export const CLOUD_CONFIG = "text/cloud-config";
export const BOOTHOOK = "text/cloud-boothook";
export const ARCHIVE = "text/cloud-config-archive";
export const JSON_PATCH = "text/cloud-config-jsonp";
export const JINJA = "text/jinja2";
export const INCLUDE = "text/x-include-url";
export const INCLUDE_ONCE = "text/x-include-once-url";
export const PART_HANDLER = "text/part-handler";
export const PLAIN_TEXT = "text/plain";
export const NOT_MULTIPART = "text/x-not-multipart";
export const SCRIPT_TYPES = [SCRIPT, `${SCRIPT}-per-boot`, `${SCRIPT}-per-instance`, `${SCRIPT}-per-once`];

/** Each header and the type that it gives, with the longer of two overlapping ones first. */
export const HEADERS = new Map([
  ["#!", SCRIPT],
  ["#cloud-config-archive", ARCHIVE],
  ["#cloud-config-jsonp", JSON_PATCH],
  ["#cloud-config", CLOUD_CONFIG],
  ["#cloud-boothook", BOOTHOOK],
  ["#include-once", INCLUDE_ONCE],
  ["#include", INCLUDE],
  ["#part-handler", PART_HANDLER],
  ["## template: jinja", JINJA],
]);

/** The offset of the first character that is not white space. To Python a byte order mark is not. */
export function firstMark(text: string): number {
  const offset = text.search(/[\S\ufeff]/);
  return offset < 0 ? text.length : offset;
}

export function typeFromHeader(text: string): string | undefined {
  const start = firstMark(text);
  const opening = text.slice(start, start + 24).toLowerCase();
  for (const [header, type] of HEADERS) if (opening.startsWith(header)) return type;
  return undefined;
}
