import { BOOTHOOK, CLOUD_CONFIG, firstMark, SCRIPT, typeFromHeader } from "../../part-types";
import type { FindingCode, Severity } from "../findings";
import { isInComment } from "../leftovers";
import type { Part } from "../part";
import { withUnixLineEnds } from "../script";
import type { Source } from "../source";
import { checkTags } from "./tags";
import { type Piece, readTemplate, TemplateFault } from "./tokens";

const TEMPLATE_LINE = /^##[ \t]*template:[ \t]*jinja[ \t]*\r?$/im;
const INSTANCE_DATA = /\{\{-?\s*(?:v1|ds)[.[]/g;
const IGNORED = "so cloud-init ignores the whole part.";

/** Stands for the value of an expression in a sample rendering. */
const UNKNOWN_VALUE = "xxxx";

/** Faults in the template's own text that no value and no branch could mend. */
const CERTAIN = new Set<FindingCode>(["yaml-tab", "unquoted-command", "bad-permissions", "stringified-object"]);

/**
 * Checks a template, and gives one way in which it could render: the first branch of each condition, one round of each
 * loop, and a stand-in for each value. Nothing in it is evaluated.
 */
export function renderSample(part: Part): Part[] {
  const template = withUnixLineEnds(part.source);
  if (template.text.search(TEMPLATE_LINE) !== 0) {
    const problem = `The very first line is not exactly ## template: jinja, ${IGNORED}`;
    template.at(0).error("jinja-not-rendered", problem, "Put that line first, with nothing before or after it.");
    return [];
  }
  const body = template.slice(template.lineAt(0).end + 1);
  let source: Source;
  try {
    const pieces = readTemplate(body.text);
    source = assemble(body, checkTags(body, pieces), pieces);
  } catch (error) {
    if (!(error instanceof TemplateFault)) throw error;
    const fix = "Correct it or, if it is not meant for jinja, put it between {% raw %} and {% endraw %}.";
    body.at(error.offset).error("jinja-syntax", `${error.cause}, ${IGNORED}`, fix);
    return [];
  }
  const type = typeFromHeader(source.text);
  const start = source.at(firstMark(source.text));
  if (type === BOOTHOOK) {
    start.warning(
      "jinja-not-rendered",
      "Older versions of cloud-init, such as 22.4, ignore a boothook template.",
      "Check the image's version.",
    );
  }
  if (type === BOOTHOOK || type === SCRIPT || type === CLOUD_CONFIG) return [{ ...part, type, source }];
  if (source.text.trim()) {
    start.error(
      "no-header",
      `The rendered text does not start with #cloud-config or #!, ${IGNORED}`,
      "Put one of them on the second line.",
    );
  }
  return [];
}

function assemble(body: Source, shown: Piece[], all: Piece[]): Source {
  let text = "";
  const runs = [0, 0];
  const values: number[] = [];
  for (const piece of shown) {
    runs.push(text.length, piece.start);
    if (piece.kind === "value") values.push(text.length);
    text += piece.kind === "value" ? UNKNOWN_VALUE : body.text.slice(piece.start, piece.end);
  }
  const sample = body.derive(text, { runs });
  const valueLines = new Set(values.map((offset) => sample.lineAt(offset).start));
  const suppliesLines = values.some((offset) => sample.lineAt(offset).text.trimStart().startsWith(UNKNOWN_VALUE));
  // Conditions may exclude each other, or depend on the round of a loop, and then no rendering is like the sample.
  const statements = all.flatMap(({ kind, tokens }) => (kind === "statement" ? (tokens[0]?.text ?? "") : []));
  const choices = statements.filter((name) => name === "if" || name === "for");
  const hasOddBlock = statements.some((name) => /^end(?!if|for)/.test(name));
  const isDoubtful = suppliesLines || hasOddBlock || (choices.length > 1 && choices.includes("if"));
  const weigh = (code: FindingCode, severity: Severity, offset: number): Severity | undefined => {
    const hasValue = valueLines.has(sample.lineAt(offset).start);
    if (CERTAIN.has(code)) return hasValue && code === "bad-permissions" ? undefined : severity;
    if (hasValue) return code === "yaml-syntax" && !suppliesLines ? "warning" : undefined;
    return isDoubtful && (code !== "no-header" || offset >= (all[0]?.end ?? 0)) ? "warning" : severity;
  };
  return body.derive(text, { runs, weigh, editable: true });
}

/** Reports a template that cloud-init will use as it is. Says whether that explains all else that is wrong with it. */
export function checkNotRendered({ source }: Part): boolean {
  const { text } = source;
  const line = TEMPLATE_LINE.exec(text);
  if (line && line.index <= text.indexOf("\n", firstMark(text)) + 1) {
    const hasTags = /\{[{%]/.test(text);
    const isFirst = line.index === firstMark(text);
    const cause = isFirst
      ? "The part's Content-Type overrides this line"
      : "Below the first line this is only a comment";
    const fix = isFirst ? "Use Content-Type: text/jinja2." : "Make it the very first line.";
    source
      .at(line.index)
      [hasTags ? "error" : "warning"]("jinja-not-rendered", `${cause}, so the template is not rendered.`, fix);
    return hasTags;
  }
  if (!text.includes("{{") || /template:\s*jinja|cloud-init\s+(?:query|devel)/i.test(text)) return false;
  const use = [...text.matchAll(INSTANCE_DATA)].find(({ index }) => !isInComment(source, index));
  const problem = "This reads instance data, but the text is not marked as a template, so the braces stay as they are.";
  if (use) source.at(use.index).error("jinja-not-rendered", problem, "Add ## template: jinja as the very first line.");
  return use !== undefined;
}
