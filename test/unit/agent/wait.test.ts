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
const GOOD = { failures: [], outputs: { a: "1" } };
const failed = (part) => ({ failures: [{ part, what: "exited with code 3", lines: ["oh no"] }], outputs: {} });

/** `at` gives the report, and `state` the instance's state, for each second of a clock that does not wait. */
function lineTo(at, state = () => "running") {
  const line = {
    seconds: 0,
    calls: 0,
    printed: [],
    warned: [],
    read: async () => ++line.calls && at(line.seconds),
    state: async () => ++line.calls && state(line.seconds),
    print: (text) => line.printed.push(text),
    warn: (text) => line.warned.push(text),
    fail: (text) => assert.fail(text),
    now: () => line.seconds,
    sleep: async (seconds) => {
      line.seconds += seconds;
    },
  };
  return line;
}

const wait = (line, earlier = undefined, host = {}) => waitForHost(line, { ...HOST, ...host }, "hash", earlier);

describe("waiting for a host", () => {
  it("costs nothing more when the first read is the verdict, and reprints nothing", async () => {
    const line = lineTo(assert.fail);
    assert.deepEqual(await wait(line, report({ boot: GOOD, lines: ["old"], lineCount: 9 })), { a: "1" });
    assert.deepEqual([line.calls, line.printed], [0, []]);
  });

  it("prints each line once, by the author's file names, and says how many it missed", async () => {
    const line = lineTo((seconds) => {
      if (seconds < 5) return report({ lines: ["ec2-host: part 001-setup.sh started"], lineCount: 1 });
      if (seconds < 10) return report({ lines: ["ec2-host: part 001-setup.sh started", "two"], lineCount: 2 });
      return report({ lines: ["ten"], lineCount: 10, boot: GOOD });
    });
    await wait(line);
    assert.deepEqual(line.printed, [
      "| ec2-host: part ../my setup.sh started",
      "| two",
      "(7 lines skipped; to see all: aws logs tail /logs --log-stream-names i-1/cloud-init --since 30d --region eu-west-1)",
      "| ten",
    ]);
    assert.ok(line.seconds < 11.5);
  });

  it("ignores successes and problems that are about other settings", async () => {
    const line = lineTo((seconds) => {
      if (seconds < 30) return report({ settings: "old", boot: GOOD, problems: seconds < 15 ? [] : ["busy"] });
      return report({ boot: GOOD, waitingFor: seconds < 60 ? ["volume data to grow"] : [], warnings: ["hm"] });
    });
    await wait(line);
    assert.deepEqual([line.seconds >= 60, line.warned], [true, ["hm"]]);
  });

  for (const [part, label] of [
    ["001-setup.sh", "../my setup.sh"],
    ["runcmd", "runcmd in base.yaml"],
    ["constructor", "constructor"],
  ]) {
    it(`fails a bad boot of ${part} whatever the settings`, async () => {
      const error = await wait(lineTo(assert.fail), report({ settings: "old", boot: failed(part) })).catch((e) => e);
      assert.ok(error.message.includes(`\n${label} exited with code 3. Its last lines:\n  | oh no\n`), error.message);
      assert.ok(error.message.endsWith(`--replace '${HOST.instanceUrn}'`), error.message);
    });
  }

  const failures = [
    ["a problem", () => report({ problems: ["No disk."] }), /No disk\.\nIts user data is held back/, 2],
    ["silence", () => undefined, /No word from i-1 in 4 minutes[\s\S]*com\.amazonaws\.eu-west-1\.ssm/, 240],
    ["a dead agent", () => report({ settings: "old", boot: GOOD }), /systemctl status ec2-host/, 240],
    [
      "a long boot",
      () => report({ lines: ["sleeping"], lineCount: 1 }),
      /still booting after 15 m[\s\S]*sleeping/,
      900,
    ],
    ["a late volume", () => report({ waitingFor: ["volume data"] }), /still waiting for volume data after/, 900],
    ["an unreadable parameter", () => Promise.reject(new Error("denied")), /denied\n.*ssm:GetParameter/, 92],
  ];
  for (const [what, at, message, seconds] of failures) {
    it(`fails on ${what} after ${seconds} seconds`, async () => {
      const line = lineTo(at);
      await assert.rejects(wait(line), message);
      assert.ok(Math.abs(line.seconds - seconds) < 2, `${line.seconds}`);
    });
  }

  it("gives bare metal the whole timeout for its first word", async () => {
    const line = lineTo((seconds) => (seconds < 800 ? undefined : report({ boot: GOOD })));
    assert.deepEqual(await wait(line, undefined, { instanceType: "m7i.metal-24xl" }), { a: "1" });
  });

  it("rides out throttled reads and one lookup that misses the instance", async () => {
    const at = (seconds) => (seconds < 60 ? Promise.reject(new Error("throttled")) : report({ boot: GOOD }));
    assert.deepEqual(await wait(lineTo(at, (seconds) => (seconds < 1 ? "terminated" : "running"))), { a: "1" });
  });

  it("fails for a terminated host", async () => {
    await assert.rejects(wait(lineTo(report, () => "terminated")), /has been terminated/);
  });

  it("warns of a stopped host, unless its first boot never ended well", async () => {
    const stopped = (last) =>
      lineTo(
        () => last,
        () => "stopped",
      );
    const line = stopped(report({ settings: "old", boot: GOOD }));
    assert.deepEqual([await wait(line), line.warned.length], [{ a: "1" }, 1]);
    await assert.rejects(wait(stopped(report())), /stopped before its first boot ended/);
    await assert.rejects(wait(stopped(report({ boot: failed("runcmd") }))), /exited with code 3/);
  });

  it("turns bad news into a warning when it may not wait", () => {
    const line = lineTo(assert.fail);
    assert.equal(lastKnownOutputs(line, HOST, report({ boot: failed("runcmd") })), undefined);
    assert.deepEqual(lastKnownOutputs(line, HOST, report({ boot: GOOD, problems: ["busy"] })), { a: "1" });
    assert.equal(line.warned.length, 2);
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
