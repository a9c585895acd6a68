import { firstMark } from "../../part-types";
import type { MapNode, YamlNode } from "../../yaml";
import { PLACEHOLDER, RENDER_IT } from "../leftovers";
import type { Part } from "../part";
import type { ShellScript } from "../shell";
import type { Source } from "../source";
import type { Inflater } from "../unpack/encodings";
import { checkCommands } from "./commands";
import { loadAndReport } from "./load";
import { checkModules } from "./modules";
import { describe, field, visitValues } from "./nodes";
import { checkSchema } from "./schema";
import { checkUsers } from "./users";
import { checkWriteFiles } from "./write-files";

/** A cloud-config that loads. */
export interface CloudConfig {
  part: Part;
  source: Source;
  root: MapNode;
  shellScripts: ShellScript[];
}

/** Keys whose values no shell and no module expands. */
const LITERAL_KEYS = [
  "hostname",
  "fqdn",
  "timezone",
  "locale",
  "users",
  "groups",
  "ssh_authorized_keys",
  "packages",
  "mounts",
];

/** Checks one cloud-config on its own. */
export function checkCloudConfig(part: Part, inflater: Inflater): CloudConfig | undefined {
  checkCommentedInclude(part.source);
  const document = loadAndReport(part.source, "cloud-config");
  if (!document) return undefined;
  const { source, root } = document;
  if (root.kind !== "map" || root.value instanceof Set) {
    reportNotAMap(source, root);
    return undefined;
  }
  checkFoldedItems(source, root);
  checkPlaceholders(source, root);
  checkSurrogates(source, root);
  checkModules(source, root);
  checkUsers(source, root);
  checkSchema(source, root);
  const scripts = [
    checkCommands(source, root, "bootcmd"),
    checkCommands(source, root, "runcmd"),
    checkWriteFiles(source, root, inflater),
  ];
  return { part, source, root, shellScripts: scripts.flat() };
}

function checkCommentedInclude(source: Source): void {
  for (const { index } of source.text.matchAll(/^#include(?:-once)?\s+https?:/gm)) {
    const problem = "Inside a cloud-config this line is only a comment, so nothing is fetched.";
    source.at(index).error("misplaced-header", problem, "Put the include list in a MIME part of its own.");
  }
}

function reportNotAMap(source: Source, root: YamlNode): void {
  const start = firstMark(source.text);
  if (root.value !== null) {
    const script = source.text.search(/^#!/m);
    const problem = `The top level is ${describe(root)} and not a map of keys, so cloud-init drops the whole cloud-config.`;
    const fix =
      script < 0
        ? "Write each setting as key: value, with a space after the colon."
        : "Put the script under runcmd, or in a part of its own.";
    source.at(script < 0 ? root.start : script).error("not-a-map", problem, fix);
  } else if (
    /^#cloud-config.*(?:\\n|\{"|\b[a-z]+_?[a-z]+:(?: [[{|-]| true|$))/i.test(source.lineAt(start).text.trim())
  ) {
    const problem = "The settings are on the header's line, which is a comment, so none of them applies.";
    source.at(start).error("empty-config", problem, "Use real line breaks, not \\n or spaces.");
  } else {
    const problem = "The cloud-config holds no settings, and cloud-init logs a warning for it.";
    source.at(start).warning("empty-config", problem, "Add settings, or remove it.");
  }
}

/** An unquoted list item takes in the lines below it that are indented further, even those that start with a dash. */
function checkFoldedItems(source: Source, root: MapNode): void {
  visitValues(root, (list) => {
    if (list.kind !== "list" || list.flow) return;
    for (const item of list.items) {
      if (item.kind !== "scalar" || item.style !== "plain") continue;
      const written = source.text.slice(item.start, item.end);
      const dash = /\n *(?=- )/.exec(written);
      const backslash = written.search(/\\\r?\n/);
      if (dash) {
        const problem = "This item is indented further than the one above, so YAML joins the two into one.";
        source.at(item.start + dash.index + dash[0].length).error("folded-lines", problem, "Line the dashes up.");
      } else if (backslash >= 0) {
        const problem =
          "YAML joins these lines with a space, so the backslash escapes that space and not a line break.";
        source.at(item.start + backslash).warning("folded-lines", problem, "Remove the backslash, or use a | block.");
      }
    }
  });
}

/** JSON writers escape an emoji as two halves, which PyYAML does not join and Python then cannot write out. */
function checkSurrogates(source: Source, root: MapNode): void {
  for (const value of ["runcmd", "bootcmd", "write_files"].flatMap((key) => field(root, key) ?? [])) {
    visitValues(value, (node) => {
      if (node.kind !== "scalar" || node.style !== "quoted" || !/[\ud800-\udfff]/.test(node.text)) return;
      const half = source.text.slice(node.start, node.end).search(/\\ud[89a-f]/i);
      const problem = "This escape is half of a character, which cloud-init cannot write, so the module fails.";
      if (half >= 0)
        source.at(node.start + half).error("not-utf8", problem, "Write the character itself, or as one \\U escape.");
    });
  }
}

function checkPlaceholders(source: Source, root: MapNode): void {
  for (const value of LITERAL_KEYS.flatMap((key) => field(root, key) ?? [])) {
    visitValues(value, (node) => {
      if (typeof node.value !== "string" || !PLACEHOLDER.test(node.value)) return;
      const problem = "Nothing on the instance fills in a placeholder in this key, so it stays as text.";
      source.at(node.start).warning("unrendered-template", problem, RENDER_IT);
    });
  }
}
