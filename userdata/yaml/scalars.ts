import { BREAKS, type Cursor } from "./cursor";
import type { ScalarNode } from "./node";

const BLANK = ` \\t${BREAKS}`;
const BLOCK_WORD = new RegExp(`(?:[^:${BLANK}]+|:(?![${BLANK}]|$))*`, "y");
const FLOW_WORD = new RegExp(`(?:[^:,?[\\]{}${BLANK}]+|:(?![,[\\]{}${BLANK}]|$))*`, "y");
const SINGLE_QUOTED_RUN = new RegExp(`[^'${BLANK}]*`, "y");
const DOUBLE_QUOTED_RUN = new RegExp(`[^"\\\\${BLANK}]*`, "y");
const SPACES_AND_TABS = /[ \t]*/y;
const CODE_POINT_ESCAPE = /x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y;
const ESCAPE_LETTERS = '0abt\tnvfre "/\\N_LP';
const ESCAPED_CHARS = '\0\x07\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029';
const BLOCK_HEADER = /[|>](?:[+-][1-9]?|[1-9][+-]?)?/y;

export function emptyScalar(start: number, style: ScalarNode["style"] = "plain"): ScalarNode {
  return { kind: "scalar", style, start, end: start, text: "", runs: [0, start], value: null };
}

function append(node: ScalarNode, text: string, from: number): void {
  if (!text) return;
  const { runs } = node;
  const drift = (runs.at(-1) ?? 0) - (runs.at(-2) ?? 0);
  if (from - node.text.length !== drift) runs.push(node.text.length, from);
  node.text += text;
}

/** Consumes empty lines, each after whatever `skipIndent` skips, and gives their line breaks. */
function takeEmptyLines(cursor: Cursor, skipIndent: () => void): string {
  for (let breaks = ""; ; ) {
    skipIndent();
    const next = cursor.takeBreak();
    if (!next) return breaks;
    breaks += next;
  }
}

/** One line feed between two lines becomes a space; before empty lines it disappears. */
function fold(lineBreak: string, emptyLines: string): string {
  return lineBreak === "\n" ? emptyLines || " " : lineBreak + emptyLines;
}

/** An unquoted value. Outside brackets it continues on each line that is indented further than `indent`. */
export function readPlain(cursor: Cursor, indent: number, inFlow: boolean): ScalarNode {
  const node = emptyScalar(cursor.offset);
  let { lineStart } = cursor;
  for (let gap = ""; ; ) {
    const from = cursor.offset;
    const word = cursor.take(inFlow ? FLOW_WORD : BLOCK_WORD);
    if (!word) break;
    append(node, gap + word, from - gap.length);
    node.end = cursor.offset;
    lineStart = cursor.lineStart;
    cursor.skipSpaces();
    gap = cursor.text.slice(node.end, cursor.offset);
    const lineBreak = cursor.takeBreak();
    if (lineBreak) {
      gap = fold(
        lineBreak,
        takeEmptyLines(cursor, () => cursor.skipSpaces()),
      );
      if (cursor.atMarker || (!inFlow && cursor.column <= indent)) break;
    }
    if (cursor.char === "#") break;
  }
  cursor.offset = node.end;
  cursor.lineStart = lineStart;
  return node;
}

/** A value in single or double quotes. Its later lines may have any indentation. */
export function readQuoted(cursor: Cursor): ScalarNode {
  const node = emptyScalar(cursor.offset, "quoted");
  const quote = cursor.text[cursor.offset++];
  const skipIndent = () => (cursor.atMarker ? cursor.fail("unclosed-quote", node.start) : cursor.take(SPACES_AND_TABS));
  for (;;) {
    const from = cursor.offset;
    const run = cursor.take(quote === "'" ? SINGLE_QUOTED_RUN : DOUBLE_QUOTED_RUN);
    if (run) {
      append(node, run, from);
    } else if (cursor.atEnd) {
      cursor.fail("unclosed-quote", node.start);
    } else if (cursor.char === quote) {
      node.end = ++cursor.offset;
      if (quote === '"' || cursor.char !== "'") return node;
      append(node, "'", cursor.offset++);
    } else if (cursor.char === "\\") {
      cursor.offset++;
      append(node, cursor.takeBreak() ? takeEmptyLines(cursor, skipIndent) : readEscape(cursor), from);
    } else {
      const spaces = cursor.take(SPACES_AND_TABS);
      const lineBreak = cursor.takeBreak();
      append(node, lineBreak ? fold(lineBreak, takeEmptyLines(cursor, skipIndent)) : spaces, from);
    }
  }
}

function readEscape(cursor: Cursor): string {
  const digits = cursor.take(CODE_POINT_ESCAPE).slice(1);
  if (digits) return String.fromCodePoint(Number.parseInt(digits, 16));
  const char = ESCAPED_CHARS[ESCAPE_LETTERS.indexOf(cursor.char ?? "?")];
  if (char === undefined) cursor.fail("bad-escape", cursor.offset - 1);
  cursor.offset++;
  return char;
}

/** A `|` or `>` value inside a collection at column `parentIndent`. Leaves the cursor on the line after it. */
export function readBlock(cursor: Cursor, parentIndent: number): ScalarNode {
  const node = emptyScalar(cursor.offset, cursor.char === "|" ? "literal" : "folded");
  const header = cursor.take(BLOCK_HEADER);
  node.end = cursor.offset;
  if (cursor.isBlank(0)) cursor.skipInline();
  if (!cursor.atLineEnd) cursor.fail("block-header", node.start);
  cursor.takeBreak();

  const stated = Number(/\d/.exec(header)?.[0] ?? 0);
  let indent = Math.max(parentIndent, 0) + (stated || 1);
  const skipIndent = () => cursor.skipSpaces(indent);
  const measureIndent = () => {
    cursor.skipSpaces();
    indent = Math.max(indent, cursor.column);
  };
  let emptyLines = takeEmptyLines(cursor, stated ? skipIndent : measureIndent);
  let lineBreak = "";
  let previousFolds = false;
  while (cursor.column === indent && !cursor.atEnd) {
    const folds = node.style === "folded" && cursor.char !== " " && cursor.char !== "\t";
    append(node, folds && previousFolds ? fold(lineBreak, emptyLines) : lineBreak + emptyLines, node.end);
    const from = cursor.offset;
    append(node, cursor.takeRestOfLine(), from);
    node.end = cursor.offset;
    previousFolds = folds;
    lineBreak = cursor.takeBreak();
    emptyLines = takeEmptyLines(cursor, skipIndent);
  }
  if (!header.includes("-")) append(node, header.includes("+") ? lineBreak + emptyLines : lineBreak, node.end);
  return node;
}
