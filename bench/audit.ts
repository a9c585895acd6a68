/** Times `ec2-host audit` against a program that only reads and parses the same exports, and takes its peak memory. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { build } from "../scripts/build";
import { type Shape, stackExport } from "./audit-stacks";

const SHAPES: Shape[] = [
  {
    name: "10 instances, user data shared between stacks",
    instances: 10,
    distinct: false,
    counts: [1, 100, 1000, 4000],
  },
  { name: "10 instances, all user data distinct", instances: 10, distinct: true, counts: [100, 1000] },
  { name: "100 instances, all user data distinct", instances: 100, distinct: true, counts: [100, 1000] },
];

const PARSE_ONLY = `for (const file of process.argv.slice(2)) JSON.parse(require("fs").readFileSync(file, "utf8"));`;
const REPORT_USAGE = `process.on("exit", () => require("fs").writeSync(3, JSON.stringify(process.resourceUsage())));`;

function measure(folder: string, args: string[]): { seconds: number; cpu: number; mib: number } {
  const start = performance.now();
  const { status, output } = spawnSync(process.execPath, ["--require", "./usage.js", ...args], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit", "pipe"],
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0 && status !== 1) throw new Error(`${args[0]} ended with status ${status}.`);
  const usage: NodeJS.ResourceUsage = JSON.parse(String(output[3]));
  return { seconds, cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6, mib: usage.maxRSS / 1024 };
}

function compare(folder: string, shape: Shape): object[] {
  const files = Array.from({ length: Math.max(...shape.counts) }, (_, stack) => {
    const file = `stacks/${stack}.json`;
    writeFileSync(path.join(folder, file), stackExport(stack, shape));
    return file;
  });
  return shape.counts.map((stacks) => {
    const parse = measure(folder, ["parse.js", ...files.slice(0, stacks)]);
    const audit = measure(folder, ["dist/cli.js", "audit", "--format", "json", ...files.slice(0, stacks)]);
    return {
      stacks,
      "parse s": Number(parse.seconds.toFixed(2)),
      "audit s": Number(audit.seconds.toFixed(2)),
      ratio: Number((audit.seconds / parse.seconds).toFixed(1)),
      "CPU ratio": Number((audit.cpu / parse.cpu).toFixed(1)),
      "parse MiB": Math.round(parse.mib),
      "audit MiB": Math.round(audit.mib),
    };
  });
}

async function main(): Promise<void> {
  const folder = mkdtempSync(path.join(tmpdir(), "ec2-host-audit-"));
  try {
    await build("command", folder);
    mkdirSync(path.join(folder, "stacks"));
    writeFileSync(path.join(folder, "parse.js"), PARSE_ONLY);
    writeFileSync(path.join(folder, "usage.js"), REPORT_USAGE);
    for (const shape of SHAPES) {
      console.log(`Stacks of 100 resources: ${shape.name}`);
      console.table(compare(folder, shape));
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

void main();
