import type { Source } from "../source";
import { TemplateFault, type Token } from "./tokens";

const words = (text: string) => new Set(text.trim().split(/\s+/));

const KEYWORDS = words("and or not in is if else");
const FILTERS = words(`abs attr batch capitalize center count d default dictsort e escape filesizeformat first float
  forceescape format groupby indent int items join last length list lower map max min pprint random reject rejectattr replace
  reverse round safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper urlencode
  urlize wordcount wordwrap xmlattr`);
const STANDARD_DATA =
  words(`_beta_keys availability_zone cloud_id cloud_name distro distro_release distro_version instance_id
  kernel_release local_hostname machine platform public_ssh_keys python_version region subplatform system_platform variant`);
const OTHER_NAMES =
  words(`v1 ds sys_info merged_cfg merged_system_cfg base64_encoded_keys sensitive_keys range dict lipsum
  cycler joiner namespace loop caller varargs kwargs self true false none True False None not`);
const EC2_DATA = words("meta_data dynamic _doc _metadata_api_version");

/** Finds what no jinja expression has, such as two values side by side. It lets some faults pass. Throws a TemplateFault. */
export function checkSyntax(tokens: Token[], start: number, isGuarded: boolean): void {
  const fault = () => new TemplateFault("This is not a jinja expression, though jinja reads it as one", start);
  const isSureToRun = !isGuarded && !tokens.some(({ text }) => text === "if");
  let wantsValue = true;
  for (const [index, { kind, text }] of tokens.entries()) {
    const previous = tokens[index - 1]?.text ?? "";
    if (previous === "|" && !FILTERS.has(text) && isSureToRun) {
      throw new TemplateFault("jinja has no such filter; those of Ansible and Salt are not available", start);
    }
    if (kind === "name" && KEYWORDS.has(text) && previous !== ".") {
      wantsValue = true;
    } else if (kind !== "operator") {
      const joinsStrings = /^["']/.test(text) && /^["']/.test(previous);
      const isTestArgument = /^(?:is|not)$/.test(tokens[index - 2]?.text ?? "");
      if (!wantsValue && !joinsStrings && !isTestArgument) throw fault();
      wantsValue = false;
    } else {
      const mayLead = /^[-+([{]$/.test(text) || (/^[([{,:]$/.test(previous) && /^(?:[)\]}:]|\*\*?)$/.test(text));
      if ((wantsValue && !mayLead) || text === "!" || text === ";") throw fault();
      wantsValue = !/^[)\]}]$/.test(text);
    }
  }
  if (wantsValue && tokens.at(-1)?.text !== ",") throw fault();
}

/** Checks the name that a printed value starts with against the instance data. */
export function checkNames(source: Source, tokens: Token[], bound: Set<string>): void {
  const [root, dot, member] = tokens;
  if (root?.kind !== "name" || tokens.some(({ text }) => /^(?:default|d|if|or|is)$/.test(text))) return;
  const isData = root.text === "v1" || root.text === "ds";
  const hyphen = tokens.find(({ text, start }, index) => {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    return (
      text === "-" &&
      before?.kind === "name" &&
      after?.kind === "name" &&
      after.start === start + 1 &&
      !bound.has(after.text)
    );
  });
  const missing = "so it is rendered as CI_MISSING_JINJA_VAR or the part is ignored.";
  const listNames = "Use a name that cloud-init query --all shows, or fill the value in before deploying.";
  const key = dot?.text === "." && tokens[3]?.text !== "(" ? member?.text : undefined;
  const spot = source.at(root.start);
  if (hyphen && isData) {
    spot.error(
      "jinja-undefined",
      "jinja reads the hyphen as a subtraction, so cloud-init ignores the whole part.",
      "Write the name with underscores.",
    );
  } else if (
    root.text === "v1"
      ? key && !STANDARD_DATA.has(key)
      : ![bound, STANDARD_DATA, OTHER_NAMES].some((names) => names.has(root.text))
  ) {
    spot.error("jinja-undefined", `The instance data has no such name, ${missing}`, listNames);
  } else if (root.text === "ds" && key && !EC2_DATA.has(key)) {
    spot.warning("jinja-undefined", `On EC2 the instance data has no such name, ${missing}`, listNames);
  }
}
