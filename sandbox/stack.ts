import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import type { Json } from "./cloud";
import { type Events, parseEventLog } from "./events";
import { type Environment, spawnTethered } from "./processes";
import { standIns, writeProject } from "./project";
import type { Tools } from "./tools";

export interface StackOptions {
  /** A folder with a Pulumi.yaml, or one .js or .ts file. */
  readonly program: string;
  /** @default a name that no other stack of this sandbox has */
  readonly name?: string;
  /** @default the name in Pulumi.yaml, or "project" for a file */
  readonly project?: string;
  /** Plain configuration to start with. Values that are not text are stored as JSON. */
  readonly config?: Record<string, unknown>;
}

export interface RunOptions {
  /** Added to the environment of the engine and the program. `PATH` picks the program's Node. */
  readonly env?: Environment;
  readonly onOutput?: (chunk: string) => void;
  /** Aborting kills the engine outright. Its lock is then removed, as `pulumi cancel` would. */
  readonly signal?: AbortSignal;
}

export interface RunResult {
  /** 137 if the engine was killed. */
  readonly code: number;
  /** Standard output and standard error together. */
  readonly output: string;
  readonly stdout: string;
}

export interface DeploymentOptions extends RunOptions {
  /** @default false */
  readonly skipPreview?: boolean;
  /** The folder of a policy pack. */
  readonly policyPack?: string;
  readonly args?: string[];
}

export type Deployment = RunResult & Events;

const KILLED = 137;

/** One stack of a sandbox. A run that fails is returned, never thrown. */
export class Stack {
  readonly env: Environment;
  private readonly engines = new Set<ChildProcess>();
  private deployments = 0;

  constructor(
    readonly name: string,
    /** Holds the project file, the configuration and the state. */
    readonly folder: string,
    private readonly tools: Tools,
    sandboxEnv: Environment,
  ) {
    // The provider puts this in the User-Agent of its calls, which is how the sandbox tells stacks apart.
    // The backend writes its metadata files in place, so a killed engine could leave one empty.
    this.env = {
      ...sandboxEnv,
      PULUMI_BACKEND_URL: `file://${folder}?metadata=skip`,
      TF_APPEND_USER_AGENT: `sandbox-stack/${name}`,
    };
  }

  async initialise({ program, project, config = {} }: StackOptions): Promise<void> {
    writeProject(this.folder, program, project, standIns(this.tools));
    await this.query(["stack", "init", this.name, "--secrets-provider", "hashivault://sandbox"]);
    const pairs = Object.entries(config).flatMap(([key, value]) => ["--plaintext", `${key}=${asText(value)}`]);
    if (pairs.length > 0) await this.query(["config", "set-all", ...pairs]);
  }

  /** Runs `pulumi` with these arguments on this stack. */
  async run(args: string[], { env: extra, onOutput, signal }: RunOptions = {}): Promise<RunResult> {
    const env = { ...this.env, ...extra };
    const engine = spawnTethered([this.tools.pulumi, "--non-interactive", "--color=never", ...args], env, this.folder);
    const kill = (): void => void engine.kill("SIGKILL");
    this.engines.add(engine);
    signal?.addEventListener("abort", kill);
    if (signal?.aborted) kill();

    let output = "";
    let stdout = "";
    const record = (chunk: string): void => {
      output += chunk;
      onOutput?.(chunk);
    };
    engine.stderr.setEncoding("utf8").on("data", record);
    engine.stdout.setEncoding("utf8").on("data", (text: string) => {
      stdout += text;
      record(text);
    });

    const [code] = await once(engine, "close");
    this.engines.delete(engine);
    signal?.removeEventListener("abort", kill);
    if (code === null) fs.rmSync(path.join(this.folder, ".pulumi", "locks"), { recursive: true, force: true });
    return { code: code ?? KILLED, output, stdout };
  }

  preview(options: Omit<DeploymentOptions, "skipPreview"> = {}): Promise<Deployment> {
    return this.deploy(["preview"], options);
  }

  /** The steps are those of the update, or those of its preview if that failed. */
  up(options: DeploymentOptions = {}): Promise<Deployment> {
    return this.deploy(["up", "--yes"], options);
  }

  refresh(options: DeploymentOptions = {}): Promise<Deployment> {
    return this.deploy(["refresh", "--yes"], { skipPreview: true, ...options });
  }

  destroy(options: DeploymentOptions = {}): Promise<Deployment> {
    return this.deploy(["destroy", "--yes"], options);
  }

  /** The stack's outputs, with secrets in the clear. */
  async outputs(): Promise<Record<string, Json>> {
    return JSON.parse(await this.query(["stack", "output", "--json", "--show-secrets"]));
  }

  /** What `pulumi stack export` prints; the resources are in `deployment.resources`. */
  async export({ showSecrets = false } = {}): Promise<Json> {
    return JSON.parse(await this.query(["stack", "export", `--show-secrets=${showSecrets}`]));
  }

  /** A value that is not text is stored as JSON, which `config.getObject` reads. */
  async setConfig(key: string, value: unknown, { secret = false } = {}): Promise<void> {
    await this.query(["config", "set", secret ? "--secret" : "--plaintext", "--", key, asText(value)]);
  }

  /** Kills the engines that are running on this stack. */
  async kill(): Promise<void> {
    await Promise.all([...this.engines].map((engine) => engine.kill("SIGKILL") && once(engine, "close")));
  }

  private async deploy(command: string[], options: DeploymentOptions): Promise<Deployment> {
    const log = path.join(this.folder, `events-${++this.deployments}.jsonl`);
    fs.writeFileSync(log, "");
    const args = [
      ...command,
      `--event-log=${log}`,
      ...(options.skipPreview ? ["--skip-preview"] : []),
      ...(options.policyPack ? [`--policy-pack=${path.resolve(options.policyPack)}`] : []),
      ...(options.args ?? []),
    ];
    const result = await this.run(args, options);
    return { ...result, ...parseEventLog(fs.readFileSync(log, "utf8")) };
  }

  /** For commands that fail only if the sandbox is misused. */
  private async query(args: string[]): Promise<string> {
    const { code, output, stdout } = await this.run(args);
    if (code !== 0) throw new Error(`pulumi ${args.slice(0, 2).join(" ")} failed:\n${output}`);
    return stdout;
  }
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
