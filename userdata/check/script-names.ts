import { BOOTHOOK, SCRIPT, SCRIPT_TYPES } from "../part-types";
import type { CloudConfig } from "./config";
import { field } from "./config/nodes";
import type { Part } from "./part";

const RENAME = "Give each script its own filename, made of ASCII letters, digits and _-.()";

/** The name under which cloud-init saves a script. */
function savedName({ filename, number, type }: Part): string {
  const name = filename?.value ?? `part-${String(number).padStart(3, "0")}`;
  const base = type === SCRIPT || type === BOOTHOOK ? name : name.slice(name.lastIndexOf("/") + 1);
  return base.replaceAll("/", "_").replace(/[^\w.()-]/g, "");
}

/** Scripts of one type share a folder, and run in the order of their names. */
export function checkScriptNames(parts: Part[], configs: CloudConfig[]): void {
  const hasRuncmd = configs.some(({ root }) => field(root, "runcmd"));
  const saved = new Map<string, Part>();
  const lastNames = new Map<string, string>();
  for (const part of parts) {
    const { type, source, filename, hasLaunchIndex } = part;
    if (hasLaunchIndex || !(SCRIPT_TYPES.includes(type) || type === BOOTHOOK)) continue;
    const name = savedName(part);
    const spot = filename?.spot ?? source.at(0);
    const earlier = saved.get(`${type}/${name}`);
    if (/^\.{0,2}$/.test(name)) {
      spot.error(
        "script-name",
        "Nothing usable is left of this filename once it is cleaned, so the script is not saved.",
        RENAME,
      );
    } else if (type === BOOTHOOK) {
      continue;
    } else if (earlier) {
      const problem = `Once cleaned, this filename is that of part ${earlier.number}, which is overwritten and does not run.`;
      spot[earlier.source.text === source.text ? "warning" : "error"]("script-name", problem, RENAME);
    } else if (name === "runcmd" && type === SCRIPT && hasRuncmd) {
      spot.error("script-name", "The runcmd module writes a script of this name, so this one does not run.", RENAME);
    } else if (name < (lastNames.get(type) ?? "")) {
      const problem = "Scripts run in the order of their filenames, so this one runs before the one above it.";
      spot.warning("script-order", problem, "Start the filenames with numbers of equal length, such as 01 and 02.");
    }
    saved.set(`${type}/${name}`, part);
    lastNames.set(type, name);
  }
}
