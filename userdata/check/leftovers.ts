import { firstMark } from "../part-types";
import type { Source } from "./source";

/** What Pulumi, the CDK, JavaScript and Python print for an object that was put in a string. */
const STRINGIFIED =
  /\[object (?:Promise|Object)\]|Calling \[to(?:String|JSON)\] on an \[Output<T>\]|Calling __str__ on an Output\[T\]|<pulumi\.output\.Output object at|\$\{Token\[[\w.]+\]\}/g;
const UNSET_VALUE = /(?:=|:\/\/)undefined(?![\w-])/g;
const CLOUDFORMATION_NAME = /\$\{AWS::\w+\}/g;

export const TERRAFORM_DIRECTIVE = /%\{~?[ \t]*(?:(?:if|for)[ \t]|(?:else|endif|endfor)[ \t]*~?\})/;
export const PLACEHOLDER = /\$\{[^{}\n]+\}|\{\{[^{}\n]+\}\}|<%=/;
export const RENDER_IT = "Render the template before it becomes user data, or check the rendered text.";

export function isInComment(source: Source, offset: number): boolean {
  const line = source.lineAt(offset);
  return /^\s*#|\s#\s[^"']*$/.test(line.text.slice(0, Math.min(offset - line.start, 200)));
}

/** Finds what a program that built the text left in it by mistake. */
export function checkLeftovers(source: Source): void {
  const { text } = source;
  for (const { index } of text.matchAll(STRINGIFIED)) {
    const isSoughtOnPurpose = /(?:[=!]=|grep|case|includes\()[^\n]{0,12}$/.test(
      text.slice(Math.max(0, index - 24), index),
    );
    const problem =
      "An Output, Promise or object was put in a string, so the instance gets this text instead of its value.";
    const fix = "Build the string with pulumi.interpolate or apply, or await the value first.";
    const severity = isSoughtOnPurpose || isInComment(source, index) ? "warning" : "error";
    source.at(index)[severity]("stringified-object", problem, fix);
  }
  for (const { index } of text.matchAll(UNSET_VALUE)) {
    const problem = "This is how JavaScript prints a value that was never set.";
    source.at(index).warning("stringified-object", problem, "Check the variable that was put in the string.");
  }
  for (const { index } of text.matchAll(CLOUDFORMATION_NAME)) {
    source.at(index).warning("unrendered-template", "Only CloudFormation fills in this placeholder.", RENDER_IT);
  }
}

/** Data for another agent is not checked, but no agent reads a file that opens with a Terraform directive. */
export function checkForeignTemplate(source: Source): void {
  const start = firstMark(source.text);
  if (source.text.search(TERRAFORM_DIRECTIVE) !== start) return;
  const problem = "The text starts with a Terraform directive, which no agent on the instance understands.";
  source.at(start).error("unrendered-template", problem, RENDER_IT);
}
