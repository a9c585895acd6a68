import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { gzipSync } from "node:zlib";
import { assertRefused, GOOD, project, TABBED, useCommand } from "./command";

const filesOf = (findings: { file: string }[]) => [...new Set(findings.map(({ file }) => file.replaceAll("\\", "/")))];

describe("ec2-host check", () => {
  useCommand();

  it("exits 0 on good user data, and on warnings", () => {
    const { run } = project({ good: GOOD, suspect: `${GOOD}timezone: UTC\ntimezone: UTC\nmy_own_notes: 1\n` });
    assert.equal(run(["check", "good"]).stdout, "Checked 1 file: no problems.\n");
    assert.equal(run(["check", "good", "--format", "json"]).stdout, "[]\n");
    const { status, stdout } = run(["check", "suspect"]);
    assert.match(stdout, /warning: /);
    assert.equal(status, 0);
  });

  it("exits 1 on an error, which JSON gives in six fields", () => {
    const { status, stdout } = project({ "a b é.yaml": TABBED }).run(["check", "a b é.yaml", "--format", "json"]);
    const [{ code, message, ...rest }] = JSON.parse(stdout);
    assert.deepEqual(rest, { file: "a b é.yaml", line: 3, column: 1, severity: "error" });
    assert.deepEqual([typeof code, typeof message, status], ["string", "string", 1]);
  });

  it("reads standard input as bytes", () => {
    const [{ file, line }] = project().json(["check", "-"], { input: gzipSync(TABBED) });
    assert.deepEqual([file, line], ["<stdin>", 3]);
  });

  it("goes on after a file that it cannot read", () => {
    const result = project({ bad: TABBED }).run(["check", "missing", "bad", "--format", "json"]);
    assertRefused(result, /missing: no such file/);
    assert.deepEqual(filesOf(JSON.parse(result.stdout)), ["bad"]);
  });

  it("fails a file that is too large to read, whatever is ignored", () => {
    const { at, json } = project({ huge: GOOD });
    truncateSync(at("huge"), 2 ** 26);
    const [{ code, severity }] = json(["check", "huge", "--ignore", "too-large"]);
    assert.deepEqual([code, severity], ["too-large", "error"]);
  });

  it("silences a code for the run, or on one line", () => {
    const line = "my_own_notes: 1";
    const [{ code }] = project({ a: `${GOOD}${line}\n` }).json(["check", "a"]);
    const { json } = project({ a: `${GOOD}${line}\n`, b: `${GOOD}${line} # ec2-host: ignore ${code}\n` });
    assert.deepEqual(filesOf(json(["check", "a", "b"])), ["a"]);
    assert.deepEqual(json(["check", "a", "--ignore", code]), []);
  });

  it("fills variables, and gives places in the template", () => {
    const { json } = project({
      a: "#cloud-config\n${head}\nruncmd:\n\t- echo ${HOME}\n",
      b: "#cloud-config\n${head}\n",
    });
    const findings = json(["check", "a", "b", "--var", "head=timezone: UTC\nlocale: a=b"]);
    assert.deepEqual(
      findings.map(({ file, line }) => [file, line]),
      [["a", 4]],
    );
  });

  describe("text", () => {
    it("keeps user data and colour out of a log", () => {
      const { stdout } = project({ a: TABBED }).run(["check", "a"], { env: { CI: "true" } });
      assert.match(stdout, /^a:3:1: error: .+ \[[a-z-]+\]\nChecked 1 file: 1 error\. --fix mends 1\.\n$/);
      assert.ok(!stdout.includes("hunter2") && !stdout.includes("\x1b"));
    });

    it("shows a code frame in colour when pretty, and heeds NO_COLOR", () => {
      const { run } = project({ a: TABBED });
      const coloured = run(["check", "--pretty", "a"]).stdout;
      const plain = run(["check", "--pretty", "a"], { env: { NO_COLOR: "1" } }).stdout;
      assert.notEqual(coloured, plain);
      assert.equal(stripVTControlCharacters(coloured), plain);
      assert.ok(plain.includes("  2 │ runcmd:\n  3 │ →- echo hunter2\n    │ ^\n"), plain);
    });

    it("spells out control characters from the file and its name", () => {
      const name = "a\u202eb\x9b";
      const { run } = project({ [name]: "#cloud-config\nruncmd: [echo \x1b[2J]\n" });
      const { stdout } = run(["check", "--pretty", name], { env: { NO_COLOR: "1" } });
      assert.match(stdout, /^a\\u202eb\\u009b:2:.*echo \\u001b\[2J/s);
      assert.doesNotMatch(stdout.replaceAll("\n", ""), /\p{Cc}/u);
    });
  });

  describe("--fix", () => {
    it("mends a file and leaves the other bytes alone", () => {
      const rest = "#cloud-config\r\npackages:   [nginx]   # é\r\n";
      const { at, run } = project({ a: `\ufeff${rest}`, b: GOOD });
      const untouched = statSync(at("b"));
      const { status, stdout } = run(["check", "--fix", "a", "b"]);
      assert.deepEqual([status, stdout], [0, "Checked 2 files: no problems. Fixed 1 file.\n"]);
      assert.equal(readFileSync(at("a"), "utf8"), rest);
      assert.equal(statSync(at("b")).mtimeMs, untouched.mtimeMs);
    });

    it("leaves an ignored code alone", () => {
      const { at, run, json } = project({ a: TABBED });
      run(["check", "--fix", "--ignore", json(["check", "a"])[0].code, "a"]);
      assert.equal(readFileSync(at("a"), "utf8"), TABBED);
    });

    it("damages neither gzip nor text that is not UTF-8", () => {
      const files = { gzip: gzipSync(TABBED), latin1: Buffer.from("\n#!/bin/sh\necho é\n", "latin1") };
      const { at, run } = project(files);
      run(["check", "--fix", "gzip", "latin1"]);
      assert.deepEqual(readFileSync(at("gzip")), files.gzip);
      assert.ok(readFileSync(at("latin1"), "latin1").endsWith("echo é\n"));
    });

    it("does not put a file in the place of a pipe", () => {
      const { at, run } = project();
      execFileSync("mkfifo", [at("pipe")]);
      assertRefused(run(["check", "--fix", "pipe"], { timeout: 30000 }), /pipe or a device/);
    });

    it("keeps a file's mode, and writes through a link", () => {
      const { at, run } = project({ a: "\ufeff#!/bin/sh\ntrue\n" });
      chmodSync(at("a"), 0o750);
      symlinkSync("a", at("link"));
      run(["check", "--fix", "link"]);
      assert.equal(readFileSync(at("a"), "utf8"), "#!/bin/sh\ntrue\n");
      assert.equal(statSync(at("a")).mode & 0o777, 0o750);
      assert.ok(lstatSync(at("link")).isSymbolicLink());
    });
  });

  describe("in a folder", () => {
    const repository = {
      ".git/HEAD": "",
      ".gitignore": "out/\n*.gen.yaml\n",
      ".cache/web.yaml": TABBED,
      "README.md": TABBED,
      "infra/.gitignore": "!kept.gen.yaml\n",
      "infra/kept.gen.yaml": TABBED,
      "infra/lost.gen.yaml": TABBED,
      "infra/out/web.yaml": TABBED,
      "infra/web.yaml": TABBED,
      "infra/web.yaml.orig": TABBED,
      "infra/web.yaml.tftpl": `${TABBED}# \${name}\n`,
      "node_modules/x/web.yaml": TABBED,
      "scripts/build.sh": "#!/bin/sh\nif\n",
    };

    it("checks the user data and nothing else", () => {
      const { at, json, run } = project(repository);
      symlinkSync("..", at("infra/circle"));
      symlinkSync("nowhere", at("infra/dangling"));
      assert.deepEqual(filesOf(json(["check", "."])), ["infra/kept.gen.yaml", "infra/web.yaml"]);
      assert.match(run(["check", "infra"]).stdout, /Checked 2 files.* Skipped 1 template/);
    });

    it("checks templates when given variables, and skips what is excluded", () => {
      const findings = project(repository).json(["check", "infra", "--var", "name=a", "--exclude", "*.yaml"]);
      assert.deepEqual(filesOf(findings), ["infra/web.yaml.tftpl"]);
    });

    it("checks an ignored folder or any file when it is named", () => {
      const named = ["infra/out", "scripts/build.sh"];
      assert.deepEqual(filesOf(project(repository).json(["check", ...named])), ["infra/out/web.yaml", named[1]]);
    });

    it("says when there is no user data", () => {
      const { status, stdout } = project(repository).run(["check", "scripts"]);
      assert.deepEqual([status, stdout], [0, "Found no user data.\n"]);
    });

    it("treats named files the same way with --only-user-data", () => {
      const changed = ["README.md", "infra/web.yaml", "scripts/build.sh"];
      const { stdout, status } = project(repository).run([
        "check",
        "--only-user-data",
        "--format=json",
        "--var=other=1",
        ...changed,
      ]);
      assert.deepEqual([filesOf(JSON.parse(stdout)), status], [["infra/web.yaml"], 1]);
    });
  });
});
