import { applyEdits, Lines, lastAtOrBefore, type Position, translate } from "../positions";

/** A place in what the author wrote. */
export interface Place extends Position {
  /** Missing for text that is written in the program. */
  readonly file?: string;
}

/** Text that remembers where each of its characters came from. */
export interface TracedText {
  readonly text: string;
  placeOf(offset: number): Place;
}

export function trace(text: string, file?: string): TracedText {
  const lines = new Lines(text);
  return { text, placeOf: (offset) => ({ file, ...lines.positionOf(offset) }) };
}

/** Turns a line and column of `source.text` into the author's place. */
export function locator(source: TracedText): (line: number, column?: number) => Place {
  const lines = new Lines(source.text);
  return (line, column = 1) => source.placeOf(lines.startOf(line) + column - 1);
}

/** Like `String.replaceAll`. New text points at the start of what it replaced. */
function replace(source: TracedText, pattern: RegExp, by: (match: string, group: string) => string): TracedText {
  const edits = Array.from(source.text.matchAll(pattern), ({ index, 0: match, 1: group = "" }) => ({
    start: index,
    end: index + match.length,
    text: by(match, group),
  }));
  const { text, runs, editAt } = applyEdits(source.text, edits);
  return { text, placeOf: (offset) => source.placeOf(editAt(offset)?.start ?? translate(runs, offset)) };
}

/** One source after another, each starting on a line of its own. */
export function join(sources: readonly TracedText[]): TracedText {
  const starts: number[] = [];
  let text = "";
  for (const source of sources) {
    if (text && !text.endsWith("\n")) text += "\n";
    starts.push(text.length);
    text += source.text;
  }
  return {
    text,
    placeOf(offset) {
      const index = lastAtOrBefore(starts, offset);
      return (sources[index] as TracedText).placeOf(offset - (starts[index] as number));
    },
  };
}

/** Removes what an editor adds unasked: a byte order mark, CRLF, and blank lines above the header. */
export function normalise(source: TracedText): TracedText {
  const unix = replace(source, /^\uFEFF|\r(?=\n)/g, () => "");
  return replace(unix, /^[ \t\n]*\n/g, () => "");
}

/** Removes the indentation that all lines share, as a template literal in a program has it. */
export function dedent(source: TracedText): TracedText {
  let shared: string | undefined;
  for (const [indent] of source.text.matchAll(/(?<=^|\n)[ \t]*(?=[^ \t\n])/g)) {
    shared ??= indent;
    let length = 0;
    while (length < shared.length && shared[length] === indent[length]) length++;
    shared = shared.slice(0, length);
  }
  const closed = replace(source, /(?<=\n)[ \t]+$/g, () => "");
  return shared ? replace(closed, new RegExp(`(?<=^|\\n)[ \\t]{1,${shared.length}}`, "g"), () => "") : closed;
}

const VAR_OR_ESCAPE = /\$\$\{|\$\{([A-Za-z_][\w.-]*)\}/g;

/** The names that `text` mentions as `${name}`. */
export function usedVars(text: string): Set<string> {
  return new Set(Array.from(text.matchAll(VAR_OR_ESCAPE), (match) => match[1]).filter((name) => name !== undefined));
}

/** Fills `${name}` for the listed names only, so that shell variables stay. `$${` is a literal `${`. */
export function fillVars(source: TracedText, vars: Readonly<Record<string, string>>): TracedText {
  return replace(source, VAR_OR_ESCAPE, (match, name) => {
    if (match === "$${") return "${";
    return Object.hasOwn(vars, name) ? (vars[name] as string).replaceAll("\r\n", "\n") : match;
  });
}
