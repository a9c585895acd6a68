/** Times `pulumi preview` with no pack, an empty pack, this pack and @pulumi/awsguard, on 1 and on 200 instances. */
import fs from "node:fs";
import path from "node:path";
import execa from "execa";
import { type Stack, startSandbox } from "../sandbox";
import { cacheFolder, fillOnce } from "../sandbox/cache";
import { build } from "../scripts/build";

const AWSGUARD = "0.3.1";
const SIZES = [
  { instances: 1, rounds: 5 },
  { instances: 200, rounds: 2 },
];
const PEERS = {
  empty: 'new (require("@pulumi/policy").PolicyPack)("empty", { policies: [] });',
  awsguard: 'new (require("@pulumi/awsguard").AwsGuard)({ all: "advisory" });',
};

type Packs = Record<"none" | "empty" | "ec2-host" | "awsguard", string | undefined>;

/** All three share one node_modules, because the time of Pulumi's runner depends on the TypeScript that it finds. */
async function preparePacks(): Promise<Packs> {
  const folder = path.join(cacheFolder(), `bench-awsguard-${AWSGUARD}`);
  const sdks = ["@pulumi/pulumi", "@pulumi/policy"].map((name) => `${name}@${require(`${name}/package.json`).version}`);
  await fillOnce(folder, () =>
    execa("npm", ["install", "--prefix", folder, "--ignore-scripts", `@pulumi/awsguard@${AWSGUARD}`, ...sdks]),
  );
  const source = path.join(__dirname, "../policies");
  for (const [name, program] of Object.entries(PEERS)) {
    fs.cpSync(path.join(source, "PulumiPolicy.yaml"), path.join(folder, name, "PulumiPolicy.yaml"));
    fs.writeFileSync(path.join(folder, name, "package.json"), JSON.stringify({ name, version: "1.0.0" }));
    fs.writeFileSync(path.join(folder, name, "index.js"), program);
  }
  await build("pack", folder);
  for (const file of ["PulumiPolicy.yaml", "package.json"]) {
    fs.cpSync(path.join(source, file), path.join(folder, "policies", file));
  }
  const at = (name: string) => path.join(folder, name);
  return { none: undefined, empty: at("empty"), "ec2-host": at("policies"), awsguard: at("awsguard") };
}

/** The best time of each pack in seconds. They take turns, so that a busy spell does not fall on one alone. */
async function measure(
  stack: Stack,
  packs: Packs,
  instances: number,
  rounds: number,
): Promise<Record<keyof Packs, number>> {
  const best = { none: Infinity, empty: Infinity, "ec2-host": Infinity, awsguard: Infinity };
  for (let round = 0; round < rounds; round++) {
    for (const name of Object.keys(packs) as (keyof Packs)[]) {
      const start = performance.now();
      const { code, output } = await stack.preview({ policyPack: packs[name], env: { COUNT: String(instances) } });
      if (code !== 0) throw new Error(`The preview with the pack "${name}" failed:\n${output}`);
      best[name] = Math.min(best[name], (performance.now() - start) / 1000);
    }
  }
  return best;
}

async function main(): Promise<void> {
  const packs = await preparePacks();
  const sandbox = await startSandbox();
  const round = (value: number) => Number(value.toFixed(2));
  try {
    const stack = await sandbox.stack({ program: path.join(__dirname, "pack-program.js") });
    const rows = [];
    for (const { instances, rounds } of SIZES) {
      const time = await measure(stack, packs, instances, rounds);
      rows.push({
        instances,
        ...Object.fromEntries(Object.entries(time).map(([name, seconds]) => [`${name} s`, round(seconds)])),
        "added / awsguard's": round((time["ec2-host"] - time.none) / (time.awsguard - time.none)),
        "whole / empty's": round(time["ec2-host"] / time.empty),
      });
    }
    console.table(rows);
    console.log("Targets: on 1 instance, added / awsguard's at most 0.5; on 200, whole / empty's at most 1.1.");
  } finally {
    await sandbox.stop();
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
