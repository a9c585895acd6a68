import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import execa from "execa";
import { fillOnce } from "../cache";
import { guestTree, type Release } from "./image";

export interface Repository {
  readonly port: number;
  close(): void;
}

/** An apt repository on loopback, with these Debian packages and whatever else a guest needs to install them. */
export async function servePackages(release: Release, names: readonly string[]): Promise<Repository> {
  const tree = await guestTree(release);
  const folder = `${tree}-packages-${sha256(names.toSorted().join(" ")).slice(0, 12)}`;
  await fillOnce(folder, async () => {
    console.error(`Fetching ${names.join(", ")} for guests of Debian ${release}, once.`);
    await download(names, tree, folder);
  });

  const files = new Set(fs.readdirSync(folder));
  const server = createServer((request, response) => {
    const name = path.posix.basename(request.url ?? "");
    if (!files.has(name)) return void response.writeHead(404, { "content-length": 0 }).end();
    const file = path.join(folder, name);
    response.writeHead(200, { "content-length": fs.statSync(file).size });
    // A guest may go off in the middle of a download.
    pipeline(fs.createReadStream(file), response, () => {});
  });
  // A slow guest must never find that the connection it kept has been closed.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}

/** Runs this machine's apt on the guest's sources, keys and installed packages, so that it picks what the guest lacks. */
async function download(names: readonly string[], tree: string, folder: string): Promise<void> {
  const scratch = path.join(folder, "apt");
  const archives = path.join(scratch, "archives");
  for (const each of ["lists", "archives"]) fs.mkdirSync(path.join(scratch, each, "partial"), { recursive: true });
  const options = Object.entries({
    "Dir::State": scratch,
    "Dir::Cache": scratch,
    "Dir::State::status": path.join(tree, "var/lib/dpkg/status"),
    "Dir::Etc::SourceList": path.join(tree, "etc/apt/sources.list"),
    "Dir::Etc::SourceParts": path.join(tree, "etc/apt/sources.list.d"),
    "Dir::Etc::Preferences": path.join(tree, "etc/apt/preferences"),
    "Dir::Etc::PreferencesParts": path.join(tree, "etc/apt/preferences.d"),
    "Dir::Etc::TrustedParts": path.join(tree, "etc/apt/trusted.gpg.d"),
    // The lock lies beside the status file, in a tree that belongs to root.
    "Debug::NoLocking": "true",
  }).flatMap(([key, value]) => ["-o", `${key}=${value}`]);
  await execa("apt-get", [...options, "update", "--error-on=any"]);
  await execa("apt-get", [...options, "install", "-y", "--download-only", "--no-install-recommends", ...names]);

  const entries: string[] = [];
  for (const name of fs.readdirSync(archives).filter((each) => each.endsWith(".deb"))) {
    // Characters that a URL would have to escape are left out of the name.
    const file = path.join(folder, name.replace(/[^\w.-]/g, "_"));
    fs.renameSync(path.join(archives, name), file);
    entries.push(await indexEntry(file));
  }
  fs.writeFileSync(path.join(folder, "Packages"), entries.join("\n"));
  fs.rmSync(scratch, { recursive: true });
}

async function indexEntry(file: string): Promise<string> {
  const { stdout: control } = await execa("dpkg-deb", ["--field", file]);
  const bytes = fs.readFileSync(file);
  return `${control}\nFilename: ${path.basename(file)}\nSize: ${bytes.length}\nSHA256: ${sha256(bytes)}\n`;
}

function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}
