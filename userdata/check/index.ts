import { applyEdits } from "../positions";
import { checkParts } from "./check-parts";
import { FINDINGS, type Finding } from "./findings";
import { EC2_SIZE_LIMIT, LimitExceeded } from "./limits";
import { PartList, unpack } from "./unpack";

export type { Edit } from "../positions";
export { FINDINGS, type Finding, type FindingCode, type FindingKind, type Severity } from "./findings";

export interface CheckOptions {
  /** Skip EC2's size limit, because the caller compresses or measures the whole. @default false */
  ignoreSize?: boolean;
}

export interface FixOptions {
  /** Codes whose faults are left as they are. @default none */
  ignore?: readonly string[];
}

export interface UserDataPart {
  /** From 1, as cloud-init counts parts. */
  number: number;
  /** The MIME type that cloud-init gives the part. */
  type: string;
  text: string;
}

const FIX_ROUNDS = 20;

/**
 * Says what cloud-init would drop, ignore or damage, in the order of the text.
 * `data` is exactly what the instance gets. Nothing in it is run or fetched.
 */
export async function checkUserData(data: Uint8Array | string, options: CheckOptions = {}): Promise<Finding[]> {
  const bytes = toBuffer(data);
  const findings: Finding[] = [];
  if (!options.ignoreSize && bytes.length > EC2_SIZE_LIMIT) {
    const problem = `The user data is ${bytes.length} bytes, and EC2 refuses more than ${EC2_SIZE_LIMIT}.`;
    const fix = "Compress it with gzip, or have the instance download the large pieces.";
    findings.push({ code: "too-large", severity: "error", problem, fix });
  }
  try {
    const parts = new PartList();
    unpack(bytes, parts, findings);
    await checkParts(parts);
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    const problem = `The user data was not checked in full. ${error.message}`;
    findings.push({ code: "too-complex", severity: "error", problem, fix: "Make it smaller or flatter." });
  }
  return tidy(findings);
}

/** Applies every finding's edits until none is left, and leaves every other byte alone. */
export async function fixUserData(data: Uint8Array, options: FixOptions = {}): Promise<Uint8Array> {
  let current = data;
  for (let round = 0; round < FIX_ROUNDS; round++) {
    const findings = await checkUserData(current, { ignoreSize: true });
    const wanted = findings.filter(({ code }) => !options.ignore?.includes(code));
    const proposed = wanted.flatMap((finding) => finding.edits ?? []).sort((a, b) => a.start - b.start);
    let free = 0;
    const edits = proposed.filter(({ start, end }) => {
      if (start < free) return false;
      free = end;
      return true;
    });
    if (edits.length === 0) break;
    current = Buffer.from(applyEdits(toBuffer(current).toString(), edits).text);
  }
  return current;
}

/** Every decoded leaf, through base64, gzip, MIME and archives, with the text that cloud-init would never reach. */
export function readParts(data: Uint8Array | string): UserDataPart[] {
  const parts = new PartList();
  try {
    unpack(toBuffer(data), parts, []);
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
  }
  return parts.all.map(({ number, type, source }) => ({ number, type, text: source.text }));
}

function toBuffer(data: Uint8Array | string): Buffer {
  return typeof data === "string" ? Buffer.from(data) : Buffer.from(data.buffer, data.byteOffset, data.length);
}

/** Sorts findings, and drops repeats and schema warnings that a finding at the same place already explains. */
function tidy(findings: Finding[]): Finding[] {
  const isSchema = (finding: Finding) => FINDINGS[finding.code].kind === "schema";
  const place = ({ line = 0, column = 0, part }: Finding) => [line, column, part?.line ?? 0, part?.column ?? 0];
  const explained = new Set(findings.filter((finding) => !isSchema(finding)).map((finding) => `${place(finding)}`));
  const unique = new Map(findings.map((finding) => [`${place(finding)} ${finding.severity} ${finding.code}`, finding]));
  return [...unique.values()]
    .map((finding) => ({ finding, at: place(finding) }))
    .filter(({ finding, at }) => !isSchema(finding) || !explained.has(`${at}`))
    .sort((a, b) => a.at.reduce((order, number, index) => order || number - (b.at[index] ?? 0), 0))
    .map(({ finding }) => finding);
}
