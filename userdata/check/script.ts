import { firstMark } from "../part-types";
import { withoutByteOrderMark } from "./header";
import { PLACEHOLDER } from "./leftovers";
import { dialectOf, type ShellScript } from "./shell";
import type { Source } from "./source";

const CANNOT_RUN = 'so it fails with "Exec format error".';
const BOOTHOOK_HEADER = "#cloud-boothook";

/** The text with LF for each CRLF. */
export function withUnixLineEnds(source: Source): Source {
  return source.edited(
    [...source.text.matchAll(/\r\n/g)].map(({ index }) => ({ start: index, end: index + 2, text: "\n" })),
  );
}

/** cloud-init converts line ends only if the first one is CRLF. */
function asSaved(source: Source): Source {
  return source.text[source.text.indexOf("\n") - 1] === "\r" ? withUnixLineEnds(source) : source;
}

/** Checks that the kernel can start the script, and gives it back if a shell will read it. */
export function checkScript(written: Source): ShellScript[] {
  const source = withoutByteOrderMark(written, CANNOT_RUN);
  const start = firstMark(source.text);
  if (start === source.text.length) {
    source.at(0).warning("no-shebang", `The part is empty, ${CANNOT_RUN}`, "Remove it.");
    return [];
  }
  if (start > 0 && source.text.startsWith("#!", start)) {
    const problem = `White space stands before #!, and the script is saved as it is, ${CANNOT_RUN}`;
    // An indented first line suggests that the whole script is indented, which breaks here-documents too.
    const edits = source.text[start - 1] === "\n" ? [{ start: 0, end: start, text: "" }] : undefined;
    source.at(0).error("no-shebang", problem, "Make #! the very first two characters.", edits);
  }
  const second = /^.*\r?\n(?=#cloud-(?:boothook|config) *\r?\n)/.exec(source.text);
  if (second) {
    const problem = "Below #! this header is only a comment: the text runs once and late, as a plain script.";
    source
      .at(second[0].length)
      .warning("misplaced-header", problem, "Move the header to the first line, or remove it.");
  }
  return checkExecutable(asSaved(source.slice(start)));
}

export function checkBoothook(written: Source): ShellScript[] {
  let source = written;
  const start = firstMark(source.text);
  const end = start + BOOTHOOK_HEADER.length;
  if (source.text.slice(start, end).toLowerCase() === BOOTHOOK_HEADER && !source.text.startsWith(BOOTHOOK_HEADER)) {
    const edits = [{ start: 0, end, text: BOOTHOOK_HEADER }];
    const problem = `Only an exact ${BOOTHOOK_HEADER} at the very start is removed. This one stays above #!, ${CANNOT_RUN}`;
    source.at(0).error("misspelt-header", problem, "Write it in lower case, with nothing before it.", edits);
    source = source.edited(edits);
  }
  const saved = asSaved(source);
  const body = saved.text.startsWith(BOOTHOOK_HEADER) ? saved.slice(BOOTHOOK_HEADER.length) : saved;
  return body.text.trim() ? checkExecutable(body.slice(firstMark(body.text))) : [];
}

function checkExecutable(source: Source): ShellScript[] {
  if (!source.text.startsWith("#!")) {
    const problem = `The script does not start with #!, ${CANNOT_RUN}`;
    source.at(0).error("no-shebang", problem, "Start it with a line such as #!/bin/bash.");
    return [];
  }
  const [line = ""] = source.text.split("\n", 1);
  if (line.includes("\r")) {
    const problem =
      "A carriage return stays in the #! line, so the interpreter is not found and the script does not run.";
    source.at(line.indexOf("\r")).error("carriage-return", problem, "Save the file with LF line ends.");
    return [];
  }
  const fault = shebangFault(line);
  if (fault) source.at(0).error("bad-shebang", `${fault.cause}, so the script does not run.`, fault.fix);
  const dialect = dialectOf(line);
  return dialect ? [{ source, dialect }] : [];
}

function shebangFault(line: string): { cause: string; fix: string } | undefined {
  const [, interpreter = "", argument = ""] = /^#![ \t]*(\S*)[ \t]*(.*)$/.exec(line.trimEnd()) ?? [];
  if (PLACEHOLDER.test(line)) return undefined;
  if (interpreter === "cloud-config")
    return { cause: "The ! makes this a script for an interpreter that does not exist", fix: "Write #cloud-config." };
  if (line.includes("\\n")) {
    return {
      cause: "The line breaks are written as \\n, which makes everything one line",
      fix: "Use real line breaks.",
    };
  }
  if (
    !interpreter.includes("/") ||
    /^\/(?:(?:ba)?sh|(?:usr\/)?bin\/?|user\/bin\/.*|bash\/bin|bin\/(?:ba)?sh(?:-[a-z]{1,3}|[;\\].*))$/.test(interpreter)
  ) {
    return { cause: "The #! line does not give the full path of an interpreter", fix: "Use a path such as /bin/bash." };
  }
  const isSeveral = /[ \t]/.test(argument);
  if (interpreter.endsWith("/env") && isSeveral && !argument.startsWith("-")) {
    const cause = "Linux passes everything after env as one argument, which names no program";
    return { cause, fix: "Use env -S, or set the options inside the script." };
  }
  if (!dialectOf(`#!${interpreter}`) || !argument) return undefined;
  if (isSeveral || !/^[-+]/.test(argument)) {
    const cause = "Linux passes everything after the interpreter as one argument, which the shell refuses";
    return { cause, fix: "Combine the options, as in -ex, or put a set command on the next line." };
  }
  return undefined;
}
