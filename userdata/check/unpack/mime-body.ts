import { isUtf8 } from "node:buffer";
import { firstMark } from "../../part-types";
import { decodeBase64 } from "../../yaml";
import { isRecognisable } from "../header";
import type { Source } from "../source";
import { asBase64, checkUtf8, decodeQuotedPrintable, isGzip } from "./encodings";
import type { Entity } from "./entity";
import type { PartList } from "./part-list";

const GZIP_TYPE = /^application\/(?:gzip(?:-compressed|ped)?|x-(?:compress(?:ed)?|gunzip|gzip(?:-compressed)?))$/;

export interface DecodedBody {
  source: Source;
  isRawMime: boolean;
  wasCompressed: boolean;
}

/** A part's body as text, or nothing if it is lost on the way. */
export function decodeBody(entity: Entity, parts: PartList): DecodedBody | undefined {
  const { body } = entity;
  const encoding = entity.header("content-transfer-encoding")?.value.toLowerCase();
  const wasCompressed = GZIP_TYPE.test(entity.type);
  const lose = (code: "mime-encoding" | "bad-gzip", problem: string, fix: string, content?: Buffer) => {
    body.at(firstMark(body.text)).error(code, problem, fix);
    parts.addLost(content ? body.decoded(content.toString(), parts.nextNumber) : body);
    return undefined;
  };

  let bytes: Buffer | undefined;
  if (encoding === "base64") {
    bytes = Buffer.from(decodeBase64(`${body.text.replace(/[^!-~]/g, "")}==`) ?? body.text);
    if (isRecognisable(body.text) && !asBase64(body.text)) {
      const problem = "The part is marked as base64 but is plain text, so decoding destroys it.";
      return lose("mime-encoding", problem, "Remove the Content-Transfer-Encoding header, or encode the part.");
    }
  } else if (encoding === "quoted-printable") {
    bytes = decodeQuotedPrintable(body.text.replace(/[^\0-\x7f]/g, "?"));
    if (!checkQuotedPrintable(body, bytes)) return { source: body, isRawMime: true, wasCompressed };
  } else {
    const hidden = asBase64(body.text);
    if (hidden && (isGzip(hidden) || (isUtf8(hidden) && /\n/.test(hidden.toString())))) {
      const problem = "The part is base64 but is not marked as such, so it is not decoded and does not run.";
      return lose("mime-encoding", problem, "Give it exactly the header Content-Transfer-Encoding: base64.", hidden);
    }
  }

  if (wasCompressed) {
    bytes = bytes && parts.inflater.gunzip(bytes);
    if (!bytes || !isUtf8(bytes)) {
      const problem = "The part is marked as gzip but does not unpack to text, so cloud-init stops and no part runs.";
      return lose("bad-gzip", problem, "Compress it again and encode it in base64, or correct its Content-Type.");
    }
  } else if (bytes && isGzip(bytes) && entity.type.startsWith("text/")) {
    const problem = "The part is compressed but is not marked as gzip, so it is not unpacked and does not run.";
    return lose("bad-gzip", problem, "Give it Content-Type: application/x-gzip.", parts.inflater.gunzip(bytes));
  }
  if (!bytes) return { source: body, isRawMime: true, wasCompressed };
  const source = body.decoded(bytes.toString(), parts.nextNumber);
  if (entity.type.startsWith("text/")) checkUtf8(bytes, source);
  return { source, isRawMime: wasCompressed, wasCompressed };
}

/** Reports text that is marked as quoted-printable and plainly is not. Says whether it can be decoded. */
function checkQuotedPrintable(body: Source, decoded: Buffer): boolean {
  if (/[^\0-\x7f]/.test(body.text)) return false;
  // An encoder leaves no bare =, and does not escape what needs no escape, as =41 in COUNT=41 would.
  const hasBareEquals = /=(?![\da-f]{2}|\r?\n|$)|\w=(?!20|2E|0[9AD])[0-7][\da-f]/i.test(body.text);
  const isDamaged = !isUtf8(decoded) || (hasBareEquals && !body.text.includes("=3D"));
  const offset = body.text.search(isUtf8(decoded) ? /=(?:[\da-f]{2}|=)/i : /=[89a-f][\da-f]/i);
  if (!isDamaged || offset < 0) return true;
  const problem =
    "The part is marked as quoted-printable, so this = is read as an escape, which damages or loses the part.";
  body.at(offset).error("mime-encoding", problem, "Remove the Content-Transfer-Encoding header, or write = as =3D.");
  return false;
}
