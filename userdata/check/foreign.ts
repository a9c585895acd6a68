/** Signs of user data that is meant for another agent than cloud-init. */
const SIGNS = [
  /^[ \t]*<(?:powershell|persist|powershellArguments|runAsLocalSystem|detach)>/im, // EC2Launch
  /^\s*(?:[#$%].*\r?\n\s*){0,20}<script>/i, // EC2Launch, and not a web page in a script
  /^(?:tasks:|[ \t]*-[ \t]+task:)/m, // EC2Launch v2
  /^(?:#ps1|rem cmd)/i, // cloudbase-init
  /^[ \t]*(?:\[\[?[ \t]*"?settings"?[.\]]|settings\.[\w".-]+[ \t]*=)/m, // Bottlerocket
  /"ignition"\s*:\s*\{|"ignitionVersion"\s*:/, // Ignition
  /apiVersion"?:[ \t]*["']?node\.eks\.aws\//, // nodeadm
  /^version:[ \t]*v1alpha1\b/m, // Talos
];

/** A header for cloud-init among the first lines, however spoilt. */
const EARLY_HEADER = /^(?:.*\r?\n){0,4}[ \t]*(?:#[! ]*\/(?:usr\/)?bin\/|#+ *cloud-config)/i;

export const CONFIG_KEY = /^(?:runcmd|bootcmd|packages|write_files|users|package_update):/m;

/** A script or cloud-config that merely writes another agent's file is not foreign. */
export function isForeign(written: string): boolean {
  const text = written.replace(/^\ufeff/, "");
  return SIGNS.some((sign) => sign.test(text)) && !EARLY_HEADER.test(text) && !CONFIG_KEY.test(text);
}
