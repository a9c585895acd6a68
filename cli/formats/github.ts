import { sep } from "node:path";
import { printable } from "../terminal";
import type { Diagnostic, Format } from "./format";

/** GitHub Actions' workflow commands, which it shows beside the lines of a pull request. */
export function githubFormat(): Format {
  return { start: "", add: annotation, end: () => "" };
}

function annotation({ file, line, column, severity, code, message, urn }: Diagnostic): string {
  const properties = `file=${escapeProperty(file.replaceAll(sep, "/"))},line=${line},col=${column},title=${escapeProperty(code)}`;
  return `::${severity} ${properties}::${escapeMessage(urn ? `${urn}: ${message}` : message)}\n`;
}

function escapeMessage(text: string): string {
  return printable(text.replace(/[%\r\n]/g, encodeURIComponent));
}

function escapeProperty(text: string): string {
  return escapeMessage(text).replace(/[:,]/g, encodeURIComponent);
}
