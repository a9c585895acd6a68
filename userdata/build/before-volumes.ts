// The flag changes no byte of the user data. The agent holds back each script that is not on its list.
import { SCRIPT } from "../part-types";
import type { Arrangement } from "./arrange";
import { renderedTypeOf } from "./kind";
import type { Part } from "./part";
import { error, type Problem } from "./problem";

/** cloud-init must be able to run the parts in the order that the flags ask for. */
export function beforeVolumesProblems(parts: readonly Part[]): Problem[] {
  const last = parts.findLast(({ beforeVolumes }) => beforeVolumes);
  if (!last) return [];
  return parts.flatMap(({ argument, text, beforeVolumes }, index) => {
    if (beforeVolumes) return [];
    if (renderedTypeOf(text) !== SCRIPT) {
      const cause = `cloud-init runs cloud-configs and boothooks before every script, and ${last.argument} has beforeVolumes.`;
      const fix =
        "If this part needs no volume, give it beforeVolumes too. Otherwise move what does into a later script.";
      return [error("before-volumes-order", argument, `${cause} ${fix}`)];
    }
    const message = `This part waits for the volumes, so ${last.argument} cannot run before them. List the beforeVolumes parts first.`;
    return index < parts.indexOf(last) ? [error("before-volumes-order", argument, message)] : [];
  });
}

export function scriptsBeforeVolumes(parts: readonly Part[], arrangement: Arrangement): string[] | undefined {
  if (!parts.some(({ beforeVolumes }) => beforeVolumes)) return undefined;
  // Every cloud-config has the flag, and cloud-init makes their commands a script of this name.
  return ["runcmd", ...arrangement.parts.filter(({ beforeVolumes }) => beforeVolumes).map(({ filename }) => filename)];
}
