import { type MapNode, type YamlNode, YamlTimestamp } from "../../yaml";
import type { Source } from "../source";
import { checkUnknownKey, shapeOfKey } from "./keys";
import { describe, field } from "./nodes";
import type { Shape, ShapeType } from "./shape";

const TYPE_NAMES: Record<ShapeType, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  null: "nothing",
  array: "a list",
  object: "a map",
};
const LOGGED = "cloud-init logs a schema warning, and may not apply it.";

let table: Shape | undefined;

/** Compares a cloud-config with cloud-init's schema. The table is loaded on first use. */
export function checkSchema(source: Source, root: MapNode): void {
  table ??= require("./cloud-config.generated.json") as Shape;
  const top = table;

  const checkValue = (node: YamlNode, shape: Shape, section?: string): void => {
    const mismatch = findMismatch(node, shape);
    if (mismatch) source.at(node.start).warning("schema-mismatch", `${mismatch.cause} ${LOGGED}`, mismatch.fix);
    if (node.kind === "list" && shape.items) for (const item of node.items) checkValue(item, shape.items, section);
    if (node.kind !== "map") return;
    for (const [index, { key, value }] of node.entries.entries()) {
      const name = key.kind === "scalar" ? key.text : "";
      const known = shapeOfKey(shape, name);
      const inner = known ?? shape.otherKeys;
      if (inner === false) checkUnknownKey({ source, top, map: node, index, shape, section });
      else if (inner) checkValue(value, inner, section ?? name);
      if (!known?.deprecated) continue;
      const fix =
        known.deprecated === true ? "See the module's documentation for its successor." : `Use ${known.deprecated}.`;
      source
        .at(key.start)
        .warning("deprecated-key", `${name} still works, but is deprecated and will be removed.`, fix);
    }
  };
  checkValue(root, top);
}

function findMismatch(node: YamlNode, shape: Shape): { cause: string; fix: string } | undefined {
  const { types, choices, nonEmpty, required } = shape;
  const type = typeOf(node);
  if (types && !types.some((allowed) => allowed === type || (allowed === "number" && type === "integer"))) {
    const wanted = types.map((name) => TYPE_NAMES[name]).join(" or ");
    const needsQuotes = node.kind === "scalar" && node.value !== null && types.includes("string");
    return {
      cause: `This value is ${describe(node)}, where ${wanted} is expected.`,
      fix: needsQuotes ? "Put it in quotes." : `Give ${wanted}.`,
    };
  }
  if (choices && typeof node.value === "string" && !choices.includes(node.value)) {
    return { cause: "This is none of the values allowed here.", fix: `Use one of: ${choices.join(", ")}.` };
  }
  if (nonEmpty && node.kind === "list" && node.items.length === 0)
    return { cause: "This list is empty.", fix: "Remove the key." };
  const missing = node.kind === "map" ? required?.find((key) => !field(node, key)) : undefined;
  return missing ? { cause: `The key ${missing} is missing here.`, fix: "Add it." } : undefined;
}

function typeOf({ value, kind }: YamlNode): ShapeType | undefined {
  if (kind !== "scalar") return kind === "list" ? "array" : "object";
  if (value === null) return "null";
  if (typeof value === "bigint") return "integer";
  if (value instanceof YamlTimestamp) return undefined;
  if (value instanceof Uint8Array) return "string";
  return typeof value as "string" | "number" | "boolean";
}
