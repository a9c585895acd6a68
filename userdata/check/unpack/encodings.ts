import { isUtf8 } from "node:buffer";
import { gunzipSync, type Zlib } from "node:zlib";
import { LimitExceeded, UNPACKED_SIZE_LIMIT } from "../limits";
import type { Source } from "../source";

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** Unpacks gzip as Python does, within one allowance for all the data of a check. */
export class Inflater {
  private allowance = UNPACKED_SIZE_LIMIT;

  /** Gives nothing if the data is damaged. */
  gunzip(bytes: Uint8Array): Buffer | undefined {
    try {
      const options = { info: true, maxOutputLength: Math.max(this.allowance, 1) };
      const { buffer, engine } = gunzipSync(bytes, options) as unknown as { buffer: Buffer; engine: Zlib };
      this.allowance -= buffer.length;
      // zlib stops quietly at trailing bytes, where Python fails unless they are zeros.
      return bytes.subarray(engine.bytesWritten).some((byte) => byte !== 0) ? undefined : buffer;
    } catch (error) {
      if (!(error instanceof Error) || !("code" in error) || error.code !== "ERR_BUFFER_TOO_LARGE") return undefined;
      throw new LimitExceeded("It unpacks to more than 1 MiB.");
    }
  }
}

/** The bytes that `text` stands for, if it is base64 and nothing else but white space. */
export function asBase64(text: string): Buffer | undefined {
  if (!/^[A-Za-z\d+/\s]{8}[A-Za-z\d+/\s]*(?:=[=\s]*)?$/.test(text)) return undefined;
  return Buffer.from(text, "base64");
}

export function utf16Text(bytes: Buffer): string | undefined {
  const [first, second] = bytes;
  const even = Buffer.from(bytes.subarray(0, bytes.length & ~1));
  if ((first === 0xff && second === 0xfe) || (first === 0x23 && second === 0)) return even.toString("utf16le");
  return first === 0xfe && second === 0xff ? even.swap16().toString("utf16le") : undefined;
}

/** Reports the first byte that is not UTF-8, given the text as decoded with replacement characters. */
export function checkUtf8(bytes: Uint8Array, source: Source): void {
  if (isUtf8(bytes)) return;
  const problem = "This byte is not UTF-8, so cloud-init can neither save nor load the text, and none of it runs.";
  source.at(source.text.indexOf("\ufffd")).error("not-utf8", problem, "Save the file as UTF-8.");
}

/** `text` holds one byte a character. As in Python, an = that starts no escape stays. */
export function decodeQuotedPrintable(text: string): Buffer {
  const decoded = text.replace(/=(?:([\da-f]{2})|\r?\n|$|(=))/gi, (_, hex, equals = "") =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : equals,
  );
  return Buffer.from(decoded, "latin1");
}
