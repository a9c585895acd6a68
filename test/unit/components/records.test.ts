import assert from "node:assert/strict";
import fc from "fast-check";
import { assignChildIds } from "../../../components/records/child-ids";
import { parseRecords } from "../../../components/records/format";
import { UNKNOWN } from "../../../components/sdk/unknown";

const NEW_HOST = { byContent: "", byKey: {} };
const child = (key, value, comesFromResource = true) => ({ key, kind: "rule", content: [value], comesFromResource });

describe("records", () => {
  it("are read in format 1, by host, past whatever else is there", () => {
    const stored = {
      "/ec2-host/records/a/host": "db",
      "/ec2-host/records/a/instance": '{"agent":true,"id":"i-1"}',
      "/ec2-host/records/a/volume/data/vol-1": '{"id":"vol-1"}',
      "/ec2-host/records/b/instance": "{ broken",
    };
    const volumes = [{ id: "vol-1", parameter: "/ec2-host/records/a/volume/data/vol-1" }];
    assert.deepEqual(
      [...parseRecords(Object.keys(stored), Object.values(stored))],
      [["a", { instance: { agent: true, id: "i-1" }, volumes }]],
    );
  });
});

describe("the ids of rules and policy attachments", () => {
  it("are the same in a preview that does not know a value, and in the update", () => {
    const [preview, update] = [UNKNOWN, "sg-1"].map((value) => assignChildIds([child("app", value)], NEW_HOST));
    assert.deepEqual([preview.ids, preview.stored], [update.ids, UNKNOWN]);
  });

  it("stay those of format 1 for a host that was deployed in it", () => {
    const literal = assignChildIds([child("app", "sg-1", false)], NEW_HOST);
    const upgraded = assignChildIds([child("app", "sg-1")], undefined);
    assert.deepEqual(
      [upgraded.ids, assignChildIds([child("app", "sg-1")], upgraded.stored).ids],
      [literal.ids, literal.ids],
    );
  });

  it("fit in a record however many there are", () => {
    let stored = NEW_HOST;
    for (const count of [100, 1000]) {
      stored = assignChildIds(
        Array.from({ length: count }, (_, n) => child(`rule ${n}`, n)),
        stored,
      ).stored;
      assert.ok(JSON.stringify(stored).length < 2400);
    }
  });

  it("property: through any edits, equal content keeps one id, and other content never shares it", () => {
    const program = fc.array(fc.tuple(fc.constantFrom(..."abcde"), fc.boolean()), { maxLength: 5 });
    const property = fc.property(fc.array(program, { maxLength: 6 }), (programs) => {
      let [stored, before] = [NEW_HOST, new Map()];
      for (const entries of programs) {
        const result = assignChildIds(
          entries.map(([value, isOutput], key) => child(String(key), value, isOutput)),
          stored,
        );
        const now = new Map(entries.map(([value], key) => [value, result.ids.get(String(key))]));
        for (const [key, [value]] of entries.entries())
          assert.equal(result.ids.get(String(key)), before.get(value) ?? now.get(value));
        assert.equal(new Set(now.values()).size, now.size);
        [stored, before] = [result.stored, now];
      }
    });
    fc.assert(property, { seed: 20270102, numRuns: 500 });
  });
});
