/** Times how long a client of examples/postgres gets no answer while its host is replaced. Needs `npm run build`. */
import { AWS_DELAYS } from "../sandbox";
import { assertIntact } from "../test/boot/postgres-checks";
import { Writer } from "../test/boot/postgres-client";
import { copyOfExample, PostgresExample, startPostgresSandbox } from "../test/boot/postgres-example";
import { FORMAT_1, packageAt } from "../test/support/releases";

interface Replacement {
  readonly silentSeconds: number;
  readonly upSeconds: number;
  readonly rows: number;
}

async function main(): Promise<void> {
  // In format 1 the instance is deleted first, as a plain one with volumes is.
  const added = ["readyWhen", "beforeVolumes"];
  const peer = await replace(copyOfExample(added, await packageAt(FORMAT_1)));
  const unchanged = await replace(copyOfExample(added));
  const ours = await replace(copyOfExample());
  const cells = ({ silentSeconds, upSeconds, rows }: Replacement): object => ({
    "no answer, s": Number(silentSeconds.toFixed(1)),
    ratio: Number((silentSeconds / peer.silentSeconds).toFixed(2)),
    "up, s": Number(upSeconds.toFixed(1)),
    "rows, none lost": rows,
  });
  console.table({ [FORMAT_1]: cells(peer), "the same program": cells(unchanged), beforeVolumes: cells(ours) });
  console.log("Assumed delays of AWS, in seconds:", AWS_DELAYS);
}

/** Each version gets a sandbox of its own, so that no idle guest slows the next one down. */
async function replace(program: string): Promise<Replacement> {
  const lab = await startPostgresSandbox({ realWaits: true });
  let writer: Writer | undefined;
  try {
    const example = await PostgresExample.create(lab, program);
    await example.up();
    writer = await Writer.start(lab.fleet, await example.address());
    await example.edit();

    const before = await writer.answered();
    const started = performance.now();
    await example.up();
    const upSeconds = (performance.now() - started) / 1000;
    const after = await writer.answered();

    if (after.instanceId === before.instanceId) throw new Error("The edit did not replace the host.");
    await assertIntact(lab, writer);
    return { silentSeconds: writer.silentSeconds(before), upSeconds, rows: writer.acknowledged.length };
  } finally {
    await writer?.stop();
    await lab.stop();
  }
}

void main();
