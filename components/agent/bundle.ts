import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const SOURCES = join(dirname(require.resolve("ec2-host/package.json")), "agent");

/** The build defines this as what `agentPayload` gives, which spares every preview the parsing. */
declare const BUILT_AGENT_PAYLOAD: string | undefined;

let loader: string | undefined;
let payload: string | undefined;

/** The boothook that fetches and starts the agent. One changed byte replaces every host. */
export function loaderText(): string {
  loader ??= `#cloud-boothook\n${readSource("loader.py")}`;
  return loader;
}

/** What the SSM document carries. */
export function agentPayload(): string {
  // Required here, so that a build with the payload leaves the parser and the compressor out.
  payload ??= typeof BUILT_AGENT_PAYLOAD === "string" ? BUILT_AGENT_PAYLOAD : pack(require("../../agent/pack"));
  return payload;
}

function pack({ packAgent }: typeof import("../../agent/pack")): string {
  const names = readdirSync(join(SOURCES, "ec2_host")).flatMap((file) => /^([a-z]\w*)\.py$/.exec(file)?.[1] ?? []);
  return packAgent(readSource, names.sort());
}

function readSource(path: string): string {
  // A project that vendors this package may check it out with CRLF.
  return readFileSync(join(SOURCES, path), "utf8").replaceAll("\r\n", "\n");
}
