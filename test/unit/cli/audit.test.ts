import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { assertRefused, project, TABBED, useCommand } from "./command";
import { exported, IMDS_V1, INLINE_DISK, instance, secret, urn } from "./stacks";

const DISKS = "no-inline-block-devices";
const PROD = exported(instance("fine"), instance("db::1", INLINE_DISK), instance("web", IMDS_V1));
const DEV = exported(instance("db::1", INLINE_DISK, "dev"));
const ENCRYPTED = exported(instance("db", { userData: secret({ ciphertext: "v1:abc" }) }));

describe("ec2-host audit", () => {
  useCommand();

  it("gives each finding its rule, its URN and its line in the export", () => {
    const { at, run } = project({ "prod.json": PROD });
    const { status, stdout } = run(["audit", "prod.json", "--format", "json"]);
    const lines = readFileSync(at("prod.json"), "utf8").split("\n");
    const findings = JSON.parse(stdout).map(({ line, column, message, ...rest }) => {
      assert.equal(lines[line - 1].slice(column - 1), `"urn": "${rest.urn}",`);
      return rest;
    });
    assert.deepEqual(findings, [
      { file: "prod.json", severity: "error", code: DISKS, rule: DISKS, urn: urn("db::1") },
      { file: "prod.json", severity: "warning", code: "require-imdsv2", rule: "require-imdsv2", urn: urn("web") },
    ]);
    assert.equal(status, 1);
  });

  it("prints findings by stack and a summary by rule, for the exports in a folder", () => {
    const others = { "package.json": { version: "1.0.0" }, "notes.txt": "", ".gitignore": "*.json" };
    const { stdout, stderr } = project({
      "prod.json": PROD,
      "more/dev.json": DEV,
      "new.json": exported(),
      ...others,
    }).run(["audit", "."]);
    assert.match(stdout, /^Stack shop\/dev \(more.dev.json\)\n {2}urn:.*\n {4}error: .*\n\nStack shop\/prod /);
    assert.match(stdout, /^no-inline-block-devices +mandatory +2 +2 +0$/m);
    assert.match(stdout, /^require-imdsv2 +advisory +1 +1 +0$/m);
    assert.match(stdout, /\nAudited 3 stacks: 2 errors, 1 warning.\n$/);
    assert.equal(stderr, "");
  });

  it("reads an export from standard input, also as Windows saves it", () => {
    const text = `\ufeff${JSON.stringify(PROD, null, 4).replaceAll("\n", "\r\n")}`;
    const { json } = project();
    const expected = json(["audit", "-"], { input: JSON.stringify(PROD, null, 4) });
    assert.equal(expected.length, 2);
    for (const input of [text, Buffer.from(text, "utf16le")])
      assert.deepEqual(json(["audit", "-"], { input }), expected);
  });

  it("skips resources that the engine would not judge", () => {
    const state = instance("db", INLINE_DISK);
    assert.deepEqual(
      project({ a: exported({ ...state, delete: true }, { ...state, external: true }) }).json(["audit", "a"]),
      [],
    );
  });

  it("reports encrypted user data as unchecked, and checks it once it is shown", () => {
    const shown = exported(instance("db", { userData: secret({ plaintext: JSON.stringify(TABBED) }) }));
    const { run, json } = project({ ENCRYPTED, shown });
    const hidden = json(["audit", "ENCRYPTED"]).find(({ rule }) => rule === "valid-user-data");
    assert.deepEqual([hidden.code, hidden.severity], ["unchecked", "warning"]);
    assert.match(run(["audit", "ENCRYPTED"]).stdout, /^valid-user-data +mandatory +0 +0 +1$.* \d+ unchecked\.\n$/ms);
    const { status, stdout } = run(["audit", "shown"]);
    assert.match(stdout, /error: userData, line 3/);
    assert.deepEqual([status, stdout.includes("hunter2")], [1, false]);
  });

  for (const [what, content, message] of [
    ["an empty file", "", /is empty/],
    ["a cut-off export", JSON.stringify(PROD).slice(0, 99), /cut short/],
    ["broken JSON", '{\n"a": 1,\n}', /line 3, column 1/],
    ["text, without quoting it", "hunter2", /^(?!.*hunter2).*not valid JSON/],
    ["other JSON", { steps: [] }, /not a stack export/],
    ["a damaged resource", exported({ ...instance("a"), ignoreChanges: [1] }), /resources\[0\].ignoreChanges/],
  ] as const) {
    it(`refuses ${what}, and audits the rest`, () => {
      const result = project({ bad: content, DEV }).run(["audit", "bad", "DEV"]);
      assertRefused(result, message);
      assert.match(result.stdout, /Audited 1 stack: 1 error/);
    });
  }

  it("keeps neither stacks nor findings in memory", () => {
    const hosts = Array.from({ length: 100 }, (_, i) => instance(`${i}`.padEnd(2000, "x"), INLINE_DISK));
    const paths = Array(200).fill("stack");
    // The exports come to 50 MB, and the findings too.
    const options = { env: { NODE_OPTIONS: "--max-old-space-size=24" }, stdio: "ignore" } as const;
    assert.equal(project({ stack: exported(...hosts) }).run(["audit", "--format=json", ...paths], options).status, 1);
  });

  it("does not pass a folder without exports", () => {
    assertRefused(project({ "package.json": {} }).run(["audit", "."]), /no stack export/);
  });

  describe("--config", () => {
    const audit = (config: object, ...args: string[]) =>
      project({ PROD, config }).run(["audit", "PROD", "--config", "config", ...args]);

    it("sets levels", () => {
      assert.equal(audit({ [DISKS]: "advisory" }).status, 0);
      assert.equal(audit({ [DISKS]: "disabled", "require-imdsv2": "mandatory" }).status, 1);
    });

    it("exempts by name until the exemption expires", () => {
      const until = (date: string) => ({ [DISKS]: { exempt: [{ resource: "db::1", reason: "moving", until: date }] } });
      assert.equal(audit(until("2999-01-01")).status, 0);
      const { status, stdout } = audit(until("2001-01-01"));
      assert.match(stdout, /expired after 2001-01-01/);
      assert.equal(status, 1);
    });

    it("lists an unused exemption at its line", () => {
      const exempt = [{ resource: "web", reason: "old image" }];
      const config = { "require-imdsv2": { exempt }, [DISKS]: { exempt } };
      const { file, line, code, rule, severity } = JSON.parse(audit(config, "--format=json").stdout).at(-1);
      assert.deepEqual([file, line, code, rule, severity], ["config", 13, "unused-exemption", DISKS, "warning"]);
      assert.match(audit(config).stdout, /Unused exemptions \(config\)\n {2}web\n.*1 unused exemption\.\n$/s);
    });

    it("refuses a misspelt rule", () => {
      assertRefused(audit({ "no-inline-block-device": "advisory" }), /config: .*closest is "no-inline-block-devices"/);
    });
  });

  describe("--baseline", () => {
    it("keeps the config, passes today's findings and fails tomorrow's", () => {
      const config = {
        all: "mandatory",
        [DISKS]: "mandatory",
        "require-imdsv2": { exempt: [{ resource: "x", reason: "y" }] },
      };
      const { at, run, json } = project({ PROD, DEV, config });
      const { status, stdout } = run(["audit", "PROD", "--config", "config", "--baseline"]);
      const baseline = JSON.parse(stdout);
      assert.deepEqual([status, baseline.all, baseline[DISKS].enforcementLevel], [0, "mandatory", "mandatory"]);
      assert.deepEqual(
        baseline["require-imdsv2"].exempt.map(({ resource }) => resource),
        ["x", urn("web")],
      );

      writeFileSync(at("baseline"), stdout);
      const errors = json(["audit", "PROD", "DEV", "--config", "baseline"]).filter(
        ({ severity }) => severity === "error",
      );
      assert.deepEqual(
        errors.map((finding) => finding.urn),
        [urn("db::1", "dev")],
      );
      assert.equal(run(["audit", "PROD", "--config", "baseline", "--baseline"]).stdout, stdout);
    });

    it("does not exempt what was never checked", () => {
      assert.equal(project({ ENCRYPTED }).run(["audit", "ENCRYPTED", "--baseline"]).stdout, "{}\n");
    });

    it("writes nothing if a stack is missing", () => {
      const result = project({ PROD }).run(["audit", "PROD", "missing", "--baseline"]);
      assertRefused(result, /missing/);
      assert.equal(result.stdout, "");
    });
  });
});
