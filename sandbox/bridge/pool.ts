import { toTerraform } from "./convert";
import { type Mapping, mapProviderConfig, mapToken } from "./names";
import { type Fields, openSchemas, type SchemaReader } from "./schema";
import { encode, orThrow, startTerraform, type Terraform } from "./terraform";
import type { Bag } from "./values";

const MAX_IDLE = 4;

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
  readonly terraform: Promise<Terraform>;
  users: number;
}

/** Starting the provider costs more than most runs, so runs with the same configuration share one process. */
export class ProviderPool {
  private readonly schemas: Promise<SchemaReader>;
  private readonly configFields: Promise<Fields>;
  private readonly mappings = new Map<string, Mapping>();
  /** The most recently used comes last. */
  private readonly running = new Map<string, Entry>();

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
  async acquire(settings: Bag, released: AbortSignal): Promise<Terraform> {
    const config = toTerraform(await this.configFields, { ...settings, ...SANDBOXED }, "config");
    released.throwIfAborted();
    const key = JSON.stringify(config);
    const entry = this.running.get(key) ?? this.newEntry(key, config);
    this.running.delete(key);
    this.running.set(key, entry);
    entry.users++;
    released.addEventListener("abort", () => {
      entry.users--;
      this.stopIdle();
    });
    return entry.terraform;
  }

  private newEntry(key: string, config: Bag): Entry {
    const entry = { terraform: this.start(config), users: 0 };
    const forget = (): boolean => this.running.get(key) === entry && this.running.delete(key);
    entry.terraform.then(({ closed }) => closed).then(forget, forget);
    return entry;
  }

  private async start(config: Bag): Promise<Terraform> {
    const terraform = await startTerraform(this.binary);
    try {
      orThrow(await terraform.call("Configure", { terraformVersion: "1.11.0", config: encode(config) }));
      return terraform;
    } catch (error) {
      await terraform.stop();
      throw error;
    }
  }

  private stopIdle(): void {
    const idle = [...this.running].filter(([, { users }]) => users === 0);
    for (const [key, { terraform }] of idle.slice(0, -MAX_IDLE)) {
      this.running.delete(key);
      terraform.then(({ stop }) => stop()).catch(() => {});
    }
  }
}
