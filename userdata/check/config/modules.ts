// What makes the other modules fail, as read from their source. The schema alone cannot say: many take more than it allows.
import type { MapNode, YamlNode } from "../../yaml";
import { PLACEHOLDER } from "../leftovers";
import type { Source } from "../source";
import { describe, field, isReprinted, isSet, itemsOf, quoting, stringOf } from "./nodes";
import { checkPassword } from "./users";

const NEEDS_MAP =
  "apt ca_certs ca-certs chpasswd device_aliases disk_setup keyboard ntp phone_home power_state random_seed snap ssh_keys swap yum_repos";
const NEEDS_LIST = "fs_setup mounts ssh_authorized_keys";
const NEEDED_KIND = new Map<unknown, "map" | "list">([
  ...NEEDS_MAP.split(" ").map((key) => [key, "map"] as const),
  ...NEEDS_LIST.split(" ").map((key) => [key, "list"] as const),
]);
const NOTHING_INSTALLED = "so the packages module fails.";

/** A placeholder has its own finding, and may stand for anything. */
const isPlaceholder = (node: YamlNode) => PLACEHOLDER.test(stringOf(node) ?? "");

export function checkModules(source: Source, root: MapNode): void {
  const fail = (node: YamlNode, problem: string, fix: string) => {
    if (!isPlaceholder(node)) source.at(node.start).error("wrong-type", problem, fix);
  };
  for (const { key, value } of root.entries) {
    const kind = NEEDED_KIND.get(key.value);
    if (!kind || value.kind === kind || !isSet(value)) continue;
    const fix =
      kind === "list" ? "Start each item with a dash." : "Write its settings as indented keys, without dashes.";
    fail(value, `${key.value} is ${describe(value)} and not a ${kind}, so its module fails or does not apply it.`, fix);
  }
  for (const mount of itemsOf(field(root, "mounts"))) {
    if (mount.kind === "list" || mount.value === null) continue;
    fail(
      mount,
      `This mount is ${describe(mount)} and not a list, so it is skipped.`,
      "Write it as [device, path, type, options].",
    );
  }
  const hostname = field(root, "hostname");
  if (hostname && typeof hostname.value !== "string" && !field(root, "fqdn") && hostname.value !== null) {
    fail(hostname, `YAML reads this hostname as ${describe(hostname)}, so setting it fails.`, "Put it in quotes.");
  }
  const power = field(root, "power_state");
  const mode = field(power, "mode");
  if (power?.kind === "map" && !["halt", "poweroff", "reboot"].includes(stringOf(mode) ?? "")) {
    fail(mode ?? power, "power_state has no valid mode, so its module fails.", "Set mode to halt, poweroff or reboot.");
  }
  checkPassword(source, field(root, "password"));
  for (const user of itemsOf(field(field(root, "chpasswd"), "users"))) {
    if (!field(user, "name"))
      fail(user, "This entry has no name key, so no password is set.", "Give name, password and type.");
    checkPassword(source, field(user, "password"));
  }
  checkPackages(source, field(root, "packages"), fail);
}

function checkPackages(
  source: Source,
  packages: YamlNode | undefined,
  fail: (node: YamlNode, problem: string, fix: string) => void,
): void {
  const isSeveralNames = (node: YamlNode) => /^(?:-|[\w.+-]+[\s,]+[\w.+-])/.test(stringOf(node) ?? "");
  if (isSet(packages) && packages.kind !== "list" && (typeof packages.value !== "string" || isSeveralNames(packages))) {
    const problem = `packages is ${describe(packages)}, which is taken as the name of one package, ${NOTHING_INSTALLED}`;
    fail(packages, problem, "Put each package on a line that starts with a dash and a space.");
  }
  for (const item of itemsOf(packages)) {
    const fix = "Give a name, or [name, version] with the version in quotes.";
    const [, version, extra] = itemsOf(item);
    if (item.kind === "map") {
      const isByManager = item.entries.every(({ value }) => value.kind === "list");
      if (!isByManager)
        fail(item, "A map here can only list packages under apt or snap, so this one is not installed.", fix);
    } else if (extra || (item.kind === "scalar" && typeof item.value !== "string")) {
      fail(item, `This item is ${extra ? "a list of more than two" : describe(item)}, ${NOTHING_INSTALLED}`, fix);
    } else if (version && version.value !== null && isReprinted(version)) {
      const problem = "YAML reads this version as a number, which changes it: 3.10 becomes 3.1.";
      source
        .at(version.start)
        .error("changed-value", problem, "Put it in quotes.", quoting(source, version.start, version.end));
    } else if (isSeveralNames(item) && !source.text.slice(item.start, item.end).includes("\n")) {
      source
        .at(item.start)
        .warning(
          "wrong-type",
          "This item is passed on as one name, spaces included.",
          "Give each package its own item.",
        );
    }
  }
}
