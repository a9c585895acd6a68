import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "pg";
import { type Address, type Fleet, until } from "../../sandbox/guest";

export const PASSWORD = "a made-up password";

const PAUSE_MS = 100;
const RETRY_MS = 500;
/** A shorter gap between two answers is only a slow answer. */
const SILENCE_MS = 2000;
/** Long, because a guest that shares its core with others can be slow without being down. */
const PATIENCE_MS = 20_000;

/** A row that the server said it had committed. */
export interface Acknowledgement {
  readonly row: number;
  readonly instanceId: string;
  /** In milliseconds of `performance.now()`. */
  readonly at: number;
}

interface Connection {
  readonly client: Client;
  readonly instanceId: string;
}

/** Writes numbered rows to whoever has the address, one after another, and connects again after any error. */
export class Writer {
  readonly acknowledged: Acknowledgement[] = [];

  private readonly writing: Promise<void>;
  private lastRow = 0;
  private lastError: unknown;
  private stopping = false;

  /** Makes the table, and returns once the first row is in it. */
  static async start(fleet: Fleet, address: Address): Promise<Writer> {
    await queryOnce(fleet, address, "CREATE TABLE numbers (n integer PRIMARY KEY)");
    const writer = new Writer(fleet, address);
    await writer.answered().catch(async (error) => {
      await writer.stop();
      throw error;
    });
    return writer;
  }

  private constructor(
    private readonly fleet: Fleet,
    private readonly address: Address,
  ) {
    this.writing = this.keepWriting();
  }

  /** Waits for a row that is acknowledged after this call. */
  answered(seconds = 300): Promise<Acknowledgement> {
    const count = this.acknowledged.length;
    return until("an answer from PostgreSQL", () => this.acknowledged[count], seconds).catch((error) => {
      throw new Error(`${error.message} The last error was: ${this.lastError}`);
    });
  }

  /** The instances that have answered, in order. One that served, gave way and served again is there twice. */
  servers(): string[] {
    return this.acknowledged.map(({ instanceId }) => instanceId).filter((id, index, ids) => id !== ids[index - 1]);
  }

  /** The sum of the silences after the answer `since`. A take-back can cause more than one. */
  silentSeconds(since: Acknowledgement): number {
    const times = this.acknowledged.map(({ at }) => at).filter((at) => at >= since.at);
    const gaps = times.map((at, index) => at - (times[index - 1] ?? at));
    return gaps.filter((gap) => gap > SILENCE_MS).reduce((sum, gap) => sum + gap, 0) / 1000;
  }

  /** The acknowledged rows that the database does not have. */
  async lostRows(): Promise<number[]> {
    const expected = this.acknowledged.map(({ row }) => row);
    const stored = await queryOnce<{ n: number }>(this.fleet, this.address, "SELECT n FROM numbers");
    const found = new Set(stored.map(({ n }) => n));
    return expected.filter((row) => !found.has(row));
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await this.writing;
  }

  private async keepWriting(): Promise<void> {
    while (!this.stopping) {
      await withConnection(this.fleet, this.address, (connection) => this.writeTo(connection)).catch((error) => {
        this.lastError = error;
        return sleep(RETRY_MS);
      });
    }
  }

  private async writeTo({ client, instanceId }: Connection): Promise<void> {
    while (!this.stopping) {
      // A row that got no answer may have been committed, so no number is used twice.
      const row = ++this.lastRow;
      await client.query("INSERT INTO numbers VALUES ($1)", [row]);
      this.acknowledged.push({ row, instanceId, at: performance.now() });
      await sleep(PAUSE_MS);
    }
  }
}

export function queryOnce<Row extends object>(fleet: Fleet, address: Address, sql: string): Promise<Row[]> {
  return withConnection(fleet, address, async ({ client }) => (await client.query(sql)).rows);
}

async function withConnection<T>(fleet: Fleet, address: Address, use: (connection: Connection) => Promise<T>) {
  const guest = await fleet.serving(address);
  if (!guest) throw new Error(`No guest has ${JSON.stringify(address)}.`);
  const client = new Client({
    host: "127.0.0.1",
    port: await guest.forward(5432),
    database: "app",
    user: "app",
    password: PASSWORD,
    ssl: false,
    connectionTimeoutMillis: PATIENCE_MS,
    query_timeout: PATIENCE_MS,
  });
  // A connection that breaks while idle fails its next query, which is where it is handled.
  client.on("error", () => {});
  try {
    await client.connect();
    return await use({ client, instanceId: guest.identity.instanceId });
  } finally {
    // Not awaited: a server that hangs would not say goodbye.
    client.end().catch(() => {});
  }
}
