import { firstMark, NOT_MULTIPART, PLAIN_TEXT, SCRIPT, typeFromHeader } from "../../part-types";
import { CONFIG_KEY, isForeign } from "../foreign";
import { withoutByteOrderMark } from "../header";
import { LimitExceeded, MIME_DEPTH_LIMIT } from "../limits";
import type { Setting } from "../part";
import type { Source, Spot } from "../source";
import { Entity, type Header, splitAtDelimiters } from "./entity";
import { decodeBody } from "./mime-body";
import type { PartList } from "./part-list";

export const MULTIPART_HEADER = /^[ \t\ufeff]*content-type:[ \t]*multipart\//im;

/** What shows that text outside the parts was meant to be one. */
const PART_CONTENT = /^[ \t]*(?:content-type:|#!|#cloud-|#include|## template:)/im;
const MERGE_TYPE = /^(?:x-)?merge[-_]?(?:type|how)$/i;
const NOTHING_RUNS = "so none of the message's parts run.";

export function unpackMime(written: Source, parts: PartList): void {
  const source = withoutByteOrderMark(written, "so cloud-init does not see the MIME headers, and nothing runs.");
  const message = new Entity(source);
  const multipart = source.text.search(MULTIPART_HEADER);
  if (multipart < 0 || message.header("content-type") || !hidesHeaders(source.text.slice(0, multipart))) {
    walk(message, parts, 0);
    return;
  }
  const problem = `The MIME headers are indented or do not start on the first line, ${NOTHING_RUNS}`;
  const fix = "Start the data with the headers, with no indentation and no line above or between them.";
  source.at(0).error("mime-not-detected", problem, fix);
  parts.addLost(source);
}

/** Whether the text above a multipart header is a slip, and not a script or config that holds a message. */
function hidesHeaders(above: string): boolean {
  return above.split("\n").every((line) => /^(?:#|mime-version:|$)/i.test(line.trim()));
}

function walk(entity: Entity, parts: PartList, depth: number, outerMergeType?: Spot): void {
  if (depth > MIME_DEPTH_LIMIT) throw new LimitExceeded(`Its MIME parts nest more than ${MIME_DEPTH_LIMIT} deep.`);
  if (entity.type.startsWith("message/")) {
    walk(new Entity(entity.body), parts, depth + 1, outerMergeType);
    return;
  }
  if (!entity.type.startsWith("multipart/")) {
    addLeaf(entity, parts, outerMergeType);
    return;
  }
  const mergeType = entity.headers.find(({ name }) => MERGE_TYPE.test(name));
  const unread = mergeType ? entity.source.at(mergeType.start) : outerMergeType;
  for (const part of readSections(entity, parts)) walk(new Entity(part), parts, depth + 1, unread);
}

function readSections(entity: Entity, parts: PartList): Source[] {
  const { body } = entity;
  const typeSpot = entity.source.at(entity.header("content-type")?.start);
  const boundary = entity.parameter("content-type", "boundary")?.trimEnd();
  const sections = boundary === undefined ? undefined : splitAtDelimiters(body, boundary);
  if (!sections?.parts.length) {
    const cause = sections ? "No line is two dashes and then the declared boundary" : "No boundary is declared";
    const fix =
      'Declare boundary="X", put the line --X before each part and --X-- after the last, without indentation.';
    const nearMiss = [...body.text.matchAll(/^.+/gm)].find(([line]) => line.replace(/^[\s-]*/, "") === boundary);
    const isEmpty = sections?.epilogue && !`${sections.preamble.text}${sections.epilogue.text}`.trim();
    const spot = nearMiss ? body.at(nearMiss.index) : typeSpot;
    spot[isEmpty ? "warning" : "error"]("mime-boundary", `${cause}, ${NOTHING_RUNS}`, fix);
    parts.addLost(body);
    return [];
  }
  const { preamble, epilogue, closedAt } = sections;
  if (PART_CONTENT.test(preamble.text)) {
    const problem = "cloud-init silently ignores text before the first delimiter, so this does not run.";
    preamble.at(firstMark(preamble.text)).error("mime-ignored-text", problem, "Put a delimiter above it.");
  }
  if (!epilogue) {
    const problem = "The message has no closing delimiter. Its parts still run, unless it was cut short.";
    typeSpot.warning("mime-boundary", problem, "End it with a line of two dashes, the boundary and two more dashes.");
  } else if (PART_CONTENT.test(epilogue.text)) {
    const problem = "This delimiter closes the message, so the part below it is silently ignored.";
    body.at(closedAt).error("mime-ignored-text", problem, "End only the last delimiter in two dashes.");
  }
  for (const outside of [preamble, epilogue]) if (outside?.text.trim()) parts.addLost(outside);
  for (const part of sections.parts) checkMissedDelimiter(part, boundary ?? "");
  return sections.parts;
}

/** A mistyped delimiter makes the next part the tail of this one. */
function checkMissedDelimiter(part: Source, boundary: string): void {
  const entity = new Entity(part);
  if (entity.type.startsWith("multipart/") || /mime-version:|multipart\//i.test(entity.body.text)) return;
  const nextPart = /^(.*)\r?\n[ \t]*content-type:[ \t]*text\/(?:x-shellscript|cloud-|jinja2|x-include)/gim;
  for (const { index, 1: line = "" } of entity.body.text.matchAll(nextPart)) {
    if (!line.trimStart().startsWith("--") && !line.includes(boundary)) continue;
    const problem =
      "This line does not match the declared boundary, so the part below it is read as more of the one above.";
    entity.body.at(index).error("mime-boundary", problem, "Write two dashes and then exactly the boundary.");
  }
}

function addLeaf(entity: Entity, parts: PartList, outerMergeType?: Spot): void {
  const swallowed = entity.headers.find(({ name }) => CONFIG_KEY.test(`${name}:`));
  if (swallowed) {
    const problem = "With no blank line above it, this line is read as a MIME header, so its setting is lost.";
    entity.source
      .at(swallowed.start)
      .error("mime-ignored-text", problem, "Leave a blank line under the part's headers.");
  }
  const decoded = decodeBody(entity, parts);
  if (!decoded) return;
  const { source, isRawMime, wasCompressed } = decoded;
  const setting = (header?: Header, value = header?.value): Setting | undefined =>
    header && value ? { value, spot: entity.source.at(header.start) } : undefined;

  const declared = wasCompressed ? PLAIN_TEXT : entity.type;
  const isRetyped = declared === PLAIN_TEXT || declared === SCRIPT || declared === NOT_MULTIPART;
  const type = (isRetyped && typeFromHeader(source.text)) || declared;
  if (isRetyped && !typeFromHeader(source.text) && reportHiddenHeaders(entity, source)) {
    parts.addLost(source);
    return;
  }
  // cloud-init replaces the whole Content-Type header of a part that it retypes, and all headers of a gzip part.
  const name = type === declared || wasCompressed ? entity.parameter("content-type", "name") : undefined;
  const readable = wasCompressed ? [] : ["Merge-Type", "X-Merge-Type"];
  const mergeType = readable.map((wanted) => entity.headers.find(({ name }) => name === wanted)).find(Boolean);
  parts.add({
    type,
    source,
    isRawMime,
    typeSpot: type === PLAIN_TEXT ? undefined : setting(entity.header("content-type"))?.spot,
    filename:
      setting(entity.header("content-disposition"), entity.parameter("content-disposition", "filename") ?? "") ??
      setting(entity.header("content-type"), name ?? ""),
    mergeType: setting(mergeType),
    unreadMergeType: mergeType
      ? undefined
      : (setting(entity.headers.find(({ name }) => MERGE_TYPE.test(name)))?.spot ?? outerMergeType),
    hasLaunchIndex: entity.header("launch-index") !== undefined,
  });
}

/** Reports a body that starts with MIME headers, which cloud-init does not parse a second time. */
function reportHiddenHeaders(entity: Entity, body: Source): boolean {
  if (!/^\s*(?:content-[\w-]+|mime-version):/i.test(body.text) || isForeign(body.text)) return false;
  const problem = "The body of this part starts with MIME headers, which are not read there, so it does not run.";
  const fix = "Put a part's headers right under its delimiter, and give a nested message its own multipart type.";
  const header = entity.header("content-type");
  (header ? entity.source.at(header.start) : body.at(0)).error("mime-not-detected", problem, fix);
  return true;
}
