/** Signs of user data that is meant for another agent than cloud-init. */
const SIGNS = [
  /^[ \t]*<(?:powershell|script|persist|powershellArguments|runAsLocalSystem|detach)>/im, // EC2Launch
  /^[ \t]*(?:-[ \t]+)?task:[ \t]*\w+/m, // EC2Launch v2
  /^(?:#ps1|rem cmd)/i, // cloudbase-init
  /^[ \t]*(?:\[\[?[ \t]*"?settings"?[.\]]|settings\.[\w".-]+[ \t]*=)/m, // Bottlerocket
  /"ignition"\s*:\s*\{|"ignitionVersion"\s*:/, // Ignition
  /apiVersion"?:[ \t]*["']?node\.eks\.aws\//, // nodeadm
  /^version:[ \t]*v1alpha1\b/m, // Talos
];

export const NODEADM = "application/node.eks.aws";

export function isForeign(text: string): boolean {
  const unmarked = text.replace(/^\ufeff/, "");
  return SIGNS.some((sign) => sign.test(unmarked));
}
