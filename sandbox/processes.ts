import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import path from "node:path";
import { createInterface } from "node:readline";

export type Environment = Record<string, string>;

const TETHER = path.join(__dirname, "bin", "tether");

/** Starts a process that cannot outlive this one, even if this one is killed. `child.stdin.destroy()` kills it. */
export function spawnTethered(command: string[], env: Environment, cwd?: string): ChildProcessWithoutNullStreams {
  return spawn(TETHER, command, { env, cwd, detached: true });
}

export interface Service {
  /** The first line that it printed, which says where it listens. */
  readonly greeting: string;
  readonly closed: Promise<void>;
  stop(): Promise<void>;
}

/** Starts a server and waits for its greeting. What it writes to standard error goes to `log`. */
export async function startService(command: string[], env: Environment, log: (text: string) => void): Promise<Service> {
  const child = spawnTethered(command, env);
  const closed = new Promise<void>((resolve) => child.on("close", () => resolve()));
  let lastWords = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    lastWords = (lastWords + text).slice(-2000);
    log(text);
  });
  const greeting = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stdout }).once("line", resolve);
    child.on("error", reject);
    child.on("close", (code, signal) =>
      reject(new Error(`${command.join(" ")} ended (${signal ?? code}) before it was ready.\n${lastWords}`)),
    );
  });
  return {
    greeting,
    closed,
    stop() {
      child.stdin.destroy();
      return closed;
    },
  };
}
