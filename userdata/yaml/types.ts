import { type YamlScalar, YamlTimestamp } from "./value";

const SIXTIES = "(?::[0-5]?\\d)+";
const EXPONENT = "(?:[eE][-+]\\d+)?";
const TIME = "(?:[Tt]|[ \\t]+)(\\d\\d?):(\\d\\d):(\\d\\d)(?:\\.(\\d*))?(?:[ \\t]*(Z|([-+])(\\d\\d?)(?::(\\d\\d))?))?";
const TIMESTAMP = new RegExp(`^(\\d{4})-(\\d\\d?)-(\\d\\d?)(?:${TIME})?$`);

/** YAML 1.1's types as PyYAML tells them apart: `y`, `n`, `1e3` and `08` are text. */
const IMPLICIT_TYPES = Object.entries({
  null: "|~|null|Null|NULL",
  bool: "[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF",
  int: `[-+]?(?:0b[01_]+|0x[\\da-fA-F_]+|0[0-7_]*|[1-9][\\d_]*(?:${SIXTIES})?)`,
  float: `[-+]?(?:\\d[\\d_]*(?:\\.[\\d_]*${EXPONENT}|${SIXTIES}\\.[\\d_]*)|\\.(?:inf|Inf|INF))|\\.(?:\\d[\\d_]*${EXPONENT}|nan|NaN|NAN)`,
  timestamp: `\\d{4}-\\d\\d-\\d\\d|\\d{4}-\\d\\d?-\\d\\d?${TIME}`,
  merge: "<<",
  value: "=",
}).map(([type, pattern]) => ({ type, pattern: new RegExp(`^(?:${pattern})$`) }));

/** Python refuses to read a longer decimal integer. */
const DIGIT_LIMIT = 4300;

/** The type of an unquoted value, as the last word of its standard tag. */
export function implicitType(text: string): string {
  const mayBeTyped = text.length <= 5 || /^[-+.\d]/.test(text);
  return (mayBeTyped && IMPLICIT_TYPES.find(({ pattern }) => pattern.test(text))?.type) || "str";
}

/** `text` as a value of `type`, or undefined if it is none. */
export function buildScalar(type: string, text: string): YamlScalar | undefined {
  switch (type) {
    case "str":
      return text;
    case "null":
      return null;
    case "bool":
      return /^(?:yes|no|true|false|on|off)$/i.test(text) ? /^(?:yes|true|on)$/i.test(text) : undefined;
    case "int":
      return buildInteger(bareNumber(text));
    case "float":
      return buildFloat(bareNumber(text).toLowerCase());
    case "timestamp":
      return buildTimestamp(text);
    case "binary":
      return decodeBase64(text);
    default:
      return undefined;
  }
}

/** Python skips white space around each base-60 place, and does not count a byte order mark as such. */
function bareNumber(text: string): string {
  const places = text.replaceAll("_", "").replaceAll("\ufeff", "?").split(":");
  return places.map((place) => place.trim()).join(":");
}

function buildInteger(text: string): bigint | undefined {
  const [, sign, digits] = /^([-+]?)(0b[01]+|0x[\da-fA-F]+|0o?[0-7]+|0|[1-9]\d*(?::\d+)*)$/.exec(text) ?? [];
  if (!digits || digits.length > DIGIT_LIMIT) return undefined;
  const places = digits.replace(/^0(?=\d)/, "0o").split(":");
  const size = places.reduce((sum, place) => sum * 60n + BigInt(place), 0n);
  return sign === "-" ? -size : size;
}

function buildFloat(text: string): number | undefined {
  const sign = text.startsWith("-") ? -1 : 1;
  const digits = text.replace(/^[-+]/, "");
  if (/^\.?nan$/.test(digits)) return Number.NaN;
  if (/^\.?inf$/.test(digits)) return sign * Number.POSITIVE_INFINITY;
  const places = digits.split(":").reverse();
  if (!places.every((place) => /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/.test(place))) return undefined;
  return sign * places.reduce((sum, place, power) => sum + Number(place) * 60 ** power, 0);
}

function buildTimestamp(text: string): YamlTimestamp | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, year, month, day, hour, minute, second, fraction = "", zone, sign, zoneHour, zoneMinute] = match;
  const two = (digits: string | number = 0) => String(digits).padStart(2, "0");
  const date = `${year}-${two(month)}-${two(day)}`;
  const time = `${two(hour)}:${two(minute)}:${two(second)}`;
  const offset = Number(zoneHour ?? 0) * 60 + Number(zoneMinute ?? 0);
  const exists = new Date(`${date}T${time}Z`).toJSON() === `${date}T${time}.000Z`;
  if (!exists || year === "0000" || offset >= 24 * 60) return undefined;
  if (hour === undefined) return new YamlTimestamp(date);
  const microseconds = fraction.slice(0, 6).padEnd(6, "0");
  const zoneText = zone ? `${offset ? sign : "+"}${two(Math.floor(offset / 60))}:${two(offset % 60)}` : "";
  return new YamlTimestamp(`${date} ${time}${Number(microseconds) ? `.${microseconds}` : ""}${zoneText}`);
}

/** Decodes as Python does by default: other ASCII characters are skipped, and missing padding is an error. */
export function decodeBase64(text: string): Uint8Array | undefined {
  if (/[^\0-\x7f]/.test(text)) return undefined;
  let digits = "";
  for (const [, run, padding = ""] of text.replace(/[^A-Za-z\d+/=]/g, "").matchAll(/([^=]+)(=*)/g)) {
    digits += run;
    const spare = digits.length % 4;
    if (spare >= 2 && spare + padding.length >= 4) return Buffer.from(digits, "base64");
  }
  return digits.length % 4 ? undefined : Buffer.from(digits, "base64");
}
