import type { FindingCode } from "../check";

/** The codes of faults that the checker cannot see in a finished text. Codes are stable: add, never rename. */
export const BUILD_CODES = [
  "bad-part",
  "empty-part",
  "unreadable-file",
  "part-too-large",
  "too-many-parts",
  "bad-config-object",
  "unused-var",
  "env-not-supported",
  "bad-env",
  "part-not-alone",
  "replaced-module-list",
  "merge-conflict",
  "merge-not-append",
  "before-volumes-order",
] as const;

export type ProblemCode = FindingCode | (typeof BUILD_CODES)[number];

/** Something wrong with a part. Its message never quotes user data. */
export interface Problem {
  readonly severity: "error" | "warning";
  /** The argument at fault, such as `userData[1].vars.port`. */
  readonly argument: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly code: ProblemCode;
  readonly message: string;
}

export function error(code: ProblemCode, argument: string, message: string, file?: string): Problem {
  return { severity: "error", argument, file, code, message };
}

export function isError(problem: Problem): boolean {
  return problem.severity === "error";
}

/** One line: `userData[0] (tab.yml:4:1): cause and fix [code]`. */
export function describeProblem({ argument, file, line, column, code, message }: Problem): string {
  const position = line === undefined ? [] : [file ? line : `line ${line}`, column];
  const place = [file, ...position].filter((piece) => piece !== undefined).join(":");
  return `${argument}${place && ` (${place})`}: ${message} [${code}]`;
}
