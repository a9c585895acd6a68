import type { YamlMap, YamlValue } from "../yaml";

function kindOf(value: YamlValue): string {
  if (value instanceof Map) return "a map";
  return Array.isArray(value) ? "a list" : "a single value";
}

/** Told of a key for which two parts give different kinds of value, so that one would be lost. */
export type OnClash = (path: string, earlier: string, later: string) => void;

/** Lists append, maps merge, and a later scalar wins. Changes neither argument. */
export function mergeConfigs(earlier: YamlMap, later: YamlMap, onClash: OnClash, path = ""): YamlMap {
  const merged = new Map(earlier);
  for (const [key, value] of later) {
    const here = path ? `${path}.${key}` : String(key);
    merged.set(key, mergeValues(earlier.get(key) ?? null, value, onClash, here));
  }
  return merged;
}

function mergeValues(earlier: YamlValue, later: YamlValue, onClash: OnClash, path: string): YamlValue {
  if (earlier instanceof Map && later instanceof Map) return mergeConfigs(earlier, later, onClash, path);
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (earlier === null || kindOf(earlier) === kindOf(later)) return later;
  if (later === null) return earlier;
  onClash(path, kindOf(earlier), kindOf(later));
  return later;
}

/** `config` less the scalars that `later` sets too. cloud-init's own merge would let the earlier ones win. */
export function withoutOverridden(config: YamlMap, later: YamlMap): YamlMap {
  const kept: YamlMap = new Map();
  for (const [key, value] of config) {
    const next = later.get(key);
    if (value instanceof Map && next instanceof Map) kept.set(key, withoutOverridden(value, next));
    else if (next === undefined || value instanceof Map || Array.isArray(value)) kept.set(key, value);
  }
  return kept;
}
