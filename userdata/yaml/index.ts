// A loader for the dialect of YAML 1.1 that cloud-init reads: what PyYAML's pure-Python safe loader accepts.
import { Lines } from "../positions";
import { construct, type Duplicate } from "./construct";
import { type FailureReason, Refusal } from "./failure";
import type { YamlNode } from "./node";
import { parse } from "./parse";
import type { YamlValue } from "./value";

export type { Duplicate } from "./construct";
export type { FailureReason } from "./failure";
export type { Entry, ListNode, MapNode, ScalarNode, YamlNode } from "./node";
export { decodeBase64 } from "./types";
export { type YamlMap, type YamlScalar, YamlTimestamp, type YamlValue } from "./value";

/** Where and why loading stopped. `problem` and `fix` never quote the text. */
export interface YamlFailure {
  reason: FailureReason;
  offset: number;
  line: number;
  column: number;
  problem: string;
  fix: string;
}

export interface YamlDocument {
  value: YamlValue;
  /** The value's tree, with places in the text. */
  root: YamlNode;
  duplicates: Duplicate[];
}

export type YamlResult = ({ ok: true } & YamlDocument) | { ok: false; failure: YamlFailure };

/** Loads one YAML document as cloud-init does. An empty document is null. Never throws. */
export function loadYaml(text: string): YamlResult {
  try {
    const root = parse(text);
    const duplicates = construct(root);
    return { ok: true, value: root.value, root, duplicates };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ok: false, failure: { ...error, ...new Lines(text).positionOf(error.offset) } };
  }
}
