import { Lines, type Position } from "../../userdata/positions";
import { displayName, MIB, readUpTo } from "../read";

const MAX_BYTES = 256 * MIB;

export interface JsonFile {
  name: string;
  text: string;
  value: unknown;
}

export async function readJson(file: string): Promise<JsonFile> {
  const bytes = await readUpTo(file, MAX_BYTES);
  if (!bytes) throw new Error(`this is over ${MAX_BYTES / MIB} MiB, which is more than audit reads.`);
  // Windows PowerShell's `>` writes UTF-16.
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  const text = legacyHookDecode(bytes);
  try {
    return { name: displayName(file), text, value: JSON.parse(text) };
  } catch (error) {
    throw new Error(whyNotJson(text, (error as Error).message));
  }
}

/** Node's own message quotes the text, which may hold secrets. */
function whyNotJson(text: string, message: string): string {
  if (text.trim() === "") return "this is empty. Check the command that wrote it.";
  const offset = message.endsWith("end of JSON input")
    ? text.length
    : Number(/ at position (\d+)[^"]*$/.exec(message)?.[1]);
  if (offset >= text.length) return "the JSON is cut short. Write the file again.";
  if (Number.isNaN(offset)) return "this is not valid JSON. Remove any other text, comments and trailing commas.";
  const { line, column } = new Lines(text).positionOf(offset);
  return `this is not valid JSON at line ${line}, column ${column}. JSON allows no comments and no trailing commas.`;
}

/** Gives a search for where `"key": "value"` first stands in JSON text, from an offset on. */
export function placeFinder(text: string, key: string): (value: string, from?: number) => Position {
  const offsets = new Map<string, number[]>();
  for (const match of text.matchAll(new RegExp(String.raw`"${key}"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")`, "g"))) {
    const value: string = JSON.parse(match[1] as string);
    if (!offsets.get(value)?.push(match.index)) offsets.set(value, [match.index]);
  }
  const lines = new Lines(text);
  return (value, from = 0) => lines.positionOf(offsets.get(value)?.find((offset) => offset >= from) ?? 0);
}
