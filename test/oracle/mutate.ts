import fc from "fast-check";

// biome-ignore format: one kind of insertion a line
const INSERTIONS = [
  " ", "  ", "\t", "\n", "\n\n", "\r\n", "\r", "\n  ", "\n- ", "\n  - ", "\n? ", "\n: ",
  ":", ": ", "-", "- ", "?", "? ", ",", "[", "]", "{", "}", "#", " #", "'", '"', "\\", "%", "@", "`",
  "|", ">", "|-\n", ">+\n", "|2\n", "\n---\n", "\n...\n", "--- ", "%YAML 1.1\n---\n",
  "&a ", "&b\n", "*a", "*a ", "&", "*", "<<: ", "<<: *a\n", "<<", "=", "~",
  "!", "! ", "!Ref ", "!!str ", "!!int ", "!!float ", "!!bool ", "!!null ", "!!binary ", "!!set ", "!!map ", "!!omap ",
  "0", "1", "0x", "0b", "_", ".", "e+3", ":30", ".inf", "yes", "Off", "null", "2024-02-29", "2023-02-29", " 10:00:00 +1",
  "\\n", "\\x41", "\\u00e9", "\\\n", "''", "{{ x }}", "${x}",
  "\x1b", "\x7f", "\x85", "\xa0", "é", "\u2028", "\ufeff", "🚀",
];

const change = fc.record({
  at: fc.noBias(fc.nat(9999)),
  kind: fc.noBias(fc.constantFrom("insert", "insert", "boundary", "boundary", "delete", "line", "swap")),
  text: fc.noBias(fc.constantFrom(...INSERTIONS)),
  length: fc.integer({ min: 1, max: 4 }),
});

/** `count` copies of the seeds, each with up to three slips of the kind that people and generators make. */
export function mutations(seeds: string[], count: number, seed: number): string[] {
  const recipe = fc.tuple(fc.noBias(fc.constantFrom(...seeds)), fc.array(change, { minLength: 1, maxLength: 3 }));
  return fc.sample(recipe, { seed, numRuns: count }).map(([original, changes]) =>
    changes.reduce((current, { at, kind, text, length }) => {
      const byLine = kind === "line" || kind === "swap";
      const pieces =
        kind === "boundary" ? current.split(/(?<=[\n :[,])/) : byLine ? current.split(/^/m) : Array.from(current);
      const index = at % (pieces.length + 1);
      if (kind === "delete") pieces.splice(index, length);
      else if (kind === "line") pieces.splice(index, length % 2, ...pieces.slice(index, index + length - 1));
      else if (kind === "swap") pieces.splice(index, 2, ...pieces.slice(index, index + 2).reverse());
      else pieces.splice(index, 0, text);
      return pieces.join("");
    }, original),
  );
}
