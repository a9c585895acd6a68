import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { askPython } from "./python";

describe("the agent's modules on Python 3.9", () => {
  const listed = [];
  let outcomes = {};

  before(async function () {
    this.timeout(15 * 60_000);
    outcomes = await askPython("run_cases.py");
  });

  for (const file of readdirSync(__dirname).filter((name) => /^test_.*\.py$/.test(name))) {
    for (const suite of readFileSync(join(__dirname, file), "utf8")
      .split(/^class /m)
      .slice(1)) {
      const [name] = suite.match(/^\w+/);
      describe(name, () => {
        for (const [, method] of suite.matchAll(/^ {4}def (test_\w+)/gm)) {
          const id = `${file.slice(0, -3)}.${name}.${method}`;
          listed.push(id);
          it(method.slice(5).replaceAll("_", " "), () => assert.ok(outcomes[id] === "", outcomes[id] ?? "did not run"));
        }
      });
    }
  }

  it("reports every case that ran", () => {
    assert.deepEqual(
      Object.entries(outcomes).filter(([id]) => !listed.includes(id)),
      [],
    );
  });
});
