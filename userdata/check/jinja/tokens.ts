/** Something that stops jinja from rendering the template. */
export class TemplateFault {
  constructor(
    readonly cause: string,
    readonly offset: number,
  ) {}
}

export interface Token {
  kind: "name" | "literal" | "operator";
  text: string;
  start: number;
}

/** Text that is copied, a `{{ value }}` or a `{% statement %}`. */
export interface Piece {
  kind: "text" | "value" | "statement";
  start: number;
  end: number;
  tokens: Token[];
}

const TOKEN =
  /\s*(?:([-+]?%\}|-?\}\})|([a-z_\xc0-\uffff][\w\xc0-\uffff]*)|(\d[\da-z_]*(?:\.\d+)?|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|([-+*/%~[\](){}=!<>.:|,;]))/isy;
const DOUBLE_OPERATORS = new Set(["**", "//", "==", "!=", "<=", ">="]);
const BRACKETS = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

/** Splits a template as cloud-init's jinja does, which drops the line break after a statement. Throws a TemplateFault. */
export function readTemplate(text: string): Piece[] {
  const pieces: Piece[] = [];
  const find = (pattern: RegExp, from: number) => {
    pattern.lastIndex = from;
    return pattern.exec(text);
  };
  let offset = 0;
  const addText = (end: number, trims: boolean) => {
    const length = trims ? text.slice(offset, end).trimEnd().length : end - offset;
    pieces.push({ kind: "text", start: offset, end: offset + length, tokens: [] });
  };
  const resumeAfter = (end: number) => {
    const closer = text.slice(end - 3, end);
    const skipped = closer.startsWith("-") ? /\s*/y : /^[^+][%#]/.test(closer) ? /\n?/y : /(?:)/y;
    offset = end + (find(skipped, end)?.[0].length ?? 0);
  };

  for (let opener = find(/\{[{%#][-+]?/g, 0); opener; opener = find(/\{[{%#][-+]?/g, offset)) {
    const { index: start, 0: mark } = opener;
    addText(start, mark.endsWith("-"));
    const raw = find(/\{%[-+]?\s*raw\s*(?:-%\}\s*|%\})/y, start);
    if (raw) {
      offset = start + raw[0].length;
      const closer = find(/\{%[-+]?\s*endraw\s*[-+]?%\}/g, offset);
      if (!closer) throw new TemplateFault("This raw block is never closed", start);
      addText(closer.index, closer[0][2] === "-");
      resumeAfter(closer.index + closer[0].length);
    } else if (mark[1] === "#") {
      const closer = text.indexOf("#}", start + 2);
      if (closer < 0)
        throw new TemplateFault("{# opens a jinja comment, even in ${#name}, and this one is never closed", start);
      resumeAfter(closer + 2);
    } else {
      const tag = readTag(text, start, mark);
      pieces.push(tag);
      resumeAfter(tag.end);
    }
  }
  addText(text.length, false);
  return pieces;
}

function readTag(text: string, start: number, mark: string): Piece {
  const kind = mark[1] === "{" ? "value" : "statement";
  const tokens: Token[] = [];
  const awaited: string[] = [];
  TOKEN.lastIndex = start + mark.length;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [, closer, name, literal] = match;
    if (closer?.endsWith(kind === "value" ? "}}" : "%}") && awaited.length === 0)
      return { kind, start, end: TOKEN.lastIndex, tokens };
    // Inside brackets, what looks like the tag's end is a pair of operators.
    if (closer) TOKEN.lastIndex -= closer.length - 1;
    const word = closer?.[0] ?? name ?? literal ?? match[4] ?? "";
    const token: Token = {
      kind: name ? "name" : literal ? "literal" : "operator",
      text: word,
      start: TOKEN.lastIndex - word.length,
    };
    const previous = tokens.at(-1);
    if (previous?.start === token.start - 1 && DOUBLE_OPERATORS.has(previous.text + word)) previous.text += word;
    else tokens.push(token);
    const partner = BRACKETS.get(word);
    if (partner) awaited.push(partner);
    else if (/^[)\]}]$/.test(word) && awaited.pop() !== word) break;
  }
  throw new TemplateFault("This tag is not closed, or holds something that is not jinja", start);
}
