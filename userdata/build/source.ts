/** A place in what the author wrote. Lines and columns count from 1. */
export interface Place {
  /** Missing for text that is written in the program. */
  readonly file?: string;
  readonly line: number;
  readonly column: number;
}

/** Text that remembers where each of its characters came from. */
export interface Source {
  readonly text: string;
  placeOf(offset: number): Place;
}

/** The offset at which each line starts. */
function lineStarts(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
}

/** The index of the last of the ascending `offsets` that is at or before `offset`, or -1. */
function lastAtOrBefore(offsets: readonly number[], offset: number): number {
  let low = -1;
  let high = offsets.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((offsets[middle] as number) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function sourceOf(text: string, file?: string): Source {
  let starts: number[] | undefined;
  return {
    text,
    placeOf(offset) {
      starts ??= lineStarts(text);
      const index = lastAtOrBefore(starts, offset);
      return { file, line: index + 1, column: offset - (starts[index] as number) + 1 };
    },
  };
}

/** Turns a line and column of `source.text` into the author's place. */
export function locator(source: Source): (line: number, column?: number) => Place {
  const starts = lineStarts(source.text);
  return (line, column = 1) => source.placeOf((starts[line - 1] ?? source.text.length) + column - 1);
}

/** Like `String.replace`. New text points at the start of what it replaced. */
function replace(source: Source, pattern: RegExp, by: (match: string, group: string) => string): Source {
  const starts: number[] = [];
  const edits: { from: number; removed: number; added: number }[] = [];
  let growth = 0;
  const text = source.text.replace(pattern, (match: string, ...rest: unknown[]) => {
    const from = rest.find((argument) => typeof argument === "number") as number;
    const replacement = by(match, rest[0] as string);
    starts.push(from + growth);
    edits.push({ from, removed: match.length, added: replacement.length });
    growth += replacement.length - match.length;
    return replacement;
  });
  return {
    text,
    placeOf(offset) {
      const index = lastAtOrBefore(starts, offset);
      const edit = edits[index];
      if (!edit) return source.placeOf(offset);
      const past = offset - (starts[index] as number) - edit.added;
      return source.placeOf(past < 0 ? edit.from : edit.from + edit.removed + past);
    },
  };
}

/** One source after another, each starting on a line of its own. */
export function join(sources: readonly Source[]): Source {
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
      return (sources[index] as Source).placeOf(offset - (starts[index] as number));
    },
  };
}

/** Removes what an editor adds unasked: a byte order mark, CRLF, and blank lines above the header. */
export function normalise(source: Source): Source {
  const unix = replace(source, /^\uFEFF|\r(?=\n)/g, () => "");
  return replace(unix, /^[ \t\n]*\n/, () => "");
}

/** Removes the indentation that all lines share, as a template literal in a program has it. */
export function dedent(source: Source): Source {
  let shared: string | undefined;
  for (const [indent] of source.text.matchAll(/(?<=^|\n)[ \t]*(?=[^ \t\n])/g)) {
    shared ??= indent;
    let length = 0;
    while (length < shared.length && shared[length] === indent[length]) length++;
    shared = shared.slice(0, length);
  }
  const closed = replace(source, /(?<=\n)[ \t]+$/, () => "");
  return shared ? replace(closed, new RegExp(`(?<=^|\\n)[ \\t]{1,${shared.length}}`, "g"), () => "") : closed;
}

const VAR_OR_ESCAPE = /\$\$\{|\$\{([A-Za-z_][\w.-]*)\}/g;

/** The names that `text` mentions as `${name}`. */
export function usedVars(text: string): Set<string> {
  return new Set(Array.from(text.matchAll(VAR_OR_ESCAPE), (match) => match[1]).filter((name) => name !== undefined));
}

/** Fills `${name}` for the listed names only, so that shell variables stay. `$${` is a literal `${`. */
export function fillVars(source: Source, vars: Readonly<Record<string, string>>): Source {
  return replace(source, VAR_OR_ESCAPE, (match, name) => {
    if (match === "$${") return "${";
    return Object.hasOwn(vars, name) ? (vars[name] as string).replaceAll("\r\n", "\n") : match;
  });
}
