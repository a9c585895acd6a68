/** What pulumi-aws adds to a resource's inputs when it checks them. */
import { CheckRequest } from "@pulumi/pulumi/proto/provider_pb";
import { DEFAULTS, nameOf } from "./convert";
import type { Mapping } from "./names";
import { type Field, type Fields, fieldsWithin } from "./schema";
import { type Bag, isBag, mapChildren, UNKNOWN, type Value } from "./values";

/** The property that gets a generated name, where that is not `name`, and what goes before the name. */
const AUTONAMES: Record<string, { key: string; prefix?: string }> = {
  aws_cloudwatch_metric_alarm: { key: "alarm_name" },
  aws_key_pair: { key: "key_name" },
  aws_kms_alias: { key: "name", prefix: "alias/" },
  aws_s3_bucket: { key: "bucket" },
};

const PULUMI_DEFAULTS: Record<string, Bag> = { aws_security_group: { description: "Managed by Pulumi" } };

/** Blocks with no defaults worth knowing; an instance's network_interface would hide that of source_dest_check. */
const UNPROBED = new Set(["timeouts", "network_interface", "primary_network_interface"]);

function autonamedProperty({ typeName, fields }: Mapping): string | undefined {
  const key = AUTONAMES[typeName]?.key ?? "name";
  return fields[key]?.settable ? nameOf(key, fields[key]) : undefined;
}

/** Two resources cannot share a name, so one whose name the program chose is deleted before it is replaced. */
export function hasChosenName(mapping: Mapping, inputs: Bag): boolean {
  const property = autonamedProperty(mapping);
  const defaulted = (inputs[DEFAULTS] ?? []) as string[];
  return property !== undefined && property in inputs && !defaulted.includes(property);
}

/** The inputs that pulumi-aws takes from the provider's settings before anything else sees them. */
export function withProviderInputs({ fields }: Mapping, news: Bag, settings: Bag): Bag {
  const tags = { ...((settings.defaultTags as Bag | undefined)?.tags as Bag), ...(isBag(news.tags) ? news.tags : {}) };
  const isUnknown = news.tags === UNKNOWN || Object.values(tags).includes(UNKNOWN);
  return {
    ...(fields.region?.settable ? { region: settings.region ?? null } : {}),
    ...news,
    ...(fields.tags_all?.settable ? { tagsAll: isUnknown ? UNKNOWN : tags } : {}),
  };
}

export function pulumiDefaults(mapping: Mapping, news: Bag, olds: Bag, request: CheckRequest): Bag {
  const property = autonamedProperty(mapping);
  const defaults = PULUMI_DEFAULTS[mapping.typeName] ?? {};
  if (!property || property in news || `${property}Prefix` in news) return defaults;
  return { ...defaults, [property]: olds[property] ?? autoname(AUTONAMES[mapping.typeName]?.prefix ?? "", request) };
}

/** The engine passes on the stack's `pulumi:autonaming`, if it has one. */
function autoname(prefix: string, request: CheckRequest): string {
  const { Mode } = CheckRequest.AutonamingOptions;
  const options = request.getAutonaming();
  if (options?.getMode() === Mode.DISABLE) {
    throw new Error("automatic naming is disabled but no explicit name was provided");
  }
  if (options) return (options.getMode() === Mode.ENFORCE ? "" : prefix) + options.getProposedName();
  const suffix = Buffer.from(request.getRandomseed_asU8()).toString("hex").slice(0, 7);
  return `${prefix}${request.getUrn().split("::").at(-1)}-${suffix}`;
}

/** Inputs with one of every block and nothing optional. Planning them shows the defaults, which the schema omits. */
export function probeInputs(fields: Fields, depth = 2): Bag {
  const entries = Object.entries(fields).flatMap(([key, field]) => {
    if (field.required) return [[nameOf(key, field), UNKNOWN]];
    if (!field.isBlock || UNPROBED.has(key) || depth === 0) return [];
    const block = probeInputs(fieldsWithin(field.type) ?? {}, depth - 1);
    return [[nameOf(key, field), field.flattened || field.type.kind === "object" ? block : [block]]];
  });
  return Object.fromEntries(entries);
}

export function defaultOf(field: Field, probed: Value | undefined): Value | undefined {
  return field.computed || typeof probed === "object" || probed === UNKNOWN || probed === "" ? undefined : probed;
}

export function probedBlock(probed: Value | undefined): Bag {
  const block = Array.isArray(probed) ? probed[0] : probed;
  return isBag(block) ? block : {};
}

/** Fills `inputs` from the planned probe, in Pulumi's shape, and lists what was filled in. */
export function withDefaults(fields: Fields, inputs: Bag, probe: Bag, forced: Bag = {}): Bag {
  const filled: Bag = { ...inputs };
  const defaulted: string[] = [];
  for (const [key, field] of Object.entries(fields)) {
    const name = nameOf(key, field);
    const [given, probed] = [inputs[name], probe[name]];
    const fallback = forced[name] ?? defaultOf(field, probed);
    if (given === undefined && fallback !== undefined) {
      filled[name] = fallback;
      defaulted.push(name);
    } else if (given !== undefined && field.isBlock) {
      const fill = (block: Value): Value =>
        isBag(block) ? withDefaults(fieldsWithin(field.type) ?? {}, block, probedBlock(probed)) : block;
      filled[name] = Array.isArray(given) ? mapChildren(given, fill) : fill(given);
    }
  }
  return { ...filled, [DEFAULTS]: defaulted.sort() };
}
