import { type Config, evaluateStack, parseConfig, type RuleFinding } from "../../policies/rules";
import { EXIT, Failures } from "../errors";
import { machineFormat, type OutputOptions } from "../formats";
import { displayName } from "../read";
import { colorsFor, print } from "../terminal";
import { walk } from "../walk";
import { Baseline } from "./baseline";
import { type AuditDiagnostic, DESCRIPTIONS, findingDiagnostics, unusedExemptions } from "./diagnostics";
import { type JsonFile, readJson } from "./json-file";
import { readStack } from "./stack";
import { Summary, section } from "./text";

export interface AuditOptions extends OutputOptions {
  config?: string;
  baseline?: boolean;
}

interface Settings {
  file: JsonFile;
  config: Config;
}

interface AuditedStack {
  file: JsonFile;
  name?: string;
  findings: RuleFinding[];
}

const NO_CONFIG: JsonFile = { name: "", text: "{}", value: {} };
const HOW_TO_EXPORT = "Write one with `pulumi stack export --file FILE.json`.";

export async function audit(paths: string[], options: AuditOptions): Promise<number> {
  const failures = new Failures();
  const settings = await readSettings(options.config, failures);
  if (!settings) return EXIT.misuse;
  const stacks = auditStacks(paths, settings.config, failures);
  return options.baseline
    ? printBaseline(stacks, settings, failures)
    : printReport(stacks, settings, failures, options);
}

async function readSettings(path: string | undefined, failures: Failures): Promise<Settings | undefined> {
  const file = path === undefined ? NO_CONFIG : await readJson(path).catch((error) => failures.add(path, error));
  if (!file) return undefined;
  const { config, errors } = parseConfig(file.value);
  for (const error of errors) failures.add(file.name, error);
  return errors.length === 0 ? { file, config } : undefined;
}

/** One stack at a time, so that memory does not grow with their number. */
async function* auditStacks(paths: string[], config: Config, failures: Failures): AsyncGenerator<AuditedStack> {
  const skips = (file: string, isFolder: boolean) => !isFolder && !/\.json$/i.test(file);
  let count = 0;
  for (const input of walk(paths, { onError: failures.add, skips })) {
    try {
      const file = await readJson(input.file);
      const stack = readStack(file.value);
      if (!stack && input.found) continue;
      if (!stack) throw new Error(`this is not a stack export. ${HOW_TO_EXPORT}`);
      count++;
      yield { file, name: stack.name, findings: await evaluateStack(stack.resources, config) };
    } catch (error) {
      failures.add(displayName(input.file), error);
    }
  }
  if (count === 0 && failures.count === 0) failures.add(paths.join(", "), `no stack export is here. ${HOW_TO_EXPORT}`);
}

async function printBaseline(
  stacks: AsyncIterable<AuditedStack>,
  { file }: Settings,
  failures: Failures,
): Promise<number> {
  const baseline = new Baseline();
  for await (const { findings } of stacks) baseline.add(findings);
  // A baseline that lacks a stack would block that stack's next deploy.
  if (failures.count === 0) await print(baseline.addedTo(file.value as object));
  return failures.exitCode(0);
}

async function printReport(
  stacks: AsyncIterable<AuditedStack>,
  settings: Settings,
  failures: Failures,
  options: OutputOptions,
): Promise<number> {
  const format = machineFormat(options.format, DESCRIPTIONS);
  const colors = colorsFor(options.pretty);
  const summary = new Summary(settings.config);
  const report = (title: string, diagnostics: AuditDiagnostic[]) =>
    print(format ? diagnostics.map(format.add).join("") : section(title, diagnostics, colors));

  await print(format?.start ?? "");
  for await (const { file, name, findings } of stacks) {
    const diagnostics = findingDiagnostics(file, findings);
    summary.addStack(diagnostics);
    await report(`Stack ${name} (${file.name})`, diagnostics);
  }
  // The exemptions of a stack that could not be read would look unused.
  const unused = failures.count === 0 ? unusedExemptions(settings.file, settings.config) : [];
  await report(`Unused exemptions (${settings.file.name})`, unused);
  if (format) await print(format.end());
  else if (summary.stacks > 0) await print(summary.text(unused.length, colors));
  return failures.exitCode(summary.errors);
}
