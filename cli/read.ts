import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync } from "node:fs";

export const STDIN = "-";
export const MIB = 1024 * 1024;

export function displayName(file: string): string {
  return file === STDIN ? "<stdin>" : file;
}

/** The bytes of a file or of standard input, or nothing as soon as it is clear that there are more than `limit`. */
export async function readUpTo(file: string, limit: number): Promise<Buffer | undefined> {
  const stats = file === STDIN ? undefined : statSync(file);
  if (stats?.isFile()) return stats.size > limit ? undefined : readFileSync(file);

  const { default: getStream } = await import("get-stream");
  const stream = file === STDIN ? process.stdin : createReadStream(file);
  try {
    return await getStream.buffer(stream, { maxBuffer: limit });
  } catch (error) {
    if (error instanceof getStream.MaxBufferError) return undefined;
    throw error;
  } finally {
    stream.destroy();
  }
}

export function readStart(file: string, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = openSync(file, "r");
  try {
    return buffer.subarray(0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}
