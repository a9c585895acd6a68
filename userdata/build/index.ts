import { EC2_SIZE_LIMIT } from "../check/limits";
import { BOOTHOOK } from "../part-types";
import { type ArrangedPart, type Arrangement, arrange } from "./arrange";
import { beforeVolumesProblems, scriptsBeforeVolumes } from "./before-volumes";
import { typeOf } from "./kind";
import { writeMultipart } from "./mime";
import { checkPart, type Part, type PartInput, preparePart, toProblem } from "./part";
import { error, isError, type Problem } from "./problem";
import { type FileReader, readFromDisk } from "./read";
import { writeConfig } from "./write-yaml";

export type { PartInput } from "./part";
export { describeProblem, isError, type Problem, type ProblemCode } from "./problem";
export { type FileReader, readFromDisk } from "./read";

const MAX_PARTS = 999;

export interface BuildOptions {
  /** A boothook to send ahead of the parts. */
  readonly loader?: string;
  /** @default reads from disk */
  readonly read?: FileReader;
}

export interface UserData {
  readonly bytes: Uint8Array;
  readonly gzipped: boolean;
  /** The author's name for each MIME file name. */
  readonly labels: Readonly<Record<string, string>>;
  /** The file names of the scripts that run before the volumes are mounted. Missing if no part does. */
  readonly beforeVolumes?: readonly string[];
}

export interface Build {
  /** Missing if there is an error, or if a value is not known yet. */
  readonly userData?: UserData;
  readonly problems: readonly Problem[];
}

/** Turns parts into the bytes that an instance gets. An `undefined` part is one that is not known yet. */
export async function buildUserData(
  inputs: readonly (PartInput | undefined)[],
  { loader, read = readFromDisk }: BuildOptions = {},
): Promise<Build> {
  if (inputs.length > MAX_PARTS) {
    const message = `There are ${inputs.length} parts. Join them into ${MAX_PARTS} or fewer.`;
    return { problems: [error("too-many-parts", "userData", message)] };
  }
  const prepared = await Promise.all(
    inputs.map((input, index) => input && preparePart(input, `userData[${index}]`, read)),
  );
  const parts = prepared.flatMap((each, index) =>
    each?.part?.text.trim() ? [{ ...each.part, beforeVolumes: inputs[index]?.beforeVolumes }] : [],
  );
  const arrangement = arrange(parts);
  const complete = prepared.every((each) => each?.part);
  const problems = [
    ...prepared.flatMap((each) => each?.problems ?? []),
    ...parts.flatMap((part) => misfits(part, inputs.length > 1, loader !== undefined)),
    ...arrangement.problems,
    ...beforeVolumesProblems(parts),
    ...(complete && arrangement.problems.length === 0 ? await checkMerged(parts, arrangement) : []),
  ];

  const { bytes, gzipped } = await compressIfNeeded(assemble(arrangement.parts, loader));
  if (bytes.length > EC2_SIZE_LIMIT) problems.push(await tooLarge(bytes.length, parts, loader));
  if (!complete || problems.some(isError)) return { problems };
  const labels = Object.fromEntries(arrangement.parts.map((part) => [part.filename, part.label]));
  return { userData: { bytes, gzipped, labels, beforeVolumes: scriptsBeforeVolumes(parts, arrangement) }, problems };
}

/** Why a part cannot go with the others, or with the loader. */
function misfits({ argument, text, config }: Part, hasOthers: boolean, hasLoader: boolean): Problem[] {
  if (!typeOf(text) && (hasOthers || hasLoader)) {
    const fix = /^(?:content-type|mime-version):/i.test(text)
      ? "It is a whole MIME message: list its parts instead, or make it the only part and set agent: false."
      : "It is not for cloud-init: make it the only part, and set agent: false.";
    return [error("part-not-alone", argument, `This cannot be one part among others. ${fix}`)];
  }
  if (hasLoader && config?.has("cloud_init_modules")) {
    const message = "cloud_init_modules would let parts run with a volume missing. Remove it, or set agent: false.";
    return [error("replaced-module-list", argument, message)];
  }
  return [];
}

/** Faults that only show once cloud-configs are put together. */
async function checkMerged(parts: readonly Part[], { config }: Arrangement): Promise<Problem[]> {
  const configs = parts.filter((part) => part.config);
  if (configs.length < 2) return [];
  const { text, paths } = writeConfig(config);
  const silenced = (code: string): boolean => configs.some((part) => part.text.includes(`ec2-host: ignore ${code}`));
  return (await checkPart(text))
    .filter((finding) => finding.severity === "error" && !silenced(finding.code))
    .map((finding) => toProblem(finding, `userData, merged, at ${paths[(finding.line ?? 1) - 1]?.slice(1)}`));
}

function assemble(parts: readonly ArrangedPart[], loader: string | undefined): string {
  if (loader !== undefined) {
    return writeMultipart([{ type: BOOTHOOK, filename: "ec2-host", text: loader }, ...parts]);
  }
  const [first, second] = parts;
  if (!first) return "";
  // cloud-init takes any text that has these words for a MIME message.
  const mistakenForMime = typeOf(first.text) && /mime-version:/i.test(first.text);
  return second || mistakenForMime ? writeMultipart(parts) : first.text;
}

/** Node's own gzip gives other bytes on another system or version, which would replace the host. */
async function gzip(text: string): Promise<Uint8Array> {
  const { gzipSync } = await import("fflate");
  return gzipSync(Buffer.from(text), { level: 9, mem: 12, mtime: 0 });
}

/** Plain text while it fits, so that a preview shows a readable diff. */
async function compressIfNeeded(text: string): Promise<{ bytes: Uint8Array; gzipped: boolean }> {
  const bytes = Buffer.from(text);
  // Only cloud-init is known to unpack gzip.
  const compressible = typeOf(text) || /mime-version:/i.test(text);
  if (bytes.length <= EC2_SIZE_LIMIT || !compressible) return { bytes, gzipped: false };
  return { bytes: await gzip(text), gzipped: true };
}

async function tooLarge(total: number, parts: readonly Part[], loader: string | undefined): Promise<Problem> {
  const all = loader ? [...parts, { argument: "the loader", fileNames: [], text: loader }] : parts;
  const sizes = await Promise.all(
    all.map(async ({ argument, fileNames, text }) => {
      const name = [argument, ...fileNames].join(" ");
      return `${name}: ${Buffer.byteLength(text)} bytes, ${(await gzip(text)).length} after gzip`;
    }),
  );
  const limit = `This comes to ${total} bytes at its smallest, and EC2 takes ${EC2_SIZE_LIMIT} (16 KB).`;
  const message = `${limit} Let a script download the large files. ${sizes.join("; ")}.`;
  return error("too-large", "userData", message);
}
