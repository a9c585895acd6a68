import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { ProblemCode } from "./problem";

/** Gzip rarely brings more than this under EC2's limit. */
export const MAX_PART_BYTES = 1024 * 1024;

/** Gives a file's bytes, or throws an error whose message names the cause and the fix. */
export type FileReader = (file: string) => Uint8Array;

/** For a file whose fault has a more exact code than `unreadable-file`. */
export class ReadError extends Error {
  constructor(
    readonly code: ProblemCode,
    message: string,
  ) {
    super(message);
  }
}

export const readFromDisk: FileReader = (file) => {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no file at ${resolve(file)}. Paths start at the program's folder.`);
  if (!stats.isFile()) throw new Error("This is not a file. Name each file as a part of its own.");
  if (stats.size > MAX_PART_BYTES) throw new ReadError("part-too-large", tooLargeToRead(stats.size));
  return readFileSync(file);
};

export function tooLargeToRead(bytes: number): string {
  return `This is ${bytes} bytes, and a part may have ${MAX_PART_BYTES}. Let a script download it instead.`;
}

export function decodeText(bytes: Uint8Array): string {
  if (!isUtf8(bytes) || bytes.includes(0)) {
    const message = "This is not UTF-8 text: it may be UTF-16, Latin-1 or compressed. Save it as plain UTF-8.";
    throw new ReadError("not-utf8", message);
  }
  return new TextDecoder().decode(bytes);
}
