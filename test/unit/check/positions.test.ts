import assert from "node:assert/strict";
import { applyEdits, Lines, translate } from "../../../userdata/positions";

describe("Lines", () => {
  const lines = new Lines("ab\r\n\ncd");

  it("counts from 1, and keeps a position inside the text", () => {
    const places = [-1, 0, 3, 4, 5, 7, 99].map((offset) => Object.values(lines.positionOf(offset)).join(":"));
    assert.deepEqual(places, ["1:1", "1:1", "1:4", "2:1", "3:1", "3:3", "3:3"]);
  });

  it("gives a line without its line break", () => {
    assert.deepEqual(
      [1, 4, 6].map((offset) => lines.around(offset).text),
      ["ab", "", "cd"],
    );
  });
});

describe("applyEdits", () => {
  const removal = { start: 0, end: 1, text: "" };
  const longer = { start: 2, end: 3, text: "XYZ" };
  const { text, runs, editAt } = applyEdits("abcde", [removal, longer]);

  it("leads from kept text back to where it stood", () => {
    assert.equal(text, "bXYZde");
    assert.deepEqual(
      [0, 4, 5].map((offset) => translate(runs, offset)),
      [1, 3, 4],
    );
  });

  it("leads from new text to its edit", () => {
    assert.deepEqual([0, 1, 3, 4].map(editAt), [undefined, longer, longer, undefined]);
  });
});
