import { decodeBase64, type MapNode, type ScalarNode, type YamlNode } from "../../yaml";
import { PLACEHOLDER, RENDER_IT } from "../leftovers";
import { dialectOf, type ShellScript } from "../shell";
import type { Source } from "../source";
import type { Inflater } from "../unpack/encodings";
import { describe, field, isSet, isYes, itemsOf, stringOf } from "./nodes";

const FAILS = "so write_files fails, and neither this file nor the later ones are written.";

const ENCODING = /^(?:(gz|gzip)|(?:(gz|gzip)\+)?(b64|base64)|text\/plain|)$/;

/** Checks write_files, and gives the shell scripts among the files. */
export function checkWriteFiles(source: Source, root: MapNode, inflater: Inflater): ShellScript[] {
  const files = field(root, "write_files");
  if (files && files.kind !== "list" && (files.value === null || isSet(files))) {
    const problem = `write_files is ${describe(files)} and not a list, so its module fails and no file is written.`;
    source.at(files.start).error("wrong-type", problem, "Start each file's entry with a dash, or remove the key.");
  }
  const paths = new Set<unknown>();
  return itemsOf(files).flatMap((file) => {
    if (file.kind !== "map") {
      const problem = `This entry is ${describe(file)} and not a map, so write_files fails.`;
      source.at(file.start).error("wrong-type", problem, "Give it the keys path and content.");
      return [];
    }
    checkPath(source, file, paths);
    checkPermissions(source, field(file, "permissions"));
    for (const key of ["path", "owner", "encoding"]) {
      const node = field(file, key);
      if (!isSet(node) || typeof node.value === "string") continue;
      source
        .at(node.start)
        .error("wrong-type", `${key} is ${describe(node)} and not text, ${FAILS}`, "Give it as text.");
    }
    return checkContent(source, file, inflater);
  });
}

function checkPath(source: Source, file: MapNode, earlier: Set<unknown>): void {
  const path = field(file, "path");
  if (!isSet(path)) {
    const fix = "Add a path or, if these keys belong to the entry above, remove the dash.";
    source.at(file.start).error("bad-file", "This entry has no path, so it is skipped.", fix);
    return;
  }
  const spot = source.at(path.start);
  const text = stringOf(path) ?? "/";
  if (PLACEHOLDER.test(text)) {
    spot.warning("unrendered-template", "Nothing on the instance fills in a placeholder in a path.", RENDER_IT);
  } else if (!text.startsWith("/")) {
    const problem = "This path is resolved against cloud-init's working directory, and ~ and $HOME are not expanded.";
    spot.warning("bad-file", problem, "Give the full path.");
  } else if (earlier.has(text) && !isYes(field(file, "append"))) {
    spot.warning(
      "bad-file",
      "An earlier entry has the same path, and is overwritten.",
      "Remove one, or add append: true.",
    );
  }
  earlier.add(text);
}

function checkPermissions(source: Source, node: YamlNode | undefined): void {
  if (!node || node.value === null) return;
  const spot = source.at(node.start);
  const text = node.kind === "scalar" ? node.text : "";
  const fix = "Write the mode in octal and in quotes, as in '0644'.";
  const edits = [{ start: node.start, end: node.end, text: `'${text.padStart(4, "0")}'` }];
  if (typeof node.value !== "bigint") {
    if (/^\s*(?:0o)?[0-7_]+\s*$/i.test(text)) return;
    const problem = "This is not an octal mode, so the file gets the default of 0644.";
    spot[PLACEHOLDER.test(text) ? "warning" : "error"]("bad-permissions", problem, fix);
  } else if (/^(?:[1-7][0-7]{3}|[67][0-7]{2}|[45][045]{2})$/.test(text)) {
    // Other decimal numbers, such as 420 for 0644, are what a program writes on purpose.
    const problem =
      "Without quotes or a leading zero this number is decimal, so the file gets another mode: 644 gives 1204.";
    spot.error("bad-permissions", problem, fix, edits);
  } else if (/^0[0-7]+$/.test(text)) {
    spot.warning("schema-mismatch", "This gives the right mode, but cloud-init's schema wants text.", fix, edits);
  }
}

