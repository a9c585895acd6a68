/** Writes docs/arguments.md from the doc comments in the code. A test fails when the page is out of date. */
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";

const ROOT = path.resolve(__dirname, "..");
export const PAGE = path.join(ROOT, "docs/arguments.md");

type Member = ts.PropertySignature | ts.PropertyDeclaration;

function parse(file: string): ts.SourceFile {
  return ts.createSourceFile(file, readFileSync(path.join(ROOT, file), "utf8"), ts.ScriptTarget.Latest, true);
}

function docOf(node: ts.Node): { text: string; fallback?: string } {
  const source = node.getSourceFile().text.slice(node.getFullStart(), node.getStart());
  const comment = /\/\*\*([\s\S]*?)\*\/\s*(?:\/\/.*\s*)?$/.exec(source)?.[1] ?? "";
  const [text = "", fallback] = comment.replace(/\n\s*\*? ?/g, " ").split("@default");
  return { text: text.trim(), fallback: fallback?.trim() };
}

function typeOf(member: Member): string {
  let type = member.type?.getText() ?? "";
  const wrapper = /(?:pulumi\.)?(?:In|Out)put<((?:[^<>]|<[^<>]*>)*)>/g;
  while (type.match(wrapper)) type = type.replace(wrapper, "$1");
  const named = /\w+Args/.exec(type)?.[0];
  return named ? `[\`${type}\`](#${named.toLowerCase()})` : `\`${type}\``;
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function argumentSection(declaration: ts.InterfaceDeclaration): string {
  const rows = declaration.members.filter(ts.isPropertySignature).map((member) => {
    const { text, fallback = "required" } = docOf(member);
    return [`\`${member.name.getText()}\``, typeOf(member), fallback, text];
  });
  const head = ["Name", "Type", "Default", "Meaning"];
  return `## ${declaration.name.text}\n\n${docOf(declaration).text}\n\n${table(head, rows)}`;
}

function outputSection(declaration: ts.ClassDeclaration): string {
  const members = declaration.members.filter(ts.isPropertyDeclaration);
  const rows = members.map((member) => [`\`${member.name.getText()}\``, typeOf(member), docOf(member).text]);
  const waits = "`dependsOn: [host]` waits for a good boot too.";
  return `## Outputs\n\n${table(["Name", "Type", "Meaning"], rows)}\n\n${waits}`;
}

const INTRODUCTION = `# Arguments and outputs

<!-- Written by scripts/arguments-page.ts from the doc comments in the code. -->

\`new Ec2Host(name, args, opts)\` has the type token \`ec2-host:index:Ec2Host\`. The name goes into AWS names, so it may
have up to 48 letters, digits and \`_.-\`.

Every value accepts an Output. What decides which resources exist must be known in a preview: switches, the names in
\`volumes\`, \`ingress\`, \`egress\`, \`secrets\` and \`role\`, and a volume's \`deviceName\`, \`mountPath\`, \`fileSystem\` and
\`onDelete\`. For a setting that is not here, use Pulumi's \`transforms\` option on the host.`;

export function argumentsPage(): string {
  const interfaces = parse("components/args.ts").statements.filter(ts.isInterfaceDeclaration);
  const [host, ...nested] = interfaces.map(argumentSection);
  const outputs = parse("components/ec2-host.ts").statements.filter(ts.isClassDeclaration).map(outputSection);
  return `${[INTRODUCTION, host, ...outputs, ...nested].join("\n\n")}\n`;
}

if (require.main === module) writeFileSync(PAGE, argumentsPage());
