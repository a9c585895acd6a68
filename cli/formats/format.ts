/** One finding, as `--format json` prints it. */
export interface Diagnostic {
  file: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  code: string;
  message: string;
  /** From `audit` only. */
  urn?: string;
  /** From `audit` only. */
  rule?: string;
}

/** Renders a report piece by piece, so that a long run never holds all its findings. */
export interface Format {
  start: string;
  add(diagnostic: Diagnostic): string;
  end(): string;
}

export const FORMAT_NAMES = ["text", "json", "sarif", "github"] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];
