import { Refusal } from "./failure";
import { DEPTH_LIMIT, STANDARD_TAG } from "./inline";
import type { Entry, ListNode, MapNode, ScalarNode, YamlNode } from "./node";
import { buildScalar, implicitType } from "./types";
import { type YamlScalar, YamlTimestamp } from "./value";

/** The most characters, counting each value as a few, that a document may stand for with its aliases written out. */
const SIZE_LIMIT = 2 * 2 ** 20;
const SIZE_OF_NODE = 8;

/** Two equal keys of one map. `later` won. */
export interface Duplicate {
  earlier: Entry;
  later: Entry;
}

interface Anchored {
  node: YamlNode;
  /** Absent while the node is still being built. */
  extent?: { size: number; height: number };
}

/** Gives each node of the tree its value. Throws a Refusal. */
export function construct(root: YamlNode): Duplicate[] {
  const builder = new Builder();
  builder.build(root, 0);
  return builder.duplicates;
}

class Builder {
  readonly duplicates: Duplicate[] = [];
  private readonly anchors = new Map<string, Anchored>();
  private size = 0;
  private deepest = 0;

  /** Gives the node that counts, which for an alias is the one that it names. */
  build(node: YamlNode, depth: number, isKey = false): YamlNode {
    if (node.kind === "alias") return this.follow(node.name, node.start, depth);
    const { size, deepest } = this;
    const anchored: Anchored | undefined = node.anchor && { node };
    if (node.anchor && anchored) {
      if (this.anchors.has(node.anchor.name)) throw new Refusal("duplicate-anchor", node.anchor.start);
      this.anchors.set(node.anchor.name, anchored);
    }
    this.deepest = depth;
    this.size += SIZE_OF_NODE;
    if (node.kind === "scalar") this.buildScalar(node, isKey);
    else if (node.kind === "list") this.buildList(node, depth + 1);
    else this.buildMap(node, depth + 1);
    if (anchored) anchored.extent = { size: this.size - size, height: this.deepest - depth };
    this.deepest = Math.max(this.deepest, deepest);
    return node;
  }

  private follow(name: string, offset: number, depth: number): YamlNode {
    const anchored = this.anchors.get(name);
    if (!anchored) throw new Refusal("unknown-alias", offset);
    if (!anchored.extent) throw new Refusal("limit", offset);
    this.size += anchored.extent.size;
    this.deepest = Math.max(this.deepest, depth + anchored.extent.height);
    if (this.size > SIZE_LIMIT || this.deepest > DEPTH_LIMIT) throw new Refusal("limit", offset);
    return anchored.node;
  }

  private buildScalar(node: ScalarNode, isKey: boolean): void {
    const type = typeOf(node);
    const value = buildScalar(isKey && (type === "merge" || type === "value") ? "str" : type, node.text);
    if (value === undefined) throw mistyped(node, type);
    node.value = value;
    this.size += node.text.length;
  }

  private buildList(node: ListNode, depth: number): void {
    const type = typeOf(node);
    const holdsPairs = type === "omap" || type === "pairs";
    if (type !== "seq" && !holdsPairs) throw mistyped(node, type);
    node.items = node.items.map((item) => this.build(item, depth));
    node.value = node.items.map((item) => {
      if (!holdsPairs) return item.value;
      const [pair, extra] = item.value instanceof Map ? item.value : [];
      if (!pair || extra) throw new Refusal("bad-value", item.start);
      return pair;
    });
  }

  private buildMap(node: MapNode, depth: number): void {
    const type = typeOf(node);
    if (type !== "map" && type !== "set") throw mistyped(node, type);
    const merged: Entry[][] = [];
    const own: Entry[] = [];
    for (const written of node.entries) {
      const key = this.build(written.key, depth, true);
      if (key.kind !== "scalar") throw new Refusal("collection-key", written.key.start);
      const merges = typeOf(key) === "merge";
      if (merges) dropTags(written.value);
      const value = this.build(written.value, depth);
      if (merges) merged.push(mergedEntries(value, written.key.start));
      else own.push({ key, value });
    }
    const winners = new Map<unknown, Entry>();
    for (const entry of merged.flat()) winners.set(identity(entry.key.value as YamlScalar), entry);
    const inherited = new Set(winners.values());
    const firstKeys = new Map<Entry, YamlNode>();
    for (const later of own) {
      const id = identity(later.key.value as YamlScalar);
      const earlier = winners.get(id);
      if (earlier && !inherited.has(earlier)) this.duplicates.push({ earlier, later });
      if (earlier) firstKeys.set(later, firstKeys.get(earlier) ?? earlier.key);
      winners.set(id, later);
    }
    node.entries = [...winners.values()];
    // Python keeps the first of two equal keys, which shows when they are 1 and true.
    const map = new Map(node.entries.map((e) => [(firstKeys.get(e) ?? e.key).value as YamlScalar, e.value.value]));
    node.value = type === "set" ? new Set(map.keys()) : map;
  }
}

/** What is only merged never becomes a value of its own, so PyYAML does not look at its tag. */
function dropTags(source: YamlNode): void {
  for (const node of source.kind === "list" ? [source, ...source.items] : [source]) node.tag = undefined;
}

/** The entries that `<<: value` brings, the weakest first. */
function mergedEntries(value: YamlNode, offset: number): Entry[] {
  return (value.kind === "list" ? value.items.toReversed() : [value]).flatMap((source) => {
    if (source.kind !== "map") throw new Refusal("bad-merge", offset);
    return source.entries;
  });
}

/** The same for keys that Python takes as equal, such as 1, 1.0 and true. */
function identity(key: YamlScalar): unknown {
  if (typeof key === "string") return `"${key}`;
  if (typeof key === "boolean" || Number.isInteger(key)) return BigInt(key as number | boolean);
  if (key instanceof YamlTimestamp) return key.text;
  return key instanceof Uint8Array ? `b${key}` : key;
}

function typeOf(node: ScalarNode | ListNode | MapNode): string {
  const tag = node.tag?.name;
  if (tag && tag !== "!") return tag.startsWith(STANDARD_TAG) ? tag.slice(STANDARD_TAG.length) : `!${tag}`;
  if (node.kind !== "scalar") return node.kind === "list" ? "seq" : "map";
  return tag || node.style === "plain" ? implicitType(node.text) : "str";
}

function mistyped(node: YamlNode, type: string): Refusal {
  const isStandard = /^(?:null|bool|int|float|binary|timestamp|str|seq|map|set|omap|pairs|merge|value)$/.test(type);
  return new Refusal(isStandard ? "bad-value" : "unknown-tag", node.tag?.start ?? node.start);
}
