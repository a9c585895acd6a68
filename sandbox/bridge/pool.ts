import { toTerraform } from "./convert";
import { type Mapping, mapProviderConfig, mapToken } from "./names";
import { type Fields, openSchemas, type SchemaReader } from "./schema";
import { encode, orThrow, startTerraform, type Terraform } from "./terraform";
import type { Bag } from "./values";

const MAX_IDLE = 6;

/** Whatever a program says about these, the provider talks to the sandbox with the sandbox's credentials. */
const SANDBOXED: Bag = {
  ...Object.fromEntries(
    [
      ...["endpoints", "profile", "sharedConfigFiles", "sharedCredentialsFiles", "ec2MetadataServiceEndpoint"],
      ...["httpProxy", "httpsProxy", "noProxy", "useFipsEndpoint", "useDualstackEndpoint"],
    ].map((name) => [name, null]),
  ),
  skipMetadataApiCheck: true,
};

interface Entry {
  readonly key: string;
  terraform: Promise<Terraform>;
  userAgent?: string;
  users: number;
}

/**
 * Starting the provider costs more than most runs, so its processes are used again. A lookup can name its stack only
 * through the process's configuration, so each process serves one stack at a time.
 */
export class ProviderPool {
  private readonly schemas: Promise<SchemaReader>;
  private readonly configFields: Promise<Fields>;
  private readonly mappings = new Map<string, Mapping>();
  /** The most recently used comes last. */
  private readonly running = new Set<Entry>();

  constructor(private readonly binary: string) {
    this.schemas = openSchemas(binary);
    this.configFields = this.schemas.then((read) => mapProviderConfig(read("provider") as Fields));
  }

  async mapping(token: string): Promise<Mapping> {
    const read = await this.schemas;
    if (!this.mappings.has(token)) this.mappings.set(token, mapToken(token, read));
    return this.mappings.get(token) as Mapping;
  }

  /** A provider with these settings, which stays up at least until `released`. */
  async acquire(settings: Bag, userAgent: string, released: AbortSignal): Promise<Terraform> {
    const config = toTerraform(await this.configFields, { ...settings, ...SANDBOXED }, "config");
    released.throwIfAborted();
    const key = JSON.stringify(config);
    const alike = [...this.running].filter((entry) => entry.key === key);
    const entry =
      alike.find((each) => each.userAgent === userAgent) ?? alike.find(({ users }) => users === 0) ?? this.start(key);
    if (entry.userAgent !== userAgent) {
      entry.userAgent = userAgent;
      entry.terraform = configure(entry.terraform, { ...config, user_agent: userAgent ? [userAgent] : null });
      const forget = (): boolean => this.running.delete(entry);
      entry.terraform.then(({ closed }) => closed).then(forget, forget);
    }
    this.running.delete(entry);
    this.running.add(entry);
    entry.users++;
    released.addEventListener("abort", () => {
      entry.users--;
      this.stopIdle();
    });
    return entry.terraform;
  }

  private start(key: string): Entry {
    return { key, terraform: startTerraform(this.binary), users: 0 };
  }

  private stopIdle(): void {
    const idle = [...this.running].filter(({ users }) => users === 0);
    for (const entry of idle.slice(0, -MAX_IDLE)) {
      this.running.delete(entry);
      entry.terraform.then(({ stop }) => stop()).catch(() => {});
    }
  }
}

async function configure(starting: Promise<Terraform>, config: Bag): Promise<Terraform> {
  const terraform = await starting;
  try {
    orThrow(await terraform.call("Configure", { terraformVersion: "1.11.0", config: encode(config) }));
    return terraform;
  } catch (error) {
    await terraform.stop();
    throw error;
  }
}
