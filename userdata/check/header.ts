import { nearestSpelling } from "../nearest";
import { CLOUD_CONFIG, firstMark, HEADERS, typeFromHeader } from "../part-types";
import { CONFIG_KEY, isForeign } from "./foreign";
import type { Source } from "./source";

const IGNORED = "so cloud-init ignores all of this text.";
const HEADER_LINE = /^[ \t]*(?:#![ \t]*\/|#cloud-config|#cloud-boothook|#include(?:-once)?\s|## template: jinja)/im;

const OTHER_NAMES = new Map([["#cloud-init", "#cloud-config"]]);

/** Reports a byte order mark and gives the text without it. */
export function withoutByteOrderMark(source: Source, consequence: string): Source {
  if (!source.text.startsWith("\ufeff")) return source;
  const edits = [{ start: 0, end: 1, text: "" }];
  const problem = `A byte order mark stands before the first line, ${consequence}`;
  source.at(0).error("byte-order-mark", problem, "Save the file as UTF-8 without a byte order mark.", edits);
  return source.edited(edits);
}

/**
 * Says why cloud-init does not recognise the start of this text.
 * Gives the text as it was probably meant, so that the rest of it can be checked too.
 */
export function explainMissingHeader(written: Source): { source: Source; type?: string } {
  const source = withoutByteOrderMark(written, IGNORED);
  const { text } = source;
  const start = firstMark(text);
  if (typeFromHeader(text) || start === text.length) return { source, type: typeFromHeader(text) };

  const spelling = respell(source.lineAt(start).text.trim());
  if (spelling) {
    const edits = [{ start, end: start + spelling.length, text: spelling.header }];
    const problem = `The first line is not quite ${spelling.header}, ${IGNORED}`;
    source.at(start).error("misspelt-header", problem, `Start it with exactly ${spelling.header}.`, edits);
    return { source: source.edited(edits), type: HEADERS.get(spelling.header) };
  }

  const later = text.search(HEADER_LINE);
  const above = text.slice(0, Math.max(later, 0));
  if (later >= 0 && isOnlyComments(above)) {
    const problem = `Something stands above the header, and only the first line counts, ${IGNORED}`;
    source.at(start).error("misplaced-header", problem, "Move the header to the first line.");
    return { source: source.slice(later), type: typeFromHeader(text.slice(later)) };
  }

  const looksLikeConfig = CONFIG_KEY.test(text);
  const problem = `The first line is no header that cloud-init knows, ${IGNORED}`;
  const fix = looksLikeConfig
    ? "Add #cloud-config as the first line."
    : "Start a script with a line such as #!/bin/bash, and a cloud-config with #cloud-config.";
  source.at(start)[isDataForApplication(text) || isOnlyComments(text) ? "warning" : "error"]("no-header", problem, fix);
  return { source, type: looksLikeConfig ? CLOUD_CONFIG : undefined };
}

/** The header that `line` was meant to start with, and how much of the line it replaces. */
function respell(line: string): { header: string; length: number } | undefined {
  const shebang = /^(?:#[ \t]+!|!#|[#!])(?=[ \t]*\/(?:usr\/)?(?:local\/)?s?bin\/)/.exec(line);
  if (shebang) return { header: "#!", length: shebang[0].length };
  if (/^#[ \t]+include(?:-once)?[ \t]+https?:/.test(line)) return { header: "#", length: line.indexOf("i") };
  if (/^[\w-]+:/.test(line)) return undefined;
  // --fix writes this header, so a comment such as "#cloud" must not be completed to one.
  const name = nearestSpelling(line, [...HEADERS.keys(), ...OTHER_NAMES.keys()])?.name;
  return name && name !== "#!" ? { header: OTHER_NAMES.get(name) ?? name, length: line.length } : undefined;
}

function isOnlyComments(text: string): boolean {
  return text.split("\n").every((line) => /^(?:#|---$|$)/.test(line.trim()) && !line.includes("\\n"));
}

/** Programs on the instance can read user data themselves, and are mostly given JSON. */
function isDataForApplication(text: string): boolean {
  return (
    /^\s*\{\s*"/.test(text) &&
    !HEADER_LINE.test(text) &&
    !/"(?:runcmd|bootcmd|packages|write_files|users)"\s*:/.test(text)
  );
}

/** Whether cloud-init or another agent would make something of this text. */
export function isRecognisable(text: string): boolean {
  return typeFromHeader(text) !== undefined || /mime-version:/i.test(text) || isForeign(text);
}
