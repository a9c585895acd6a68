import assert from "node:assert/strict";
import fc from "fast-check";
import { asText, outputLine } from "../../../components/agent/explain";
import { lastKnownOutputs, waitForHost } from "../../../components/agent/wait";
import { report } from "./reports";

const HOST = {
  instanceId: "i-1",
  instanceUrn: "urn:pulumi:dev::shop::ec2-host:index:Ec2Host$aws:ec2/instance:Instance::db-instance",
  instanceType: "t3.small",
  region: "eu-west-1",
  logGroupName: "/logs",
  partLabels: { "001-setup.sh": "../my setup.sh", "cloud-config": "base.yaml" },
  bootTimeoutMinutes: 15,
};
const BUSY = { code: "volume-busy", message: "It is busy." };
const GOOD = { failures: [], outputs: { a: "1" } };
const failed = (part) => ({
  failures: [{ code: "script-failed", part, what: "exited with code 3", lines: ["oh no"] }],
  outputs: {},
});

/** `at` gives the report, and `state` the instance's state, for each second of a clock that does not wait. */
function monitorOf(at, state = () => "running") {
  const monitor = {
    seconds: 0,
    calls: 0,
    printed: [],
    statuses: [],
    warned: [],
    read: async () => ++monitor.calls && at(monitor.seconds),
    state: async () => ++monitor.calls && state(monitor.seconds),
    print: (text) => monitor.printed.push(text),
    status: (text) => monitor.statuses.push(text),
    warn: (text) => monitor.warned.push(text),
    fail: ({ code, message }) => assert.fail(Object.assign(new Error(message), { code })),
    now: () => monitor.seconds,
    sleep: async (seconds) => {
      monitor.seconds += seconds;
    },
  };
  return monitor;
}

const wait = (monitor, earlier = undefined, host = {}) => waitForHost(monitor, { ...HOST, ...host }, "hash", earlier);

describe("waiting for a host", () => {
  it("costs nothing more when the first read is the verdict, and reprints nothing", async () => {
    const monitor = monitorOf(assert.fail);
    assert.deepEqual(await wait(monitor, report({ boot: GOOD, lines: ["old"], lineCount: 9 })), { a: "1" });
    assert.deepEqual([monitor.calls, monitor.printed], [0, []]);
  });

  it("prints each line once, by the author's file names, and says how many it missed", async () => {
    const monitor = monitorOf((seconds) => {
      if (seconds < 5) return report({ lines: ["ec2-host: part 001-setup.sh started"], lineCount: 1 });
      if (seconds < 10) return report({ lines: ["ec2-host: part 001-setup.sh started", "two"], lineCount: 2 });
      return report({ lines: ["ten"], lineCount: 10, boot: GOOD });
    });
    await wait(monitor);
    assert.deepEqual(monitor.printed, [
      "| ec2-host: part ../my setup.sh started",
      "| two",
      "(7 lines skipped; to see all: aws logs tail /logs --log-stream-names i-1/cloud-init --since 30d --region eu-west-1)",
      "| ten",
    ]);
    assert.ok(monitor.seconds < 11.5);
  });

  it("says once what it is waiting for, and does not let cloud-init's banners hide a script's line", async () => {
    const lines = ["installed", "", "Cloud-init v. 25.1.4 finished at noon"];
    const monitor = monitorOf((seconds) => {
      if (seconds < 30) return seconds < 20 ? undefined : report({ waitingFor: ["volume data"] });
      return report({ lines, lineCount: 3, boot: seconds < 40 ? null : GOOD });
    });
    await wait(monitor);
    assert.deepEqual(
      [monitor.statuses, monitor.printed],
      [["waiting for the host to boot", "waiting for volume data"], ["| installed"]],
    );
  });

  it("ignores successes and problems that are about other settings", async () => {
    const monitor = monitorOf((seconds) => {
      if (seconds < 30) return report({ settings: "old", boot: GOOD, problems: seconds < 15 ? [] : [BUSY] });
      return report({ boot: GOOD, waitingFor: seconds < 60 ? ["volume data to grow"] : [], warnings: ["hm"] });
    });
    await wait(monitor);
    assert.deepEqual([monitor.seconds >= 60, monitor.warned], [true, ["hm"]]);
  });

  for (const [part, label] of [
    ["001-setup.sh", "../my setup.sh"],
    ["runcmd", "runcmd in base.yaml"],
    ["constructor", "constructor"],
  ]) {
    it(`fails a bad boot of ${part} whatever the settings`, async () => {
      const error = await wait(monitorOf(assert.fail), report({ settings: "old", boot: failed(part) })).catch((e) => e);
      assert.ok(
        error.message.includes(`\n${label} exited with code 3 [script-failed]. Its last lines:\n  | oh no\n`),
        error.message,
      );
      assert.ok(error.message.endsWith(`--replace '${HOST.instanceUrn}'`), error.message);
    });
  }

  const failures = [
    ["a problem", () => report({ problems: [BUSY] }), "settings-not-applied", /\[volume-busy\]/, 2],
    ["silence", () => undefined, "no-report", /com\.amazonaws\.eu-west-1\.ssm/, 240],
    ["a dead agent", () => report({ settings: "old", boot: GOOD }), "no-report", /systemctl status ec2-host/, 240],
    ["a long boot", () => report({ lines: ["sleeping"], lineCount: 1 }), "boot-timeout", /sleeping/, 900],
    ["a late volume", () => report({ waitingFor: ["volume data"] }), "boot-timeout", /volume data/, 900],
    ["an unreadable parameter", () => Promise.reject(new Error("denied")), "lookup-failed", /denied/, 92],
  ];
  for (const [what, at, code, message, seconds] of failures) {
    it(`fails on ${what} after ${seconds} seconds`, async () => {
      const monitor = monitorOf(at);
      await assert.rejects(wait(monitor), { code, message });
      assert.ok(Math.abs(monitor.seconds - seconds) < 2, `${monitor.seconds}`);
    });
  }

  it("gives bare metal the whole timeout for its first word", async () => {
    const monitor = monitorOf((seconds) => (seconds < 800 ? undefined : report({ boot: GOOD })));
    assert.deepEqual(await wait(monitor, undefined, { instanceType: "m7i.metal-24xl" }), { a: "1" });
  });

  it("rides out throttled reads and one lookup that misses the instance", async () => {
    const at = (seconds) => (seconds < 60 ? Promise.reject(new Error("throttled")) : report({ boot: GOOD }));
    assert.deepEqual(await wait(monitorOf(at, (seconds) => (seconds < 1 ? "terminated" : "running"))), { a: "1" });
  });

  it("fails for a terminated host", async () => {
    await assert.rejects(wait(monitorOf(report, () => "terminated")), { code: "instance-terminated" });
  });

  it("accepts a stopped host only if its first boot ended well", async () => {
    const stopped = (last) =>
      monitorOf(
        () => last,
        () => "stopped",
      );
    const monitor = stopped(report({ settings: "old", boot: GOOD }));
    assert.deepEqual(await wait(monitor), { a: "1" });
    for (const last of [undefined, report()]) await assert.rejects(wait(stopped(last)), { code: "no-verdict" });
    await assert.rejects(wait(stopped(report({ boot: failed("runcmd") }))), { code: "boot-failed" });
  });

  it("turns bad news into a warning when it may not wait", () => {
    const monitor = monitorOf(assert.fail);
    assert.equal(lastKnownOutputs(monitor, HOST, report({ boot: failed("runcmd") })), undefined);
    assert.deepEqual(lastKnownOutputs(monitor, HOST, report({ boot: GOOD, problems: [BUSY] })), { a: "1" });
    lastKnownOutputs(monitor, HOST, report({ boot: GOOD, warnings: ["Logs are not reaching CloudWatch."] }));
    assert.equal(monitor.warned.length, 3);
  });
});

