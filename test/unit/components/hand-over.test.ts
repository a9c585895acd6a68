import assert from "node:assert/strict";
import fc from "fast-check";
import { readArguments } from "../../../components/arguments/values";
import { describeAftermath } from "../../../components/hand-over/aftermath";
import { chooseMode } from "../../../components/hand-over/mode";
import { digestOf, failureOf } from "../../../components/hand-over/retry";
import { handOverStatements } from "../../../components/hand-over/rights";
import { UNKNOWN } from "../../../components/sdk/unknown";
import { report } from "../agent/reports";
import { ARGS } from "./instances";

const valuesOf = (args) => readArguments({ ...ARGS, agent: true, ...args }).values;
const at = (stage, fields = {}) =>
  report({ handOver: { stage, stoppedAt: 1, snapshots: {}, obstacle: "" }, ...fields });
const SERVED = { id: "i-old", devices: { "vol-a": "/dev/sdf", "vol-b": "/dev/sdg" }, allocationId: "eipalloc-1" };

describe("how an instance is replaced", () => {
  const VOLUME = { volumes: [{ kept: {} }] };
  const NO_WAY_OUT = { route: "none", endpoints: ["ssm"] };
  const cases = [
    ["volumes", {}, VOLUME, {}, "hand over"],
    ["nothing to move", {}, {}, NO_WAY_OUT, "launch first"],
    ["nothing to move and no agent", { agent: false }, {}, {}, "launch first"],
    ["only a volume that leaves", {}, { leaving: [{}] }, {}, "launch first"],
    ["an Elastic IP and a public address", { elasticIp: true, associatePublicIp: true }, {}, {}, "hand over"],
    ["an Elastic IP behind a NAT gateway", { elasticIp: true }, {}, { route: "other gateway" }, "hand over"],
    ["an endpoint for EC2", {}, VOLUME, { route: "none", endpoints: ["ssm", "ec2"] }, "hand over"],
    ["routes that the deployer may not read", {}, VOLUME, {}, "hand over"],
    ["handOver off and nothing to move", { handOver: false }, {}, {}, /handOver/],
    ["no agent", { agent: false }, VOLUME, {}, /agent is false/],
    ["no wait", { waitForBoot: false }, { leaving: [{}] }, {}, /waitForBoot/],
    ["a private address", { privateIp: "10.0.1.9" }, {}, {}, /privateIp/],
    ["another's interface", {}, {}, { unmanaged: ["eni-1"] }, /eni-1/],
    ["an Elastic IP alone", { elasticIp: true }, {}, { route: "internet gateway" }, /only route out/],
    ["no route to EC2", {}, VOLUME, NO_WAY_OUT, /no route to EC2/],
    ["a gateway that it cannot use", {}, VOLUME, { ...NO_WAY_OUT, route: "internet gateway" }, /no route to EC2/],
    ["fixed names", {}, VOLUME, { hasFixedNames: true }, /autonaming/],
    ["another zone", {}, { volumes: [{ isSwapped: true }] }, { zone: "b" }, /another zone/],
  ];
  for (const [what, args, volumes, around, expected] of cases) {
    it(`with ${what}`, () => {
      const host = { values: valuesOf(args), lookups: { zone: "a", subnet: { mapPublicIpOnLaunch: false } } };
      const mode = chooseMode(host, { volumes: [], leaving: [], ...volumes }, { unmanaged: [], ...around });
      if (typeof expected === "string") assert.deepEqual(mode, { kind: expected });
      else assert.match(mode.reason, expected);
    });
  }
});

