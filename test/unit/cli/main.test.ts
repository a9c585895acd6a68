import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { version } from "../../../package.json";
import { assertRefused, cli, GOOD, project, TABBED, useCommand } from "./command";

describe("ec2-host", () => {
  useCommand();

  it("prints its version and its help", () => {
    const { run } = project();
    assert.equal(run(["--version"]).stdout, `${version}\n`);
    const help = run(["--help"]);
    assert.match(help.stdout, /check .*render .*audit /s);
    assert.equal(help.status, 0);
  });

  it("prints its help as an error when called with nothing", () => {
    const { status, stderr } = project().run([]);
    assert.match(stderr, /^Usage: ec2-host/);
    assert.equal(status, 2);
  });

  for (const [args, message] of [
    [["chek", "a"], /unknown command 'chek' \(Did you mean check\?\)/],
    [["check"], /needs a file, a folder, or -/],
    [["check", "--formt", "json", "a"], /Did you mean --format/],
    [["check", "--format", "xml", "a"], /text, json, sarif, github/],
    [["check", "missing.yaml"], /missing.yaml: no such file/],
    [["check", "--fix", "-"], /standard input/],
    [["check", "--fix", "--var", "a=b", "a"], /cannot be used with/],
    [["check", "--ignore", "nonsense", "a"], /no finding has this code/],
    [["check", "--var", "prot=80", "a"], /no file holds \$\{prot\}/],
    [["render", "--var", "hunter2", "a"], /^(?!.*hunter2).*NAME=VALUE/],
    [["audit", "--baseline", "--format", "sarif", "a"], /cannot be used with/],
  ] as const) {
    it(`refuses ${args.join(" ")} in one line`, () => assertRefused(project({ a: GOOD }).run([...args]), message));
  }

  it("says in one line that the reader of its output has gone", async () => {
    const child = spawn(process.execPath, [cli, "check", "-"]);
    child.stdout.destroy();
    child.stdin.end(TABBED);
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
    assertRefused({ status, stderr }, /cannot write the output: broken pipe/);
  });

  for (const [command, status] of [
    ["check", 1],
    ["render", 2],
    ["audit", 2],
  ] as const) {
    it(`stops reading endless input to ${command}`, async () => {
      const child = spawn(process.execPath, [cli, command, "-"]);
      const chunk = Buffer.alloc(1 << 20, " ");
      const feed = (error?: Error | null) => error || child.stdin.write(chunk, feed);
      child.stdin.on("error", () => {});
      feed();
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, "close"),
      ]);
      assert.match(stdout + stderr, /<stdin>.* \d+ MiB/);
      assert.equal(code, status);
    });
  }

  it("holds no Pulumi", () => {
    const chunks = path.join(path.dirname(cli), "chunks");
    for (const file of [cli, ...readdirSync(chunks).map((name) => path.join(chunks, name))]) {
      assert.doesNotMatch(readFileSync(file, "utf8"), /node_modules\/@pulumi|require\("@pulumi/, file);
    }
  });
});
