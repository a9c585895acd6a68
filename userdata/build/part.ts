import { checkUserData, type Finding } from "../check";
import { CLOUD_CONFIG } from "../part-types";
import { loadYaml, type YamlMap } from "../yaml";
import { ENV_NAME, envRefusal, withEnv } from "./env";
import { typeOf } from "./kind";
import { error, isError, type Problem } from "./problem";
import { decodeText, type FileReader, MAX_PART_BYTES, ReadError, tooLargeToRead } from "./read";
import { dedent, fillVars, join, locator, normalise, type TracedText, trace, usedVars } from "./traced-text";
import { toYaml, writeConfig } from "./write-yaml";

/** `undefined` stands for a value that is not known yet. */
type Values = Readonly<Record<string, string | undefined>>;

/** Exactly one of `file`, `files`, `content` and `config`. */
export interface PartInput {
  readonly file?: string;
  readonly files?: readonly string[];
  readonly content?: string;
  readonly config?: object;
  readonly vars?: Values;
  readonly env?: Values;
  readonly beforeVolumes?: boolean;
}

export interface Part {
  readonly argument: string;
  /** The names of its files without their folders, which differ between machines. */
  readonly fileNames: readonly string[];
  readonly text: string;
  /** Set for a cloud-config that is no Jinja template. */
  readonly config?: YamlMap;
  readonly beforeVolumes?: boolean;
}

/** `part` is missing if there is an error, or if a value is not known yet. */
export interface Prepared {
  readonly part?: Part;
  readonly problems: readonly Problem[];
}

const SOURCES = ["file", "files", "content", "config"] as const;
const REFUSED_BY_CONFIG = { vars: "unused-var", env: "env-not-supported" } as const;
const PENDING = "ec2-host-pending-value";

/** Reads, fills in and checks one part. */
export async function preparePart(input: PartInput, argument: string, read: FileReader): Promise<Prepared> {
  const given = SOURCES.filter((key) => input[key] !== undefined);
  if (given.length !== 1) {
    const has = given.length === 0 ? "none" : given.join(" and ");
    const message = `A part needs one of file, files, content or config, and this has ${has}.`;
    return { problems: [error("bad-part", argument, message)] };
  }
  return input.config ? prepareObject(input, argument) : prepareText(input, argument, read);
}

export function toProblem({ severity, code, problem, fix }: Finding, argument: string): Problem {
  return { severity, argument, code, message: `${problem} ${fix}` };
}

/** Checks text as a MIME part, where the words "MIME-Version:" do no harm. */
export function checkPart(text: string): Promise<Finding[]> {
  const harmless = typeOf(text) ? text.replace(/(mime)-(version:)/gi, "$1_$2") : text;
  return checkUserData(harmless, { ignoreSize: true });
}

async function prepareObject(input: PartInput, argument: string): Promise<Prepared> {
  const problems = (["vars", "env"] as const)
    .filter((key) => input[key])
    .map((key) =>
      error(
        REFUSED_BY_CONFIG[key],
        `${argument}.${key}`,
        `A config object takes no ${key}. Put the values in the object.`,
      ),
    );
  let config: YamlMap;
  try {
    config = toYaml(input.config) as YamlMap;
  } catch (cause) {
    return { problems: [...problems, error("bad-config-object", `${argument}.config`, (cause as Error).message)] };
  }
  const { text, paths } = writeConfig(config);
  for (const finding of await checkPart(text)) {
    problems.push(toProblem(finding, `${argument}.config${paths[(finding.line ?? 1) - 1] ?? ""}`));
  }
  return { problems, part: problems.some(isError) ? undefined : { argument, fileNames: [], text, config } };
}

