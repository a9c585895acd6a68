import { nearestSpelling } from "../../nearest";
import type { MapNode, YamlNode } from "../../yaml";
import type { Source } from "../source";
import { isSet } from "./nodes";
import type { Shape } from "./shape";

/** Keys that the schema lacks, but that a vendor's build, an older version or the system's own config reads. */
const READ_ELSEWHERE =
  /^(?:repo_(?:update|upgrade|upgrade_exclude|releasever)|datasource(?:_list)?|apt_(?:sources|mirror\w*|\w*proxy|preserve_sources_list)|network|rpi|coreos|manual_cache_clean|syslog_fix_perms|unverified_modules)$/;

/** Other tools' names for a key, by the section that they turn up in. */
const SYNONYMS: Record<string, Record<string, string>> = {
  "": {
    run_commands: "runcmd",
    commands: "runcmd",
    runcommand: "runcmd",
    files: "write_files",
    install_packages: "packages",
  },
  write_files: {
    mode: "permissions",
    perms: "permissions",
    chmod: "permissions",
    text: "content",
    data: "content",
    body: "content",
  },
  users: { ssh_keys: "ssh_authorized_keys", ssh_key: "ssh_authorized_keys", authorized_keys: "ssh_authorized_keys" },
};

/** Keys that hold work to do, and so are never meant as a setting of something else. */
const SECTIONS = new Set(["runcmd", "bootcmd", "write_files", "packages", "users"]);

export function shapeOfKey(shape: Shape | undefined, name: string): Shape | undefined {
  return shape?.keys && Object.hasOwn(shape.keys, name) ? shape.keys[name] : undefined;
}

interface UnknownKey {
  source: Source;
  /** The shape of a whole cloud-config. */
  top: Shape;
  map: MapNode;
  index: number;
  shape: Shape;
  /** The top-level key that `map` is under, unless it is the top level. */
  section?: string;
}

interface Misplacement {
  problem: string;
  fix: string;
  isGuess?: boolean;
}

/** An unknown key is an error only where it is plain what was meant, and that this will not happen. */
export function checkUnknownKey(unknown: UnknownKey): void {
  const { source, map, index, shape, section = "" } = unknown;
  const isForCoreOs = map.value instanceof Map && map.value.has("coreos");
  const { key, value } = map.entries[index] ?? {};
  if (key?.kind !== "scalar" || !value) return;
  const spot = source.at(key.start);
  const name = key.text;
  if (!section && (READ_ELSEWHERE.test(name) || value.anchor || isForCoreOs)) {
    const problem = "Upstream cloud-init does not read this key from user data, and logs a schema warning.";
    spot.warning("unknown-key", problem, "Remove it, unless it holds an anchor or the image's own agent reads it.");
    return;
  }
  const misplaced = findMisplacement(unknown, name, value);
  if (misplaced) {
    spot[isSet(value) && !misplaced.isGuess ? "error" : "warning"]("misplaced-key", misplaced.problem, misplaced.fix);
    return;
  }
  const synonyms = SYNONYMS[section];
  const synonym = synonyms && nearestSpelling(name, Object.keys(synonyms));
  const current = Object.keys(shape.keys ?? {}).filter((known) => !shapeOfKey(shape, known)?.deprecated);
  // A prefix is not completed: cloud_config would lead to cloud_config_modules, which switches modules off.
  const spelling = nearestSpelling(name, current);
  const meant = synonym?.isSlip && !spelling?.isSlip ? { name: synonyms?.[synonym.name], isSlip: true } : spelling;
  // The users module reads hyphens as underscores, and newer versions add keys to the smaller modules.
  const isRead = section === "users" && shapeOfKey(shape, name.replaceAll("-", "_"));
  if (meant?.isSlip && synonyms && !isRead && isSet(value)) {
    spot.error(
      "misspelt-key",
      `This key is not ${meant.name}, so no module reads it and it has no effect.`,
      `Write ${meant.name}.`,
    );
  } else {
    const problem = "cloud-init's schema does not have this key here, so it probably has no effect.";
    spot.warning(
      "unknown-key",
      problem,
      meant ? `Did you mean ${meant.name}?` : "Remove it, or check its spelling and indentation.",
    );
  }
}

function findMisplacement(
  { source, top, map, index, section }: UnknownKey,
  name: string,
  value: YamlNode,
): Misplacement | undefined {
  if (section) {
    const mayBeOwnSetting = (name === "packages" || name === "users") && !SECTIONS.has(section);
    if (!SECTIONS.has(name) || mayBeOwnSetting) return undefined;
    return {
      problem: `${name} is read only at the top level, so here it has no effect.`,
      fix: "Remove its indentation.",
    };
  }
  const wrapsConfig = value.kind === "map" && value.entries.every(({ key }) => shapeOfKey(top, String(key.value)));
  if (
    wrapsConfig &&
    isSet(value) &&
    (map.entries.length === 1 || /^(?:cloud|user).?(?:config|init|data)$/i.test(name))
  ) {
    return {
      problem: "The settings are nested under a key that no module reads, so none of them applies.",
      fix: "Move them to the top level.",
    };
  }
  const owner = map.entries.slice(Math.max(0, index - 5), index).findLast(({ key }) => {
    const shape = shapeOfKey(top, String(key.value));
    return shapeOfKey(shape?.items ?? shape, name);
  });
  if (!owner) return undefined;
  // It has plainly slipped only if its owner is left empty, or is a list whose dashes are not indented either.
  const column = (node: YamlNode) => node.start - source.lineAt(node.start).start;
  const isGuess = owner.value.value !== null && column(owner.value) !== column(owner.key);
  return {
    problem: `${name} is a setting of ${owner.key.value} above, but at the top level it has no effect.`,
    fix: "Indent it.",
    isGuess,
  };
}
