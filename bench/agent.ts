/** Both ends' own code under load: many hosts reporting through SSM's rate limits, and one host shipping logs. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import execa from "execa";
import type { WatchedHost } from "../components/agent/explain";
import { decodeReport, NO_REPORT } from "../components/agent/protocol";
import { type Monitor, waitForHost } from "../components/agent/wait";
import { PYTHON_ENV, python39 } from "../test/agent/python";

const WRITES_PER_SECOND = 3;
const READS_PER_SECOND = 40;
const LOGS_LATENCY_MS = 30;
const LOG_MB = 20;
const TARGET_MB_PER_SECOND = 1;

const now = (): number => Date.now() / 1000;
const round = (value: number): number => Number(value.toFixed(2));

/** A token bucket that holds one second's worth. */
function rateLimit(perSecond: number): () => boolean {
  let [tokens, last] = [perSecond, now()];
  return () => {
    [tokens, last] = [Math.min(perSecond, tokens + (now() - last) * perSecond), now()];
    return tokens >= 1 && tokens-- > 0;
  };
}

class MockAws {
  readonly parameters = new Map<string, string>();
  readonly mayRead = rateLimit(READS_PER_SECOND);
  readonly mayWrite = rateLimit(WRITES_PER_SECOND);
  throttledWrites = 0;
  events = 0;

  /** Runs a job of agent_load.py against this mock, and gives what it printed last. */
  async serve(...job: (string | number)[]): Promise<Record<"seconds" | "cpuSeconds" | "peakMB", number>> {
    const python = await python39();
    const server = createServer(async (request, response) => {
      const body = await this.answer(request);
      response.writeHead(body ? 200 : 400).end(body ?? '{"__type":"ThrottlingException"}');
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const env = { ...PYTHON_ENV, AWS_ENDPOINT_URL: url, AWS_EC2_METADATA_SERVICE_ENDPOINT: url };
    const args = ["-S", path.join(__dirname, "agent_load.py"), ...job.map(String)];
    const { stdout } = await execa(python, args, { env }).finally(() => server.close());
    return JSON.parse(stdout.slice(stdout.lastIndexOf("\n") + 1));
  }

  private async answer(request: IncomingMessage): Promise<string | undefined> {
    if (request.url?.endsWith("credentials/mock")) return '{"AccessKeyId":"a","SecretAccessKey":"b","Token":"c"}';
    if (request.method !== "POST") return "mock";
    const { Name, Value, logEvents } = JSON.parse(await text(request));
    if (logEvents) {
      this.events += logEvents.length;
      return sleep(LOGS_LATENCY_MS, "{}");
    }
    if (!Value) return this.mayRead() ? JSON.stringify({ Parameter: { Value: NO_REPORT } }) : undefined;
    if (this.mayWrite()) return this.parameters.set(Name, Value) && "{}";
    this.throttledWrites++;
    return undefined;
  }
}

function monitorOf(aws: MockAws, name: string): Monitor {
  return {
    async read() {
      if (!aws.mayRead()) throw new Error("ThrottlingException");
      return decodeReport(aws.parameters.get(name) ?? NO_REPORT);
    },
    state: async () => "running",
    print() {},
    status() {},
    warn() {},
    fail({ message }) {
      throw new Error(message);
    },
    now,
    sleep: (seconds) => sleep(seconds * 1000),
  };
}

/** The floor is the time that the write limit takes to pass one verdict for each host. */
async function verdicts(hosts: number, bootSeconds: number): Promise<object> {
  const aws = new MockAws();
  const about = { instanceType: "t3.small", partLabels: {}, bootTimeoutMinutes: 15 } as WatchedHost;
  const waits = Array.from({ length: hosts }, async (_, index) => {
    const { ended } = await waitForHost(monitorOf(aws, `host-${index}`), about, "hash", undefined);
    return now() - Number(ended);
  });
  const [delays] = await Promise.all([Promise.all(waits), aws.serve("boot", hosts, bootSeconds)]);
  delays.sort((a, b) => a - b);
  const [worst, floor] = [Math.max(...delays), hosts / WRITES_PER_SECOND];
  return {
    hosts,
    verdicts: delays.length,
    "median delay, s": round(delays[hosts >> 1] as number),
    "worst, s": round(worst),
    "floor, s": round(floor),
    "worst / floor": round(worst / floor),
    "throttled writes": aws.throttledWrites,
  };
}

async function throughput(lineBytes: number): Promise<object> {
  const aws = new MockAws();
  const { seconds, cpuSeconds, peakMB } = await aws.serve("ship", LOG_MB, lineBytes);
  if (aws.events < (LOG_MB * 1e6) / lineBytes) throw new Error(`Only ${aws.events} events arrived.`);
  return {
    "line bytes": lineBytes,
    "MB/s": round(LOG_MB / seconds),
    "MB/s / target": round(LOG_MB / seconds / TARGET_MB_PER_SECOND),
    "CPU ms per MB": round((cpuSeconds * 1000) / LOG_MB),
    "peak memory, MB": round(peakMB),
  };
}

async function main(): Promise<void> {
  await python39();
  console.log(
    `From the end of each boot to its verdict, at ${WRITES_PER_SECOND} writes and ${READS_PER_SECOND} reads a second:`,
  );
  console.table([await verdicts(5, 10), await verdicts(100, 45)]);
  console.log(`Shipping ${LOG_MB} MB with five secrets to mask, at ${LOGS_LATENCY_MS} ms a call, without TLS:`);
  console.table([await throughput(40), await throughput(200), await throughput(1_000_000)]);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
