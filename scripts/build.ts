/**
 * Usage: build.ts [library] [command] [pack] [--out FOLDER] [--release]
 * With no target, builds them all. `--release` clears old output first and adds type declarations, which are slow.
 */
import { execFileSync } from "node:child_process";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { parseArgs } from "node:util";
import * as esbuild from "esbuild";
import { agentPayload } from "../components/agent/bundle";
import { dependencies, peerDependencies } from "../package.json";

const ROOT = path.resolve(__dirname, "..");

interface Target {
  readonly folder: string;
  /** Source files by the name of their output. */
  readonly entryPoints: Record<string, string>;
  /** For a program that is started often, since less text parses sooner. */
  readonly minify?: boolean;
  readonly options?: esbuild.BuildOptions;
}

type Matched = (result: esbuild.OnResolveResult) => esbuild.OnResolveResult;

/** A plugin that fails the build unless it passes a result through `matched`, as it would stop working unnoticed. */
export function patchFor(
  dependency: string,
  name: string,
  setup: (plugin: esbuild.PluginBuild, matched: Matched) => void,
): esbuild.Plugin {
  const text = `The plugin ${name} matched no import, so ${dependency} has changed. Adapt or remove it in scripts/build.ts.`;
  return {
    name,
    setup(plugin) {
      let hasMatched = false;
      setup(plugin, (result) => {
        hasMatched = true;
        return result;
      });
      // A build that failed for another reason may not have reached the import.
      plugin.onEnd(({ errors }) => (hasMatched || errors.length > 0 ? undefined : { errors: [{ text }] }));
    },
  };
}

// These plugins reach into @pulumi/policy and secretlint's preset, and the secrets rule calls secretlint's scanners
// past its core. So package.json pins @pulumi/policy and the @secretlint packages to exact versions.

/**
 * @pulumi/policy imports the whole SDK, which takes longer to load than all else, for the asset classes.
 * It also wants `Output`, but only for a remediation, and no rule has one.
 */
const ONLY_ASSETS = patchFor("@pulumi/policy", "only-assets", (plugin, matched) => {
  plugin.onResolve({ filter: /^@pulumi\/pulumi$/ }, ({ path }) => matched({ path, namespace: "assets" }));
  plugin.onLoad({ filter: /./, namespace: "assets" }, () => ({
    contents: 'exports.asset = require("@pulumi/pulumi/asset");',
  }));
});

/** secretlint imports a megabyte of cryptography on demand, to open .p12 files. It is never given one. */
const SKIP_P12 = patchFor("@secretlint/secretlint-rule-preset-recommend", "skip-p12", (plugin, matched) => {
  plugin.onResolve({ filter: /^\.\/index-[\w-]+\.js$/ }, ({ kind, importer }) =>
    kind === "dynamic-import" && importer.includes("@secretlint") ? matched({ external: true }) : undefined,
  );
});

const TARGETS = {
  library: {
    folder: "dist",
    entryPoints: { index: "index.ts" },
    options: {
      external: Object.keys({ ...dependencies, ...peerDependencies }),
      splitting: false,
      define: { BUILT_AGENT_PAYLOAD: JSON.stringify(agentPayload()) },
    },
  },
  command: { folder: "dist", entryPoints: { cli: "cli/main.ts" }, minify: true, options: { plugins: [SKIP_P12] } },
  pack: {
    folder: "policies/dist",
    entryPoints: { pack: "policies/pack.ts", index: "policies/crossguard.ts" },
    // Pulumi's runner has loaded these already. The rest is bundled, so that the pack works beside any version of it.
    options: { external: ["@pulumi/pulumi/runtime/rpc", "@pulumi/pulumi/asset"], plugins: [SKIP_P12, ONLY_ASSETS] },
  },
} satisfies Record<string, Target>;

export type TargetName = keyof typeof TARGETS;

/** Builds one target below `out`. Other builds may run at the same time, and programs may be using the old files. */
export async function build(name: TargetName, out: string = ROOT): Promise<void> {
  const target: Target = TARGETS[name];
  const outdir = path.resolve(out, target.folder);
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: target.entryPoints,
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    logLevel: "error",
    ...target.options,
    metafile: true,
    write: false,
  });
  // Chunks go first, so that no entry point ever names a file that is not there yet.
  const isEntry = (file: esbuild.OutputFile) => Number(path.dirname(file.path) === outdir);
  for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    await writeAtomically(file.path, await toCommonJs(file.text, target.minify));
  }
  const notices = await licenceNotices(metafile);
  if (notices) await writeAtomically(path.join(outdir, `${name}-third-party-notices.txt`), notices);
}

/** esbuild splits code only as ES modules, but Pulumi loads a pack with `require`, and CommonJS starts sooner. */
async function toCommonJs(module: string, minify?: boolean): Promise<string> {
  const options = {
    format: "cjs",
    platform: "node",
    target: "node20",
    minify,
    supported: { "dynamic-import": false },
  } as const;
  return (await esbuild.transform(module, options)).code;
}

async function writeAtomically(file: string, text: string): Promise<void> {
  const temporary = `${file}.${process.pid}.tmp`;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(temporary, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  await rename(temporary, file);
}

/** The licence of every package that was bundled, and the notices in its code, which may be of code that it embeds. */
async function licenceNotices({ inputs }: esbuild.Metafile): Promise<string> {
  const read = (...file: string[]) => readFile(path.resolve(ROOT, ...file), "utf8");
  const bundled = Object.keys(inputs).filter((input) => input.includes("node_modules/"));
  const folders = new Set(bundled.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const licences = [...folders].sort().map(async (folder) => {
    const { name, version, license } = JSON.parse(await read(folder, "package.json"));
    const files = (await readdir(path.resolve(ROOT, folder))).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const texts = await Promise.all(files.map((file) => read(folder, file)));
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  const sources = await Promise.all(bundled.map((input) => read(input)));
  const comments = sources.flatMap((source) => source.match(/^\/\*[\s\S]*?\*\//gm) ?? []);
  const notices = new Set(comments.filter((comment) => comment.includes("Copyright")));
  return [...(await Promise.all(licences)), ...notices].join(`\n\n${"-".repeat(80)}\n\n`);
}

function emitDeclarations(out: string): void {
  const tsc = require.resolve("typescript/bin/tsc");
  const args = ["--project", "scripts/tsconfig.declarations.json", "--outDir", path.resolve(out, "dist/types")];
  execFileSync(process.execPath, [tsc, ...args], { cwd: ROOT, stdio: "inherit" });
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { out: { type: "string", default: ROOT }, release: { type: "boolean" } },
    allowPositionals: true,
  });
  const names = (positionals.length > 0 ? positionals : Object.keys(TARGETS)) as TargetName[];
  const unknown = names.find((name) => !(name in TARGETS));
  if (unknown) throw new Error(`There is no target "${unknown}". Choose from ${Object.keys(TARGETS).join(", ")}.`);
  if (values.release) {
    for (const name of names)
      await rm(path.resolve(values.out, TARGETS[name].folder), { recursive: true, force: true });
    emitDeclarations(values.out);
  }
  await Promise.all(names.map((name) => build(name, values.out)));
}

if (require.main === module) {
  main().catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
