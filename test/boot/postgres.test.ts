import assert from "node:assert/strict";
import { type Address, type GuestSandbox, until } from "../../sandbox/guest";
import { unlessOff } from "../../sandbox/guest/guest";
import { failed } from "../support/engine";
import { instanceStates } from "./harness";
import { assertIntact, recoveries, VolumeWatch } from "./postgres-checks";
import { queryOnce, Writer } from "./postgres-client";
import { PostgresExample, startPostgresSandbox } from "./postgres-example";

describe("examples/postgres, while a client writes", function () {
  let lab: GuestSandbox;
  let example: PostgresExample;
  let address: Address;
  let volumes: VolumeWatch;
  let writer: Writer;
  const servers = [];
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

  /** Requires `servers`, and no others, to have answered and to have had the volumes, in that order. */
  async function assertHistory(before) {
    await assertIntact(lab, writer);
    assert.deepEqual(writer.servers(), servers);
    await volumes.assertPassedThrough(servers);
    const silence = writer.silentSeconds(before);
    console.log(`      ${writer.acknowledged.length} rows, and ${silence.toFixed(0)} s of silence`);
  }
  const movesOf = async (caller) =>
    (await lab.sandbox.calls({ caller, dryRun: false }))
      .filter(({ service, action, status }) => service === "ec2" && !action.startsWith("Describe") && status === 200)
      .map(({ action }) => action)
      .filter((action, index, all) => action !== all[index - 1]);
  const newest = async () =>
    (await lab.sandbox.calls({ action: "CreateDocument" })).at(-1).params.Name.match(/i-\w+$/)[0];

  it("is handed over with no row lost, nothing to recover, and one guest at a time on each volume", async () => {
    const before = await writer.answered();
    await example.edit();
    await example.up();
    const successor = await newest();
    servers.push(before.instanceId, successor);
    await assertHistory(before);
    assert.equal(volumes.holders.size, 3);
    assert.deepEqual(await movesOf(successor), ["StopInstances", "DetachVolume", "AttachVolume"]);
    const denied = (await lab.sandbox.calls({ caller: successor })).filter(
      ({ service, status }) => service === "ec2" && status !== 200,
    );
    assert.ok(
      denied.some(({ params }) => !params.DryRun),
      "The rights did not arrive late.",
    );
    assert.equal((await instanceStates(lab))[before.instanceId], "terminated");
  });

  it("goes on serving through a package that does not exist", async () => {
    const before = await writer.answered();
    const { boots } = await serving();
    example.append("packages.yaml", "  - no-such-package\n");
    failed(await example.tryUp(), "boot-failed", new RegExp(`${before.instanceId} still serves`));
    await assertHistory(before);
    assert.deepEqual([await movesOf(await newest()), (await serving()).boots], [[], boots]);
    example.append("packages.yaml", "");
  });

  it("gets its volumes back, with the rows that the new instance took, when the last line of a script fails", async () => {
    const before = await writer.answered();
    example.append("postgres.sh", "sleep 10\necho The last step has failed.\nexit 1\n");
    failed(await example.tryUp(), "boot-failed", /The last step has failed/, /its readyWhen has passed/);
    const successor = await newest();
    servers.push(successor, before.instanceId);
    await assertHistory(before);
    const back = ["DetachVolume", "AttachVolume", "StartInstances"];
    assert.deepEqual(await movesOf(successor), ["StopInstances", "DetachVolume", "AttachVolume", ...back]);
    await until("the failed instances to stop", () => lab.fleet.running.length === 1);
    example.append("postgres.sh", "");
  });

  it("is handed over without a deployer that is killed midway, and the next up only tidies up", async () => {
    const before = await writer.answered();
    const killer = new AbortController();
    const detachments = async () => (await lab.sandbox.calls({ action: "DetachVolume", dryRun: false })).length;
    const earlier = await detachments();
    const update = example.tryUp(killer.signal);
    await until("a detachment", async () => (await detachments()) > earlier, 900);
    killer.abort();
    assert.equal((await update).code, 137);
    const successor = await newest();
    servers.push(successor);
    await assertHistory(before);

    await example.up();
    const alive = Object.entries(await instanceStates(lab)).filter(([, state]) => state !== "terminated");
    assert.deepEqual(alive, [[successor, "running"]]);
    assert.deepEqual((await example.stack.preview()).changes, []);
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
