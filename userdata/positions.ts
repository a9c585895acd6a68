// Where a character stands: its line and column, and its offset in the text that this one was made from.

/** Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Replaces `start` up to `end`, counted in UTF-16 units of the text given (a byte order mark counts as one). */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Pairs of an offset in a new text and the offset in the old that it came from, in order. */
export type Runs = readonly number[];

export interface EditedText {
  readonly text: string;
  readonly runs: Runs;
  /** The edit that wrote the character at `offset`, if one did. */
  editAt(offset: number): Edit | undefined;
}

/** The lines of a text. They are indexed on first use, since most texts have nothing to report. */
export class Lines {
  private index?: number[];

  constructor(private readonly text: string) {}

  positionOf(offset: number): Position {
    const inside = Math.max(0, Math.min(offset, this.text.length));
    const line = lastAtOrBefore(this.starts, inside) + 1;
    return { line, column: inside - this.startOf(line) + 1 };
  }

  /** The end of the text, for a line that it does not have. */
  startOf(line: number): number {
    return this.starts[line - 1] ?? this.text.length;
  }

  /** The line around `offset`, without its line break. */
  around(offset: number): { start: number; end: number; text: string } {
    const { line } = this.positionOf(offset);
    const start = this.startOf(line);
    const next = this.starts[line];
    const end = next === undefined ? this.text.length : next - (this.text[next - 2] === "\r" ? 2 : 1);
    return { start, end, text: this.text.slice(start, end) };
  }

  private get starts(): number[] {
    if (!this.index) {
      this.index = [0];
      for (let at = this.text.indexOf("\n"); at >= 0; at = this.text.indexOf("\n", at + 1)) this.index.push(at + 1);
    }
    return this.index;
  }
}

/** `edits` must be in order and must not overlap. */
export function applyEdits(original: string, edits: readonly Edit[]): EditedText {
  const runs = [0, 0];
  let text = "";
  let kept = 0;
  for (const edit of edits) {
    text += original.slice(kept, edit.start);
    runs.push(text.length, edit.start, text.length + edit.text.length, edit.end);
    text += edit.text;
    kept = edit.end;
  }
  const editAt = (offset: number) => {
    // Runs of kept text and of new text take turns.
    const run = lastAtOrBefore(runs, offset, 2);
    return run % 2 === 1 ? edits[(run - 1) / 2] : undefined;
  };
  return { text: text + original.slice(kept), runs, editAt };
}

/** The offset in the old text of `offset` in the new. */
export function translate(runs: Runs, offset: number): number {
  const index = 2 * lastAtOrBefore(runs, offset, 2);
  return (runs[index + 1] ?? 0) + offset - (runs[index] ?? 0);
}

/** Of every `step`th number, which is the last that is at most `wanted`, or else 0. They must be in order. */
export function lastAtOrBefore(numbers: readonly number[], wanted: number, step = 1): number {
  let low = 0;
  for (let high = numbers.length / step; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if ((numbers[middle * step] ?? 0) <= wanted) low = middle;
    else high = middle;
  }
  return low;
}
