import { nearestSpelling } from "../nearest";
import * as types from "../part-types";
import { type CloudConfig, checkCloudConfig } from "./config";
import { checkOwners } from "./config/owners";
import { isForeign } from "./foreign";
import { explainMissingHeader } from "./header";
import { checkInclude, checkJsonPatch } from "./include";
import { checkNotRendered, renderSample } from "./jinja";
import { checkForeignTemplate, checkLeftovers } from "./leftovers";
import { checkMerging } from "./merge";
import { checkNonAscii } from "./non-ascii";
import type { Part } from "./part";
import { checkBoothook, checkScript } from "./script";
import { checkScriptNames } from "./script-names";
import { checkShell, type ShellScript } from "./shell";
import type { PartList } from "./unpack";
import { readArchive } from "./unpack/archive";

const HANDLED = new Set([...types.HEADERS.values(), ...types.SCRIPT_TYPES]);

/** Checks each part by its type, and then how the parts act on each other. */
export async function checkParts({ all, inflater }: PartList): Promise<void> {
  const mayHaveOwnHandler = all.some(({ type }) => type === types.PART_HANDLER || type.includes("x-include"));
  const parts = all.flatMap((part) => (part.isLost ? [] : resolve(part, mayHaveOwnHandler)));
  const configs: CloudConfig[] = [];
  const shellScripts: ShellScript[] = [];
  for (const part of parts) {
    const { type, source } = part;
    if (type === types.CLOUD_CONFIG) {
      const config = checkCloudConfig(part, inflater);
      if (config) configs.push(config);
    } else if (types.SCRIPT_TYPES.includes(type)) shellScripts.push(...checkScript(source));
    else if (type === types.BOOTHOOK) shellScripts.push(...checkBoothook(source));
    else if (type === types.INCLUDE || type === types.INCLUDE_ONCE) checkInclude(source);
    else if (type === types.JSON_PATCH) checkJsonPatch(source);
  }
  checkMerging(configs);
  checkOwners(configs, parts);
  checkScriptNames(parts, configs);
  await checkShell([...shellScripts, ...configs.flatMap((config) => config.shellScripts)]);
}

/** The part as the handler for its type gets it: rendered if it is a template, and mended if its header is wrong. */
function resolve(written: Part, mayHaveOwnHandler: boolean): Part[] {
  const { source, type } = written;
  if (type === types.NODEADM) return [];
  if (!source.text.trim()) return type === types.CLOUD_CONFIG || types.SCRIPT_TYPES.includes(type) ? [written] : [];
  if (!types.typeFromHeader(source.text) && type !== types.CLOUD_CONFIG && isForeign(source.text)) {
    checkForeignTemplate(source);
    return [];
  }
  let part = written;
  if (!HANDLED.has(type)) {
    if (written.typeSpot) {
      reportUnhandledType(written, mayHaveOwnHandler);
      return [];
    }
    const meant = explainMissingHeader(source);
    if (meant.type === types.ARCHIVE) readArchive(meant.source);
    if (!meant.type) return [];
    part = { ...written, ...meant, type: meant.type };
  }
  if (part.isRawMime) checkNonAscii(part);
  checkLeftovers(part.source);
  if (part.type === types.JINJA) return renderSample(part);
  return checkNotRendered(part) ? [] : [part];
}

function reportUnhandledType({ type, source, typeSpot }: Part, mayHaveOwnHandler: boolean): void {
  const meant = types.typeFromHeader(source.text) ?? nearestSpelling(type, HANDLED)?.name;
  const problem = `cloud-init has no handler ${mayHaveOwnHandler ? "of its own " : ""}for this type, so it ignores the part.`;
  const fix = meant ? `Use the type ${meant}.` : "Use a type such as text/x-shellscript or text/cloud-config.";
  typeSpot?.[mayHaveOwnHandler ? "warning" : "error"]("mime-content-type", problem, fix);
}
