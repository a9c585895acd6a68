import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import execa from "execa";
import { onExit } from "signal-exit";
import { Cloud } from "./cloud";
import { awsSettings, NO_PROVIDER_WAITS, pulumiSettings, withoutForeignSettings } from "./environment";
import { type Environment, type Service, startService } from "./processes";
import { STAND_IN_FOLDER } from "./project";
import { Stack, type StackOptions } from "./stack";
import { installTools, PULUMI_AWS_VERSION, type Tools } from "./tools";

export { type ActiveFault, AWS_DELAYS, AwsError, type Call, type CallFilter, type Delays, type Fault } from "./cloud";
export type { Step, Violation } from "./events";
export type { Deployment, DeploymentOptions, RunOptions, RunResult, Stack, StackOptions } from "./stack";
export { MissingToolsError } from "./tools";

export interface SandboxOptions {
  /** Let the provider pause between polls as it does on AWS, 10 to 20 s for each resource. @default false */
  readonly realWaits?: boolean;
  /** Told about slow steps, such as the first install. @default standard error */
  readonly onProgress?: (message: string) => void;
}

/** The real Pulumi engine and AWS provider over a pretend AWS account on loopback. */
export class Sandbox extends Cloud {
  private readonly stacks: Stack[] = [];

  constructor(
    endpoint: string,
    /** The whole environment for a process that should use this sandbox. */
    readonly env: Environment,
    /** Such as "3.259.0". */
    readonly pulumiVersion: string,
    private readonly tools: Tools,
    private readonly folder: string,
    private readonly release: () => Promise<void>,
  ) {
    super(endpoint);
  }

  pulumiIsAtLeast(version: string): boolean {
    return this.pulumiVersion.localeCompare(version, "en", { numeric: true }) >= 0;
  }

  /** Makes an empty stack with a state folder of its own. Nothing is written beside the program. */
  async stack(options: StackOptions): Promise<Stack> {
    const folder = fs.mkdtempSync(path.join(this.folder, "stack-"));
    const stack = new Stack(options.name ?? `stack${this.stacks.length + 1}`, folder, this.tools, this.env);
    this.stacks.push(stack);
    await stack.initialise(options);
    return stack;
  }

  /** Ends every process of the sandbox and deletes its state. */
  async stop(): Promise<void> {
    await Promise.all(this.stacks.map((stack) => stack.kill()));
    await this.release();
  }
}

export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const tools = await installTools(options.onProgress ?? console.error);
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ec2-host-")));
  const removeFolder = (): void => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  const forgetExit = onExit(removeFolder);
  const services: Service[] = [];
  const start = async (command: string[], env: Environment): Promise<string> => {
    const service = await startService(command, env, (text) => process.stderr.write(text));
    services.push(service);
    return service.greeting;
  };
  const release = async (): Promise<void> => {
    await Promise.all(services.map((service) => service.stop()));
    removeFolder();
    forgetExit();
  };

  try {
    const inherited = withoutForeignSettings(process.env);
    const endpoint = await start([tools.python, "-s", "-m", "fake_aws"], { ...inherited, PYTHONPATH: __dirname });
    const env: Environment = {
      ...inherited,
      ...awsSettings(endpoint),
      ...pulumiSettings(folder, endpoint),
      ...(options.realWaits ? {} : NO_PROVIDER_WAITS),
    };
    fs.mkdirSync(path.join(folder, "home"));
    if (tools.pluginFolder) fs.symlinkSync(tools.pluginFolder, path.join(folder, "home", "plugins"));
    if (tools.terraformProvider) {
      const server = [process.execPath, "--require", require.resolve("tsx/cjs"), require.resolve("./plugins/server")];
      const serverEnv = { ...env, TMPDIR: os.tmpdir() }; // where tsx keeps its cache
      env.SANDBOX_PLUGIN_PORT = await start([...server, tools.terraformProvider, folder], serverEnv);
    }
    if (tools.terraformProvider && tools.hasLanguageHosts) {
      // For commands that run outside a stack's project. Pulumi's own hosts must come before the stand-ins for them.
      env.PATH = [env.PATH, path.dirname(tools.pulumi), STAND_IN_FOLDER].join(path.delimiter);
      // `pulumi package add` downloads each plugin that a package needs, unless it is installed.
      const installed = path.join(folder, "home", "plugins", `resource-aws-v${PULUMI_AWS_VERSION}`);
      fs.cpSync(STAND_IN_FOLDER, installed, { recursive: true });
    }
    const { stdout } = await execa(tools.pulumi, ["version"], { env, extendEnv: false });
    return new Sandbox(endpoint, env, stdout.replace(/^v/, ""), tools, folder, release);
  } catch (error) {
    await release();
    throw error;
  }
}