function checkContent(source: Source, file: MapNode, inflater: Inflater): ShellScript[] {
  const content = field(file, "content");
  if (content?.kind === "scalar") checkFolding(source, file, content);
  const origin = field(file, "source");
  if (origin && origin.kind !== "map" && origin.value !== null) {
    source
      .at(origin.start)
      .error(
        "wrong-type",
        `source is ${describe(origin)} and not a map, ${FAILS}`,
        "Put the address under source.uri.",
      );
  }
  if (!content || content.value === null || isSet(origin)) return [];
  const spot = source.at(content.start);
  if (content.kind !== "scalar" || !(typeof content.value === "string" || content.value instanceof Uint8Array)) {
    const problem = `YAML reads this content as ${describe(content)} and not as text, ${FAILS}`;
    spot.error("wrong-type", problem, "Write it as a block scalar (content: |), or put it in quotes.");
    return [];
  }
  const encoding = field(file, "encoding");
  const name = stringOf(encoding)?.trim().toLowerCase() ?? "";
  const [known, gzipAlone, gzipInside, base64] = ENCODING.exec(name) ?? [];
  if (encoding && known === undefined) {
    const problem = "cloud-init does not know this encoding, so it writes the content without decoding it.";
    source
      .at(encoding.start)
      [/64|gz|zip/.test(name) ? "error" : "warning"](
        "bad-file",
        problem,
        "Use b64, gzip or gz+b64, or remove the key.",
      );
    return [];
  }
  if (!encoding && /^(?:IyEv|H4sI)[A-Za-z\d+/=\s]*$/.test(content.text)) {
    spot.warning(
      "bad-file",
      "The content is a script or gzip in base64, and is written without being decoded.",
      "Add encoding: b64 or gz+b64.",
    );
  }
  if (!gzipAlone && !base64) return typeof content.value === "string" ? scriptFile(source, content) : [];

  const written = Buffer.from(content.value);
  const bytes = base64 ? decodeBase64(written.toString()) : written;
  const fix = PLACEHOLDER.test(content.text) ? RENDER_IT : "Encode the content, or remove the encoding key.";
  if (!bytes) {
    spot.error("bad-file", `The content is not valid base64, ${FAILS}`, fix);
  } else if ((gzipAlone || gzipInside) && bytes.length > 0 && !inflater.gunzip(bytes)) {
    spot.error("bad-file", `The content is not valid gzip, ${FAILS}`, fix);
  } else if (base64 && /[^A-Za-z\d+/=\s]|=\w/.test(written.toString())) {
    spot.warning(
      "bad-file",
      "The content has characters that are not base64. They are skipped, and the rest is decoded.",
      fix,
    );
  }
  return [];
}

/** Only a | block keeps a script's lines apart. */
function checkFolding(source: Source, file: MapNode, content: ScalarNode): void {
  const { text, style, start, end } = content;
  const keyEnd = file.entries.find(({ value }) => value === content)?.key.end ?? start;
  const fix = "Write content: | and indent the lines below it.";
  if (style === "plain" && /^:\s+#!/.test(source.text.slice(keyEnd, keyEnd + 80))) {
    source
      .at(keyEnd)
      .error("folded-lines", "Without |, YAML drops the #! line as a comment and joins the other lines.", fix);
  } else if (
    text.startsWith("#!") &&
    style === "folded" &&
    !source.text.slice(start, end).includes(text.split("\n", 1)[0] ?? "")
  ) {
    source
      .at(start)
      .error(
        "folded-lines",
        "In a > block YAML joins the lines, so this script's commands end up on its #! line.",
        fix,
      );
  }
}

function scriptFile(source: Source, { text, runs }: ScalarNode): ShellScript[] {
  // Nothing says that the file is run, or that nothing edits it first, so its faults are warnings.
  const dialect = dialectOf(text);
  return dialect ? [{ source: source.derive(text, { runs, weigh: () => "warning" }), dialect }] : [];
}
