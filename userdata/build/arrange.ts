import { CLOUD_CONFIG, PLAIN_TEXT } from "../part-types";
import type { YamlMap } from "../yaml";
import { renderedTypeOf, typeOf } from "./kind";
import { mergeConfigs, withoutOverridden } from "./merge";
import type { MimePart } from "./mime";
import type { Part } from "./part";
import { error, type Problem } from "./problem";
import { writeConfig } from "./write-yaml";

export interface ArrangedPart extends MimePart {
  /** What the author calls it: its file names, or its argument. */
  readonly label: string;
  readonly beforeVolumes?: boolean;
}

export interface Arrangement {
  readonly parts: readonly ArrangedPart[];
  /** All plain cloud-configs as one. */
  readonly config: YamlMap;
  readonly problems: readonly Problem[];
}

const MERGE_KEYS = ["merge_how", "merge_type"];

function labelOf(part: Part): string {
  return part.fileNames.join(" + ") || part.argument;
}

/** Whether cloud-init gets configuration from this part that cannot be seen before the boot. */
function hidesConfig(part: Part): boolean {
  return !part.config && /cloud-config|include/.test(renderedTypeOf(part.text) ?? "");
}

function hasRuncmd(part: Part): boolean {
  return part.config ? part.config.has("runcmd") : hidesConfig(part) && /^\s*runcmd\s*:/m.test(part.text);
}

/** Plain cloud-configs, in runs that no hidden configuration comes between. */
function configRuns(parts: readonly Part[]): Part[][] {
  const runs: Part[][] = [[]];
  for (const part of parts) {
    if (part.config) runs.at(-1)?.push(part);
    else if (hidesConfig(part)) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

function merge(parts: readonly Part[], problems: Problem[] = []): YamlMap {
  let merged: YamlMap = new Map();
  for (const { config = new Map(), argument } of parts) {
    merged = mergeConfigs(merged, config, (path, earlier, later) => {
      const message = `${path} is ${later} here and ${earlier} in an earlier part, so one would be lost. Write both the same way.`;
      problems.push(error("merge-conflict", argument, message));
    });
  }
  for (const key of MERGE_KEYS) merged.delete(key);
  return merged;
}

function otherMergeRules(parts: readonly Part[]): Problem[] {
  return parts.flatMap(({ config, argument }) => {
    const rule = MERGE_KEYS.map((key) => config?.get(key)).find((value) => value !== undefined);
    if (rule === undefined || writeConfig(new Map([["rule", rule]])).text.includes("append")) return [];
    const message = "Lists in cloud-configs are always appended, and merge_how asks for something else. Remove it.";
    return [error("merge-not-append", argument, message)];
  });
}

/** Names the parts so that cloud-init runs them in the order listed, and merges the cloud-configs. */
export function arrange(parts: readonly Part[]): Arrangement {
  const configs = parts.filter((part) => part.config);
  const problems = configs.length > 1 ? otherMergeRules(configs.slice(1)) : [];
  const config = merge(configs, problems);
  const runs = configRuns(parts);
  const runcmdAt = parts.findIndex(hasRuncmd);
  const firstConfigAt = parts.findIndex((part) => part.config || hidesConfig(part));

  const arranged = parts.flatMap((part, index): ArrangedPart[] => {
    const type = typeOf(part.text) ?? PLAIN_TEXT;
    const merges = index > firstConfigAt && renderedTypeOf(part.text) === CLOUD_CONFIG;
    if (!part.config) {
      const filename = filenameOf(part, index, runcmdAt >= 0 && index > runcmdAt);
      return [{ type, filename, text: part.text, merges, label: labelOf(part), beforeVolumes: part.beforeVolumes }];
    }
    const at = runs.findIndex((run) => run[0] === part);
    const run = runs[at];
    if (!run) return [];
    const later = merge(runs.slice(at + 1).flat());
    const text = configs.length === 1 ? part.text : writeConfig(withoutOverridden(merge(run), later)).text;
    const filename = at === 0 ? "cloud-config" : `cloud-config-${at + 1}`;
    return [{ type, filename, text, merges, label: run.map(labelOf).join(" + ") }];
  });
  return { parts: arranged, config, problems };
}

/** cloud-init runs scripts in the order of their names, and one of those is "runcmd". */
function filenameOf(part: Part, index: number, afterRuncmd: boolean): string {
  const name = (part.fileNames.at(-1) ?? "inline").replace(/[^\w.-]+/g, "_").slice(-60);
  return `${afterRuncmd ? "then-" : ""}${String(index + 1).padStart(3, "0")}-${name}`;
}
