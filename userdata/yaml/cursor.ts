import { type FailureReason, Refusal } from "./failure";

/** The characters that end a line in YAML 1.1, for use in a character class. */
export const BREAKS = "\\n\\r\\x85\\u2028\\u2029";

const REST_OF_LINE = new RegExp(`[^${BREAKS}]*`, "y");
const SPACE = 0x20;

function isBreak(code: number): boolean {
  return code === 0x0a || code === 0x0d || code === 0x85 || code === 0x2028 || code === 0x2029;
}

/** A position in the text that knows its line. */
export class Cursor {
  offset: number;
  lineStart: number;

  constructor(readonly text: string) {
    this.offset = this.lineStart = text.startsWith("\ufeff") ? 1 : 0;
  }

  get char(): string | undefined {
    return this.text[this.offset];
  }

  get column(): number {
    return this.offset - this.lineStart;
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length;
  }

  get atLineEnd(): boolean {
    return this.atEnd || isBreak(this.text.charCodeAt(this.offset));
  }

  /** Whether `---` or `...` stands here. */
  get atMarker(): boolean {
    const { text, offset } = this;
    if (offset !== this.lineStart) return false;
    return (text.startsWith("---", offset) || text.startsWith("...", offset)) && this.isBlank(3);
  }

  /** Whether white space or the end comes this far ahead. */
  isBlank(ahead: number): boolean {
    const code = this.text.charCodeAt(this.offset + ahead);
    return !(code > SPACE) || isBreak(code);
  }

  /** Whether this character stands here with white space after it, which makes it syntax. */
  atIndicator(char: string): boolean {
    return this.char === char && this.isBlank(1);
  }

  /** Consumes what a sticky pattern matches here. */
  take(pattern: RegExp): string {
    const start = this.offset;
    pattern.lastIndex = start;
    if (pattern.test(this.text)) this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  takeRestOfLine(): string {
    return this.take(REST_OF_LINE);
  }

  /** Consumes one line break and gives what it stands for in a value, or "" if there is none. */
  takeBreak(): string {
    const code = this.text.charCodeAt(this.offset);
    if (!isBreak(code)) return "";
    this.offset += code === 0x0d && this.text[this.offset + 1] === "\n" ? 2 : 1;
    this.lineStart = this.offset;
    return code < 0x2028 ? "\n" : String.fromCharCode(code);
  }

  skipSpaces(upToColumn = Number.POSITIVE_INFINITY): void {
    while (this.text.charCodeAt(this.offset) === SPACE && this.column < upToColumn) this.offset++;
  }

  /** Skips spaces and a comment, staying on the line. */
  skipInline(): void {
    this.skipSpaces();
    if (this.char === "#") this.takeRestOfLine();
    else if (this.char === "\t") this.fail("tab");
  }

  /** Moves to the next thing that means something. */
  skip(): void {
    do this.skipInline();
    while (this.takeBreak());
  }

  fail(reason: FailureReason, offset = this.offset): never {
    throw new Refusal(this.text[offset] === "\t" ? "tab" : reason, offset);
  }
}
