import fs from "node:fs";
import path from "node:path";
import { fillOnce } from "../cache";
import { type Block, startTerraform } from "./terraform";

/** Terraform's attributes and blocks, as one kind of thing. */
export interface Field {
  readonly type: Type;
  readonly isBlock?: boolean;
  readonly required?: boolean;
  readonly settable?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  /** What @pulumi/aws calls it; names.ts adds this and `flattened`. */
  name?: string;
  /** A list of at most one, which Pulumi shows as the element itself. */
  flattened?: boolean;
}
export type Fields = Record<string, Field>;
export type Type =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | { readonly kind: "list" | "set" | "map"; readonly element: Type }
  | { readonly kind: "object"; readonly fields: Fields };

/** Reads the schema of "provider", "resource.TYPE" or "data.TYPE". */
export type SchemaReader = (name: string) => Fields | undefined;

/** Asking the provider for its schema takes seconds, so it is kept beside the binary, a file for each type. */
export async function openSchemas(binary: string): Promise<SchemaReader> {
  const folder = path.join(path.dirname(binary), "schemas");
  const fileOf = (name: string): string => path.join(folder, `${name}.json`);
  await fillOnce(folder, async () => {
    const terraform = await startTerraform(binary);
    const all = await terraform.call("GetSchema", {}).finally(terraform.stop);
    const save = (name: string, block: Block): void => fs.writeFileSync(fileOf(name), JSON.stringify(fieldsOf(block)));
    fs.mkdirSync(folder);
    save("provider", all.provider.block);
    for (const [type, { block }] of Object.entries(all.resourceSchemas)) save(`resource.${type}`, block);
    for (const [type, { block }] of Object.entries(all.dataSourceSchemas)) save(`data.${type}`, block);
  });
  return (name) => (fs.existsSync(fileOf(name)) ? JSON.parse(fs.readFileSync(fileOf(name), "utf8")) : undefined);
}

const NESTINGS: Record<number, "list" | "set" | "map"> = { 2: "list", 3: "set", 4: "map" };

function fieldsOf(block: Block): Fields {
  const fields: Fields = {};
  for (const { name, type, required, optional, computed, sensitive } of block.attributes) {
    const settable = required || optional;
    fields[name] = { type: typeOf(JSON.parse(type.toString())), required, settable, computed, sensitive };
  }
  for (const { typeName, block: inner, nesting } of block.blockTypes) {
    const element: Type = { kind: "object", fields: fieldsOf(inner) };
    const kind = NESTINGS[nesting];
    fields[typeName] = { type: kind ? { kind, element } : element, isBlock: true, settable: true };
  }
  return fields;
}

type JsonType = "string" | "number" | "bool" | "dynamic" | ["list" | "set" | "map", JsonType] | ["object", object];

function typeOf(json: JsonType): Type {
  if (typeof json === "string") return { kind: json };
  if (json[0] !== "object") return { kind: json[0], element: typeOf(json[1]) };
  const fields = Object.entries(json[1]).map(([key, type]) => [key, { type: typeOf(type), settable: true }]);
  return { kind: "object", fields: Object.fromEntries(fields) };
}

/** The fields of an object, or of the objects in a collection. */
export function fieldsWithin(type: Type): Fields | undefined {
  if (type.kind === "object") return type.fields;
  return "element" in type ? fieldsWithin(type.element) : undefined;
}
