import { moveDisksFirst } from "./support/disks";
import { Field } from "./support/field";
import { hostTypeOf, isPartOfEc2Host } from "./support/host-types";
import { covers } from "./support/property-path";
import type { Problem, Resource, ResourceRule } from "./support/rule";
import { USER_DATA_TYPES, userDataFields } from "./support/user-data";

/** aws-native's group has no input that refreshes its instances, so there is nothing to demand of it. */
const GROUP = "aws:autoscaling/group:Group";
const GROUP_TEMPLATES = [
  "launchTemplate",
  "mixedInstancesPolicy.launchTemplate.launchTemplateSpecification",
  "mixedInstancesPolicy.launchTemplate.overrides[].launchTemplateSpecification",
];

export const replaceOnUserDataChange: ResourceRule = {
  name: "replace-on-user-data-change",
  description: "An edit of user data must replace the host, because user data runs only on a host's first boot.",
  defaultLevel: "mandatory",
  types: new Set([...USER_DATA_TYPES, GROUP]),
  check: (resource) =>
    resource.type === GROUP
      ? checkGroup(resource)
      : checkHost(resource).map((problem) => ({ ...problem, message: problem.message + moveDisksFirst(resource) })),
};

function checkHost(resource: Resource): Problem[] {
  const fields = userDataFields(resource).map(({ field }) => field);
  const set = fields.filter((field) => field.isSet);
  // A policy is shown an ignored input's old value, so the program may have user data where none is seen.
  const ignored = ignoredAmong(resource, set.length > 0 ? set : fields);
  return [...(set[0] ? checkReplacement(resource, set[0]) : []), ...ignored];
}

function checkReplacement(resource: Resource, userData: Field): Problem[] {
  const { onEdit } = hostTypeOf(resource);
  if (onEdit === "option" && !covers(resource.options.replaceOnChanges, userData.path)) {
    const message =
      `An edit of ${userData.path} runs only if the resource has the option replaceOnChanges: ["${userData.path}"]. ` +
      "Policies cannot see that option, so this is unchecked. Set it, then exempt the resource.";
    return [{ path: userData.path, message, unchecked: "invisible" }];
  }
  const flag = Field.inputsOf(resource).get("userDataReplaceOnChange");
  if (onEdit !== "flag" || flag.isTrue) return [];
  // An import cannot set the flag, so an adopted Ec2Host ignores it and has `replaceOnChanges`, which policies cannot see.
  // Older engines leave `ignoreChanges` out of stack state.
  if (isPartOfEc2Host(resource) && (resource.options.ignoreChanges?.includes(flag.path) ?? true)) return [];
  if (flag.hidden) return [flag.unchecked()];
  const message =
    `${flag.path} is not true, so an edit of ${userData.path} would only stop and start the host, and never run. ` +
    "Set userDataReplaceOnChange: true, which changes nothing until the next edit.";
  return [{ path: flag.path, message }];
}

function checkGroup(resource: Resource): Problem[] {
  const inputs = Field.inputsOf(resource);
  const versions = GROUP_TEMPLATES.flatMap((path) => inputs.select(path))
    .filter((template) => template.isSet)
    .map((template) => template.get("version"));
  const configuration = inputs.get("launchConfiguration");
  return [
    ...checkRefresh(inputs.get("instanceRefresh")),
    ...versions.flatMap(checkVersion),
    ...ignoredAmong(resource, configuration.isSet ? [configuration] : versions),
  ];
}

function checkRefresh(refresh: Field): Problem[] {
  if (refresh.hidden) return [refresh.unchecked()];
  if (refresh.isSet) return [];
  const message =
    "instanceRefresh is not set, so the group's running instances keep their old user data when its template changes. " +
    'Set instanceRefresh: { strategy: "Rolling" }, or exempt the group if something else replaces its instances.';
  return [{ path: refresh.path, message }];
}

function checkVersion(version: Field): Problem[] {
  // A version that is still unknown is an output of the template, which is what the rule asks for.
  if (version.hidden === "unknown" && version.path.endsWith(".version")) return [];
  if (version.hidden) return [version.unchecked()];
  if (version.isSet && version.value !== "$Latest" && version.value !== "$Default") return [];
  const message =
    `${version.path} is ${version.isSet ? version.value : "not set"}, which stays the same when the template is edited, so no refresh starts. ` +
    "Set it to the template's latestVersion, as in template.latestVersion.apply(String).";
  return [{ path: version.path, message }];
}

function ignoredAmong({ options }: Resource, fields: Field[]): Problem[] {
  const ignored = fields.find((field) => covers(options.ignoreChanges, field.path));
  if (!ignored) return [];
  const message =
    `The option ignoreChanges covers ${ignored.path}, so an edit of the user data would not run, until some later replacement launches it unseen. ` +
    "Take it out of ignoreChanges, and read the preview: an edit made meanwhile replaces hosts now.";
  return [{ path: "ignoreChanges", message }];
}