async function prepareText(input: PartInput, argument: string, read: FileReader): Promise<Prepared> {
  const files = input.files ?? (input.file === undefined ? [] : [input.file]);
  const { source: template, problems } = readSource(input.content, files, argument, read);
  if (!template) return { problems };

  const vars = Object.fromEntries(Object.entries(input.vars ?? {}).map(([name, value]) => [name, value ?? PENDING]));
  const source = input.vars ? normalise(fillVars(template, vars)) : template;
  problems.push(...unusedVars(template.text, Object.keys(vars), argument));
  problems.push(...envProblems(source.text, input.env, argument));
  problems.push(...(await checkSource(source, argument)));

  const values = [...Object.values(input.vars ?? {}), ...Object.values(input.env ?? {})];
  if (problems.some(isError) || values.includes(undefined)) return { problems };
  const text = withEnv(source.text, (input.env ?? {}) as Record<string, string>);
  const fileNames = files.map((file) => file.replace(/^.*[\\/]/s, ""));
  return { problems, part: { argument, fileNames, text, config: configIn(text) } };
}

function readSource(
  content: string | undefined,
  files: readonly string[],
  argument: string,
  read: FileReader,
): { source?: TracedText; problems: Problem[] } {
  if (content !== undefined) {
    const bytes = Buffer.byteLength(content);
    if (bytes > MAX_PART_BYTES) return { problems: [error("part-too-large", argument, tooLargeToRead(bytes))] };
    return { source: dedent(normalise(trace(content))), problems: [] };
  }
  if (files.length === 0) {
    return { problems: [error("bad-part", `${argument}.files`, "This list is empty. Name a file.")] };
  }
  const problems: Problem[] = [];
  const sources = files.flatMap((file) => {
    try {
      return [normalise(trace(decodeText(read(file)), file))];
    } catch (cause) {
      const code = cause instanceof ReadError ? cause.code : "unreadable-file";
      problems.push(error(code, argument, (cause as Error).message, file));
      return [];
    }
  });
  return { source: problems.length === 0 ? join(sources) : undefined, problems };
}

function unusedVars(text: string, names: readonly string[], argument: string): Problem[] {
  const used = usedVars(text);
  return names
    .filter((name) => !used.has(name))
    .map((name) =>
      error("unused-var", `${argument}.vars.${name}`, `The part has no \${${name}}. Correct the name, or remove it.`),
    );
}

function envProblems(text: string, env: Values | undefined, argument: string): Problem[] {
  const entries = Object.entries(env ?? {});
  const refusal = entries.length > 0 && envRefusal(text);
  if (refusal) return [error("env-not-supported", `${argument}.env`, refusal)];
  return entries.flatMap(([name, value]) => {
    const bad = (message: string) => [error("bad-env", `${argument}.env.${name}`, message)];
    if (!ENV_NAME.test(name)) return bad("This is no shell variable name. Use letters, digits and _.");
    return value?.includes("\0") ? bad("A variable cannot hold a NUL character. Encode the value.") : [];
  });
}

/** Of a part with pending values, reports only what no value could put right. */
async function checkSource(source: TracedText, argument: string): Promise<Problem[]> {
  const pending = source.text.includes(PENDING);
  if (pending && new RegExp(`^[ \\t]*${PENDING}`, "m").test(source.text)) return [];
  const findings = await checkPart(source.text);
  if (findings.length === 0) return [];
  const lines = source.text.split("\n");
  const locate = locator(source);
  return findings
    .filter(({ line }) => !pending || (line !== undefined && !lines[line - 1]?.includes(PENDING)))
    .map((finding) => ({
      ...toProblem(finding, argument),
      ...(finding.line === undefined ? { file: source.placeOf(0).file } : locate(finding.line, finding.column)),
    }));
}

function configIn(text: string): YamlMap | undefined {
  if (typeOf(text) !== CLOUD_CONFIG) return undefined;
  const loaded = loadYaml(text);
  if (!loaded.ok) return undefined;
  if (loaded.value === null) return new Map();
  return loaded.value instanceof Map ? loaded.value : undefined;
}
