import { BOOTHOOK } from "../../part-types";
import type { YamlNode } from "../../yaml";
import { PLACEHOLDER, RENDER_IT } from "../leftovers";
import type { Part } from "../part";
import type { CloudConfig } from ".";
import { field, isYes, itemsOf, stringOf } from "./nodes";

const FAILS = "write_files then fails, and the later files are not written.";

/** Names that cloud-init usually creates, but that an image may already have. */
const USUAL_USERS = new Set(["ubuntu", "ec2-user", "admin", "debian", "centos", "rocky", "fedora"]);
const SYSTEM_NAMES = new Set(
  "root adm bin daemon sys nobody nogroup www-data users staff sudo wheel syslog backup mail".split(" "),
);

/** Files are written before users, groups and packages exist, unless they are deferred. */
export function checkOwners(configs: CloudConfig[], parts: Part[]): void {
  const namesUnder = (key: string) =>
    new Set(configs.flatMap(({ root }) => itemsOf(field(root, key)).flatMap(namesIn)));
  const [users, groups, packages] = [namesUnder("users"), namesUnder("groups"), namesUnder("packages")];
  const earlyCode = [
    ...parts.flatMap(({ type, source }) => (type === BOOTHOOK ? source.text : [])),
    ...configs.map(({ root }) => String(field(root, "bootcmd")?.value)),
  ];
  const mayBeMadeEarly = earlyCode.some((code) => /useradd|adduser|groupadd|addgroup/.test(code));

  for (const { source, root } of configs) {
    for (const file of itemsOf(field(root, "write_files"))) {
      const owner = field(file, "owner");
      const text = stringOf(owner);
      if (!owner || !text) continue;
      const spot = source.at(owner.start);
      const names = text.split(":").flatMap((name) => (SYSTEM_NAMES.has(name.trim()) ? [] : name.trim()));
      if (PLACEHOLDER.test(text) || text.includes("$")) {
        spot.error("unknown-owner", `Nothing fills in this placeholder, so no such owner exists. ${FAILS}`, RENDER_IT);
      } else if (names.some((name) => /^(?:\d+|root\.root)$/.test(name))) {
        spot.error(
          "unknown-owner",
          `The owner is looked up by name, so a number or user.group is not found. ${FAILS}`,
          "Give it as user:group, by name.",
        );
      } else if (!isYes(field(file, "defer")) && !mayBeMadeEarly) {
        const isMadeLater = names.some((name) => users.has(name) && !USUAL_USERS.has(name));
        if (!isMadeLater && !names.some((name) => USUAL_USERS.has(name) || groups.has(name) || packages.has(name)))
          continue;
        const problem = `Files are written before users, groups and packages are set up, so this owner ${isMadeLater ? "does" : "may"} not exist yet. ${FAILS}`;
        spot[isMadeLater ? "error" : "warning"]("unknown-owner", problem, "Add defer: true to this entry.");
      }
    }
  }
}

function namesIn(item: YamlNode): string[] {
  const name = stringOf(field(item, "name") ?? item);
  if (name !== undefined) return [name];
  return item.kind === "map" ? item.entries.map(({ key }) => String(key.value)) : [];
}
