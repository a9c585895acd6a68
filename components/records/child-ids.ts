// To AWS, two equal firewall rules or policy attachments are one. Under a new name Pulumi would fail to create such a
// child, or create it and then delete it, so a child keeps its name for as long as its content is the same.
// The name comes from that content. But a value from another resource may be unknown in a preview, and `up --plan`
// needs the same name in both. Such a child is named by its key, and the host's record remembers that.

import { shortHash } from "../hash";
import { isUnknown, type Maybe, UNKNOWN } from "../sdk/unknown";
import type { StoredChildIds } from "./format";

export interface Child {
  /** Unique among the children of a host. */
  readonly key: string;
  /** What starts its name. With `content`, it is what makes two children equal. */
  readonly kind: string;
  readonly content: readonly Maybe<string | number | undefined>[];
  /** What goes before an id that comes from the content, for people to know the child by. */
  readonly label?: string;
  readonly comesFromResource: boolean;
}

export interface ChildIds {
  /** By key. Equal children get the same id. */
  readonly ids: ReadonlyMap<string, string>;
  readonly stored: Maybe<StoredChildIds>;
}

const ID_LENGTH = 8;
const MARK_LENGTH = 4;
/** A record has 4 KB. With more children than this, the new ones are all named by content. */
const MOST_REMEMBERED = 100;

/** `before` is missing for a host that may have named any child by its content. */
export function assignChildIds(children: readonly Child[], before: StoredChildIds | undefined): ChildIds {
  const remembers = children.length <= MOST_REMEMBERED;
  const hashed = children.map((child) => {
    const ownId = child.content.some(isUnknown) ? undefined : shortHash(child.content.join(" "), ID_LENGTH);
    return { ...child, ownId, hash: ownId && shortHash(`${child.kind} ${ownId}`, ID_LENGTH) };
  });
  const byKey = new Map(hashed.flatMap(({ hash = "" }) => (before?.byKey[hash] ? [[hash, before.byKey[hash]]] : [])));
  const taken = new Set(byKey.values());
  const marks = before?.byContent?.split(" ");
  const byContent = new Set<string>();

  const ids = hashed.map(({ key, label = "", ownId, hash, comesFromResource }): [string, string] => {
    const remembered = hash && byKey.get(hash);
    if (remembered) return [key, remembered];
    const mark = hash?.slice(0, MARK_LENGTH) ?? "";
    if (ownId && (!comesFromResource || !remembers || !marks || marks.includes(mark) || byContent.has(mark))) {
      byContent.add(mark);
      return [key, label + ownId];
    }
    let id = shortHash(key, ID_LENGTH);
    while (taken.has(id)) id = shortHash(id, ID_LENGTH);
    taken.add(id);
    if (hash) byKey.set(hash, id);
    return [key, id];
  });

  const stored = {
    byContent: remembers ? [...byContent].sort().join(" ") : undefined,
    byKey: Object.fromEntries([...byKey].sort()),
  };
  return { ids: new Map(ids), stored: hashed.every(({ hash }) => hash) ? stored : UNKNOWN };
}
