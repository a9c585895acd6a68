import { isDeepStrictEqual } from "node:util";
import { CLOUD_CONFIG } from "../part-types";
import { loadYaml } from "../yaml";
import { isInComment } from "./leftovers";
import type { Part } from "./part";

const FIX =
  "Encode the part in base64, or use only ASCII. Text that merely contains MIME-Version: is read as MIME too.";

/** cloud-init turns a raw MIME part into bytes with Python's raw-unicode-escape, and reads those as UTF-8. */
export function checkNonAscii({ source, type }: Part): void {
  const { text } = source;
  const fatal = text.search(/[\x80-\xff]/);
  if (fatal >= 0) {
    const problem = "In an unencoded MIME part this character makes cloud-init lose the whole part, even in a comment.";
    source.at(fatal).error("mime-non-ascii", problem, FIX);
    return;
  }
  const firstOfEachLine = [...text.matchAll(/([^\0-\x7f]).*/g)];
  if (firstOfEachLine.length === 0) return;
  const mayBeRestored = type === CLOUD_CONFIG ? loadsTheSameEscaped(text) : /^#!.*(?:python|node)/.test(text);
  for (const { index } of firstOfEachLine) {
    const problem = "In an unencoded MIME part this character is replaced by an escape such as \\u2713.";
    source.at(index)[mayBeRestored || isInComment(source, index) ? "warning" : "error"]("mime-non-ascii", problem, FIX);
  }
}

/** Inside double quotes, YAML turns the escapes back into the characters. */
function loadsTheSameEscaped(text: string): boolean {
  const escaped = text.replace(/[^\0-\x7f]/gu, (char) => `\\U${char.codePointAt(0)?.toString(16).padStart(8, "0")}`);
  const [before, after] = [loadYaml(text), loadYaml(escaped)];
  return before.ok && after.ok && isDeepStrictEqual(before.value, after.value);
}
