import assert from "node:assert/strict";
import { type Address, type GuestSandbox, until } from "../../sandbox/guest";
import { unlessOff } from "../../sandbox/guest/guest";
import { assertIntact, recoveries, VolumeWatch } from "./postgres-checks";
import { queryOnce, Writer } from "./postgres-client";
import { PostgresExample, startPostgresSandbox } from "./postgres-example";

describe("examples/postgres, while a client writes", function () {
  let lab: GuestSandbox;
  let example: PostgresExample;
  let address: Address;
  let volumes: VolumeWatch;
  let writer: Writer;
  const serving = () => lab.fleet.serving(address);

  this.timeout(20 * 60_000);
  before(async () => {
    lab = await startPostgresSandbox();
    volumes = new VolumeWatch(lab);
    example = await PostgresExample.create(lab);
  });
  afterEach("the story so far", function () {
    if (this.currentTest?.state === "failed") throw new Error("The steps after the failed one were not run.");
  });
  after(async () => {
    volumes?.stop();
    await writer?.stop();
    await lab?.stop();
  });

  it("boots, and answers as soon as up ends", async () => {
    await example.up();
    address = await example.address();
    writer = await Writer.start(lab.fleet, address);
    assert.match((await example.stack.outputs()).version, /^17\./);
    const guest = await serving();
    assert.equal(await guest.run("readlink /srv/postgres/data/17/pg_wal"), "/srv/postgres/wal/17");
    assert.equal(await guest.run("systemctl is-active cron"), "active");
  });

  it("is replaced with no row lost, nothing to recover, and one guest at a time on each volume", async () => {
    const before = await writer.answered();
    await example.edit();
    await example.up();
    const after = await writer.answered();

    assert.notEqual(after.instanceId, before.instanceId);
    assert.deepEqual(writer.servers(), [before.instanceId, after.instanceId]);
    await assertIntact(lab, writer);
    assert.equal(volumes.holders.size, 3);
    await volumes.assertPassedThrough(writer.servers());
    console.log(
      `      ${writer.acknowledged.length} rows, and ${writer.silentSeconds(before).toFixed(0)} s of silence`,
    );
  });

  it("dumps the database with the command that cron runs", async () => {
    const guest = await serving();
    await guest.run(`runuser -u postgres -- sh -c "$(cut -d ' ' -f 7- /etc/cron.d/postgres-dump)"`);
    assert.match(await guest.run("pg_restore --list /srv/postgres/dumps/app.dump"), /TABLE DATA public numbers/);
  });

  it("comes back from a crash with every row, and the check for recovery notices", async () => {
    const guest = await serving();
    const { boots } = guest;
    await unlessOff(guest.run("sync -f /; echo b >/proc/sysrq-trigger"));
    await until("the next boot", () => guest.boots > boots);
    await writer.answered();
    assert.deepEqual(await writer.lostRows(), []);
    assert.deepEqual(await recoveries(guest), [
      "/srv/postgres/data",
      "/srv/postgres/dumps",
      "/srv/postgres/wal",
      "PostgreSQL",
    ]);
  });

  it("is found by an Elastic IP while it has one", async () => {
    const { aws } = lab.sandbox;
    const guest = await serving();
    const { AllocationId, PublicIp: elasticIp } = await aws("ec2", "allocate_address", { Domain: "vpc" });
    assert.equal(await lab.fleet.serving({ elasticIp }), undefined);
    await aws("ec2", "associate_address", { AllocationId, InstanceId: guest.identity.instanceId });
    assert.deepEqual(await queryOnce(lab.fleet, { elasticIp }, "SELECT 1 AS n"), [{ n: 1 }]);
  });

  it("has a check for lost rows that notices one", async () => {
    const [{ row }] = writer.acknowledged;
    await queryOnce(lab.fleet, address, `DELETE FROM numbers WHERE n = ${row}`);
    assert.deepEqual(await writer.lostRows(), [row]);
  });
});
