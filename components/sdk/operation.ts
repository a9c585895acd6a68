// With --run-program, `destroy` and `refresh` run the program just as `up` does, and the engine does not say which it
// is. No resource can tell either, as one that they skip looks like one that --target leaves out. Its command line can.
import * as pulumi from "@pulumi/pulumi";
import { perRun } from "./per-run";
import { listProcesses, type Process } from "./processes";

/** In a `destroy or refresh`, and in its preview, the engine applies nothing that the program asks for. */
export type Operation = "preview" | "update" | "destroy or refresh";

const PULUMI = /^(?:"[^"]*[\\/]|(?:(?! -).)*?[\\/]|")?pulumi(?:\.exe)?"? (.*)/is;
const APPLIES = ["up", "update", "preview", "pre", "watch"];
const APPLIES_NOTHING = ["destroy", "down", "dn", "refresh"];

const ownProcesses = perRun(() => listProcesses().catch(() => []));

export const currentOperation = perRun(async (): Promise<Operation> => {
  const applying = pulumi.runtime.isDryRun() ? "preview" : "update";
  return isDestroyOrRefresh(await ownProcesses(), process.pid) ? "destroy or refresh" : applying;
});

/** Whether the engine may replace a resource that has not changed. */
export const isToldToReplace = perRun(
  async (): Promise<boolean> =>
    engineArguments(await ownProcesses(), process.pid).some((args) => / --(?:target-)?replace\b/.test(` ${args}`)),
);

/** The engine is the nearest `pulumi` above the program or, for an inline program of the Automation API, a child of it. */
function engineArguments(processes: readonly Process[], programId: number): string[] {
  const children = processes.filter(({ parentId }) => parentId === programId);
  const above = ancestors(processes, programId).find(({ command }) => PULUMI.test(command));
  return [...children, ...(above ? [above] : [])].flatMap(({ command }) => PULUMI.exec(command)?.[1] ?? []);
}

/** In any doubt it is an update, since that only keeps the refusals on. */
export function isDestroyOrRefresh(processes: readonly Process[], programId: number): boolean {
  const engines = engineArguments(processes, programId);
  const appliesNothing = (args: string): boolean => {
    const words = args.split(" ");
    return words.some((word) => APPLIES_NOTHING.includes(word)) && !words.some((word) => APPLIES.includes(word));
  };
  return engines.length > 0 && engines.every(appliesNothing);
}

function ancestors(processes: readonly Process[], id: number): Process[] {
  const byId = new Map(processes.map((each) => [each.id, each]));
  // Windows uses the id of an ended parent again, which can close a loop.
  const line = new Set<Process>();
  for (let next = byId.get(id); next && !line.has(next); next = byId.get(next.parentId)) line.add(next);
  return [...line].slice(1);
}
