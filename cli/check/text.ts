import type { Diagnostic } from "../formats/format";
import { type Colors, plural, printable, severityLabel } from "../terminal";

export interface Tally {
  files: number;
  error: number;
  warning: number;
  /** Findings that `--fix` would mend. */
  fixable: number;
  fixedFiles: number;
  skippedTemplates: number;
}

/** The form that editors and CI systems turn into links. */
export function findingLine({ file, line, column, severity, code, message }: Diagnostic, colors: Colors): string {
  const place = colors.bold(`${printable(file)}:${line}:${column}:`);
  return `${place} ${severityLabel(severity, colors)} ${printable(message)} ${colors.dim(`[${code}]`)}\n`;
}

export function summary(tally: Tally): string {
  const counts = (["error", "warning"] as const).filter((kind) => tally[kind]).map((kind) => plural(tally[kind], kind));
  const sentences = [
    tally.files
      ? `Checked ${plural(tally.files, "file")}: ${counts.join(", ") || "no problems"}.`
      : "Found no user data.",
    tally.fixedFiles && `Fixed ${plural(tally.fixedFiles, "file")}.`,
    tally.fixable && `--fix mends ${tally.fixable}.`,
    tally.skippedTemplates && `Skipped ${plural(tally.skippedTemplates, "template")}: give --var to check templates.`,
  ];
  return `${sentences.filter(Boolean).join(" ")}\n`;
}
