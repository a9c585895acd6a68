import path from "node:path";

/** As many bytes as cloud-init searches for the mark of a MIME message. */
export const START_BYTES = 4096;

const USER_DATA_NAME = /user[-_]?data|cloud[-_]?(init|config)/i;
const BARE_NAME = /^user[-_]?data(\.(sh|txt|mime|b64))?(\.gz)?$/i;
const TEMPLATE_NAME = /[._-](tpl|tftpl|tmpl|template|j2|jinja2?|erb|ejs|hbs|mustache)(\.|$)/i;
const YAML_NAME = /\.ya?ml(\.|$)/i;
const PROSE_NAME = /\.(md|mdx|rst|adoc|html?|log|patch|diff|snap)$/i;

/** Spelt loosely, and allowed below comments: a header that cloud-init misses is the best thing to find. */
const HEADER =
  /^[ \t]*#+ ?(cloud[-_ ]?(config(-archive|-jsonp)?|boothook)|part-handler|include(-once)?(?=\s+\w+:\/\/))[ \t]*\r?$/im;
const EXACT_HEADER = /^\s*#cloud-config/;
const JINJA_HEADER = /^\s*## ?template: ?jinja\s+#(!|\s?cloud)/i;
const MIME =
  /^\s*(content-type: *multipart\/|mime-version:).*content-type: *"?text\/(cloud-|x-shellscript|jinja2|x-include)/is;
const SHELL_SCRIPT = /^\s*#!.*sh\b/;
const CONFIG_KEY = /^(runcmd|bootcmd|write_files|packages|package_update|ssh_authorized_keys):/m;

/**
 * Tells user data from a repository's other files, by path and first bytes. A template for another tool is user data
 * only once it is filled.
 */
export function recognise(file: string, start: Buffer): "user data" | "template" | undefined {
  const name = path.basename(file);
  if (PROSE_NAME.test(name)) return undefined;
  // Read as Latin-1 without its zeros and byte order mark, a header looks the same in every encoding.
  const text = start.toString("latin1").replace(/^[\x80-\xff]+|\0/g, "");
  const isJinja = JINJA_HEADER.test(text);
  if (!isJinja && !hasHeader(text) && !isNamedAsUserData(file, text)) return undefined;
  // cloud-init fills its own kind of template on the host.
  return TEMPLATE_NAME.test(isJinja ? name.replace(/\.(j2|jinja2?)\b/, "") : name) ? "template" : "user data";
}

function hasHeader(text: string): boolean {
  const firstContent = text.search(/^[ \t]*(?!#|---|\w+:\/\/)\S/m);
  const comments = firstContent < 0 ? text : text.slice(0, firstContent);
  return EXACT_HEADER.test(text) || HEADER.test(comments) || MIME.test(text);
}

/** A folder's name is not enough for YAML without a header: Terraform gives such files their type as MIME parts. */
function isNamedAsUserData(file: string, text: string): boolean {
  const name = path.basename(file);
  if (BARE_NAME.test(name)) return true;
  if (!SHELL_SCRIPT.test(text)) return USER_DATA_NAME.test(name) && YAML_NAME.test(name) && CONFIG_KEY.test(text);
  return USER_DATA_NAME.test(name) || USER_DATA_NAME.test(path.basename(path.resolve(file, "..")));
}
