import colors from "picocolors";
import type { Deployment, DeploymentOptions, Stack } from "..";

type Command = "preview" | "up" | "refresh" | "destroy";

/** Of Pulumi's progress, the lines that say what became of a resource are shown; its closing summary is shown whole. */
const OUTCOME = /^ [-+~]+ +(?!pulumi:pulumi:Stack)\S+ \S+ (create|created|updated|replaced|deleted|\*\*deleting)\b/;
const SUMMARY = /^(Diagnostics|Policies|Outputs|Resources):/;

export function heading(number: number, count: number, title: string): void {
  console.log(`\n${colors.bold(colors.cyan(`[${number}/${count}] ${title}`))}`);
}

export function show(text: string): void {
  console.log(text.trimEnd().replace(/^/gm, "    "));
}

/** Says what the demo has just seen, and stops the demo if it has not. */
export function confirm(holds: boolean, claim: string): void {
  if (!holds) throw new Error(`The demo expected this, but it is not so: ${claim}`);
  console.log(`${colors.green("✓")} ${claim}`);
}

/** Runs a command in view. */
export function pulumi(stack: Stack, command: Command, options: DeploymentOptions = {}): Promise<Deployment> {
  const flags = [options.skipPreview && "--skip-preview", options.policyPack && "--policy-pack policies"];
  console.log(colors.bold(["$ pulumi", command, ...flags.filter(Boolean)].join(" ")));
  let unfinished = "";
  let inSummary = false;
  const onOutput = (chunk: string): void => {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      inSummary ||= SUMMARY.test(line);
      if (inSummary && line.trim()) show(line);
      else if (OUTCOME.test(line)) show(colors.dim(line.replace(/[; ] *(error|warning|info):.*/, "")));
    }
  };
  return stack[command]({ ...options, onOutput });
}
