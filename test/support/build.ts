import assert from "node:assert/strict";
import fc from "fast-check";
import { buildUserData } from "../../userdata/build";

/** Builds with `files` in place of the disk. */
export function build(parts, files = {}, options = {}) {
  const read = (file) => {
    if (!(file in files)) throw new Error("There is no such file.");
    return Buffer.from(files[file]);
  };
  return buildUserData(parts, { read, ...options });
}

export async function bytesOf(parts, files = {}, options = {}) {
  const { userData, problems } = await build(parts, files, options);
  assert.ok(userData, JSON.stringify(problems));
  return Buffer.from(userData.bytes);
}

export const textOf = async (parts, files = {}, options = {}) => (await bytesOf(parts, files, options)).toString();

const TRAPS = ["yes", "No", "~", "null", "<<", "=", "0755", "1e3", "22:22", "2024-01-05", "- a", "a: b", "#", "''"];
const PIECES = [
  " ",
  "\t",
  "\n",
  "\r",
  "'",
  '"',
  "\\",
  "$",
  "`",
  "é",
  "日本",
  "😀",
  "\u0085",
  "\u2028",
  "\ufeff",
  "\x1b",
];
const MIME_TRAPS = ["\n--==ec2-host==\n", "\nFrom ", "MIME-Version: 1.0", "{{", "{%", "---"];

export const awkwardText = fc.oneof(
  fc.constantFrom(...TRAPS),
  fc.array(fc.constantFrom(...TRAPS, ...PIECES, ...MIME_TRAPS, "word"), { maxLength: 8 }).map((all) => all.join("")),
  fc.string({ unit: "grapheme" }),
);

export const awkwardValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(awkwardText, fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }), fc.boolean()),
    fc.constant(null),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(awkwardText, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;
