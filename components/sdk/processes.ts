import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";

export interface Process {
  readonly id: number;
  readonly parentId: number;
  readonly command: string;
}

const PS = ["ps", "-axww", "-o", "pid=,ppid=,args="];
const POWERSHELL = [
  ...["powershell", "-NoProfile", "-Command"],
  "Get-CimInstance Win32_Process | ForEach-Object { $_.ProcessId, $_.ParentProcessId, $_.CommandLine -join ' ' }",
];

/** The processes of this machine. Linux has /proc, while the containers that run Pulumi often lack `ps`. */
export async function listProcesses(): Promise<Process[]> {
  if (process.platform === "linux") return readdirSync("/proc").flatMap(readProcess);
  const [command = "", ...args] = process.platform === "win32" ? POWERSHELL : PS;
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 2 ** 26, windowsHide: true });
  return Array.from(stdout.matchAll(/^ *(\d+) +(\d+) (.*)/gm), ([, id, parentId, command = ""]) => ({
    id: Number(id),
    parentId: Number(parentId),
    command,
  }));
}

function readProcess(id: string): Process[] {
  if (!/^\d+$/.test(id)) return [];
  try {
    const parentId = Number(/.*\) \S (\d+)/s.exec(readFileSync(`/proc/${id}/stat`, "utf8"))?.[1]);
    return [{ id: Number(id), parentId, command: readFileSync(`/proc/${id}/cmdline`, "utf8").replaceAll("\0", " ") }];
  } catch {
    return []; // It has ended.
  }
}
