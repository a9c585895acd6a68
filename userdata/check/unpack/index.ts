import { isUtf8 } from "node:buffer";
import { NOT_MULTIPART, typeFromHeader } from "../../part-types";
import type { Finding } from "../findings";
import { isForeign } from "../foreign";
import { isRecognisable } from "../header";
import { LimitExceeded, UNPACKED_SIZE_LIMIT } from "../limits";
import { Source } from "../source";
import { asBase64, checkUtf8, isGzip, utf16Text } from "./encodings";
import { MULTIPART_HEADER, unpackMime } from "./mime";
import type { PartList } from "./part-list";

export { PartList } from "./part-list";

const MIME_WINDOW = 4096;
const LAYER_LIMIT = 4;
const IGNORED = "so cloud-init ignores all of it.";

/** Takes user data apart as cloud-init does, adding its leaves to `parts` and what goes wrong to `findings`. */
export function unpack(bytes: Buffer, parts: PartList, findings: Finding[]): void {
  if (bytes.length > UNPACKED_SIZE_LIMIT) throw new LimitExceeded("It is larger than 1 MiB.");
  const base64 = peelBase64(bytes);
  const packed = base64?.content ?? bytes;
  const content = isGzip(packed) ? parts.inflater.gunzip(packed) : packed;
  const text = (content ?? packed).toString();

  const root = Source.root(base64 ? bytes.toString() : text, findings, content === bytes && isUtf8(bytes));
  if (base64) reportBase64(root, base64.layers);
  const source = base64 ? root.decoded(text, 1) : root;
  const fault = gzipFault(content);
  if (fault) source.at().error("bad-gzip", `${fault.cause}, ${IGNORED}`, fault.fix);
  else if (content) unpackText(content, source, parts);
  if (content && isGzip(content)) parts.addLost(source.decoded(String(parts.inflater.gunzip(content) ?? ""), 1));
}

/** What lies under all layers of base64, if it looks like user data. */
function peelBase64(bytes: Buffer): { content: Buffer; layers: number } | undefined {
  let content: Buffer | undefined = bytes;
  for (let layers = 1; layers <= LAYER_LIMIT; layers++) {
    content = asBase64(content.toString("latin1"));
    if (!content) break;
    if (isGzip(content) || isRecognisable(content.toString().replace(/^\ufeff/, ""))) return { content, layers };
  }
  return undefined;
}

function reportBase64(source: Source, layers: number): void {
  const fix = "Give the text itself; with Pulumi, pass base64 only as userDataBase64, and encode it once.";
  const isStrict = !/\s/.test(source.text) && source.text.length % 4 === 0;
  if (layers > 1) {
    source.at(0).error("leftover-base64", `The instance gets more than one layer of base64, ${IGNORED}`, fix);
  } else if (!isStrict) {
    const problem = `The instance gets base64 with a line break or without its padding, ${IGNORED}`;
    source.at(0).error("leftover-base64", problem, fix);
  } else {
    const problem = "The instance gets base64, which cloud-init decodes from 23.3 and ignores before that.";
    source.at(0).warning("leftover-base64", problem, fix);
  }
}

function gzipFault(unpacked: Buffer | undefined): { cause: string; fix: string } | undefined {
  if (!unpacked)
    return { cause: "The gzip data is cut short, damaged or followed by other bytes", fix: "Compress it again." };
  if (isGzip(unpacked))
    return { cause: "The data is compressed twice, and only one layer is removed", fix: "Compress it once." };
  if (unpacked[0] !== 0x1f || !/^.[\ufffd\x8b]/.test(unpacked.toString("utf8", 0, 4))) return undefined;
  const fix = "Keep compressed data as bytes; with Pulumi, pass it in base64 as userDataBase64.";
  return { cause: "The gzip data was damaged by passing through a text string", fix };
}

function unpackText(bytes: Buffer, source: Source, parts: PartList): void {
  const wide = utf16Text(bytes);
  if (wide !== undefined) {
    if (!isForeign(wide)) source.at(0).error("not-utf8", `The text is UTF-16, ${IGNORED}`, "Save the file as UTF-8.");
    parts.addLost(source.decoded(wide, 1));
    return;
  }
  const isMime = /mime-version:/i.test(bytes.toString("latin1", 0, MIME_WINDOW));
  const type = typeFromHeader(source.text);
  if (isMime || type) checkUtf8(bytes, source);
  const undetected = isMime || type ? -1 : source.text.search(MULTIPART_HEADER);
  const isMeantAsMime = undetected >= 0 && !isForeign(source.text.slice(0, undetected));
  if (isMeantAsMime) {
    const problem = `No MIME-Version header lies within the first ${MIME_WINDOW} bytes, ${IGNORED}`;
    const severity = isForeign(source.text) ? "warning" : "error";
    source.at(undetected)[severity]("mime-not-detected", problem, "Add MIME-Version: 1.0 to the first headers.");
  }
  if (isMime || isMeantAsMime) unpackMime(source, parts);
  else parts.add({ type: type ?? NOT_MULTIPART, source });
}