describe("a host's words on the terminal", () => {
  it("keeps ordinary text, and spells out what would steer a terminal or a CI runner", () => {
    assert.equal(asText("é ✓\t100% [ok]"), "é ✓\t100% [ok]");
    assert.equal(asText("\x1b]0;x\x07\x9b\u202e"), "\\x1b]0;x\\x07\\x9b\\u202e");
    assert.equal(asText("<{%fg 1%}> ##[error] ##vso[task]"), "<{\\x25fg 1%}> ##\\x5berror] ##vso\\x5btask]");
  });

  it("never lets one through", () => {
    const piece = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("<", "{", "%", "#", "[", "\n", "\r", "::"));
    const isText = (pieces) => !/^\s*::|(?!\t)\p{Cc}|<\{%|##\[/u.test(outputLine(HOST, pieces.join("")));
    fc.assert(fc.property(fc.array(piece), isText), { seed: 1, numRuns: 500 });
  });
});

describe("waiting for a hand-over", () => {
  const at = (stage, fields = {}, obstacle = "") =>
    report({ handOver: { stage, stoppedAt: 1, snapshots: {}, obstacle }, ...fields });
  const follow = async (monitor) => {
    const allowed = [];
    const outcome = await waitForHost(monitor, HOST, "hash", undefined, () => allowed.push(monitor.seconds)).catch(
      (error) => error.code,
    );
    return [outcome, allowed[0]];
  };

  it("allows it only once the new instance is ready for it under this update's settings", async () => {
    const stages = [
      at("preparing"),
      at("checking", { settings: "earlier" }),
      at("checking"),
      at("done", { boot: GOOD }),
    ];
    const [outputs, allowedAt] = await follow(monitorOf((seconds) => stages[Math.floor(seconds / 100)]));
    assert.deepEqual([outputs, Math.floor(allowedAt / 100)], [{ a: "1" }, 2]);
  });

  it("never allows it in an update that gives up first", async () => {
    assert.deepEqual(await follow(monitorOf(() => at("preparing"))), ["boot-timeout", undefined]);
    assert.deepEqual(await follow(monitorOf(() => at("checking", { problems: [BUSY] }))), [
      "settings-not-applied",
      undefined,
    ]);
  });

  it("gives each stage the whole timeout", async () => {
    const stages = [at("preparing"), at("taking"), at("starting"), at("done", { boot: GOOD })];
    assert.deepEqual((await follow(monitorOf((seconds) => stages[Math.floor(seconds / 850)])))[0], { a: "1" });
  });

  it("sees a take-back through before it fails, unless something is in its way", async () => {
    const boot = failed("runcmd");
    const back = monitorOf((seconds) => at(seconds < 300 ? "returning" : "failed", { boot }));
    const stuck = monitorOf(() => at("returning", { boot }, "No capacity."));
    assert.deepEqual([(await follow(back))[0], (await follow(stuck))[0]], ["boot-failed", "boot-failed"]);
    assert.ok(back.seconds >= 300 && stuck.seconds < 5);
  });
});
