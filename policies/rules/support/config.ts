import { nearest } from "../../../userdata/nearest";
import { type Exemption, Exemptions } from "./exemptions";
import { isRecord } from "./field";
import type { Level, Rule } from "./rule";

export interface ConfiguredRule {
  readonly rule: Rule;
  readonly level: Level;
  readonly exemptions: Exemptions;
}

/** Every rule, in order, with its level and exemptions. */
export type Config = readonly ConfiguredRule[];

interface Settings {
  readonly level?: Level;
  readonly exempt?: Exemption[];
}

/** The schema with which the engine validates a rule's settings. `readConfig` demands the same. */
export const SETTINGS_SCHEMA = {
  properties: {
    exempt: {
      type: "array",
      description: "Resources that the rule lets pass.",
      items: {
        type: "object",
        required: ["resource", "reason"],
        additionalProperties: false,
        properties: {
          resource: { type: "string", pattern: "\\S", description: "A URN or a name; * stands for any text." },
          reason: { type: "string", pattern: "\\S", description: "Why the resource is exempt." },
          until: { type: "string", format: "date", description: "The last exempt day, as YYYY-MM-DD in UTC." },
        },
      },
    },
  },
};

// No rule remediates, and the engine treats a violation at that level as mandatory.
const LEVELS = new Map<unknown, Level>([
  ["mandatory", "mandatory"],
  ["advisory", "advisory"],
  ["disabled", "disabled"],
  ["remediate", "mandatory"],
]);

/** Reads the parsed JSON of a `--policy-pack-config` file. The config is not to be used if there are errors. */
export function readConfig(rules: readonly Rule[], json: unknown, now: Date): { config: Config; errors: string[] } {
  const errors: string[] = [];
  const file = readObject(json, "The config", ["all", ...rules.map((rule) => rule.name)], errors);
  const all = readSettings(file.all, "all", ["enforcementLevel"], errors);
  const config = rules.map((rule) => {
    const own = readSettings(file[rule.name], rule.name, ["enforcementLevel", "exempt"], errors);
    const level = own.level ?? all.level ?? rule.defaultLevel;
    return { rule, level, exemptions: new Exemptions(own.exempt ?? [], now) };
  });
  return { config, errors };
}

function readSettings(json: unknown, place: string, keys: string[], errors: string[]): Settings {
  if (json === undefined) return {};
  if (!isRecord(json)) return { level: readLevel(json, place, errors) };
  const { enforcementLevel, exempt = [] } = readObject(json, place, keys, errors);
  const level =
    enforcementLevel === undefined ? undefined : readLevel(enforcementLevel, `${place}.enforcementLevel`, errors);
  if (Array.isArray(exempt)) {
    return { level, exempt: exempt.flatMap((entry, i) => readExemption(entry, `${place}.exempt[${i}]`, errors)) };
  }
  errors.push(`${place}.exempt is not a list. Write [{"resource": "NAME", "reason": "WHY"}].`);
  return { level };
}

function readLevel(json: unknown, place: string, errors: string[]): Level | undefined {
  if (!LEVELS.has(json)) errors.push(`${place} is not a level. Write "mandatory", "advisory" or "disabled".`);
  return LEVELS.get(json);
}

function readExemption(json: unknown, place: string, errors: string[]): Exemption[] {
  const before = errors.length;
  const { resource, reason, until } = readObject(json, place, ["resource", "reason", "until"], errors);
  if (!isRecord(json)) return [];
  if (!isText(resource)) errors.push(`${place} has no "resource". Give a URN or a name; * stands for any text.`);
  if (!isText(reason)) errors.push(`${place} has no "reason". Say why the resource is exempt.`);
  if (until !== undefined && !isDate(until)) errors.push(`${place}.until is not a date. Write it as YYYY-MM-DD.`);
  return errors.length === before ? [json as unknown as Exemption] : [];
}

function readObject(json: unknown, place: string, keys: string[], errors: string[]): Record<string, unknown> {
  if (!isRecord(json)) {
    errors.push(`${place} is not an object. Write one with any of the keys ${keys.join(", ")}.`);
    return {};
  }
  for (const key of Object.keys(json).filter((key) => !keys.includes(key))) {
    const meant = nearest(key, keys)?.name;
    const hint = meant ? `The closest is "${meant}".` : `The choices are ${keys.join(", ")}.`;
    errors.push(`${place} has the unknown key ${JSON.stringify(key)}. ${hint}`);
  }
  return json;
}

function isText(value: unknown): boolean {
  return typeof value === "string" && value.trim() !== "";
}

/** The round trip refuses days such as 30 February, which `Date` would roll over. */
function isDate(value: unknown): boolean {
  return typeof value === "string" && new Date(`${value}T00:00:00Z`).toJSON()?.slice(0, 10) === value;
}
