import type { Edit } from "../../positions";
import { type FailureReason, loadYaml, type YamlFailure, type YamlNode } from "../../yaml";
import type { Source } from "../source";
import { visitValues } from "./nodes";

/** In the order of preference, where several give the same structure. */
const TAB_WIDTHS = [2, 4, 6, 8, 1, 3];
const ABOUT_INDENTATION = new Set<FailureReason>(["indentation", "key-expected", "item-expected", "stray-colon"]);

/** Mending loads the text again after each step. This keeps the time for that short, whatever the text. */
export class ReloadBudget {
  private characters = 8 * 2 ** 20;

  spend({ text }: { text: string }): boolean {
    this.characters -= text.length;
    return this.characters > 0;
  }
}

/** Reports the tab that stopped loading, or every tab in indentation if it is one of those. Gives the text without. */
export function mendTabs(
  source: Source,
  failure: YamlFailure,
  dropped: string,
  budget: ReloadBudget,
): Source | undefined {
  const { offset, problem, fix } = failure;
  const line = source.lineAt(offset);
  const before = source.text.slice(line.start, offset);
  const after = source.text.slice(offset, line.end).replace(/^[ \t]+/, "");
  const endsLine = !after || after.startsWith("#");
  if (!before.trim() && !endsLine) return mendIndentation(source, offset, dropped, budget);

  const edits = [{ start: offset, end: line.end - after.length, text: after ? " " : "" }];
  // Within a value the tab may be meant, and then it needs quotes instead.
  const isLayout = endsLine || /^[ -]*(?:-|\w[\w-]*:) *$/.test(before.slice(0, 200));
  source.at(offset).error("yaml-tab", `${problem} ${dropped}`, fix, isLayout ? edits : undefined);
  return source.edited(edits);
}

/** Tries each width for the tabs. The edits are offered only if all widths that work give one structure. */
function mendIndentation(source: Source, firstTab: number, dropped: string, budget: ReloadBudget): Source | undefined {
  const attempts = TAB_WIDTHS.map((width) => expandIndentation(source.text, width, budget));
  const loading = attempts.filter(({ outline }) => outline !== undefined);
  const fewestFolds = Math.min(...loading.map(({ folds }) => folds));
  const candidates = loading.filter(({ folds }) => folds === fewestFolds);

  const { edits } = candidates[0] ?? attempts.reduce((a, b) => (b.edits.length > a.edits.length ? b : a));

  // In a Makefile or a <<- here-document, which of several tabs belong to the content is anyone's guess.
  const mayNeedTabs = /<<-|makefile/i.test(source.text) && edits.some(({ start, end }) => end - start > 1);
  const isCertain = new Set(candidates.map(({ outline }) => outline)).size === 1 && !mayNeedTabs;
  const problem = `YAML does not allow a tab in indentation. ${dropped}`;
  if (edits.length === 0) source.at(firstTab).error("yaml-tab", problem, "Indent with spaces.");
  for (const edit of edits) {
    const spot = source.at(source.text.indexOf("\t", edit.start));
    spot.error("yaml-tab", problem, "Indent with spaces.", isCertain ? [edit] : undefined);
  }
  return candidates.length > 0 ? source.edited(edits) : undefined;
}

interface Attempt {
  edits: Edit[];
  /** The structure that the text then has, if it loads. */
  outline?: string;
  /** How many unquoted values then run over several lines, which suggests too deep an indent. */
  folds: number;
}

/** Expands only the tabs that stop loading: those after a block scalar's own indentation, as in a Makefile, stay. */
function expandIndentation(original: string, width: number, budget: ReloadBudget): Attempt {
  const written = original.split("\n");
  // A tab in the first column is never content, so those need no trial.
  const lines = written.map((line) => (/^\t/.test(line) ? expandLine(line, width) : line));
  let outcome: Omit<Attempt, "edits"> = { folds: 0 };
  for (let text = lines.join("\n"); budget.spend({ text }); text = lines.join("\n")) {
    const loaded = loadYaml(text);
    if (loaded.ok) {
      outcome = { outline: outlineOf(loaded.root), folds: countFolds(loaded.root, text) };
      break;
    }
    const { reason, line: number, column } = loaded.failure;
    const line = lines[number - 1] ?? "";
    const isInIndentation = reason === "tab" && column <= indentationOf(line).length;
    lines[number - 1] = isInIndentation ? expandLine(line, width) : maskFault(line, reason);
    if (lines[number - 1] === line) break;
  }
  let next = 0;
  const edits = written.flatMap((line, index) => {
    const [start, before, text] = [next, indentationOf(line), indentationOf(lines[index] ?? "")];
    next += line.length + 1;
    return before === text ? [] : [{ start, end: start + before.length, text }];
  });
  return { edits, ...outcome };
}

const indentationOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";

function expandLine(line: string, width: number): string {
  const indentation = indentationOf(line);
  const rest = line.slice(indentation.length);
  const spaces = [...indentation].reduce((at, char) => (char === "\t" ? at + width - (at % width) : at + 1), 0);
  return rest.trim() ? " ".repeat(spaces) + rest : rest;
}

/** Other faults get their own findings later, and must not hide the structure now. */
function maskFault(line: string, reason: FailureReason): string {
  if (reason === "tab") return line.replaceAll("\t", " ");
  return ABOUT_INDENTATION.has(reason) ? line : line.replace(/^( *- ).*/, "$1x");
}

function outlineOf(node: YamlNode): string {
  if (node.kind === "list") return `[${node.items.map(outlineOf)}]`;
  return node.kind === "map" ? `{${node.entries.map(({ value }) => outlineOf(value))}}` : "x";
}

function countFolds(root: YamlNode, text: string): number {
  let folds = 0;
  visitValues(root, (node) => {
    if (node.kind === "scalar" && node.style === "plain" && text.slice(node.start, node.end).includes("\n")) folds++;
  });
  return folds;
}
