import { FINDINGS } from "../../userdata/check";
import { Failures } from "../errors";
import { machineFormat, type OutputOptions } from "../formats";
import { displayName, readStart, STDIN } from "../read";
import { colorsFor, print } from "../terminal";
import { requireUsed } from "../vars";
import { type Input, walk } from "../walk";
import { checkFile, type FileOptions, type FileResult } from "./file";
import { ignoredPaths } from "./ignored";
import { recognise, START_BYTES } from "./recognise";
import { findingLine, summary, type Tally } from "./text";

export interface CheckOptions extends FileOptions, OutputOptions {
  exclude?: readonly string[];
  onlyUserData?: boolean;
}

export async function check(paths: string[], options: CheckOptions): Promise<number> {
  validate(paths, options);
  const titles = Object.fromEntries(Object.entries(FINDINGS).map(([code, { title }]) => [code, title]));
  const format = machineFormat(options.format, titles);
  const tally: Tally = { files: 0, error: 0, warning: 0, fixable: 0, fixedFiles: 0, skippedTemplates: 0 };
  const failures = new Failures();
  const used = new Set<string>();

  await print(format?.start ?? "");
  for (const input of walk(paths, { onError: failures.add, skips: ignoredPaths(options.exclude ?? []) })) {
    try {
      if (!isWanted(input, options, tally)) continue;
      const result = await checkFile(input.file, options);
      count(result, tally);
      for (const name of result.usedVars) used.add(name);
      await print(format ? result.diagnostics.map(format.add).join("") : await asText(result, options.pretty));
    } catch (error) {
      failures.add(displayName(input.file), error);
    }
  }
  if (format) await print(format.end());
  else if (tally.files > 0 || failures.count === 0) await print(summary(tally));

  // A hook is given only the files that changed, which need not use every name.
  if (options.var && !options.onlyUserData && failures.count === 0) requireUsed(options.var, used);
  return failures.exitCode(tally.error);
}

function validate(paths: string[], { fix, ignore }: CheckOptions): void {
  if (fix && paths.includes(STDIN)) throw new Error("--fix rewrites files, so it cannot be used on standard input.");
  const unknown = ignore?.find((code) => !Object.hasOwn(FINDINGS, code));
  if (unknown !== undefined)
    throw new Error(`--ignore ${unknown}: no finding has this code. Copy it from the finding.`);
}

function isWanted({ file, found }: Input, options: CheckOptions, tally: Tally): boolean {
  if (file === STDIN || !(found || options.onlyUserData)) return true;
  const kind = recognise(file, readStart(file, START_BYTES));
  if (kind !== "template" || options.var) return kind !== undefined;
  tally.skippedTemplates++;
  return false;
}

function count({ diagnostics, fixable, fixed }: FileResult, tally: Tally): void {
  tally.files++;
  tally.fixable += fixable;
  tally.fixedFiles += Number(fixed);
  for (const { severity } of diagnostics) tally[severity]++;
}

/** User data can hold secrets, so its lines are shown on a terminal but stay out of logs. */
async function asText({ diagnostics, text }: FileResult, pretty: boolean): Promise<string> {
  const colors = colorsFor(pretty);
  if (!pretty || text === undefined || diagnostics.length === 0) {
    return diagnostics.map((diagnostic) => findingLine(diagnostic, colors)).join("");
  }
  const { codeFrame } = await import("./frame.js");
  const lines = text.split(/\r?\n/);
  return diagnostics
    .map((at) => `${findingLine(at, colors)}${codeFrame(lines, at.line, at.column, colors)}\n`)
    .join("");
}
