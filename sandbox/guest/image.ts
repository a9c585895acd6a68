import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import execa from "execa";
import { globSync } from "tinyglobby";
import { cacheFolder, fillOnce } from "../cache";

/** Debian 12 has cloud-init 22.4, and Debian 13 has 25.1. */
export type Release = "bookworm" | "trixie";

export interface Image {
  readonly kernel: string;
  /** Never written to: each guest has a layer of its own on top. */
  readonly disk: string;
}

const RECIPE = path.join(__dirname, "image");
const PACKAGES = [
  "qemu-system-x86",
  "qemu-utils",
  "socat",
  "mmdebstrap",
  "debian-archive-keyring",
  "e2fsprogs",
  "fdisk",
];

/** Installs QEMU and builds the release's image, unless the cache has it already. */
export async function guestImage(release: Release): Promise<Image> {
  await installPackages();
  const image = path.join(cacheFolder(), "guest", `${release}-${digest("**")}`);
  await fillOnce(image, async () => {
    console.error(`Building a guest image of Debian ${release}. This takes about a minute, once.`);
    const tree = await guestTree(release);
    mkdirSync(image);
    await asRoot(path.join(RECIPE, "disk.sh"), tree, image);
  });
  return { kernel: path.join(image, "vmlinuz"), disk: path.join(image, "root.img") };
}

/** The folder of Debian's own files, from which the release's image is packed. */
export async function guestTree(release: Release): Promise<string> {
  const tree = path.join(cacheFolder(), "guest", `${release}-tree-${digest("tree.sh")}`);
  if (!existsSync(tree)) await asRoot(path.join(RECIPE, "tree.sh"), release, tree);
  return tree;
}

async function installPackages(): Promise<void> {
  if (process.arch !== "x64" || !existsSync("/etc/debian_version")) {
    throw new Error("Guests need an x86-64 Debian machine or container, which has the tools that build them.");
  }
  const { stdout } = await execa("dpkg-query", ["-Wf", "${db:Status-Status} ${Package}\n", ...PACKAGES], {
    reject: false,
  });
  const missing = PACKAGES.filter((name) => !stdout.split("\n").includes(`installed ${name}`));
  if (missing.length === 0) return;
  console.error(`Installing ${missing.join(", ")} with apt.`);
  await asRoot("apt-get", "update");
  await asRoot("apt-get", "-o", "DPkg::Lock::Timeout=600", "install", "-y", "--no-install-recommends", ...missing);
}

async function asRoot(...command: string[]): Promise<void> {
  await execa(process.getuid?.() === 0 ? "env" : "sudo", ["DEBIAN_FRONTEND=noninteractive", ...command]);
}

function digest(pattern: string): string {
  const hash = createHash("sha256");
  for (const file of globSync(pattern, { cwd: RECIPE }).sort()) {
    hash.update(file).update(readFileSync(path.join(RECIPE, file)));
  }
  return hash.digest("hex").slice(0, 12);
}
