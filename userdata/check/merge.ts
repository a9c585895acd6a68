import type { YamlMap, YamlValue } from "../yaml";
import type { CloudConfig } from "./config";
import { field, keeps } from "./config/nodes";
import { type MergeSettings, readMergeSettings } from "./merge-settings";

const KEEP_BOTH = 'Add merge_how: "list(append)+dict(no_replace,recurse_list)+str()" to this part, or join the parts.';

/** A value that did not survive the merge. */
interface Loss {
  side: "earlier" | "later";
  isScalar: boolean;
}

/** Merges the cloud-configs as cloud-init does, and reports what is lost. */
export function checkMerging(configs: CloudConfig[]): void {
  const merged: YamlMap = new Map();
  for (const config of configs) {
    const { part, source, root } = config;
    const settings = readMergeSettings(config);
    if (!settings || part.hasLaunchIndex || field(root, "launch-index")) continue;
    let losesMuch = false;
    for (const { key, value } of root.entries) {
      if (typeof key.value !== "string" || key.value === "merge_how" || key.value === "merge_type") continue;
      const losses: Loss[] = [];
      new Merger(settings, losses).mergeEntry(merged, key.value, value.value);
      const loss = losses.find(({ isScalar }) => !isScalar) ?? losses[0];
      if (!loss) continue;
      const isError = !loss.isScalar && !settings.isDeliberate;
      const problem =
        loss.side === "earlier"
          ? "An earlier cloud-config sets this key too, and merging silently discards what it set."
          : "An earlier cloud-config sets this key too, and with these merge settings what this one sets is discarded.";
      const fix = loss.isScalar ? "Set it in one part only." : KEEP_BOTH;
      source.at(key.start)[isError ? "error" : "warning"]("merge-loses-value", problem, fix);
      losesMuch ||= isError;
    }
    for (const { spot, problem, fix } of settings.ignored)
      spot[losesMuch ? "error" : "warning"]("bad-merge-setting", problem, fix);
  }
}

class Merger {
  constructor(
    private readonly settings: MergeSettings,
    private readonly losses: Loss[],
  ) {}

  mergeEntry(into: YamlMap, key: Parameters<YamlMap["get"]>[0], later: YamlValue): void {
    const { dict } = this.settings;
    const earlier = into.get(key);
    if (earlier === undefined) into.set(key, later);
    else if (later === null && dict.has("allow_delete")) into.delete(key);
    else if (dict.has("replace")) into.set(key, this.choose("later", earlier, later));
    else if (later instanceof Map || recursesInto(later, dict)) into.set(key, this.merge(earlier, later));
    else this.choose("earlier", earlier, later);
  }

  /** The type of the earlier value decides how. */
  private merge(earlier: YamlValue, later: YamlValue): YamlValue {
    const { list, str } = this.settings;
    if (earlier instanceof Map && later instanceof Map) {
      const merged = new Map(earlier);
      for (const [key, value] of later) this.mergeEntry(merged, key, value);
      return merged;
    }
    if (Array.isArray(earlier) && Array.isArray(later) && list) return this.mergeLists(earlier, later, list);
    if (typeof earlier !== "string" || !str) return this.choose("earlier", earlier, later);
    return str.has("append") && typeof later === "string" ? earlier + later : this.choose("later", earlier, later);
  }

  private mergeLists(earlier: YamlValue[], later: YamlValue[], options: Set<string>): YamlValue[] {
    if (options.has("append")) return earlier.concat(later);
    if (options.has("prepend")) return later.concat(earlier);
    if (options.has("no_replace") && !options.has("replace")) return this.choose("earlier", earlier, later);
    // Items replace each other by position, and the later list's extra items are dropped.
    const merged = earlier.map((item, index) => {
      const other = later[index];
      if (other === undefined) return item;
      return recursesInto(other, options) ? this.merge(item, other) : other;
    });
    if (!options.has("recurse_dict")) this.noteLoss("earlier", earlier, merged);
    this.noteLoss("later", later.slice(earlier.length), merged);
    return merged;
  }

  private choose<Value extends YamlValue>(winner: Loss["side"], earlier: Value, later: Value): Value {
    if (winner === "later") this.noteLoss("earlier", earlier, later);
    else this.noteLoss("later", later, earlier);
    return winner === "later" ? later : earlier;
  }

  private noteLoss(side: Loss["side"], discarded: YamlValue, kept: YamlValue): void {
    const outcome = keeps(kept, discarded);
    if (outcome !== "all") this.losses.push({ side, isScalar: outcome === "all-but-scalars" });
  }
}

function recursesInto(value: YamlValue, options: Set<string>): boolean {
  if (Array.isArray(value)) return options.has("recurse_list") || options.has("recurse_array");
  return value instanceof Map ? options.has("recurse_dict") : typeof value === "string" && options.has("recurse_str");
}
