import type { Source } from "./source";

const OPERATIONS = new Set(["add", "remove", "replace", "move", "copy", "test"]);

/** Every line of an include list that is no comment is fetched, and one failure stops everything. */
export function checkInclude(source: Source): void {
  let hasUrl = false;
  for (const { index, 0: line } of source.text.matchAll(/^.+/gm)) {
    const rest = /^#include/i.test(line) ? line.replace(/^#include(?:-once)?\s*/i, "") : line;
    const url = rest.trim();
    if (/^#(?:!|cloud-)/.test(line) && /^\s*(?!https?:)[^\s#]/.test(source.text.slice(index + line.length))) {
      const problem =
        "In an include list this header is a comment. The lines below it are fetched as URLs, which fails, so no part runs.";
      source.at(index).error("bad-include", problem, "Put this content in a MIME part of its own.");
      return;
    }
    if (!url || rest.startsWith("#")) continue;
    hasUrl = true;
    if (/^(?:(?:https?|ftps?):\/\/[^\s/]|file:|\/)/i.test(url)) continue;
    const problem = "cloud-init fetches this line as a URL, which fails, so no part runs.";
    const fix = "Give one http, https or file URL a line, and put anything else in a MIME part of its own.";
    source.at(index + line.indexOf(url)).error("bad-include", problem, fix);
  }
  if (!hasUrl) source.at(0).warning("bad-include", "The include list has no URL.", "Add one URL a line.");
}

export function checkJsonPatch(source: Source): void {
  if (isPatch(source.text.trimStart().replace(/^#cloud-config-jsonp/, ""))) return;
  const problem = "This is not a JSON list of patch operations, so cloud-init drops the part.";
  source.at(0).error("bad-json-patch", problem, 'Write it as [{"op": "add", "path": "/key", "value": ...}].');
}

function isPatch(text: string): boolean {
  try {
    const steps: { op: string; path: unknown }[] = JSON.parse(text);
    return steps.every(({ op, path }) => OPERATIONS.has(op) && typeof path === "string");
  } catch {
    return false;
  }
}
