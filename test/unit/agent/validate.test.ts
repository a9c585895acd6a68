import assert from "node:assert/strict";
import { logsProblems, mountPathProblems, secretsProblems } from "../../../components/agent/validate";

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
      assert.match(mountPathProblems({ data: path }).join("\n"), /^volumes\.data\.mountPath is "[^\n]*$/);
    });
  }

  it("refuses two volumes in one place, however it is spelt", () => {
    assert.match(mountPathProblems({ a: "/data", b: "/data//" }).join(), /^volumes\.b\..*volumes\.a is mounted there/);
  });

  it("names what is wrong with logs", () => {
    const problems = logsProblems({ retentionDays: 2, files: { "a:b": "/x", app: "app.log" } });
    assert.match(
      problems.join("\n"),
      /^logs\.retentionDays is 2, .*\nlogs\.files has the name "a:b".*\nlogs\.files\.app is/,
    );
  });

  it("refuses secrets that are no file name or too large, without showing a value", () => {
    const problems = secretsProblems({ "../x": "hunter2", "..": "", big: "hunter2".repeat(10_000) });
    assert.equal(problems.length, 3);
    assert.doesNotMatch(problems.join(), /hunter2/);
  });
});
