/** Usage: all.ts [NAME…]. Runs the benchmarks one after another, as they would disturb each other's timings. */
import { spawnSync } from "node:child_process";
import os from "node:os";
import path from "node:path";

const BENCHMARKS = ["check", "audit", "pack", "host", "agent", "boot", "downtime"];

console.log(`Node ${process.version} on ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS) {
  console.log(`\n=== ${name}`);
  const args = [require.resolve("tsx/cli"), path.join(__dirname, `${name}.ts`)];
  if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
