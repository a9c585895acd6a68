import { JINJA, NODEADM, typeFromHeader } from "../part-types";

/** Undefined for what cannot be a part: Windows, Bottlerocket or Ignition data, or a whole MIME message. */
export function typeOf(text: string): string | undefined {
  const start = text.trimStart();
  const type = typeFromHeader(start);
  if (type || /^(?:content-type|mime-version):/i.test(start)) return type;
  return /^apiVersion: *["']?node\.eks\.aws\//m.test(text) ? NODEADM : undefined;
}

/** What a part is once cloud-init has rendered it, if it is a Jinja template. */
export function renderedTypeOf(text: string): string | undefined {
  const type = typeOf(text);
  if (type !== JINJA) return type;
  return typeOf(/^(?:#!|#cloud-).*/im.exec(text)?.[0] ?? "");
}
