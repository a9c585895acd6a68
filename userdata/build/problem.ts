/** Something wrong with a part. Its message never quotes user data. */
export interface Problem {
  readonly severity: "error" | "warning";
  /** The argument at fault, such as `userData[1].vars.port`. */
  readonly argument: string;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  /** The checker's code, where it found the problem. */
  readonly code?: string;
  readonly message: string;
}

export function error(argument: string, message: string, file?: string): Problem {
  return { severity: "error", argument, file, message };
}

export function isError(problem: Problem): boolean {
  return problem.severity === "error";
}

/** One line: `userData[0] (tab.yml:4:1): cause and fix [code]`. */
export function describeProblem({ argument, file, line, column, code, message }: Problem): string {
  const position = line === undefined ? [] : [file ? line : `line ${line}`, column];
  const place = [file, ...position].filter((piece) => piece !== undefined).join(":");
  return `${argument}${place && ` (${place})`}: ${message}${code ? ` [${code}]` : ""}`;
}
