import { printable } from "../terminal";
import type { Diagnostic, Format } from "./format";

export function jsonFormat(): Format {
  return jsonArray((diagnostic) => diagnostic, "", "");
}

/** A JSON array with one item on each line, between two fixed pieces of text. */
export function jsonArray(toItem: (diagnostic: Diagnostic) => object, before: string, after: string): Format {
  let count = 0;
  return {
    start: `${before}[`,
    add: (diagnostic) => `${count++ ? "," : ""}\n  ${printable(JSON.stringify(toItem(diagnostic)))}`,
    end: () => `${count ? "\n" : ""}]${after}\n`,
  };
}
