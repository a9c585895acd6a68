/** Longest header first, as cloud-init tries them. */
const TYPE_BY_HEADER = [
  ["#cloud-config-archive", "text/cloud-config-archive"],
  ["#cloud-config-jsonp", "text/cloud-config-jsonp"],
  ["## template: jinja", "text/jinja2"],
  ["#cloud-boothook", "text/cloud-boothook"],
  ["#cloud-config", "text/cloud-config"],
  ["#include-once", "text/x-include-once-url"],
  ["#part-handler", "text/part-handler"],
  ["#include", "text/x-include-url"],
  ["#!", "text/x-shellscript"],
] as const;

const NODEADM = "application/node.eks.aws";

export type PartType = (typeof TYPE_BY_HEADER)[number][1] | typeof NODEADM;

/** Undefined for what cannot be a part: Windows, Bottlerocket or Ignition data, or a whole MIME message. */
export function typeOf(text: string): PartType | undefined {
  const start = text.trimStart().slice(0, 32).toLowerCase();
  const type = TYPE_BY_HEADER.find(([header]) => start.startsWith(header))?.[1];
  if (type || /^(?:content-type|mime-version):/.test(start)) return type;
  return /^apiVersion: *["']?node\.eks\.aws\//m.test(text) ? NODEADM : undefined;
}

/** What a part is once cloud-init has rendered it, if it is a Jinja template. */
export function renderedTypeOf(text: string): PartType | undefined {
  const type = typeOf(text);
  if (type !== "text/jinja2") return type;
  return typeOf(/^(?:#!|#cloud-).*/im.exec(text)?.[0] ?? "");
}
