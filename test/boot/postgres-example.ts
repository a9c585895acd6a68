import fs from "node:fs";
import path from "node:path";
import type { Deployment, SandboxOptions, Stack } from "../../sandbox";
import { type Address, type GuestSandbox, startGuestSandbox } from "../../sandbox/guest";
import { PASSWORD } from "./postgres-client";

const EXAMPLE = path.join(__dirname, "../../examples/postgres");
/** QEMU shows every client on loopback to its guest as 10.0.2.2. */
const CLIENTS = "10.0.2.0/24";

export function startPostgresSandbox(options: SandboxOptions = {}): Promise<GuestSandbox> {
  return startGuestSandbox("trixie", { ...options, packages: ["cron", "postgresql-17"] });
}

const WORKING_TREE = path.join(__dirname, "../../dist/index.js");

/** A copy of today's example without some arguments, for the working tree or for what `packageAt` built. */
export function copyOfExample(without: readonly string[] = [], entryPoint = WORKING_TREE): string {
  // Inside a package's folder, its name resolves to that package.
  const parent = path.join(entryPoint, "../../.examples");
  fs.mkdirSync(parent, { recursive: true });
  const folder = fs.mkdtempSync(path.join(parent, "postgres-"));
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  fs.cpSync(EXAMPLE, folder, { recursive: true });
  const file = path.join(folder, "index.ts");
  const remove = (text: string, name: string) => text.replace(new RegExp(`${name}: (?:true|"\\w+"),?`), "");
  fs.writeFileSync(file, without.reduce(remove, fs.readFileSync(file, "utf8")));
  return folder;
}

/** A stack of examples/postgres, which must be the only one in its sandbox. */
export class PostgresExample {
  private revision = 1;

  static async create(lab: GuestSandbox, program = copyOfExample()): Promise<PostgresExample> {
    const { Subnets } = await lab.sandbox.aws("ec2", "describe_subnets");
    const stack = await lab.sandbox.stack({ program, config: { subnetId: Subnets[0].SubnetId, clientCidr: CLIENTS } });
    await stack.setConfig("appPassword", PASSWORD, { secret: true });
    return new PostgresExample(lab, stack, program);
  }

  private constructor(
    private readonly lab: GuestSandbox,
    readonly stack: Stack,
    private readonly folder: string,
  ) {}

  async tryUp(killer = new AbortController().signal): Promise<Deployment> {
    const { broken } = this.lab.fleet;
    const onOutput = process.env.EC2_HOST_SHOW_UP ? (chunk: string) => process.stdout.write(chunk) : undefined;
    const update = await this.stack.up({ skipPreview: true, signal: AbortSignal.any([broken, killer]), onOutput });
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

  /** Makes a file of the example as it is in the repository, with this text at its end. */
  append(name: string, text: string): void {
    fs.writeFileSync(path.join(this.folder, name), fs.readFileSync(path.join(EXAMPLE, name), "utf8") + text);
  }

  /** The example has no fixed address, so its clients follow the data volume. */
  async address(): Promise<Address> {
    const { resources } = (await this.stack.export()).deployment;
    return { volumeId: resources.find(({ urn }: { urn: string }) => urn.endsWith("::db-volume-data")).id };
  }
}
