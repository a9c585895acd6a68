import { loadYaml, type YamlFailure, type YamlNode } from "../../yaml";
import type { Edit } from "../findings";
import type { Source } from "../source";
import { visitValues } from "./nodes";

const TAB_WIDTHS = [2, 4, 8];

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
  const line = source.lineAt(failure.offset);
  const before = line.text.slice(0, failure.offset - line.start);
  const gap = /^[ \t]*/.exec(line.text.slice(before.length))?.[0] ?? "";
  const after = line.text.slice(before.length + gap.length);
  if (before.trim() || !after || after.startsWith("#")) {
    const edits = [{ start: failure.offset, end: failure.offset + gap.length, text: after ? " " : "" }];
    // Within a value the tab may be meant, and then it needs quotes instead.
    const isLayout =
      !after ||
      after.startsWith("#") ||
      (/^ *(?:- +)*(?:-|[\w-]+:?) *$/.test(before) &&
        /[-:]$|^:/.test(before.trimEnd() + (after[0] === ":" ? ":" : "")));
    source
      .at(failure.offset)
      .error("yaml-tab", `${failure.problem} ${dropped}`, failure.fix, isLayout ? edits : undefined);
    return source.edited(edits);
  }

  const attempts = TAB_WIDTHS.map((width) => expandIndentation(source.text, width, budget));
  const loading = attempts.filter(({ outline }) => outline !== undefined);
  const fewestFolds = Math.min(...loading.map(({ folds }) => folds));
  const candidates = loading.filter(({ folds }) => folds === fewestFolds);
  const isCertain = new Set(candidates.map(({ outline }) => outline)).size === 1;
  const { edits } = candidates[0] ?? attempts.reduce((a, b) => (b.reached > a.reached ? b : a));
  const report = (offset: number, edit?: Edit[]) =>
    source
      .at(offset)
      .error("yaml-tab", `YAML does not allow a tab in indentation. ${dropped}`, "Indent with spaces.", edit);
  if (edits.length === 0) report(failure.offset);
  for (const edit of edits) report(source.text.indexOf("\t", edit.start), isCertain ? [edit] : undefined);
  return candidates.length > 0 ? source.edited(edits) : undefined;
}

interface Attempt {
  edits: Edit[];
  /** The line at which loading still fails. */
  reached: number;
  /** The structure that the text then has, if it loads. */
  outline?: string;
  /** How many unquoted values then run over several lines, which suggests too deep an indent. */
  folds: number;
}

/** Expands only the tabs that stop loading: those inside a block scalar's content, as in a Makefile, stay. */
function expandIndentation(original: string, width: number, budget: ReloadBudget): Attempt {
  const edits: Edit[] = [];
  let text = original;
  let reached = 0;
  while (budget.spend({ text })) {
    const loaded = loadYaml(text);
    if (loaded.ok) return { edits, reached, outline: outlineOf(loaded.root), folds: countFolds(loaded.root, text) };
    const { reason, offset, line, column } = loaded.failure;
    reached = line;
    if (reason !== "tab") break;
    const start = offset - column + 1;
    const [indentation = ""] = /^[ \t]*/.exec(text.slice(start)) ?? [];
    if (indentation.length < column) {
      // A tab elsewhere gets its own finding later. Keeping the length keeps the offsets.
      text = `${text.slice(0, offset)} ${text.slice(offset + 1)}`;
      continue;
    }
    const spaces = [...indentation].reduce((at, char) => (char === "\t" ? at + width - (at % width) : at + 1), 0);
    const isBlank = /^[\r\n]?$/.test(text.charAt(start + indentation.length));
    const expanded = isBlank ? "" : " ".repeat(spaces);
    const from = start - (text.length - original.length);
    edits.push({ start: from, end: from + indentation.length, text: expanded });
    text = text.slice(0, start) + expanded + text.slice(start + indentation.length);
  }
  return { edits, reached, folds: 0 };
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
