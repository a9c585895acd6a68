import { parser } from "@lezer/python";

type SyntaxNode = ReturnType<typeof parser.parse>["topNode"];

interface Edit {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/** Python without its comments, docstrings and annotations. Every line keeps its number, for tracebacks. */
export function stripPython(source: string, fileName: string): string {
  let result = "";
  let position = 0;
  parser.parse(source).iterate({
    enter({ node }) {
      // The grammar wants a value after every `yield`, and then carries on correctly.
      if (node.type.isError && !(node.from === node.to && node.parent?.name.startsWith("Yield"))) {
        throw new Error(`Cannot parse ${fileName} at line ${source.slice(0, node.from).split("\n").length}.`);
      }
      const edit = editFor(node, source);
      if (!edit) return true;
      const lineBreaks = source.slice(edit.from, edit.to).replace(/[^\n]/g, "");
      const kept = source.slice(position, edit.from);
      result += (edit.text ? kept : kept.replace(/[ \t]+$/, "")) + edit.text + lineBreaks;
      position = edit.to;
      return false;
    },
  });
  return result + source.slice(position);
}

function editFor(node: SyntaxNode, source: string): Edit | undefined {
  const { from, to } = node;
  if (node.name === "Comment") return { from, to, text: "" };
  if (isDocstring(node, source)) {
    const isWholeBody = node.parent?.name === "Body" && node.parent.getChildren("Statement").length === 1;
    return { from, to, text: isWholeBody ? "pass" : "" };
  }
  if (node.name !== "TypeDef" || isNeeded(node)) return undefined;
  // A return type's node lacks its arrow.
  const start = node.prevSibling?.to ?? from;
  // Its line breaks could not stay where they are without its brackets.
  return source.slice(start, to).includes("\n") ? undefined : { from: start, to, text: "" };
}

function isDocstring(node: SyntaxNode, source: string): boolean {
  if (node.name !== "ExpressionStatement" || node.firstChild?.name !== "String") return false;
  const { parent } = node;
  const owner = parent?.name === "Body" ? parent.parent : parent;
  return (
    ["Script", "ClassDefinition", "FunctionDefinition"].includes(owner?.name ?? "") &&
    parent?.getChild("Statement")?.from === node.from &&
    /^r?["']/.test(source.slice(node.from, node.to))
  );
}

/** Annotations in a class make a NamedTuple's fields, and one without a value is a statement of its own. */
function isNeeded({ parent }: SyntaxNode): boolean {
  if (parent?.name !== "AssignStatement") return false;
  let scope = parent.parent;
  while (scope && !scope.name.endsWith("Definition")) scope = scope.parent;
  return scope?.name === "ClassDefinition" || !parent.getChild("AssignOp");
}
