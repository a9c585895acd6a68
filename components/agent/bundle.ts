import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { zipSync, zlibSync } from "fflate";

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

/** The agent as the loader expects it: a zip archive that Python can run, compressed as a whole, in base64. */
export function agentPayload(): string {
  // Required here, so that a build with the payload leaves the parser out.
  payload ??= typeof BUILT_AGENT_PAYLOAD === "string" ? BUILT_AGENT_PAYLOAD : pack(require("../../agent/strip"));
  return payload;
}

function pack({ stripPython }: typeof import("../../agent/strip")): string {
  const modules = readdirSync(join(SOURCES, "ec2_host")).filter((name) => name.endsWith(".py"));
  const paths = ["__main__.py", ...modules.sort().map((name) => `ec2_host/${name}`)];
  const files = Object.fromEntries(paths.map((path) => [path, Buffer.from(stripPython(readSource(path), path))]));
  // Zip stores local time, so a local date gives the same bytes in every time zone.
  const archive = zipSync(files, { level: 0, mtime: new Date(2020, 0, 1, 12) });
  return Buffer.from(zlibSync(archive, { level: 9 })).toString("base64");
}

function readSource(path: string): string {
  // A project that vendors this package may check it out with CRLF.
  return readFileSync(join(SOURCES, path), "utf8").replaceAll("\r\n", "\n");
}
