import type { Format, FormatName } from "./format";
import { githubFormat } from "./github";
import { jsonFormat } from "./json";
import { sarifFormat } from "./sarif";

export interface OutputOptions {
  format: FormatName;
  /** Whether text is for a person at a terminal. */
  pretty: boolean;
}

/** Gives nothing for `text`, which each subcommand lays out in its own way. */
export function machineFormat(name: FormatName, descriptions: Record<string, string>): Format | undefined {
  return name === "text"
    ? undefined
    : { json: jsonFormat, github: githubFormat, sarif: sarifFormat }[name](descriptions);
}
