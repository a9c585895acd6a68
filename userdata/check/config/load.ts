import type { Edit } from "../../positions";
import { loadYaml, type YamlDocument, type YamlFailure } from "../../yaml";
import { RENDER_IT, TERRAFORM_DIRECTIVE } from "../leftovers";
import type { Source } from "../source";
import { keeps, quoting } from "./nodes";
import { mendTabs, ReloadBudget } from "./tabs";

export interface LoadedDocument extends YamlDocument {
  /** The text that loaded, which is a mended one if the author's did not. */
  source: Source;
}

/** Failures whose own explanation is better than "quote the command". */
const NOT_ABOUT_QUOTING = new Set(["control-character", "unclosed-quote", "bad-escape", "indentation", "limit"]);

/** Loads YAML and reports what stops it. After a fault with an obvious mend it goes on, to find the next one too. */
export function loadAndReport(written: Source, what: string): LoadedDocument | undefined {
  const dropped = `cloud-init drops the whole ${what}.`;
  const budget = new ReloadBudget();
  for (let source: Source | undefined = written; source && budget.spend(source); ) {
    const loaded = loadYaml(source.text);
    if (loaded.ok) {
      reportDuplicates(source, loaded);
      return { ...loaded, source };
    }
    const { failure } = loaded;
    source = failure.reason === "tab" ? mendTabs(source, failure, dropped, budget) : explain(source, failure, dropped);
  }
  return undefined;
}

/** Reports a failure by its likeliest cause. Gives the mended text, if there is one. */
function explain(source: Source, failure: YamlFailure, dropped: string): Source | undefined {
  const { reason, offset, problem, fix } = failure;
  const line = source.lineAt(offset);
  const spot = source.at(offset);
  const edits = NOT_ABOUT_QUOTING.has(reason) ? undefined : quoteCommand(source, line);
  if (reason === "limit") {
    spot.error("too-complex", `${problem} It was not checked.`, fix);
  } else if (TERRAFORM_DIRECTIVE.test(line.text) || /^\s*(?:\$\{|\{[%{]|<%)/.test(line.text)) {
    spot.error(
      "unrendered-template",
      `This line of a template was not rendered and is not YAML, so ${dropped}`,
      RENDER_IT,
    );
  } else if (edits) {
    spot.error("unquoted-command", `${problem} ${dropped}`, "Put the whole command in single quotes.", edits);
    return source.edited(edits);
  } else {
    const lookalike = /^[ ]*[\xa0\u2000-\u200b\u3000]/m.exec(source.text.slice(0, line.end));
    if (lookalike) {
      const cause = "This line is indented with a no-break or other special space, which YAML reads as text.";
      source.at(lookalike.index).error("yaml-syntax", `${cause} ${dropped}`, "Indent with plain spaces.");
    } else {
      spot.error("yaml-syntax", `${problem} ${dropped}`, fix);
    }
  }
  return undefined;
}

/** The edit that quotes this line's command, if it is an item of runcmd or bootcmd that was meant as plain text. */
function quoteCommand(source: Source, line: { start: number; end: number; text: string }): Edit[] | undefined {
  const [, lead, command] = /^( *- +)(\S.*)$/.exec(line.text.trimEnd()) ?? [];
  if (!lead || !command) return undefined;
  const indent = lead.indexOf("-");
  const parent = source.text
    .slice(0, line.start)
    .split("\n")
    .findLast((above) => {
      const column = above.search(/\S/);
      return column >= 0 && above[column] !== "#" && (column < indent || (column === indent && above[column] !== "-"));
    });
  if (!/^ *(?:runcmd|bootcmd): *(?:#.*)?\r?$/.test(parent ?? "")) return undefined;
  const continues = (/^\r?\n( *)[^\s#]/.exec(source.text.slice(line.end))?.[1]?.length ?? 0) > indent;
  const isYamlOnPurpose = /^(?:'.*'|".*"|\[(?!\[? ).*|\[.*,.*|\{\{.*|[|>][-+\d]*|\|.*|![A-Z!].*)$/.test(command);
  // A # may start a comment or belong to the command, so there are two fixes.
  if (continues || isYamlOnPurpose || / #/.test(command)) return undefined;
  return quoting(source, line.start + lead.length, line.start + lead.length + command.length);
}

function reportDuplicates(source: Source, { duplicates }: YamlDocument): void {
  for (const { earlier, later } of duplicates) {
    const spot = source.at(later.key.start);
    if (keeps(later.value.value, earlier.value.value) === "all") {
      spot.warning("duplicate-key", "This key is already in the map, though nothing is lost.", "Remove the first one.");
    } else {
      const problem = "This key is already in the map, and silently replaces the earlier value.";
      spot.error("duplicate-key", problem, "Join the two, or start a new list item with a dash if one is missing.");
    }
  }
}
