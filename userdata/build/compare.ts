import { gunzipSync } from "node:zlib";
import { UNPACKED_SIZE_LIMIT } from "../check/limits";
import { isGzip } from "../check/unpack/encodings";
import { splitMultipart } from "./mime";

export interface PartChanges {
  /** The labels of the parts whose text the earlier user data lacks. */
  readonly changed: string[];
  /** How many parts fewer there are. */
  readonly removed: number;
}

/** Compares rendered user data with what an instance was launched with. It gives names only, as text may be secret. */
export function compareParts(before: Buffer, now: Buffer, labels: Readonly<Record<string, string>>): PartChanges {
  const [earlier, parts] = [partsOf(before), partsOf(now)];
  const changed = parts.filter(({ body }) => !earlier.some((part) => part.body === body));
  // A lone part has no MIME wrapper, and so no file name.
  const labelOf = ({ filename = Object.keys(labels)[0] ?? "" }) => labels[filename] ?? [];
  return { changed: changed.flatMap(labelOf), removed: Math.max(0, earlier.length - parts.length) };
}

function partsOf(bytes: Buffer): ReturnType<typeof splitMultipart> {
  try {
    const text = isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength: UNPACKED_SIZE_LIMIT }) : bytes;
    return text.length > 0 ? splitMultipart(text.toString()) : [];
  } catch {
    return []; // An adopted instance may have any bytes.
  }
}
