import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** An older lock is stale even if its process id is alive, as ids are used again. */
const LONGEST_FILL_MS = 60 * 60_000;

export function cacheFolder(): string {
  const { EC2_HOST_CACHE, XDG_CACHE_HOME } = process.env;
  return path.resolve(EC2_HOST_CACHE || path.join(XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "ec2-host"));
}

/** Fills `folder` once, however many processes ask at the same time. A half-filled folder is started again. */
export async function fillOnce(folder: string, fill: () => Promise<unknown>): Promise<string> {
  const done = path.join(folder, ".complete");
  const lock = `${folder}.lock`;
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  while (!fs.existsSync(done)) {
    if (!takeLock(lock)) {
      await sleep(250);
      continue;
    }
    try {
      if (fs.existsSync(done)) break;
      fs.rmSync(folder, { recursive: true, force: true });
      await fill();
      fs.writeFileSync(done, "");
    } finally {
      fs.rmSync(lock, { force: true });
    }
  }
  return folder;
}

/** The lock is a link that names its owner, since making a link and its content is one atomic step. */
function takeLock(lock: string): boolean {
  try {
    fs.symlinkSync(String(process.pid), lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  try {
    process.kill(Number(fs.readlinkSync(lock)), 0);
    if (Date.now() - fs.lstatSync(lock).mtimeMs > LONGEST_FILL_MS) fs.rmSync(lock, { force: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") fs.rmSync(lock, { force: true });
  }
  return false;
}
