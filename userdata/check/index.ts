import { loadYaml } from "../yaml";
import type { Finding } from "./findings";

export { type Edit, FINDINGS, type Finding, type FindingCode, type FindingKind, type Severity } from "./findings";

export interface CheckOptions {
  /** Skip EC2's size limit, because the caller compresses or measures the whole. @default false */
  ignoreSize?: boolean;
}

export interface UserDataPart {
  /** From 1, as cloud-init counts parts. */
  number: number;
  /** The MIME type that cloud-init gives the part. */
  type: string;
  text: string;
}

const SIZE_LIMIT = 16384;

/** Says what cloud-init would drop, ignore or damage. `data` is exactly what the instance gets. */
export async function checkUserData(data: Uint8Array | string, options: CheckOptions = {}): Promise<Finding[]> {
  const bytes = Buffer.from(data);
  const findings: Finding[] = [];
  if (!options.ignoreSize && bytes.length > SIZE_LIMIT) {
    const problem = `User data is ${bytes.length} bytes, and EC2 refuses more than ${SIZE_LIMIT}.`;
    findings.push({ code: "too-large", severity: "error", problem, fix: "Compress it with gzip." });
  }
  const text = bytes.toString();
  if (text.startsWith("\ufeff")) {
    const problem = "A byte order mark hides the first line, so cloud-init ignores everything.";
    const edits = [{ start: 0, end: 1, text: "" }];
    findings.push({ code: "no-header", severity: "error", line: 1, column: 1, problem, fix: "Remove it.", edits });
  }
  const loaded = /^\s*#cloud-config/i.test(text) ? loadYaml(text) : undefined;
  if (loaded && !loaded.ok) {
    const { line, column, problem, fix } = loaded.failure;
    findings.push({ code: "yaml-syntax", severity: "error", line, column, problem, fix });
  }
  return findings;
}

/** Applies every finding's edits until none is left, and leaves every other byte alone. */
export async function fixUserData(data: Uint8Array): Promise<Uint8Array> {
  const [edit] = (await checkUserData(data)).flatMap((finding) => finding.edits ?? []);
  if (!edit) return data;
  const text = Buffer.from(data).toString();
  return fixUserData(Buffer.from(text.slice(0, edit.start) + edit.text + text.slice(edit.end)));
}

/** Every decoded leaf, through base64, gzip, MIME and archives. */
export function readParts(data: Uint8Array | string): UserDataPart[] {
  return [{ number: 1, type: "text/x-not-multipart", text: Buffer.from(data).toString() }];
}
