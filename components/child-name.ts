import { createHash } from "node:crypto";
import { isUnknown, type Maybe } from "./arguments/unknown";

/**
 * Names a child by what it is rather than by its key. To AWS two equal rules or attachments are one, so under a new
 * name Pulumi would fail to create it, or create it and then delete it. A preview may only have the `fallback`.
 */
export function contentName(parts: readonly Maybe<string | number | undefined>[], fallback: string): string {
  if (parts.some(isUnknown)) return fallback;
  return createHash("sha256").update(parts.join(" ")).digest("hex").slice(0, 8);
}
