// These bytes are a stored format: a library's next release could change them, and so replace every host.
import { type YamlMap, type YamlScalar, YamlTimestamp, type YamlValue } from "../yaml";

export interface WrittenConfig {
  readonly text: string;
  /** For each line, the path of the value on it, such as `.write_files[0].path`. */
  readonly paths: readonly string[];
}

const PLAIN = /^[A-Za-z_/][\w./-]*$/;
const RESERVED = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
const PRINTABLE_LINES = /^[!-~][\t\n -~]*$/;

function quote(text: string): string {
  return JSON.stringify(text).replace(/[^ -~]/gu, (character) => {
    const hex = (character.codePointAt(0) as number).toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}

/** YAML 1.1 takes a number for a float only if it has a point. */
function float(value: number): string {
  if (Number.isNaN(value)) return ".nan";
  if (!Number.isFinite(value)) return value > 0 ? ".inf" : "-.inf";
  return String(value).replace(/^(-?\d+)(e|$)/, "$1.0$2");
}

function scalar(value: YamlScalar): string {
  if (typeof value === "string") return PLAIN.test(value) && !RESERVED.test(value) ? value : quote(value);
  if (typeof value === "number") return float(value);
  if (value instanceof YamlTimestamp) return `!!timestamp ${quote(value.text)}`;
  if (value instanceof Uint8Array) return `!!binary "${Buffer.from(value).toString("base64")}"`;
  return String(value);
}

function fitsBlock(text: string): boolean {
  return text.includes("\n") && !text.endsWith("\n\n") && PRINTABLE_LINES.test(text);
}

/** A cloud-config in ASCII, with sorted keys, that PyYAML reads back equal. */
export function writeConfig(config: YamlMap): WrittenConfig {
  const lines = ["#cloud-config"];
  const paths = [""];
  const add = (line: string, path: string): void => {
    lines.push(line);
    paths.push(path);
  };

  function writeMap(map: YamlMap, firstIndent: string, indent: string, path: string): void {
    const entries = Array.from(map, ([key, value]) => ({ key: scalar(key), value }));
    entries.sort((a, b) => (a.key < b.key ? -1 : 1));
    entries.forEach(({ key, value }, index) => {
      write(value, `${index === 0 ? firstIndent : indent}${key}:`, `${indent}  `, `${path}.${key}`);
    });
  }

  /** `lead` is the key or dash that the value follows; `indent` is that of any lines below. */
  function write(value: YamlValue, lead: string, indent: string, path: string): void {
    if (value instanceof Map) {
      if (value.size === 0) add(`${lead} {}`, path);
      else if (lead.endsWith("-")) writeMap(value, `${lead} `, indent, path);
      else {
        add(lead, path);
        writeMap(value, indent, indent, path);
      }
    } else if (Array.isArray(value)) {
      add(value.length === 0 ? `${lead} []` : lead, path);
      for (const [index, item] of value.entries()) write(item, `${indent}-`, `${indent}  `, `${path}[${index}]`);
    } else if (value instanceof Set) {
      add(`${lead} !!set {${Array.from(value, (member) => `${scalar(member)}: null`).join(", ")}}`, path);
    } else if (typeof value === "string" && fitsBlock(value)) {
      add(`${lead} ${value.endsWith("\n") ? "|" : "|-"}`, path);
      for (const line of value.replace(/\n$/, "").split("\n")) add(line && indent + line, path);
    } else {
      add(`${lead} ${scalar(value)}`, path);
    }
  }

  if (config.size === 0) add("{}", "");
  writeMap(config, "", "", "");
  return { text: `${lines.join("\n")}\n`, paths };
}

const MAX_DEPTH = 50;

/** A program's object as YAML values. Throws for what YAML cannot hold. */
export function toYaml(value: unknown, depth = 0): YamlValue {
  if (depth > MAX_DEPTH) throw new Error(`This is nested more than ${MAX_DEPTH} levels deep. Flatten it.`);
  if (value === null || value === undefined) return null;
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === "string" || typeof value === "boolean" || typeof value === "bigint") return value;
  if (Array.isArray(value)) return value.map((item) => toYaml(item, depth + 1));
  if (typeof value !== "object") throw new Error(`This holds a ${typeof value}. Use only what JSON can hold.`);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return new Map(entries.map(([key, item]) => [key, toYaml(item, depth + 1)]));
}
