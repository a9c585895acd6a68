import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { zipSync, zlibSync } from "fflate";

const SOURCES = join(dirname(require.resolve("ec2-host/package.json")), "agent");

let loader: string | undefined;
let payload: string | undefined;

/** The boothook that fetches and starts the agent. One changed byte replaces every host. */
export function loaderText(): string {
  loader ??= `#cloud-boothook\n${readSource("loader.py")}`;
  return loader;
}

/** The agent as the loader expects it: a zip archive that Python can run, compressed as a whole, in base64. */
export function agentPayload(): string {
  payload ??= Buffer.from(zlibSync(agentArchive(), { level: 6 })).toString("base64");
  return payload;
}

function agentArchive(): Uint8Array {
  const modules = readdirSync(join(SOURCES, "ec2_host")).filter((name) => name.endsWith(".py"));
  const paths = ["__main__.py", ...modules.sort().map((name) => `ec2_host/${name}`)];
  const files = Object.fromEntries(paths.map((path) => [path, Buffer.from(readSource(path))]));
  // Zip stores local time, so a local date gives the same bytes in every time zone.
  return zipSync(files, { level: 0, mtime: new Date(2020, 0, 1, 12) });
}

function readSource(path: string): string {
  // A project that vendors this package may check it out with CRLF.
  return readFileSync(join(SOURCES, path), "utf8").replaceAll("\r\n", "\n");
}