describe("trying a hand-over again", () => {
  const failure = (lastReport, state = "running") => failureOf({ handOver: {}, lastReport }, state);
  const problem = (code) => ({ problems: [{ code, message: "" }] });

  it("takes another instance only once this one cannot go on", () => {
    assert.deepEqual(
      [failure(undefined), failure(at("checking", problem("hand-over-refused")))],
      [undefined, undefined],
    );
    assert.equal(failure(at("preparing", { boot: { failures: [{}] } })), "program");
    assert.equal(failure(at("failed", problem("not-ready")), "stopped"), "program");
    assert.equal(failure(at("failed", problem("hand-over-failed"))), "other");
    assert.equal(failure(at("starting"), "terminated"), "other");
  });

  it("goes by the arguments, whatever their order, and never by a secret's value", () => {
    const digest = (args) => digestOf({ values: valuesOf(args), userData: {} });
    assert.equal(
      digest({ tags: { a: "1", b: "2" }, secrets: { a: "1" } }),
      digest({ secrets: { a: "2" }, tags: { b: "2", a: "1" } }),
    );
    assert.notEqual(digest({ readyWhen: "true" }), digest({ readyWhen: "false" }));
    assert.equal(digest({ readyWhen: UNKNOWN }), UNKNOWN);
  });
});

describe("the rights of a hand-over", () => {
  const scope = { partition: "aws", region: "eu-west-1", account: "123456789012" };
  const handOver = { served: SERVED, predecessors: ["i-old"], keys: ["arn:key"], snapshots: ["vol-a"], until: "then" };
  const statements = handOverStatements(scope, handOver, { instanceId: "i-new", interfaceId: "eni-1", volumeIds: [] });

  it("all end, and all name their resources, but for reading and for the new snapshot", () => {
    for (const { Condition } of statements) assert.deepEqual(Condition.DateLessThan, { "aws:CurrentTime": "then" });
    const open = statements.filter(({ Resource }) => Resource.some((arn) => arn.includes("*")));
    assert.match(open.flatMap(({ Action }) => Action).join(), /^(ec2:Describe\w+,)+ec2:CreateSnapshot$/);
  });
});

describe("what is said after a failed replacement", () => {
  const holder = fc.constantFrom("i-old", "i-new", "i-earlier", undefined);
  const state = fc.constantFrom("running", "stopped");
  const situations = fc.record({
    holders: fc.record({ "vol-a": holder, "vol-b": holder }),
    ...{ old: state, successor: fc.constantFrom("running", "stopped", "terminated"), lacksAddress: fc.boolean() },
    stage: fc.constantFrom("taking", "starting", "returning", "failed"),
  });

  it("property: the old instance serves, or the commands bring it back with no detachment from a running one", () => {
    const property = fc.property(situations, ({ holders, stage, ...now }) => {
      const away = Object.entries(holders)
        .map(([volumeId, holder]) => ({ volumeId, holder, device: SERVED.devices[volumeId] }))
        .filter(({ holder }) => holder !== "i-old");
      const states = { "i-old": now.old, "i-new": now.successor, "i-earlier": "running" };
      const lines = describeAftermath({
        ...now,
        id: "i-new",
        served: SERVED,
        away,
        lastReport: at(stage),
        region: "r",
      });
      let hasAddress = !now.lacksAddress;
      for (const line of lines) {
        const [, action, volume] = /^ {2}aws ec2 (\S+) (?:.*--volume-id (\S+))?/.exec(line) ?? [];
        if (action === "stop-instances") for (const id of line.match(/\bi-\w+/g)) states[id] = "stopped";
        if (action === "detach-volume") {
          assert.equal(states[holders[volume]], "stopped");
          holders[volume] = undefined;
        }
        if (action === "attach-volume") {
          assert.deepEqual(
            [holders[volume], states["i-old"], line.endsWith(SERVED.devices[volume])],
            [undefined, "stopped", true],
          );
          holders[volume] = "i-old";
        }
        hasAddress ||= action === "associate-address";
        if (action === "start-instances") states["i-old"] = "running";
      }
      assert.deepEqual([...Object.values(holders), hasAddress, states["i-old"]], ["i-old", "i-old", true, "running"]);
    });
    fc.assert(property, { seed: 20270104, numRuns: 500 });
  });
});
