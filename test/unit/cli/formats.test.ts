import assert from "node:assert/strict";
import sarifSchema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { codeFrame } from "../../../cli/check/frame";
import { machineFormat } from "../../../cli/formats";
import { colorsFor } from "../../../cli/terminal";
import { GOOD, project, TABBED, useCommand } from "./command";
import { exported, INLINE_DISK, instance, secret, urn } from "./stacks";

const SEEDED = { seed: 1, numRuns: 200 };
const awkward = fc.string({ unit: fc.constantFrom(...'a %,:=#?"\\\r\n\x1b\x9b\u202eé😀', "%0A", "::"), minLength: 1 });
const diagnostic = fc.record(
  {
    file: awkward.map((name) => `f${name}`),
    line: fc.integer({ min: 1 }),
    column: fc.integer({ min: 1 }),
    severity: fc.constantFrom("error", "warning"),
    code: fc.constant("a-code"),
    message: awkward,
  },
  { noNullPrototype: true },
);

function render(name, diagnostics) {
  const format = machineFormat(name, { "a-code": "A title" });
  const text = format.start + diagnostics.map(format.add).join("") + format.end();
  assert.doesNotMatch(text.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
  return text;
}

describe("the formats", () => {
  useCommand();

  it("JSON reads back equal", () => {
    fc.assert(
      fc.property(fc.array(diagnostic), (all) => assert.deepEqual(JSON.parse(render("json", all)), all)),
      SEEDED,
    );
  });

  it("a GitHub annotation is one line with four properties, whatever it says", () => {
    const shape = /^::(error|warning) file=[^,:\n]+,line=\d+,col=\d+,title=a-code::[^\n]+\n$/;
    fc.assert(
      fc.property(diagnostic, (one) => assert.match(render("github", [one]), shape)),
      SEEDED,
    );
    const one = { file: "a,b:c%", line: 1, column: 2, severity: "error", code: "x", message: "1%, a:\r\n", urn: "u" };
    assert.equal(render("github", [one]), "::error file=a%2Cb%3Ac%25,line=1,col=2,title=x::u: 1%25, a:%0D%0A\n");
  });

  describe("SARIF", () => {
    let assertValid: (text: string) => { results; tool };
    before(() => {
      // The schema uses nothing that differs between its draft 4 and Ajv's draft 7, bar these two keys.
      const { $schema, id, ...schema } = sarifSchema;
      const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
      assert.ok(!validate({ version: "2.1.0", runs: [{ results: [] }] }));
      assertValid = (text) => {
        const log = JSON.parse(text);
        assert.ok(validate(log), JSON.stringify(validate.errors));
        const [run] = log.runs;
        for (const { ruleId } of run.results)
          assert.ok(
            run.tool.driver.rules.some((rule) => rule.id === ruleId),
            ruleId,
          );
        return run;
      };
    });

    it("passes the schema, whatever the file's name", () => {
      const property = fc.property(diagnostic, (one) => {
        const [{ locations }] = assertValid(render("sarif", [one])).results;
        assert.equal(decodeURIComponent(locations[0].physicalLocation.artifactLocation.uri), one.file);
      });
      fc.assert(property, SEEDED);
    });

    it("passes the schema from check, with paths relative to the working folder", () => {
      const { at, run } = project({ good: GOOD, "d/a b": TABBED });
      assert.deepEqual(assertValid(run(["check", "good", "--format=sarif"]).stdout).results, []);
      const { results } = assertValid(run(["check", at("d/a b"), "-", "--format=sarif"], { input: TABBED }).stdout);
      const expected = { artifactLocation: { uri: "d/a%20b" }, region: { startLine: 3, startColumn: 1 } };
      assert.deepEqual(
        [results.length, results[0].level, results[0].locations[0].physicalLocation],
        [2, "error", expected],
      );
    });

    it("passes the schema from audit, with the URN as a logical location", () => {
      const stack = exported(instance("db", { ...INLINE_DISK, userData: secret({ ciphertext: "v1:abc" }) }));
      const config = { "require-imdsv2": { exempt: [{ resource: "gone", reason: "old" }] } };
      const { results } = assertValid(
        project({ stack, config }).run(["audit", "stack", "--config=config", "--format=sarif"]).stdout,
      );
      assert.deepEqual(
        new Set(results.map(({ ruleId }) => ruleId)),
        new Set(["no-inline-block-devices", "unchecked", "unused-exemption"]),
      );
      assert.equal(results[0].locations[0].logicalLocations[0].fullyQualifiedName, urn("db"));
    });
  });

  describe("a code frame", () => {
    const frame = (line: string) => codeFrame([line], 1, line.indexOf("X") + 1, colorsFor(false)).split("\n");

    it("keeps its caret in place after wide, tab and control characters", () => {
      assert.deepEqual(frame("日本\t\x07X"), ["  1 │ 日本→\\u0007X", `    │ ${" ".repeat(11)}^`, ""]);
    });

    it("cuts a long line around the caret", () => {
      const [source, caret] = frame(`${"a".repeat(5000)}X${"b".repeat(5000)}`);
      assert.ok(source.length < 120);
      assert.equal(source.indexOf("X"), caret.indexOf("^"));
    });
  });
});
