// The structure of a MIME message as Python's email package sees it, which is more lenient than the RFC.
import { PLAIN_TEXT } from "../../part-types";
import type { Source } from "../source";

export interface Header {
  name: string;
  value: string;
  start: number;
}

/** A message or one of its parts. Offsets count in `source`. */
export class Entity {
  readonly headers: Header[] = [];
  readonly body: Source;

  constructor(readonly source: Source) {
    const headerLine = /(?:([!-9;-~]*):|[ \t]|From )([^\r\n]*)(?:\r\n?|\n|$)/y;
    let offset = 0;
    let current: Header | undefined;
    for (let line = headerLine.exec(source.text); line; line = headerLine.exec(source.text)) {
      const [, name, written = ""] = line;
      // JavaScript would trim a byte order mark as white space, and Python does not.
      const value = written.replaceAll("\ufeff", "?");
      if (name) {
        current = { name, value: value.trimStart(), start: offset };
        this.headers.push(current);
      } else if (!/^[ \t]/.test(line[0])) {
        current = undefined;
      } else if (current) {
        current.value += ` ${value}`;
      }
      offset = headerLine.lastIndex;
    }
    const blankLine = /^(?:\r\n?|\n)?/.exec(source.text.slice(offset, offset + 2))?.[0] ?? "";
    this.body = source.slice(offset + blankLine.length);
  }

  header(name: string): Header | undefined {
    return this.headers.find((header) => header.name.toLowerCase() === name);
  }

  get type(): string {
    return mediaType(this.header("content-type")?.value ?? "");
  }

  /** A parameter of a header, as in `filename="a.sh"`. */
  parameter(header: string, name: string): string | undefined {
    for (const [piece] of this.header(header)?.value.matchAll(/(?:"(?:\\.|[^"\\])*"?|[^;"])+/g) ?? []) {
      const [, key = "", extended, written = ""] = /^([^=*]*)(\*?)=(.*)$/.exec(piece) ?? [];
      if (key.trim().toLowerCase() !== name) continue;
      const value = written.trim();
      if (extended) return value.replace(/^[^']*'[^']*'/, "").replace(/%([\da-f]{2})/gi, byteToChar);
      return /^".*"$/.test(value) ? value.slice(1, -1).replace(/\\(["\\])/g, "$1") : value;
    }
    return undefined;
  }
}

const byteToChar = (_: string, hex: string) => String.fromCharCode(Number.parseInt(hex, 16));

/** The type that a Content-Type header gives. A malformed one gives plain text. */
export function mediaType(header: string): string {
  const type = (header.split(";", 1)[0] ?? "").trim().toLowerCase();
  return type.split("/").length === 2 ? type : PLAIN_TEXT;
}

export interface Sections {
  preamble: Source;
  parts: Source[];
  /** What follows the closing delimiter, if there is one. */
  epilogue?: Source;
  /** Where the last delimiter stands in the body. */
  closedAt: number;
}

export function splitAtDelimiters(body: Source, boundary: string): Sections {
  const delimiter = `--${boundary}`;
  const pieces: Source[] = [];
  let start = 0;
  let epilogue: Source | undefined;
  let closedAt = 0;
  const cut = (end: number) => {
    // The line break before a delimiter belongs to the delimiter.
    const length = body.text.slice(start, end).replace(/(?:\r\n|\r|\n)$/, "").length;
    if (end > start || pieces.length === 0) pieces.push(body.slice(start, start + length));
  };
  for (const { index, 0: line, 1: rest = "" } of body.text.matchAll(/(?<![^\r\n])(--[^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const ending = rest.startsWith(delimiter) ? /^(--)?[ \t]*$/.exec(rest.slice(delimiter.length)) : null;
    if (!ending) continue;
    const followsDelimiter = index === start && pieces.length > 0;
    cut(index);
    closedAt = index;
    start = index + line.length;
    if (ending[1] && !followsDelimiter) {
      epilogue = body.slice(start);
      break;
    }
  }
  if (!epilogue) cut(body.text.length);
  const [preamble = body, ...parts] = pieces;
  return { preamble, parts, epilogue, closedAt };
}
