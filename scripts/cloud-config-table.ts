// Derives the table of cloud-config keys and types from the schema in Debian's cloud-init package, without its prose.
//   npx tsx scripts/cloud-config-table.ts
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unpackedCloudInit } from "../test/oracle/oracle";
import type { Shape, ShapeType } from "../userdata/check/config/shape";

export const TABLE_FILE = join(__dirname, "../userdata/check/config/cloud-config.generated.json");

interface Schema {
  $defs?: Record<string, Schema>;
  $ref?: string;
  type?: ShapeType | ShapeType[];
  enum?: unknown[];
  items?: Schema | Schema[];
  minItems?: number;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  allOf?: Schema[];
  oneOf?: Schema[];
  anyOf?: Schema[];
  changed?: boolean;
  deprecated?: boolean;
  deprecated_description?: string;
}

export async function deriveTable(): Promise<Shape> {
  const { packages } = await unpackedCloudInit("25.1");
  const file = join(packages, "cloudinit/config/schemas/schema-cloud-config-v1.json");
  const whole: Schema = JSON.parse(readFileSync(file, "utf8"));
  return shapeOf(whole, whole.$defs ?? {});
}

function shapeOf(schema: Schema, definitions: Record<string, Schema>): Shape {
  const convert = (inner: Schema) => shapeOf(inner, definitions);
  const alternatives = (schema.oneOf ?? schema.anyOf)
    ?.filter(({ deprecated, changed }) => !deprecated && !changed)
    .map(convert);
  const referred = schema.$ref ? [definitions[schema.$ref.replace("#/$defs/", "")] ?? {}] : [];
  const demands = [...referred, ...(schema.allOf ?? [])].map(convert);
  return [...demands, ...(alternatives ? [either(alternatives)] : [])].reduce(both, ownShape(schema, convert));
}

function ownShape(schema: Schema, convert: (inner: Schema) => Shape): Shape {
  const { type, items, properties, additionalProperties: other, deprecated_description: advice = "" } = schema;
  const patterned = Object.values(schema.patternProperties ?? {}).map(convert);
  return {
    types: type ? [type].flat() : schema.enum && [...new Set(schema.enum.map((value) => typeof value as ShapeType))],
    choices: schema.enum?.filter((value) => typeof value === "string"),
    items: items && !Array.isArray(items) ? convert(items) : undefined,
    nonEmpty: schema.minItems ? true : undefined,
    keys: properties && Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, convert(inner)])),
    otherKeys:
      patterned.length > 0
        ? either(patterned)
        : typeof other === "object"
          ? convert(other)
          : other === false
            ? false
            : undefined,
    required: schema.required,
    deprecated: schema.deprecated ? (/^Use [*`]+(\w+)[*`]+ instead/.exec(advice)?.[1] ?? true) : undefined,
  };
}

/** A shape for what must fit two schemas. Where both speak, the first is taken. */
function both(first: Shape, second: Shape): Shape {
  const stated = Object.fromEntries(Object.entries(first).filter(([, value]) => value !== undefined));
  const keys = { ...first.keys };
  for (const [key, shape] of Object.entries(second.keys ?? {})) keys[key] = both(keys[key] ?? {}, shape);
  return { ...second, ...stated, keys: first.keys || second.keys ? keys : undefined };
}

/** A shape that allows whatever any of the alternatives allows. */
function either(shapes: Shape[]): Shape {
  const allowing = (type: ShapeType) => shapes.filter(({ types }) => !types || types.includes(type));
  const [strings, arrays, objects] = [allowing("string"), allowing("array"), allowing("object")];
  const union = <Item>(lists: (Item[] | undefined)[]) =>
    lists.length > 0 && lists.every((list) => list !== undefined) ? [...new Set(lists.flat())] : undefined;
  const eitherOf = (inner: (Shape | false | undefined)[]) =>
    inner.length > 0 && !inner.includes(undefined) ? either(inner.flatMap((shape) => shape || [])) : undefined;
  const names = [...new Set(objects.flatMap(({ keys }) => Object.keys(keys ?? {})))];
  const others = objects.map(({ otherKeys }) => otherKeys);
  const required = objects[0]?.required?.filter((key) => objects.every((shape) => shape.required?.includes(key)));
  return {
    types: union(shapes.map(({ types }) => types)),
    choices: union(strings.map(({ choices }) => choices)),
    items: eitherOf(arrays.map(({ items }) => items)),
    nonEmpty: arrays.length > 0 && arrays.every(({ nonEmpty }) => nonEmpty) ? true : undefined,
    keys:
      names.length > 0
        ? Object.fromEntries(names.map((name) => [name, either(objects.flatMap(({ keys }) => keys?.[name] ?? []))]))
        : undefined,
    otherKeys: others.length > 0 && others.every((other) => other === false) ? false : eitherOf(others),
    required: required?.length ? required : undefined,
    deprecated: shapes.every(({ deprecated }) => deprecated) ? shapes[0]?.deprecated : undefined,
  };
}

if (require.main === module)
  deriveTable().then((table) => writeFileSync(TABLE_FILE, `${JSON.stringify(table, null, 1)}\n`));
