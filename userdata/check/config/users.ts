import type { MapNode, YamlNode } from "../../yaml";
import type { Source } from "../source";
import { describe, field, isReprinted, isSet, itemsOf, stringOf } from "./nodes";

const FAILS = "so the users module fails, and this user and the later ones are not set up.";
const NONE_MADE = "so the users module fails and creates no user.";

export function checkUsers(source: Source, root: MapNode): void {
  checkGroups(source, field(root, "groups"));
  const single = field(root, "user");
  if (single?.kind === "list" && isSet(single)) {
    source.at(single.start).error("wrong-type", "user takes one user, so this list is ignored.", "Name the key users.");
  }
  const users = field(root, "users");
  if (users?.kind === "map") checkUsersAsMap(source, users);
  if (users?.kind !== "list") return;
  let hasDefault = isSet(single);
  let followsNamedUser = false;
  for (const user of users.items) {
    if (user.kind === "map") {
      const name = field(user, "name") ?? field(user, "snapuser");
      if (!name) reportNameless(source, user, followsNamedUser);
      followsNamedUser ||= name !== undefined;
      hasDefault ||= !name || name.value === "default";
      checkUser(source, user);
    } else if (user.kind === "list" || typeof user.value === "string") {
      hasDefault ||= /\bdefault\b/.test(String(user.value));
    } else {
      source
        .at(user.start)
        .error("wrong-type", `This entry is ${describe(user)}, ${NONE_MADE}`, "Give a name, or a map with a name key.");
    }
  }
  if (!hasDefault) {
    const problem =
      "The list has no default entry, so the image's usual user is not created and does not get the key pair's key.";
    source
      .at(users.start)
      .warning("no-default-user", problem, "Add default as the first item, unless that is intended.");
  }
}

function checkGroups(source: Source, groups: YamlNode | undefined): void {
  const isMembers = ({ value }: YamlNode) => typeof value === "string" || Array.isArray(value);
  const wrong = itemsOf(groups).flatMap((group) => {
    if (group.kind === "map") return group.entries.map(({ value }) => value).filter((members) => !isMembers(members));
    return typeof group.value === "string" ? [] : [group];
  });
  if (groups?.kind === "scalar" && typeof groups.value !== "string") wrong.push(groups);
  for (const node of wrong) {
    const fix = "Give each group as a name, or as a name with a list of members.";
    source.at(node.start).error("wrong-type", `This value is ${describe(node)}, ${NONE_MADE}`, fix);
  }
}

/** In the old map form each key is a user's name. */
function checkUsersAsMap(source: Source, users: MapNode): void {
  const fails = users.entries.some(({ value }) => value.kind === "list" || value.value === null);
  if (!fails && stringOf(field(users, "name")) === undefined) return;
  const problem = "users is a map, so each key is taken for a user's name, and the user that is meant is not created.";
  source.at(users.start).error("wrong-type", problem, "Start each user's entry with a dash.");
}

function reportNameless(source: Source, user: MapNode, followsNamedUser: boolean): void {
  const namesSomeone = user.entries.some(
    ({ key, value }) =>
      /^(?:user_?name|user|login)$/i.test(String(key.value)) || (value.kind === "map" && key.value !== "default"),
  );
  const problem = "This entry has no name key, so it creates no user and its settings go to the image's usual user.";
  const fix = "Add name or, if these keys belong to the entry above, remove the dash.";
  source.at(user.start)[namesSomeone || followsNamedUser ? "error" : "warning"]("bad-user", problem, fix);
}

function checkUser(source: Source, user: MapNode): void {
  const setting = (name: string) => field(user, name) ?? field(user, name.replaceAll("_", "-"));
  const fail = (node: YamlNode, cause: string, fix: string) =>
    source.at(node.start).error("bad-user", `${cause}, ${FAILS}`, fix);
  const [name, sudo, redirect, keys] = ["name", "sudo", "ssh_redirect_user", "ssh_authorized_keys"].map(setting);
  const imports = setting("ssh_import_id");

  if (name && typeof name.value !== "string")
    fail(name, `The name is ${describe(name)} and not text`, "Put it in quotes.");
  if (isSet(sudo) && sudo.kind !== "list" && typeof sudo.value !== "string") {
    fail(sudo, `sudo is ${describe(sudo)} and not a rule`, 'Give a rule such as "ALL=(ALL) NOPASSWD:ALL".');
  }
  if (isSet(redirect) && (keys || imports)) {
    fail(
      redirect,
      "ssh_redirect_user cannot be combined with ssh_authorized_keys or ssh_import_id",
      "Remove one of them.",
    );
  } else if (isSet(redirect) && redirect.value !== true && redirect.value !== "default") {
    fail(redirect, "ssh_redirect_user is neither true, false nor default", "Use one of those.");
  }
  const homeless = [setting("system"), setting("no_create_home")].find(isSet);
  if (homeless && [keys, imports, redirect].some(isSet)) {
    fail(
      homeless,
      "A user with system or no_create_home has no home for SSH keys",
      "Remove this setting, or the keys.",
    );
  }
  for (const item of [...itemsOf(setting("groups")), ...itemsOf(keys)]) {
    if (typeof item.value !== "string")
      fail(item, `This item is ${describe(item)} and not text`, "Put it in quotes, or remove it.");
  }
  for (const { key } of user.entries) {
    if (typeof key.value !== "string")
      fail(key, `This key is ${describe(key)} and not text`, "Correct it, or remove it.");
  }
  checkPassword(source, setting("plain_text_passwd"));
}

export function checkPassword(source: Source, password: YamlNode | undefined): void {
  if (!password || password.value === null || !isReprinted(password)) return;
  const problem = `YAML reads this password as ${describe(password)}, so another one is set than is written here.`;
  source.at(password.start).error("changed-value", problem, "Put it in quotes.");
}
