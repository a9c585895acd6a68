// Where PyYAML differs from the YAML specification or from other loaders. The oracle tier checks both tables against it.
import { YamlTimestamp } from "../../../userdata/yaml";

const map = (entries: object) => new Map(Object.entries(entries));

// biome-ignore format: one case a line
export const LOADS: [text: string, value: unknown][] = [
  ["# only a comment", null],
  ["[yes, Off, y, n, ~]", [true, false, "y", "n", null]],
  ["[0755, 08, 0x1F, 0b11, 1_000, 2222:22, 0:30, 12345678901234567890]", [493n, "08", 31n, 3n, 1000n, 133342n, "0:30", 12345678901234567890n]],
  ["[1.0, 3.10, 1e3, 1.0e+3, -.5, .inf, 1:30.5]", [1, 3.1, "1e3", 1000, "-.5", Number.POSITIVE_INFINITY, 90.5]],
  ["[2024-02-29, 2024-1-5]", [new YamlTimestamp("2024-02-29"), "2024-1-5"]],
  ["[!!str 1, !!float 1, ! '12', !!binary YQ==, !!set {a}, !!omap [a: 1]]", ["1", 1, 12n, Buffer.from("a"), new Set(["a"]), [["a", 1n]]]],
  ["!!float '1: 30'", 90],
  ["{1: a, true: b}", new Map([[1n, "b"]])],
  ["- &a {p: 1}\n- &b {p: 2}\n- <<: [*a, *b]\n- <<: *a\n  <<: *b\n", [1n, 2n, 1n, 2n].map((p) => map({ p }))],
  ['k: "a\nb"\nj: [\nc, -]', map({ k: "a b", j: ["c", "-"] })],
  ["k:\n|\n  a", map({ k: "a" })],
  ["a: >\n  b\n  c\n\n   d\ne: |+2\n   f\n\ng: |-\n  h\n", map({ a: "b c\n\n d\n", e: " f\n\n", g: "h" })],
  ["? a\n: - b\n? c\nd:\n- e\n", map({ a: ["b"], c: null, d: ["e"] })],
  ["%YAML 1.2\n---\nk: a\rj: 'b\x85c'\r\n...\n...\n", map({ k: "a", j: "b c" })],
  ['"\\e\\x41\\u00e9\\\n  b"', "\x1bAéb"],
];

// biome-ignore format: one case a line
export const REFUSED: [text: string, reason: string, line: number, column: number][] = [
  ["k: v\t\n", "tab", 1, 5],
  ["# \x1b\n", "control-character", 1, 3],
  ["a:\n    b: 1\n  c: 2", "indentation", 3, 3],
  ["a: 1\nb\n", "key-expected", 2, 1],
  ["- a\nb: 1", "item-expected", 2, 1],
  ["a: b: c", "stray-colon", 1, 5],
  ["a: - b", "stray-indicator", 1, 4],
  ["a: 'it's'", "text-after-value", 1, 8],
  ["a: @b", "reserved-start", 1, 4],
  ["a: [::1]", "reserved-start", 1, 5],
  ["a: 'b\nc: d", "unclosed-quote", 1, 4],
  ['a: "\\d"', "bad-escape", 1, 5],
  ["a: [b\nc: d", "unclosed-bracket", 1, 4],
  ["a: [b?c]", "comma-expected", 1, 6],
  ["a: > b", "block-header", 1, 4],
  ["%YAML 2.0\n---\n", "directive", 1, 1],
  ["a: 1\n---\n", "second-document", 2, 1],
  ["a: &b.c 1", "bad-anchor", 1, 4],
  ["[&a 1, &a 2]", "duplicate-anchor", 1, 8],
  ["a: *b", "unknown-alias", 1, 4],
  ["a: !Ref b", "unknown-tag", 1, 4],
  ["a: =", "bad-value", 1, 4],
  ["a: 2023-02-29", "bad-value", 1, 4],
  ["a: {{ b }}", "collection-key", 1, 5],
  ["<<: a", "bad-merge", 1, 1],
];
