import { getSystemErrorMap } from "node:util";
import { printError } from "./terminal";

export const EXIT = { passed: 0, failed: 1, misuse: 2 } as const;

/** Says in one line what went wrong. A failed system call gets its cause in words, without Node's codes. */
export function describeError(error: unknown): string {
  const { errno, message = String(error) } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

/** Reports the files that could not be handled, so that one of them does not hide the findings in the rest. */
export class Failures {
  count = 0;

  readonly add = (file: string, error: unknown): undefined => {
    this.count++;
    printError(`${file}: ${describeError(error)}`);
  };

  exitCode(errors: number): number {
    if (this.count > 0) return EXIT.misuse;
    return errors > 0 ? EXIT.failed : EXIT.passed;
  }
}
