// The builder writes these types into user data, so a change here can replace hosts.

export const SCRIPT = "text/x-shellscript";
export const CLOUD_CONFIG = "text/cloud-config";
export const BOOTHOOK = "text/cloud-boothook";
export const ARCHIVE = "text/cloud-config-archive";
export const JSON_PATCH = "text/cloud-config-jsonp";
export const JINJA = "text/jinja2";
export const INCLUDE = "text/x-include-url";
export const INCLUDE_ONCE = "text/x-include-once-url";
export const PART_HANDLER = "text/part-handler";
export const PLAIN_TEXT = "text/plain";
export const NOT_MULTIPART = "text/x-not-multipart";
export const NODEADM = "application/node.eks.aws";
export const SCRIPT_TYPES = [SCRIPT, `${SCRIPT}-per-boot`, `${SCRIPT}-per-instance`, `${SCRIPT}-per-once`];

/** Each header and the type that it gives, with the longer of two overlapping ones first. */
export const HEADERS = new Map([
  ["#!", SCRIPT],
  ["#cloud-config-archive", ARCHIVE],
  ["#cloud-config-jsonp", JSON_PATCH],
  ["#cloud-config", CLOUD_CONFIG],
  ["#cloud-boothook", BOOTHOOK],
  ["#include-once", INCLUDE_ONCE],
  ["#include", INCLUDE],
  ["#part-handler", PART_HANDLER],
  ["## template: jinja", JINJA],
]);

/** The offset of the first character that is not white space. To Python a byte order mark is not. */
export function firstMark(text: string): number {
  const offset = text.search(/[\S\ufeff]/);
  return offset < 0 ? text.length : offset;
}

export function typeFromHeader(text: string): string | undefined {
  const start = firstMark(text);
  const opening = text.slice(start, start + 24).toLowerCase();
  for (const [header, type] of HEADERS) if (opening.startsWith(header)) return type;
  return undefined;
}
