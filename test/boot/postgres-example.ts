import fs from "node:fs";
import path from "node:path";
import type { Deployment, Stack } from "../../sandbox";
import { type Address, type GuestSandbox, startGuestSandbox } from "../../sandbox/guest";
import { PASSWORD } from "./postgres-client";

const EXAMPLE = path.join(__dirname, "../../examples/postgres");
/** QEMU shows every client on loopback to its guest as 10.0.2.2. */
const CLIENTS = "10.0.2.0/24";

export function startPostgresSandbox(): Promise<GuestSandbox> {
  return startGuestSandbox("trixie", { packages: ["cron", "postgresql-17"] });
}

/** A copy of today's example that runs on what `packageAt` built, without the arguments which that release lacks. */
export function exampleOn(entryPoint: string, unknownArguments: readonly string[]): string {
  // Inside a package's folder, its name resolves to that package.
  const folder = fs.mkdtempSync(path.join(path.dirname(entryPoint), "postgres-"));
  fs.cpSync(EXAMPLE, folder, { recursive: true });
  const file = path.join(folder, "index.ts");
  const isKnown = (line: string) => !unknownArguments.some((name) => line.trimStart().startsWith(`${name}:`));
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").split("\n").filter(isKnown).join("\n"));
  return folder;
}

/** A stack of examples/postgres, which must be the only one in its sandbox. */
export class PostgresExample {
  private revision = 1;

  static async create(lab: GuestSandbox, program = EXAMPLE): Promise<PostgresExample> {
    const { Subnets } = await lab.sandbox.aws("ec2", "describe_subnets");
    const stack = await lab.sandbox.stack({ program, config: { subnetId: Subnets[0].SubnetId, clientCidr: CLIENTS } });
    await stack.setConfig("appPassword", PASSWORD, { secret: true });
    return new PostgresExample(lab, stack);
  }

  private constructor(
    private readonly lab: GuestSandbox,
    readonly stack: Stack,
  ) {}

  async tryUp(): Promise<Deployment> {
    const { broken } = this.lab.fleet;
    const onOutput = process.env.EC2_HOST_SHOW_UP ? (chunk: string) => process.stdout.write(chunk) : undefined;
    const update = await this.stack.up({ skipPreview: true, signal: broken, onOutput });
    broken.throwIfAborted();
    return update;
  }

  async up(): Promise<Deployment> {
    const update = await this.tryUp();
    if (update.code !== 0) throw new Error(`pulumi up failed:\n${update.output}`);
    return update;
  }

  /** Changes the user data, so that the next `up` replaces the host. */
  async edit(): Promise<void> {
    await this.stack.setConfig("revision", ++this.revision);
  }

  /** The example has no fixed address, so its clients follow the data volume. */
  async address(): Promise<Address> {
    const { resources } = (await this.stack.export()).deployment;
    return { volumeId: resources.find(({ urn }: { urn: string }) => urn.endsWith("::db-volume-data")).id };
  }
}
