import { YamlTimestamp, type YamlValue } from "../../userdata/yaml";

/** A value in the form that `exact` in oracle.py gives. */
export function exact(value: YamlValue): unknown {
  if (value instanceof Map) return { map: [...value].map((pair) => pair.map(exact)) };
  if (Array.isArray(value)) return value.map(exact);
  if (value instanceof Set) return { set: value.size };
  if (value instanceof Uint8Array) return { bytes: Buffer.from(value).toString("hex") };
  if (value instanceof YamlTimestamp) return { timestamp: value.text };
  if (typeof value === "bigint") return { int: String(value) };
  if (typeof value !== "number") return value;
  const bits = Buffer.alloc(8);
  bits.writeDoubleBE(value);
  return { float: Number.isNaN(value) ? "nan" : bits.toString("hex") };
}
