import { InlineReader, type Properties } from "./inline";
import type { ListNode, MapNode, YamlNode } from "./node";
import { emptyScalar, readBlock } from "./scalars";

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is its job
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]/u;
const DIRECTIVE =
  /^%(?:YAML +0*1\.\d+(?: +(?:#.*)?)?|TAG +(!(?:[\w-]*!)?) +(\S+)(?: +(?:#.*)?)?|(?!(?:YAML|TAG)(?: |$))[\w-]+(?: .*)?)$/;

/** The syntax tree of the only document in `text`. Throws a Refusal. */
export function parse(text: string): YamlNode {
  return new DocumentReader(text).readDocument();
}

/** Where a value stands, which decides what may start on its first line and in its parent's column. */
type Position = "item" | "value" | "explicit" | "after-marker";

/** Reads whatever is laid out by indentation. */
class DocumentReader extends InlineReader {
  readDocument(): YamlNode {
    const unprintable = this.text.search(UNPRINTABLE);
    if (unprintable >= 0) this.fail("control-character", unprintable);
    this.readDirectives();
    if (this.atMarker && this.char === ".") this.fail("second-document");
    const marked = this.atMarker;
    if (marked) this.offset += 3;
    const root = this.readNode(-1, marked ? "after-marker" : "item");
    this.skip();

    if (!this.atBoundary) this.failAfterValue();
    for (; this.atMarker && this.char === "."; this.skip()) this.offset += 3;
    if (!this.atEnd) this.fail(this.atDirective ? "directive" : "second-document");
    return root;
  }

  private readDirectives(): void {
    this.skip();
    const start = this.offset;
    const seen = new Set<string>();
    for (; this.atDirective; this.skip()) {
      const [line = "", handle, prefix] = DIRECTIVE.exec(this.takeRestOfLine()) ?? [];
      const unique = handle ?? (line.startsWith("%YAML ") ? "version" : undefined);
      if (!line || (unique && seen.has(unique))) this.fail("directive", this.lineStart);
      if (unique) seen.add(unique);
      if (handle && prefix) this.tagHandles.set(handle, prefix);
    }
    if (this.offset > start && !(this.atMarker && this.char === "-")) this.fail("directive", start);
  }

  private get atDirective(): boolean {
    return this.column === 0 && this.char === "%";
  }

  /** Whether every open collection ends here. */
  private get atBoundary(): boolean {
    return this.atEnd || this.atMarker || this.atDirective;
  }

  private get firstOnLine(): boolean {
    let offset = this.offset;
    while (offset > this.lineStart && this.text[offset - 1] === " ") offset--;
    return offset === this.lineStart;
  }

  /** Reads a value, possibly empty, of the collection at column `indent`. */
  private readNode(indent: number, position: Position): YamlNode {
    const start = this.offset;
    const underKey = position === "value" || position === "explicit";
    // A tag or anchor at the end of a line belongs to whatever follows, even to a collection.
    let above: Properties | undefined;
    for (;;) {
      this.skip();
      const { column, offset } = this;
      const mayOpen = position === "item" || position === "explicit" || this.firstOnLine;
      const isList = mayOpen && this.atIndicator("-");
      const mayShareColumn = this.char === "|" || this.char === ">" || (isList && underKey);
      if (this.atBoundary || column < indent || (column === indent && !mayShareColumn)) {
        return this.withProperties(emptyScalar(start), above);
      }
      if (isList) return this.withProperties(this.readList(column, column === indent), above);
      if (mayOpen && this.atIndicator("?")) return this.withProperties(this.readMap(column), above);

      const own = this.readProperties(() => this.skipInline());
      if (this.atLineEnd) {
        const { tag, anchor } = this.withProperties({ ...emptyScalar(offset), ...own }, above);
        above = { ...(tag && { tag }), ...(anchor && { anchor }) };
        continue;
      }
      if (this.char === "|" || this.char === ">") {
        return this.withProperties(this.withProperties(readBlock(this, indent), own), above);
      }
      const node = this.readInline(indent, own);
      if (!this.atIndicator(":")) return this.withProperties(node, above);
      if (!mayOpen || !this.fitsKey(offset)) this.fail("stray-colon");
      return this.withProperties(this.readMap(column, node), above);
    }
  }

  /** Reads a value that may turn out to be a key, and stops where its colon would be. */
  private readInline(indent: number, properties: Properties | undefined): YamlNode {
    const isEmpty = properties && this.atIndicator(":");
    const node = this.withProperties(isEmpty ? emptyScalar(this.offset) : this.readContent(indent, false), properties);
    this.skipSpaces();
    return node;
  }

  private readList(column: number, sharesColumn: boolean): ListNode {
    const list: ListNode = { kind: "list", flow: false, items: [], start: this.offset, end: 0, value: null };
    do {
      if (!this.atIndicator("-")) return sharesColumn ? list : this.fail("item-expected");
      this.offset++;
      const item = this.nested(() => this.readNode(column, "item"));
      list.items.push(item);
      list.end = item.end;
    } while (this.continuesAt(column));
    return list;
  }

  private readMap(column: number, firstKey?: YamlNode): MapNode {
    const map: MapNode = { kind: "map", flow: false, entries: [], start: this.lineStart + column, end: 0, value: null };
    const readAfterIndicator = (position: Position) => {
      this.offset++;
      return this.nested(() => this.readNode(column, position));
    };
    do {
      const implicit = firstKey && map.entries.length === 0 ? firstKey : this.readKey(column);
      const key = implicit ?? readAfterIndicator("explicit");
      const hasValue = implicit || (this.continuesAt(column) && this.atIndicator(":"));
      const value = hasValue ? readAfterIndicator(implicit ? "value" : "explicit") : emptyScalar(key.end);
      map.entries.push({ key, value });
      map.end = value.end;
    } while (this.continuesAt(column));
    return map;
  }

  /** Reads a later key of a map up to its colon, unless it is an explicit one. */
  private readKey(column: number): YamlNode | undefined {
    const start = this.offset;
    if (this.atIndicator("?")) return undefined;
    if (this.atIndicator("-")) this.fail("indentation");
    const properties = this.readProperties(() => this.skipInline());
    const key = this.atLineEnd ? undefined : this.readInline(column, properties);
    if (this.char === "\t") this.fail("tab");
    return key && this.atIndicator(":") && this.fitsKey(start) ? key : this.fail("key-expected", start);
  }

  /** Moves past one member of the collection at `column`, and says whether another follows. */
  private continuesAt(column: number): boolean {
    this.skip();
    if (this.atBoundary) return false;
    if (this.column > column || !this.firstOnLine) this.failAfterValue();
    return this.column === column;
  }

  private failAfterValue(): never {
    this.fail(this.firstOnLine ? "indentation" : "text-after-value");
  }
}
