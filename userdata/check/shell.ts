import type { HereDoc, ParsedScript, ParseError, SyntaxNode } from "unbash" with { "resolution-mode": "import" };
import { CONFIG_KEY } from "./foreign";
import { RENDER_IT, TERRAFORM_DIRECTIVE } from "./leftovers";
import { LimitExceeded, SHELL_DEPTH_LIMIT } from "./limits";
import type { Source } from "./source";

export interface ShellScript {
  source: Source;
  /** /bin/sh is bash on Amazon Linux and dash on Debian and Ubuntu. */
  dialect: "bash" | "sh";
}

type Parser = typeof import("unbash", { with: { "resolution-mode": "import" }});

const BASH_ONLY_NODES = new Set([
  "TestCommand",
  "ArithmeticCommand",
  "ArithmeticFor",
  "HereString",
  "ProcessSubstitution",
]);
const BASH_ONLY_START = /^(?:function\s|source\s|declare\s|shopt\s|pushd\s|&>|\w+\+?=\()/;
const BASH_ONLY_BY_START = new Set(["Function", "Command", "Redirect", "Assignment"]);

/** Each level of $(...) is parsed again, so deeper ones are left unread. */
const SUBSTITUTION_DEPTH = 6;

let parser: Promise<Parser> | undefined;

export function dialectOf(shebang: string): ShellScript["dialect"] | undefined {
  const shell = /^#![ \t]*(?:\S*\/env[ \t]+(?:-S[ \t]*)?|\S*\/)(bash|dash|sh)(?:\s|$)/.exec(shebang)?.[1];
  return shell === undefined ? undefined : shell === "bash" ? "bash" : "sh";
}

/** Parses each script and runs none. The parser is loaded only if there is one. */
export async function checkShell(scripts: ShellScript[]): Promise<void> {
  if (scripts.length === 0) return;
  parser ??= import("unbash");
  const loaded = await parser;
  try {
    for (const script of scripts) report(script, survey(script.source, loaded));
  } catch (error) {
    // The parser limits most kinds of nesting itself, and overflows the stack on the others.
    throw error instanceof RangeError ? new LimitExceeded("A script is nested too deep to parse.") : error;
  }
}

/** The offset of the first thing of each kind in a script. */
interface Sightings {
  error?: ParseError;
  carriageReturn?: number;
  directive?: number;
  configKey?: number;
  placeholder?: number;
  bashOnly?: number;
}

function survey(source: Source, { parse, forEachChild }: Parser): Sightings {
  const { text } = source;
  refuseDeepNesting(text);
  const tree = parse(text);
  const end = reachableEnd(tree, text);
  const first: Sightings = {};
  const visit = (node: SyntaxNode, depth: number): void => {
    // What stands in backticks is parsed only when it runs, and a fault there does not stop the script.
    if (node.pos >= end || depth > SUBSTITUTION_DEPTH || (node.type === "CommandExpansion" && text[node.pos] === "`"))
      return;
    const isScript = node.type === "Script";
    for (const error of (isScript && (node as ParsedScript).errors) || []) {
      const isParsersOwnLimit = error.message.startsWith("maximum");
      if (error.pos < (first.error?.pos ?? end + 1) && !isParsersOwnLimit) first.error = error;
    }
    const isWord = node.type === "Word" || node.type === "Assignment";
    if (isWord && text[node.end - 1] === "\r") first.carriageReturn ??= node.end - 1;
    if (node.type === "HereDoc") checkHereDocument(source, node);
    const opening = text.slice(node.pos, Math.min(node.end, node.pos + 40));
    if (node.type === "Command" && opening.search(TERRAFORM_DIRECTIVE) === 0) first.directive ??= node.pos;
    if (node.type === "Command" && opening.search(CONFIG_KEY) === 0) first.configKey ??= node.pos;
    if (node.type === "ParameterExpansion" && /^\$\{\w+\./.test(opening)) first.placeholder ??= node.pos;
    if (isBashOnly(node, opening)) first.bashOnly ??= node.pos;
    forEachChild(node, (child) => visit(child, depth + Number(isScript)));
  };
  visit(tree, 0);
  // What is never closed shows only at the end, but the statement that opened it is where the script stops.
  if (first.error && first.error.pos >= text.trimEnd().length)
    first.error = { ...first.error, pos: tree.commands.at(-1)?.pos ?? 0 };
  return first;
}

/** Reports the one finding that explains the most. */
function report({ source, dialect }: ShellScript, sightings: Sightings): void {
  const { error, carriageReturn, directive, configKey, placeholder, bashOnly } = sightings;
  if (carriageReturn !== undefined) {
    const problem = "Line ends are mixed, so this carriage return is not removed and becomes part of the command.";
    source.at(carriageReturn).error("carriage-return", problem, "Save every piece of the script with LF line ends.");
  } else if (directive !== undefined) {
    const consequence = error ? "leaves the script with a syntax error" : "does not decide which commands run";
    const problem = `This Terraform directive was not rendered. The shell takes it for a command, which ${consequence}.`;
    source.at(directive)[error ? "error" : "warning"]("unrendered-template", problem, RENDER_IT);
  } else if (configKey !== undefined) {
    const problem =
      "This cloud-config key stands inside a script, so the shell takes it for a command and it has no effect.";
    source.at(configKey).error("misplaced-key", problem, "Put the cloud-config in a part of its own.");
  } else if (error) {
    const problem = `The shell cannot parse this (${describe(error)}), so it and the commands after it do not run.`;
    source.at(error.pos).error("shell-syntax", problem, "Look for a quote, bracket or keyword without its partner.");
  } else if (placeholder !== undefined) {
    const problem = 'No shell variable has a dot in its name, so this fails with "bad substitution" if it is reached.';
    source.at(placeholder).warning("unrendered-template", problem, RENDER_IT);
  } else if (bashOnly !== undefined && dialect === "sh") {
    const problem =
      "This is bash syntax, but /bin/sh runs it. That works on Amazon Linux and fails on Debian and Ubuntu.";
    source.at(bashOnly).warning("bash-in-sh", problem, "Use POSIX syntax, or a script that starts with #!/bin/bash.");
  }
}

/** The parser takes time in proportion to the length times the depth of substitutions. */
function refuseDeepNesting(text: string): void {
  let depth = 0;
  for (const [mark] of text.matchAll(/[$<>]\(|\)/g)) {
    depth = Math.max(0, depth + (mark === ")" ? -1 : 1));
    if (depth > SHELL_DEPTH_LIMIT)
      throw new LimitExceeded(`A script nests $(...) more than ${SHELL_DEPTH_LIMIT} deep.`);
  }
}

/** A shell reads as it goes, so whatever follows an unconditional exit may be anything. */
function reachableEnd(tree: ParsedScript, text: string): number {
  const exit = tree.commands.find(({ pos, end, command }) => {
    return command.type === "Command" && /^(?:exit\b|exec\s+[\w/"$][^<>]*$)/.test(text.slice(pos, end));
  });
  const lineEnd = exit ? text.indexOf("\n", exit.end) : -1;
  return lineEnd < 0 ? text.length : lineEnd;
}

function isBashOnly(node: SyntaxNode, opening: string): boolean {
  if (BASH_ONLY_NODES.has(node.type)) return true;
  return BASH_ONLY_BY_START.has(node.type) && BASH_ONLY_START.test(opening);
}

/** The parser's message without any word from the script, unless that word is the shell's own. */
function describe({ message }: ParseError): string {
  const shellWord = /^(?:[;&|(){}<>[\]!]{1,3}|if|then|elif|else|fi|for|while|until|do|done|case|in|esac|newline)$/;
  if (!message.startsWith("unexpected")) return message;
  const word = /'(.*)'/s.exec(message)?.[1] ?? "";
  return shellWord.test(word) ? `unexpected '${word}'` : "unexpected word";
}

function checkHereDocument(source: Source, { closing, delimiter, body, pos }: HereDoc): void {
  if (closing || !delimiter) return;
  const lines = body.text.split("\n").map((line) => line.trim());
  const isMisplaced =
    lines.includes(delimiter.value) ||
    source.text.slice(delimiter.end, source.lineAt(pos).end).endsWith(` ${delimiter.value}`);
  const problem = "This here-document is never closed, so it takes in the rest of the script, which then does not run.";
  const fix = "Put the closing word alone on a line, with no space before or after it. In YAML, use a | block.";
  source.at(pos)[isMisplaced ? "error" : "warning"]("shell-syntax", problem, fix);
}
