import type { ListNode, MapNode, YamlNode } from "../../yaml";
import { PLACEHOLDER } from "../leftovers";
import { dialectOf, type ShellScript } from "../shell";
import type { Source } from "../source";
import { describe, field, isReprinted, itemsOf, quoting, sourceOf, stringOf } from "./nodes";

const QUOTE_IT = "Put the whole command in single quotes.";

/** One item as the shell gets it. */
interface Command {
  text: string;
  runs: number[];
}

/** Checks runcmd or bootcmd, and gives the /bin/sh script that cloud-init makes of it. */
export function checkCommands(source: Source, root: MapNode, key: "runcmd" | "bootcmd"): ShellScript[] {
  const list = field(root, key);
  if (!list) return [];
  if (list.kind !== "list") {
    const problem = `${key} is ${describe(list)} and not a list, so its module fails and no command runs.`;
    source
      .at(list.start)
      .error("wrong-type", problem, "Put each command on a line that starts with a dash, or remove the key.");
    return [];
  }
  const inline = list.items.flatMap((item) => inlineScript(source, item));
  let text = "";
  const runs: number[] = [];
  const commands = list.items.map((item) => readCommand(source, item, key, list.flow));
  for (const command of commands) {
    if (!command) return inline;
    for (const [index, offset] of command.runs.entries()) runs.push(index % 2 ? offset : offset + text.length);
    text += `${command.text}\n`;
  }
  return text ? [{ source: source.derive(text, { runs }), dialect: "sh" }, ...inline] : [];
}

/** The script in a command such as `[bash, -c, "..."]`. */
function inlineScript(source: Source, command: YamlNode): ShellScript[] {
  const [program, option, script] = itemsOf(command);
  const dialect = /^-[a-z]*c$/.test(stringOf(option) ?? "") && dialectOf(`#!/${stringOf(program)}`);
  return dialect && script?.kind === "scalar" ? [{ source: sourceOf(source, script), dialect }] : [];
}

/** Gives the command as its author meant it, or nothing if that is unclear. */
function readCommand(source: Source, item: YamlNode, key: string, inFlow: boolean): Command | undefined {
  if (item.kind === "list") {
    checkArguments(source, item);
    return { text: ":", runs: [0, item.start] };
  }
  const start = item.tag?.start ?? item.start;
  const requote = (end: number, problem: string, fix = QUOTE_IT) => {
    const text = source.text.slice(start, end);
    const isCertain = fix === QUOTE_IT && !text.includes("\n");
    source.at(start).error("unquoted-command", problem, fix, isCertain ? quoting(source, start, end) : undefined);
    return isCertain ? { text, runs: [0, start] } : undefined;
  };
  if (item.tag?.name === "!")
    return requote(item.end, "YAML takes the leading ! for a tag and removes it, which inverts the test.");
  if (item.value === null) {
    const problem = "This item is empty or only a YAML comment, so it is skipped.";
    source.at(start).warning("wrong-type", problem, "Remove the dash, or put the command in quotes.");
    return { text: "", runs: [0, start] };
  }
  if (item.kind !== "scalar" || typeof item.value !== "string") {
    const cause =
      item.kind === "map" && !item.flow
        ? "A colon before a space or the line's end makes this item a map"
        : `YAML reads this item as ${describe(item)}`;
    const problem = `${cause}, so the module fails and no command in ${key} runs.`;
    const isSetting =
      item.kind === "map" && (item.flow || item.entries.every(({ key }) => /^\w+$/.test(String(key.value))));
    return requote(
      item.end,
      problem,
      isSetting ? "Write the command itself as the item, in single quotes if it has a colon or braces." : QUOTE_IT,
    );
  }
  if (item.style === "plain" && !inFlow && source.text[item.end] === " " && endsInsideQuotes(item.text)) {
    const line = source.lineAt(item.end);
    const rest = source.text.slice(item.end, line.end).trimEnd();
    const problem = "A space and # start a YAML comment even inside the shell's quotes, which cuts the command short.";
    if (rest && !endsInsideQuotes(item.text + rest)) return requote(item.end + rest.length, problem);
  }
  return item;
}

function endsInsideQuotes(command: string): boolean {
  return /["']/.test(command.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, ""));
}

/** In list form each word is printed by Python and then quoted, so the shell sees no syntax in it. */
function checkArguments(source: Source, list: ListNode): void {
  const [program] = list.items;
  const name = stringOf(program) ?? "";
  if (program && /^[^/].* |^\S+ +-/s.test(name) && !PLACEHOLDER.test(name)) {
    const problem = "In list form the first item is the program's name, spaces included, so the command is not found.";
    const fix = "Separate the words with commas or, for a shell command or test, put the whole item in quotes.";
    source.at(program.start).error("command-list", problem, fix);
  }
  for (const word of list.items) {
    const spot = source.at(word.start);
    if (word.kind !== "scalar") {
      spot.error(
        "changed-value",
        `YAML reads this word as ${describe(word)}, which reaches the command in Python's notation.`,
        "Put it in quotes.",
      );
    } else if (isReprinted(word)) {
      // Many programs take True for true.
      const severity = word !== program && /^(?:true|false)$/i.test(word.text) ? "warning" : "error";
      const problem = `YAML does not read this word as text, so the command gets it as Python prints it: 0755 as 493, off as False, 3.10 as 3.1.`;
      spot[severity](
        "changed-value",
        problem,
        "Put it in quotes.",
        word.text ? quoting(source, word.start, word.end) : undefined,
      );
    } else if (/^(?:\|\|?|&&|>>?|2>&1)$/.test(word.text)) {
      const problem =
        "In list form every word is quoted, so this reaches the program as an argument and not the shell as syntax.";
      spot.warning("command-list", problem, "Write the command as one string.");
    }
  }
}
