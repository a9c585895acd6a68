import type { Edit } from "../../positions";
import { type ScalarNode, type YamlNode, YamlTimestamp, type YamlValue } from "../../yaml";
import type { Source } from "../source";

/** The value of one key, if `node` is a map that has it. */
export function field(node: YamlNode | undefined, name: string): YamlNode | undefined {
  return node?.kind === "map" ? node.entries.find(({ key }) => key.value === name)?.value : undefined;
}

export function itemsOf(node: YamlNode | undefined): YamlNode[] {
  return node?.kind === "list" ? node.items : [];
}

export function stringOf(node: YamlNode | undefined): string | undefined {
  return typeof node?.value === "string" ? node.value : undefined;
}

/** Visits `node` and every value below it. */
export function visitValues(node: YamlNode, visit: (node: YamlNode) => void): void {
  visit(node);
  if (node.kind === "list") for (const item of node.items) visitValues(item, visit);
  if (node.kind === "map") for (const { value } of node.entries) visitValues(value, visit);
}

/** A scalar's text as a source of its own. */
export function sourceOf(document: Source, node: ScalarNode): Source {
  return document.derive(node.text, { runs: node.runs, editable: node.style === "literal" });
}

/** Whether Python takes the value as true. */
export function isSet(node: YamlNode | undefined): node is YamlNode {
  const value = node?.value;
  return value instanceof Map ? value.size > 0 : Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Whether cloud-init takes the value as a yes. */
export function isYes(node: YamlNode | undefined): boolean {
  return node?.kind === "scalar" && /^(?:true|1|on|yes)$/i.test(String(node.value).trim());
}

/** What a value is, for a message. */
export function describe({ value }: YamlNode): string {
  if (value === null) return "empty";
  if (value instanceof Map) return "a map";
  if (value instanceof Set) return "a set";
  if (value instanceof YamlTimestamp) return "a date";
  if (Array.isArray(value)) return "a list";
  return typeof value === "boolean"
    ? "a boolean"
    : typeof value === "string" || typeof value === "object"
      ? "text"
      : "a number";
}

/** Whether Python prints an unquoted value otherwise than it was written, as it prints 3.10 as 3.1. */
export function isReprinted(node: YamlNode): boolean {
  const { value } = node;
  if (node.kind !== "scalar" || node.tag || typeof value === "string") return false;
  if (typeof value === "boolean") return node.text !== (value ? "True" : "False");
  if (typeof value === "number") return node.text !== (Number.isInteger(value) ? `${value}.0` : String(value));
  return node.text !== (value instanceof YamlTimestamp ? value.text : String(value ?? "None"));
}

/** The edit that puts a stretch of one line in single quotes. */
export function quoting(source: Source, start: number, end: number): Edit[] {
  return [{ start, end, text: `'${source.text.slice(start, end).replaceAll("'", "''")}'` }];
}

/** The same text for equal values. */
function fingerprint(value: YamlValue): string {
  if (value instanceof Map) return `{${[...value].map(fingerprint).sort()}}`;
  if (Array.isArray(value) || value instanceof Set) return `[${[...value].map(fingerprint)}]`;
  return typeof value === "string"
    ? JSON.stringify(value)
    : value instanceof YamlTimestamp
      ? value.text
      : String(value);
}

/** How much of `discarded` is also in `kept`. */
export function keeps(kept: YamlValue, discarded: YamlValue): "all" | "all-but-scalars" | "less" {
  if (discarded === null) return "all";
  if (Array.isArray(discarded)) {
    const items = new Set(Array.isArray(kept) ? kept.map(fingerprint) : []);
    return discarded.every((item) => items.has(fingerprint(item))) ? "all" : "less";
  }
  if (!(discarded instanceof Map)) return fingerprint(kept) === fingerprint(discarded) ? "all" : "all-but-scalars";
  const outcomes = [...discarded].map(([key, value]) => {
    const other = kept instanceof Map ? kept.get(key) : undefined;
    return other === undefined ? "less" : keeps(other, value);
  });
  return outcomes.includes("less") ? "less" : outcomes.includes("all-but-scalars") ? "all-but-scalars" : "all";
}
