/** A bracketed and quoted key, or else a bare key, an index or `*`. */
const STEP = /\["((?:[^"\\]|\\.)*)"\]|[^.[\]]+/g;

/** Whether an option such as `ignoreChanges` names this input, or something that contains it. */
export function covers(patterns: readonly string[] | undefined, path: string): boolean {
  if (!patterns?.length) return false;
  const target = stepsOf(path);
  return patterns.some((pattern) => {
    const steps = stepsOf(pattern);
    return steps.length > 0 && steps.every((step, i) => i < target.length && (step === "*" || step === target[i]));
  });
}

function stepsOf(path: string): string[] {
  return Array.from(path.matchAll(STEP), ([step, quoted]) => quoted ?? step);
}
