import assert from "node:assert/strict";
import fc from "fast-check";
import { loadYaml, YamlTimestamp } from "../../../userdata/yaml";
import { LOADS, REFUSED } from "./yaml-cases";

describe("loadYaml", () => {
  for (const [text, value] of LOADS) {
    it(`loads ${JSON.stringify(text)}`, () => assert.deepEqual(loadYaml(text).value, value));
  }

  for (const [text, reason, line, column] of REFUSED) {
    it(`refuses ${JSON.stringify(text)}`, () => {
      const { failure } = loadYaml(text);
      assert.deepEqual([failure.reason, failure.line, failure.column], [reason, line, column]);
    });
  }

  it("keeps the order of keys, with merged ones first", () => {
    assert.deepEqual([...loadYaml("z: 1\n2: 1\n<<: {m: 1}\n1: 1\nz: 2").value.keys()], ["m", "z", 2n, 1n]);
  });

  it("reads a timestamp's text back equal", () => {
    const { text } = loadYaml("2024-1-5t1:02:03.5 -5").value;
    assert.deepEqual(loadYaml(`!!timestamp "${text}"`).value, new YamlTimestamp("2024-01-05 01:02:03.500000-05:00"));
  });

  it("reads back any printable text in JSON's or single quotes", () => {
    const property = fc.property(fc.string({ unit: "grapheme" }), (text) => {
      assert.deepEqual(loadYaml(`- ${JSON.stringify(text)}\n- '${text.replaceAll("'", "''")}'`).value, [text, text]);
    });
    fc.assert(property, { seed: 1 });
  });
});
