import assert from "node:assert/strict";
import { logsProblems, mountPathProblems, secretsProblems } from "../../../components/agent/validate";

const places = (problems) => problems.map(({ code, message }) => `${code} ${message.split(" ")[0]}`);

describe("the agent's arguments", () => {
  it("accepts what people use, and what is not known yet", () => {
    for (const path of [
      "/data",
      "/data/",
      "/home",
      "/var/log/app",
      "/usr/local/pgsql",
      "/srv/my données",
      "/etcd",
      undefined,
    ]) {
      assert.deepEqual(mountPathProblems({ data: path }), []);
    }
    assert.deepEqual(mountPathProblems({ data: "/data", wal: "/data/wal" }), []);
    assert.deepEqual(logsProblems({ retentionDays: 0, files: { app: "/var/log/**/*.log", later: undefined } }), []);
    assert.deepEqual(secretsProblems({ "tls.key": "", DB_PASSWORD: undefined }), []);
  });

  for (const path of [
    "/",
    "/var",
    "/var/lib/",
    "/data/../etc",
    "//run/x",
    "/var/lib/cloud",
    "/home/ubuntu",
    "data",
    "/a\nb",
    "/a ",
  ]) {
    it(`refuses the mount path ${JSON.stringify(path)}`, () => {
      assert.deepEqual(places(mountPathProblems({ data: path })), ["bad-argument volumes.data.mountPath"]);
    });
  }

  it("refuses two volumes in one place, however it is spelt", () => {
    assert.deepEqual(places(mountPathProblems({ a: "/data", b: "/data//" })), ["bad-argument volumes.b.mountPath"]);
  });

  it("names what is wrong with logs", () => {
    const problems = logsProblems({ retentionDays: 2, files: { "a:b": "/x", app: "app.log" } });
    assert.deepEqual(places(problems), [
      "out-of-range logs.retentionDays",
      "bad-argument logs.files",
      "bad-argument logs.files.app",
    ]);
  });

  it("refuses secrets that are no file name or too large, without showing a value", () => {
    const problems = secretsProblems({ "../x": "hunter2", "..": "", big: "hunter2".repeat(10_000) });
    assert.equal(problems.length, 3);
    assert.doesNotMatch(JSON.stringify(problems), /hunter2/);
  });
});
