import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";

/** The machine went off, or rebooted, before it answered. */
export class MachineOff extends Error {
  constructor() {
    super("The guest went off before it answered.");
  }
}

/** Lines out and in over one socket, where each request has an id and answers come in any order. */
abstract class Channel<Answer> {
  private readonly waiting = new Map<number, { resolve(answer: Answer): void; reject(error: Error): void }>();
  private lastId = 0;
  readonly closed: Promise<void>;

  constructor(private readonly socket: Duplex) {
    createInterface({ input: socket })
      .on("line", (line) => this.receive(line))
      .on("error", () => socket.destroy());
    this.closed = new Promise((resolve) => socket.on("close", resolve)).then(() => {
      for (const { reject } of this.waiting.values()) reject(new MachineOff());
    });
  }

  protected abstract receive(line: string): void;

  protected request(line: (id: number) => string): Promise<Answer> {
    if (this.socket.destroyed) return Promise.reject(new MachineOff());
    return new Promise((resolve, reject) => {
      this.waiting.set(++this.lastId, { resolve, reject });
      this.socket.write(`${line(this.lastId)}\n`);
    });
  }

  protected answer(id: number, answer: Answer): void {
    this.waiting.get(id)?.resolve(answer);
    this.waiting.delete(id);
  }
}

/** QEMU's control protocol, QMP. */
export class Monitor extends Channel<{ return?: unknown; error?: { desc: string } }> {
  /** Why the machine ended, once it has: "guest-reset" for a reboot. */
  shutdownReason: string | undefined;

  async execute(command: string, args: object = {}): Promise<unknown> {
    const answer = await this.request((id) => JSON.stringify({ id, execute: command, arguments: args }));
    if (answer.error) throw new Error(`QEMU refused ${command}: ${answer.error.desc}`);
    return answer.return;
  }

  protected receive(line: string): void {
    const message = JSON.parse(line);
    if (message.event === "SHUTDOWN") this.shutdownReason = message.data.reason;
    else this.answer(message.id, message);
  }
}

export interface CommandResult {
  readonly exitCode: number;
  /** Standard output and standard error. */
  readonly output: string;
}

/** The other end of the guest's /usr/local/sbin/sandbox-shell. */
export class Shell extends Channel<CommandResult> {
  /** False until the guest listens. */
  ready = false;

  run(command: string): Promise<CommandResult> {
    return this.request((id) => `${id} ${Buffer.from(command).toString("base64")}`);
  }

  protected receive(line: string): void {
    if (line === "ready") {
      this.ready = true;
      return;
    }
    const [id, exitCode, output = ""] = line.split(" ");
    this.answer(Number(id), { exitCode: Number(exitCode), output: Buffer.from(output, "base64").toString() });
  }
}
