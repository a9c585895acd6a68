import { join } from "node:path";
import execa from "execa";
import { cacheFolder } from "../../sandbox/cache";

export type CloudInitVersion = "22.4" | "25.1";

/** What cloud-init made of one piece of user data. */
export interface CloudInitReport {
  version: string;
  bytes: number;
  parts: { type: string; filename: string }[];
  /** Filenames of the parts that no handler took. */
  unhandled: string[];
  includes: string[];
  /** The merged cloud-config. What JSON cannot hold is `{"$type": text}`, and such a key is `"$type:text"`. */
  config: Record<string, unknown>;
  /** In the order in which they would run. */
  scripts: {
    stage: "boothook" | "bootcmd" | "per-once" | "per-boot" | "per-instance" | "user";
    name: string;
    shebang: boolean;
    body: string;
  }[];
  files: { path: string; mode: string; append: boolean; content: string }[];
  users: Record<string, unknown>[];
  packages: unknown[];
  failures: { in: string; error: string }[];
  warnings: string[];
  schema_errors: string[];
  deprecations: string[];
}

export type PyYamlReport = { loads: true; value: unknown } | { loads: false; error: string };

const folder = join(cacheFolder(), "oracle");

/** Unpacks cloud-init on first use, which takes a minute or two, and says where it is. */
export async function unpackedCloudInit(version: CloudInitVersion = "25.1") {
  await execa(join(__dirname, "setup"), [folder]);
  return { python: join(folder, "env/bin/python"), packages: join(folder, version, "usr/lib/python3/dist-packages") };
}

async function ask<Report>(question: string, inputs: Uint8Array[], version?: CloudInitVersion): Promise<Report[]> {
  const { python, packages } = await unpackedCloudInit(version);
  const { stdout } = await execa(python, [join(__dirname, "oracle.py"), question], {
    input: inputs.map((input) => `${Buffer.from(input).toString("base64")}\n`).join(""),
    env: { PYTHONPATH: packages },
    maxBuffer: 2 ** 29,
  });
  return JSON.parse(`[${stdout.replaceAll("\n", ",")}]`);
}

/** One report for each input, from cloud-init's own code. Nothing in the inputs is run. Batch them: a call costs a second. */
export function askCloudInit(inputs: Uint8Array[], version?: CloudInitVersion): Promise<CloudInitReport[]> {
  return ask("examine", inputs, version);
}

/** Whether each input loads in cloud-init's PyYAML, and as what. */
export function askPyYaml(inputs: Uint8Array[]): Promise<PyYamlReport[]> {
  return ask("load", inputs);
}
