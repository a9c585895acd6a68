import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { fillVars, locator, trace, usedVars } from "../../userdata/build/traced-text";
import { checkUserData, type Finding, fixUserData } from "../../userdata/check";
import type { Diagnostic } from "../formats/format";
import { displayName, MIB, readUpTo } from "../read";
import type { Vars } from "../vars";

const MAX_BYTES = MIB;

export interface FileOptions {
  var?: Vars;
  fix?: boolean;
  ignore?: readonly string[];
}

export interface FileResult {
  diagnostics: Diagnostic[];
  /** What the author wrote, if it is text. */
  text?: string;
  usedVars: Iterable<string>;
  fixable: number;
  fixed: boolean;
}

export async function checkFile(file: string, options: FileOptions): Promise<FileResult> {
  if (options.fix && !statSync(file).isFile()) throw new Error("--fix rewrites files, and this is a pipe or a device.");
  const original = await readUpTo(file, MAX_BYTES);
  if (!original)
    return { diagnostics: [toDiagnostic(file, TOO_LARGE_TO_READ)], usedVars: [], fixable: 0, fixed: false };

  const bytes = options.fix ? await fixFile(file, original, options) : original;
  const text = isUtf8(bytes) ? bytes.toString() : undefined;
  const template = text !== undefined && options.var && { text, vars: options.var };
  const all = await (template ? checkTemplate(template.text, template.vars) : checkUserData(bytes));
  const findings = all.filter(({ code }) => !options.ignore?.includes(code));
  return {
    diagnostics: findings.map((finding) => toDiagnostic(file, finding)),
    text,
    usedVars: template ? usedVars(template.text) : [],
    fixable: template ? 0 : findings.filter((finding) => finding.edits).length,
    fixed: bytes !== original,
  };
}

const TOO_LARGE_TO_READ: Finding = {
  code: "too-large",
  severity: "error",
  problem: `This is over ${MAX_BYTES / MIB} MiB, so it was not checked. EC2 refuses user data over 16 KiB.`,
  fix: "Have a short script download the large content.",
};

async function fixFile(file: string, original: Buffer, { ignore }: FileOptions): Promise<Buffer> {
  const fixed = Buffer.from(await fixUserData(original, { ignore }));
  if (fixed.equals(original)) return original;
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await writeFileAtomic(file, fixed);
  return fixed;
}

async function checkTemplate(text: string, vars: Vars): Promise<Finding[]> {
  const filled = fillVars(trace(text), vars);
  const locate = locator(filled);
  const findings = await checkUserData(filled.text);
  return findings.map((finding) => (finding.line ? { ...finding, ...locate(finding.line, finding.column) } : finding));
}

function toDiagnostic(file: string, { line = 1, column = 1, severity, code, part, problem, fix }: Finding): Diagnostic {
  const within = part ? `In part ${part.number}${part.line ? `, line ${part.line}` : ""}: ` : "";
  return { file: displayName(file), line, column, severity, code, message: `${within}${problem} ${fix}` };
}
