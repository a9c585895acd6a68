import type { YamlValue } from "../yaml";
import type { CloudConfig } from "./config";
import { field } from "./config/nodes";
import type { Spot } from "./source";

const RECURSE = ["recurse_list", "recurse_array", "recurse_dict", "recurse_str"];
const OPTIONS = new Set(["append", "prepend", "replace", "no_replace", "allow_delete", ...RECURSE]);
const EXAMPLE = "Write it as list(append)+dict(no_replace,recurse_list)+str().";

/** How one part joins the earlier ones: the options of each merger that it names. */
export interface MergeSettings {
  dict: Set<string>;
  list?: Set<string>;
  str?: Set<string>;
  /** Whether the author asked for one value to win, and not for both to be kept. */
  isDeliberate: boolean;
  /** What the author wrote to no effect. It is an error only if something is then lost. */
  ignored: { spot: Spot; problem: string; fix: string }[];
}

type Merger = { name: string; options: string[] };

/** Gives nothing if the settings make cloud-init drop the part, which it reports. */
export function readMergeSettings({ part, source, root }: CloudConfig): MergeSettings | undefined {
  const node = [field(root, "merge_how"), field(root, "merge_type")].find((found) => found && found.value !== null);
  const written: { value: YamlValue; spot: Spot }[] = node ? [{ value: node.value, spot: source.at(node.start) }] : [];
  if (part.mergeType) written.push(part.mergeType);

  const ignored: MergeSettings["ignored"] = [];
  const mergers: Merger[] = [];
  for (const { value, spot } of written) {
    const parsed = parseMergers(value);
    if (!parsed?.every(({ name }) => ["list", "dict", "str"].includes(name))) {
      spot.error(
        "bad-merge-setting",
        "cloud-init cannot read this merge setting, so it drops the whole part.",
        EXAMPLE,
      );
      return undefined;
    }
    if (parsed.some(({ options }) => options.some((option) => !OPTIONS.has(option)))) {
      ignored.push({
        spot,
        problem: "cloud-init silently ignores a merge option that it does not know.",
        fix: EXAMPLE,
      });
    }
    mergers.push(...parsed);
  }
  if (part.unreadMergeType) {
    const problem = "cloud-init does not read this header: only a part's own Merge-Type counts, in exactly that case.";
    ignored.push({
      spot: part.unreadMergeType,
      problem,
      fix: "Put Merge-Type on each later part, or merge_how in it.",
    });
  }
  if (mergers.length === 0) return { dict: new Set(["replace"]), isDeliberate: false, ignored };

  const [dict, list, str] = ["dict", "list", "str"].map((wanted) => {
    const merger = mergers.find(({ name }) => name === wanted);
    return merger && new Set(merger.options);
  });
  if (!dict) {
    const problem = "This merge setting has no dict(...), so cloud-init silently discards the whole part.";
    written[0]?.spot.error("bad-merge-setting", problem, EXAMPLE);
    return undefined;
  }
  const wantsBoth = list?.has("append") || list?.has("prepend") || ignored.length > 0;
  const picksOne = dict.has("replace") || list?.has("replace") || list?.has("no_replace");
  return { dict, list, str, isDeliberate: Boolean(picksOne && !wantsBoth), ignored };
}

function parseMergers(value: YamlValue): Merger[] | undefined {
  const pieces = typeof value === "string" ? value.split("+").filter((piece) => piece.trim()) : value;
  if (!Array.isArray(pieces)) return undefined;
  const mergers = pieces.map((piece) => (typeof value === "string" ? parseCall(String(piece)) : parseItem(piece)));
  return mergers.every((merger) => merger !== undefined) ? mergers : undefined;
}

/** As in `list(append)`. */
function parseCall(text: string): Merger | undefined {
  const [, name, options = ""] = /^(\w+)\((.*)\)$/.exec(text.trim().toLowerCase().replaceAll("-", "_")) ?? [];
  return name ? { name, options: options.split(",").flatMap((option) => option.trim() || []) } : undefined;
}

/** As in `{name: list, settings: [append]}` or `[list, append]`. */
function parseItem(item: YamlValue): Merger | undefined {
  const [name, settings] =
    item instanceof Map
      ? [item.get("name"), item.get("settings")]
      : Array.isArray(item)
        ? [item[0], item.slice(1)]
        : [];
  if (typeof name !== "string") return undefined;
  // Python's `in` finds an option anywhere inside a string.
  if (typeof settings === "string")
    return { name, options: [...OPTIONS].filter((option) => settings.includes(option)) };
  return Array.isArray(settings) ? { name: name.trim(), options: settings.map(String) } : undefined;
}
