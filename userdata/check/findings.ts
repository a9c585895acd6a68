export type Severity = "error" | "warning";

/** "schema" findings are about the keys and values of a cloud-config that loads. */
export type FindingKind = "format" | "mime" | "yaml" | "merge" | "script" | "template" | "config" | "schema";

/** Every code, for SARIF rules and the docs. Codes are stable: add, never rename. */
export const FINDINGS = {
  "too-large": { kind: "format", title: "User data is over EC2's size limit" },
  "no-header": { kind: "format", title: "cloud-init does not recognise the first line" },
  "yaml-syntax": { kind: "yaml", title: "The YAML does not load" },
  "unknown-key": { kind: "schema", title: "cloud-init does not know this key" },
} as const satisfies Record<string, { kind: FindingKind; title: string }>;

export type FindingCode = keyof typeof FINDINGS;

/** Replaces `start` up to `end`, counted in UTF-16 units of the text given (a byte order mark counts as one). */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface Finding {
  code: FindingCode;
  /** An error: something will not run, or is damaged. A warning: it works, but is suspect. */
  severity: Severity;
  /** From 1, in the text given; for gzip, in the unpacked text. Absent when the finding is about the whole. */
  line?: number;
  column?: number;
  /** The place inside an encoded part, counting parts from 1. `line` is then where that part's body starts. */
  part?: { number: number; line?: number; column?: number };
  /** Cause and consequence, in whole sentences. Never quotes user data. */
  problem: string;
  fix: string;
  /** Present only where there is one right fix. */
  edits?: Edit[];
}
