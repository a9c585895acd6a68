import { nearest } from "../../nearest";
import type { Source } from "../source";
import { words } from "./expressions";
import type { Token } from "./tokens";

const STANDARD_DATA =
  words(`_beta_keys availability_zone cloud_id cloud_name distro distro_release distro_version instance_id
  kernel_release local_hostname machine platform public_ssh_keys python_version region subplatform system_platform variant`);
const OTHER_NAMES =
  words(`v1 ds sys_info merged_cfg merged_system_cfg base64_encoded_keys sensitive_keys range dict lipsum
  cycler joiner namespace loop caller varargs kwargs self true false none True False None not`);

/** The members of what EC2 supplies. It may add more, so only a near miss is certain to be undefined. */
const EC2_DATA = new Map([
  ["ds", words("meta_data dynamic _doc _metadata_api_version")],
  [
    "ds.meta_data",
    words(`ami_id ami_launch_index ami_manifest_path ancestor_ami_ids autoscaling block_device_mapping events hibernation
      hostname iam identity_credentials instance_action instance_id instance_life_cycle instance_type ipv6 kernel_id
      local_hostname local_ipv4 mac metrics network placement product_codes profile public_hostname public_ipv4 public_keys
      ramdisk_id reservation_id security_groups services spot system tags`),
  ],
]);

/**
 * Checks the name that an expression starts with against the instance data.
 * `bound` has the names that the template sets or tests. A guarded expression may never be reached.
 */
export function checkNames(source: Source, tokens: Token[], bound: Set<string>, isGuarded: boolean): void {
  const [root] = tokens;
  if (root?.kind !== "name" || tokens.some(({ text }) => /^(?:default|d|if|or|is)$/.test(text))) return;
  const path = [root.text];
  let next = 1;
  for (; tokens[next]?.text === "." && tokens[next + 2]?.text !== "("; next += 2)
    path.push(tokens[next + 1]?.text ?? "");
  const report = (isCertain: boolean, problem: string, fix: string) =>
    source.at(root.start)[isCertain && !isGuarded ? "error" : "warning"]("jinja-undefined", problem, fix);

  const [minus, rest] = tokens.slice(next);
  if (/^(?:v1|ds)$/.test(root.text) && minus?.text === "-" && rest?.kind === "name" && !bound.has(rest.text)) {
    report(
      true,
      "jinja reads the hyphen as a subtraction, so cloud-init ignores the whole part.",
      "Write the name with underscores.",
    );
    return;
  }
  const unknown = findUnknown(path, bound);
  if (!unknown) return;
  const problem =
    "The instance data has no such name, so it is rendered as CI_MISSING_JINJA_VAR or the part is ignored.";
  const fix = unknown.meant
    ? `Did you mean ${unknown.meant}?`
    : "Use a name that cloud-init query --all shows, or fill the value in before deploying.";
  report(unknown.isCertain, problem, fix);
}

function findUnknown(path: string[], bound: Set<string>): { isCertain: boolean; meant?: string } | undefined {
  const [root = "", member] = path;
  const standard = root === "v1" ? member : bound.has(root) || OTHER_NAMES.has(root) ? undefined : root;
  if (standard && !STANDARD_DATA.has(standard))
    return { isCertain: true, meant: nearest(standard, STANDARD_DATA)?.name };
  for (const [depth, name] of path.slice(0, 3).entries()) {
    const known = EC2_DATA.get(path.slice(0, depth).join("."));
    if (!known || known.has(name)) continue;
    const near = nearest(name, known);
    return { isCertain: near?.isSlip ?? false, meant: near?.name };
  }
  return undefined;
}
