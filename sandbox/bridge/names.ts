/** Matches Terraform's names to those in the typings of @pulumi/aws. */
import fs from "node:fs";
import path from "node:path";
import { type Fields, fieldsWithin, type SchemaReader } from "./schema";

export interface Mapping {
  readonly typeName: string;
  readonly fields: Fields;
}

/** Types whose Terraform name is neither aws_MODULE_NAME nor aws_NAME. */
const TYPES: Record<string, string> = {
  "cloudcontrol.getResource": "aws_cloudcontrolapi_resource",
  "cloudwatch.MetricAlarm": "aws_cloudwatch_metric_alarm",
  "ebs.getEbsVolumes": "aws_ebs_volumes",
  "ec2.VpcIpv4CidrBlockAssociation": "aws_vpc_ipv4_cidr_block_association",
  "ec2.getElasticIp": "aws_eip",
  "ec2transitgateway.InstanceState": "aws_ec2_instance_state",
  "lb.LoadBalancer": "aws_lb",
  "rds.Instance": "aws_db_instance",
};

/** Properties that pulumi-aws renames outright. */
const PROPERTIES: Record<string, Record<string, string>> = {
  aws_cloudwatch_metric_alarm: { alarm_name: "name" },
};

export const SDK = path.dirname(require.resolve("@pulumi/aws/package.json"));
const texts = new Map<string, string>();

function typings(file: string): string {
  if (!texts.has(file)) texts.set(file, fs.readFileSync(path.join(SDK, `${file}.d.ts`), "latin1"));
  return texts.get(file) as string;
}

/** Maps a token such as "aws:ec2/instance:Instance" or "aws:ec2/getAmi:getAmi". */
export function mapToken(token: string, readSchema: SchemaReader): Mapping {
  const [, module = "", file = "", member = ""] = /^aws:(\w+)\/(\w+):(\w+)$/.exec(token) ?? [];
  const isLookup = member.startsWith("get");
  const name = member.replace(/^get/, "");
  const snake = name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
  for (const typeName of [TYPES[`${module}.${member}`] ?? `aws_${module}_${snake}`, `aws_${snake}`]) {
    const fields = readSchema(`${isLookup ? "data" : "resource"}.${typeName}`);
    if (!fields) continue;
    const source = typings(module === "index" ? file : `${module}/${file}`);
    const declaration = isLookup ? `interface Get${name}Result ` : `class ${name} `;
    nameFields(fields, membersOf(source, source.indexOf(declaration)), PROPERTIES[typeName]);
    return { typeName, fields };
  }
  throw new Error(`The sandbox does not know Terraform's name for ${token}. Add it to TYPES in ${__filename}.`);
}

export function mapProviderConfig(fields: Fields): Fields {
  const source = typings("provider");
  nameFields(fields, membersOf(source, source.indexOf("interface ProviderArgs ")));
  return fields;
}

/** The properties, with their types, of the declaration that starts at `start`. */
export function membersOf(source: string, start: number): Map<string, string> {
  const indent = /^ */.exec(source.slice(source.lastIndexOf("\n", start) + 1, start))?.[0];
  const body = source.slice(start, source.indexOf(`\n${indent}}`, start));
  const members = body.matchAll(new RegExp(`^${indent} {4}(?:readonly )?(\\w+)\\??: (.*)`, "gm"));
  return new Map([...members].map(([, name = "", type = ""]) => [name, type]));
}

function nestedMembers(declared: string): Map<string, string> {
  const [, side, module, name] = /\b(in|out)puts\.(?:(\w+)\.)?(\w+)/.exec(declared) ?? [];
  if (!side) return new Map();
  const source = typings(`types/${side}put`);
  const namespace = module ? source.indexOf(`namespace ${module} {`) : 0;
  return membersOf(source, source.indexOf(`interface ${name} {`, namespace));
}

function nameFields(fields: Fields, members: Map<string, string>, renamed: Record<string, string> = {}): void {
  const camel = (key: string): string => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const exact = new Set(Object.keys(fields).map(camel));
  for (const [key, field] of Object.entries(fields)) {
    const own = renamed[key] ?? camel(key);
    const isList = field.type.kind === "list" || field.type.kind === "set";
    const inflected = [`${own}s`, `${own}es`, own.replace(/y$/, "ies"), own.replace(/s$/, "")];
    const candidates = [own, ...(isList ? inflected.filter((name) => !exact.has(name)) : [])];
    field.name = candidates.find((name) => members.has(name)) ?? own;
    const declared = members.get(field.name);
    field.flattened = isList && declared !== undefined && !declared.includes("[]");
    const inner = fieldsWithin(field.type);
    if (inner) nameFields(inner, nestedMembers(declared ?? ""));
  }
}
