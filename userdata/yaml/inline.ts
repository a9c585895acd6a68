import { Cursor } from "./cursor";
import type { Entry, ListNode, MapNode, Property, YamlNode } from "./node";
import { emptyScalar, readPlain, readQuoted } from "./scalars";

export const STANDARD_TAG = "tag:yaml.org,2002:";
export const DEPTH_LIMIT = 200;

const KEY_LENGTH_LIMIT = 1024;
const NAME = /[\w-]*/y;
const URI_CHAR = "(?:[\\w\\-;/?:@&=+$,.!~*'()[\\]]|%[\\da-fA-F]{2})";
const TAG = new RegExp(`^(?:!<(${URI_CHAR}+)>|(![\\w-]*!|!(?!.*!))(${URI_CHAR}+))$`);
const TAG_TEXT = /[^ \t\n\r\x85\u2028\u2029]*/y;
const RESERVED = ",]}|>%@`&!";

export type Properties = Pick<YamlNode, "tag" | "anchor">;

/** Reads whatever ignores indentation: tags, anchors, aliases, quoted and unquoted values, and brackets. */
export class InlineReader extends Cursor {
  readonly tagHandles = new Map([
    ["!", "!"],
    ["!!", STANDARD_TAG],
  ]);
  private depth = 0;

  nested<Node>(read: () => Node): Node {
    if (++this.depth > DEPTH_LIMIT) this.fail("limit");
    const node = read();
    this.depth--;
    return node;
  }

  /** Reads at most one tag and one anchor, moving on with `skip` after each. */
  readProperties(skip: () => void): Properties | undefined {
    let found: Properties | undefined;
    for (; ; skip()) {
      if (this.char === "&" && !found?.anchor) found = { ...found, anchor: this.readName() };
      else if (this.char === "!" && !found?.tag) found = { ...found, tag: this.readTag() };
      else return found;
    }
  }

  /** Reads a value that is neither empty nor laid out by indentation. */
  readContent(indent: number, inFlow: boolean): YamlNode {
    const { char = ",", offset } = this;
    if (char === "[" || char === "{") return this.nested(() => this.readBrackets());
    if (char === '"' || char === "'") return readQuoted(this);
    if (char === "*") return { kind: "alias", ...this.readName(), end: this.offset, value: null };
    if (RESERVED.includes(char)) this.fail("reserved-start");
    if (this.atIndicator("-") || this.atIndicator("?")) this.fail("stray-indicator");
    const node = readPlain(this, indent, inFlow);
    return node.text && !(inFlow && char === ":") ? node : this.fail("reserved-start", offset);
  }

  withProperties(node: YamlNode, properties: Properties | undefined): YamlNode {
    if (!properties) return node;
    const clashes = node.kind === "alias" || (node.tag && properties.tag) || (node.anchor && properties.anchor);
    return clashes ? this.fail("bad-anchor", node.start) : Object.assign(node, properties);
  }

  /** Whether what runs from `start` to here can be a key without a `?`: it must be short, and on one line. */
  fitsKey(start: number): boolean {
    if (start < this.lineStart) return false;
    return (
      this.offset - start <= KEY_LENGTH_LIMIT || [...this.text.slice(start, this.offset)].length <= KEY_LENGTH_LIMIT
    );
  }

  private readName(): Property {
    const start = this.offset++;
    const name = this.take(NAME);
    if (!name || !(this.isBlank(0) || "?:,]}%@`".includes(this.char ?? ""))) this.fail("bad-anchor", start);
    return { name, start };
  }

  private readTag(): Property {
    const start = this.offset;
    const text = this.take(TAG_TEXT);
    if (text === "!") return { name: text, start };
    const [, verbatim, handle = "", suffix] = TAG.exec(text) ?? [];
    const prefix = verbatim ? "" : (this.tagHandles.get(handle) ?? this.fail("unknown-tag", start));
    const escaped = prefix + (verbatim ?? suffix);
    return { name: escaped.replace(/%(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))), start };
  }

  private readBrackets(): ListNode | MapNode {
    const start = this.offset++;
    const closer = this.text[start] === "[" ? "]" : "}";
    const skip = () => {
      this.skip();
      if (this.atEnd || this.atMarker) this.fail("unclosed-bracket", start);
    };
    const items: YamlNode[] = [];
    const entries: Entry[] = [];
    for (skip(); this.char !== closer; skip()) {
      const { key, value } = this.readMember(skip);
      if (closer === "}") entries.push({ key, value: value ?? emptyScalar(key.end) });
      else items.push(value ? pair(key, value) : key);
      if (this.char === ",") this.offset++;
      else if (this.char !== closer) this.failInBrackets(start);
    }
    const place = { start, end: ++this.offset, flow: true, value: null };
    return closer === "]" ? { kind: "list", items, ...place } : { kind: "map", entries, ...place };
  }

  /** On a later line, the likelier fault is that the bracket was left open. */
  private failInBrackets(start: number): never {
    const closesOnThisLine = /^.*[\]}]/.test(this.text.slice(this.offset));
    const runsOn = start < this.lineStart && (this.char === ":" || !closesOnThisLine);
    return runsOn ? this.fail("unclosed-bracket", start) : this.fail("comma-expected");
  }

  /** Reads what stands between two commas: a value, or a key with a value. */
  private readMember(skip: () => void): { key: YamlNode; value?: YamlNode } {
    const start = this.offset;
    const explicit = this.char === "?";
    if (explicit) this.offset++;
    const key = this.readFlowNode(skip, explicit);
    if (this.char !== ":" || !(explicit || this.fitsKey(start))) {
      return { key, value: explicit ? emptyScalar(this.offset) : undefined };
    }
    this.offset++;
    return { key, value: this.readFlowNode(skip, true) };
  }

  private readFlowNode(skip: () => void, mayBeEmpty: boolean): YamlNode {
    skip();
    const properties = this.readProperties(skip);
    const isEmpty = (mayBeEmpty || properties) && ",:]}".includes(this.char ?? "");
    const node = this.withProperties(isEmpty ? emptyScalar(this.offset) : this.readContent(-1, true), properties);
    skip();
    return node;
  }
}

function pair(key: YamlNode, value: YamlNode): MapNode {
  return { kind: "map", flow: true, entries: [{ key, value }], start: key.start, end: value.end, value: null };
}
