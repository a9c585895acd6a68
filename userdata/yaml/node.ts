import type { YamlValue } from "./value";

/** A value with its place in the text. The parser makes the tree, and `construct` fills in `value`. */
export type YamlNode = ScalarNode | ListNode | MapNode | AliasNode;

interface Placed {
  /** Where the content starts, after any tag or anchor. */
  start: number;
  end: number;
  value: YamlValue;
  tag?: Property;
  anchor?: Property;
}

export interface Property {
  name: string;
  start: number;
}

export interface ScalarNode extends Placed {
  kind: "scalar";
  style: "plain" | "quoted" | "literal" | "folded";
  /** The characters, before they are given a type. */
  text: string;
  /** Pairs of an offset in `text` and the offset in the document that it came from, one for each unbroken run. */
  runs: number[];
}

export interface ListNode extends Placed {
  kind: "list";
  flow: boolean;
  items: YamlNode[];
}

export interface MapNode extends Placed {
  kind: "map";
  flow: boolean;
  /** After `construct`, the entries that count: merged, and without those that a later equal key replaced. */
  entries: Entry[];
}

export interface Entry {
  key: YamlNode;
  value: YamlNode;
}

/** `construct` replaces each of these with the node that it names. */
export interface AliasNode extends Placed {
  kind: "alias";
  name: string;
}
