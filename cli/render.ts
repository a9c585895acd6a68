import path from "node:path";
import { isatty } from "node:tty";
import { buildUserData, type Problem } from "../userdata/build";
import { MAX_PART_BYTES } from "../userdata/build/read";
import { usedVars } from "../userdata/build/traced-text";
import { EXIT, Failures } from "./errors";
import { displayName, MIB, readUpTo } from "./read";
import { print, printable } from "./terminal";
import { requireUsed, type Vars } from "./vars";
import { walk } from "./walk";

export interface RenderOptions {
  var?: Vars;
  base64?: boolean;
}

interface PartFile {
  name: string;
  bytes: Buffer;
  /** The names that it mentions as `${name}`. */
  mentions: ReadonlySet<string>;
}

export async function render(paths: string[], options: RenderOptions): Promise<number> {
  const failures = new Failures();
  const files = await readParts(paths, failures);
  if (failures.count > 0) return EXIT.misuse;
  if (files.length === 0) throw new Error(`${paths.join(", ")}: there is no file to render here.`);
  if (options.var) requireUsed(options.var, new Set(files.flatMap((file) => [...file.mentions])));

  const parts = files.map(({ name, mentions }) => ({ file: name, vars: options.var && only(options.var, mentions) }));
  const contents = new Map(files.map(({ name, bytes }) => [name, bytes]));
  const { userData, problems } = await buildUserData(parts, { read: (name) => contents.get(name) as Buffer });
  for (const problem of [...emptyFiles(files), ...problems])
    process.stderr.write(`${printable(describe(problem, files))}\n`);
  if (!userData) return EXIT.failed;

  if (options.base64) await print(Buffer.from(userData.bytes).toString("base64"));
  else if (!isatty(1)) await print(userData.bytes);
  else if (userData.gzipped) throw new Error("the user data is gzipped to fit. Send it to a file, or give --base64.");
  else
    await print(
      Buffer.from(userData.bytes)
        .toString()
        .replace(/[^\n\t]+/g, printable),
    );
  return EXIT.passed;
}

async function readParts(paths: string[], failures: Failures): Promise<PartFile[]> {
  const files: PartFile[] = [];
  for (const { file } of walk(paths, { onError: failures.add, skips: (file) => /\.md$/i.test(file) })) {
    const name = displayName(file);
    try {
      const bytes = await readUpTo(file, MAX_PART_BYTES);
      if (!bytes)
        throw new Error(`a part may have ${MAX_PART_BYTES / MIB} MiB at most. Let a script download it instead.`);
      files.push({ name, bytes, mentions: usedVars(bytes.toString()) });
    } catch (error) {
      failures.add(name, error);
    }
  }
  return files;
}

/** An empty part is most often what a failed command left in a pipe. */
function emptyFiles(files: readonly PartFile[]): Problem[] {
  const empty = files.filter(({ bytes }) => bytes.toString().trim() === "");
  return empty.map(({ name }) => ({
    severity: "warning",
    argument: "",
    file: name,
    code: "empty-part",
    message: "This is empty, so it adds nothing.",
  }));
}

function only(vars: Vars, names: ReadonlySet<string>): Vars {
  return Object.fromEntries(Object.entries(vars).filter(([name]) => names.has(name)));
}

/** The builder speaks of the component's arguments, such as `userData[1]`. Here each of them is a file. */
function describe({ severity, argument, file, line, column, code, message }: Problem, files: PartFile[]): string {
  const withNames = (text: string) =>
    files.reduce((named, { name }, index) => {
      const part = `userData[${index}]`;
      return named.replaceAll(`${part} ${path.basename(name)}`, part).replaceAll(part, () => name);
    }, text);
  const place = [file ?? withNames(argument).replace(/^userData/, "user data"), line, column]
    .filter((step) => step !== undefined)
    .join(":");
  return `${place}: ${severity}: ${withNames(message)} [${code}]`;
}
