import stringWidth from "string-width";
import { type Colors, printable } from "../terminal";

const LINES_ABOVE = 2;
const MAX_WIDTH = 100;

/** The line of a finding with a caret under its column, after the lines that lead up to it. */
export function codeFrame(lines: readonly string[], line: number, column: number, colors: Colors): string {
  const marked = lines[line - 1];
  if (marked === undefined) return "";
  // A long line is cut so that the caret stays in view.
  const from = column > MAX_WIDTH - 10 ? column - MAX_WIDTH / 2 : 0;
  const excerpt = (text: string, to: number) => (from > 0 ? "…" : "") + visible(text.slice(from, to));
  const gutter = (label: string | number) => colors.dim(`${String(label).padStart(String(line).length + 2)} │`);

  const first = Math.max(1, line - LINES_ABOVE);
  const rows = lines.slice(first - 1, line).map((text, index) => {
    return `${gutter(first + index)} ${excerpt(text, from + MAX_WIDTH)}${text.length > from + MAX_WIDTH ? "…" : ""}\n`;
  });
  const indent = " ".repeat(stringWidth(excerpt(marked, column - 1)));
  return `${rows.join("")}${gutter("")} ${indent}${colors.bold(colors.red("^"))}\n`;
}

function visible(text: string): string {
  return printable(text.replaceAll("\t", "→"));
}
