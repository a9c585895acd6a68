/** Times a preview and an `up` with no changes, through Ec2Host and with the very same resources declared by hand. */
import { writeFileSync } from "node:fs";
import path from "node:path";
import { type Deployment, type Sandbox, startSandbox } from "../sandbox";

const HOST_COUNTS = (process.argv[2] ?? "1,10,100").split(",").map(Number);

function succeeded(run: Deployment): Deployment {
  if (run.code !== 0) throw new Error(run.output);
  return run;
}

async function seconds(run: () => Promise<Deployment>): Promise<number> {
  const start = performance.now();
  const { changes, output } = succeeded(await run());
  if (changes.length > 0) throw new Error(`The two programs do not declare the same resources:\n${output}`);
  return (performance.now() - start) / 1000;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

async function compare(sandbox: Sandbox, subnetId: string, hosts: number): Promise<object[]> {
  const stack = await sandbox.stack({ program: path.join(__dirname, "host-program.js") });
  const env = { HOSTS: String(hosts), SUBNET_ID: subnetId };
  // Writing the whole state after each step would take most of the time, on both sides alike.
  const quick = { ...env, PULUMI_SKIP_CHECKPOINTS: "true", PULUMI_EXPERIMENTAL: "true" };
  succeeded(await stack.up({ skipPreview: true, env: quick }));
  const BY_HAND = path.join(stack.folder, "export.json");
  writeFileSync(BY_HAND, JSON.stringify(await stack.export({ showSecrets: true })));

  const commands = {
    preview: (extra: object) => stack.preview({ env: { ...env, ...extra } }),
    up: (extra: object) => stack.up({ skipPreview: true, env: { ...quick, ...extra } }),
  };
  const rows = [];
  for (const [command, run] of Object.entries(commands)) {
    const ours: number[] = [];
    const theirs: number[] = [];
    for (let round = 0; round < (hosts < 10 ? 7 : hosts < 100 ? 3 : 1); round++) {
      theirs.push(await seconds(() => run({ BY_HAND })));
      ours.push(await seconds(() => run({})));
    }
    const [component, byHand] = [median(ours), median(theirs)];
    const figures = {
      "Ec2Host s": component,
      "by hand s": byHand,
      ratio: component / byHand,
      "s a host": component / hosts,
    };
    rows.push({
      hosts,
      command,
      ...Object.fromEntries(Object.entries(figures).map(([key, n]) => [key, +n.toFixed(2)])),
    });
  }
  return rows;
}

async function main(): Promise<void> {
  const sandbox = await startSandbox();
  try {
    const { Vpc } = await sandbox.aws("ec2", "create_vpc", { CidrBlock: "10.0.0.0/16" });
    const { Subnet } = await sandbox.aws("ec2", "create_subnet", { VpcId: Vpc.VpcId, CidrBlock: "10.0.0.0/20" });
    const rows = [];
    for (const hosts of HOST_COUNTS) rows.push(...(await compare(sandbox, Subnet.SubnetId, hosts)));
    console.table(rows);
  } finally {
    await sandbox.stop();
  }
}

void main();
