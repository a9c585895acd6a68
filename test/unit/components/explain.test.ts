import assert from "node:assert/strict";
import { readArguments } from "../../../components/arguments/values";
import { explainReplacement } from "../../../components/instance/explain";
import { UNKNOWN } from "../../../components/sdk/unknown";
import { buildUserData } from "../../../userdata/build";
import { ARGS, LIVE } from "./instances";

const script = (body) => ({ content: `#!/bin/sh\n${body}\n` });

async function render(parts) {
  const { userData } = await buildUserData(parts, {});
  return { ...userData, bytes: Buffer.from(userData.bytes) };
}

async function explain({
  args = {},
  before = [],
  parts = [],
  causes = ["userData"],
  live = {},
  amiId = "ami-1",
  mode = { kind: "launch first" },
}) {
  const host = {
    name: "db",
    values: readArguments({ ...ARGS, ...args }).values,
    userData: await render(parts),
    lookups: { amiId },
  };
  const userDataBase64 = (await render(before)).bytes.toString("base64");
  const plan = {
    live: { ...LIVE, userDataBase64, ...live },
    causes: causes.map((argument) => ({ argument, kind: "certain" })),
  };
  return explainReplacement(host, plan, { mode }).split("\n");
}

describe("what the preview says of a replacement", () => {
  const [one, two, large] = [
    script("echo one"),
    script("echo hunter2"),
    script("echo a line of twenty\n".repeat(1000)),
  ];
  const edits = [
    ["an edited part", [one, script("true")], [one, two], "userData[1]"],
    ["a part that moves the others", [one], [two, one], "userData[0]"],
    ["a lone part", [one], [two], "userData[0]"],
    ["a part beside a compressed one", [large, one], [large, two], "userData[1]"],
    ["a removal", [one, two, large], [one, large], "1 removed"],
  ];
  for (const [what, before, parts, expected] of edits) {
    it(`names ${what}, and never its text`, async () => {
      assert.equal((await explain({ before, parts }))[0], `The change to userData (${expected}) replaces i-1 (db).`);
    });
  }

  it("says whether the old instance serves meanwhile, and if not why", async () => {
    assert.match((await explain({ args: { agent: true } }))[1], /serves until/);
    const mode = { kind: "delete first", reason: "handOver is false" };
    assert.match((await explain({ args: { agent: true }, mode }))[1], /deleted first.*is down.*as handOver is false/);
    assert.match((await explain({}))[1], /nothing waits/);
  });

  it("says what a hand-over stops, what its failure costs, and what may still delete the old instance", async () => {
    const mode = { kind: "hand over" };
    const args = { agent: true, volumes: { data: { sizeGiB: 1 } } };
    const said = async (more) => (await explain({ mode, ...more, args: { ...args, ...more.args } })).join("\n");
    assert.match(await said({}), /serves while.*\n.*hand over its volumes,.*\n.*started again\.\n/);
    assert.match(await said({ parts: [{ ...one, beforeVolumes: true }] }), /runs the beforeVolumes parts/);
    assert.match(await said({ live: { publicIp: "192.0.2.1" }, args: { spot: {} } }), /public address.*Spot capacity/);
    assert.match(await said({ args: { rollback: false } }), /stays down, as rollback is false/);
    assert.match(await said({ args: { subnetId: UNKNOWN } }), /If Pulumi deletes what subnetId names first/);
  });

  it("lists only the addresses that change", async () => {
    const live = { publicIp: "192.0.2.1" };
    assert.match((await explain({ live }))[3], /private 10\.0\.1\.20, public 192\.0\.2\.1/);
    assert.doesNotMatch((await explain({ live, args: { privateIp: "10.0.1.20", elasticIp: true } }))[3], /\d/);
  });

  it("gives both images, and points to image if amiId alone has changed", async () => {
    assert.match(
      (await explain({ args: { amiId: undefined }, amiId: "ami-2" }))[4],
      /ami-1 to ami-2.*amazon-linux-2023/,
    );
    const pinned = { args: { amiId: "ami-2" }, amiId: "ami-2" };
    assert.match((await explain({ ...pinned, causes: ["amiId"] }))[4], /use image/);
    assert.doesNotMatch((await explain({ ...pinned, causes: ["amiId", "keyName"] }))[4], /use image/);
  });
});
