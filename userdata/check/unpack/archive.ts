import { ARCHIVE, CLOUD_CONFIG, INCLUDE, INCLUDE_ONCE, PLAIN_TEXT, typeFromHeader } from "../../part-types";
import type { MapNode, YamlNode } from "../../yaml";
import { loadAndReport } from "../config/load";
import { field, sourceOf, stringOf } from "../config/nodes";
import type { Part } from "../part";
import type { Source } from "../source";
import { mediaType } from "./entity";

type ArchiveEntry = Omit<Part, "number">;

const STOPS = "so cloud-init stops and no part runs.";
const NOT_HEADERS = /^(?:content|filename|type|launch-index|content-disposition|content-type|number-attachments)$/i;

/** The entries of a `#cloud-config-archive`. */
export function readArchive(written: Source): ArchiveEntry[] {
  const lost = (source: Source): ArchiveEntry[] => [{ type: PLAIN_TEXT, source, isLost: true }];
  const document = loadAndReport(written, "archive");
  if (!document) return lost(written);
  const { source, root } = document;
  if (root.kind === "list") {
    return root.items.flatMap((item) => readEntry(source, item) ?? lost(source.slice(item.start, item.end)));
  }
  const problem = "The archive is not a list of entries, so nothing in it runs.";
  const fix = "Start each entry with a dash, and give it a type and content.";
  source.at(root.start)[root.value === null ? "warning" : "error"]("bad-archive", problem, fix);
  return lost(written);
}

function readEntry(source: Source, item: YamlNode): ArchiveEntry | undefined {
  const fail = (node: YamlNode, problem: string, fix: string) =>
    void source.at(node.start).error("bad-archive", problem, fix);
  if (item.value === null) return undefined;
  if (item.kind !== "map" && typeof item.value !== "string") {
    return fail(item, "This entry is neither text nor a map, so it is skipped.", "Give it a type and content.");
  }
  const content = item.kind === "map" ? field(item, "content") : item;
  if (!content) {
    const stray =
      item.kind === "map" ? item.entries.find(({ key }) => !NOT_HEADERS.test(String(key.value))) : undefined;
    return fail(
      stray?.key ?? item,
      "This entry has no content key, so nothing in it runs.",
      "Put its text under content.",
    );
  }
  const isBinary = content.value instanceof Uint8Array;
  if (content.kind !== "scalar" || (typeof content.value !== "string" && !isBinary)) {
    return fail(content, `The content of this entry is not text, ${STOPS}`, "Write it as a block scalar: content: |");
  }
  const body = isBinary ? source.slice(content.start).decoded(String(content.value), 1) : sourceOf(source, content);
  const stated = field(item, "type");
  if (stated?.value && !stringOf(stated)?.includes("/")) {
    return fail(
      stated,
      `This is no MIME type, ${STOPS}`,
      "Use a type such as text/cloud-config or text/x-shellscript.",
    );
  }
  const fallback = isBinary ? "application/octet-stream" : CLOUD_CONFIG;
  const type = stated?.value ? mediaType(String(stated.value)) : (typeFromHeader(body.text) ?? fallback);
  if ([ARCHIVE, INCLUDE, INCLUDE_ONCE].includes(type)) {
    const problem = "Includes and archives are not expanded inside an archive, so this entry is ignored.";
    return fail(item, problem, "Put its content in the archive itself, or use a MIME message.");
  }
  const headers = item.kind === "map" ? readHeaders(source, item) : {};
  return { type, source: body, typeSpot: source.at((stated ?? item).start), ...headers };
}

/** An entry's other keys become MIME headers. */
function readHeaders(source: Source, entry: MapNode): Partial<ArchiveEntry> {
  for (const { key, value } of entry.entries) {
    const name = stringOf(key);
    if (name !== undefined && (NOT_HEADERS.test(name) || value.value === null || typeof value.value === "string"))
      continue;
    const problem = `This key becomes a MIME header and its value is not text, ${STOPS}`;
    source.at(key.start).error("bad-archive", problem, "Move it into the content, or put its value in quotes.");
  }
  const setting = (node?: YamlNode) => node && { value: String(node.value), spot: source.at(node.start) };
  const mergeType = setting(field(entry, "Merge-Type") ?? field(entry, "X-Merge-Type"));
  const unread = entry.entries.find(({ key }) => /^(?:x-)?merge[-_]/i.test(String(key.value)));
  return {
    filename: setting(field(entry, "filename")),
    mergeType,
    unreadMergeType: mergeType ? undefined : setting(unread?.key)?.spot,
    hasLaunchIndex: field(entry, "launch-index") !== undefined,
  };
}
