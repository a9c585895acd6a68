import assert from "node:assert/strict";
import fs from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
import { manifest, pluginFolder, ROOT, run, scratch, tarball } from "./release";

const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];
const IMPORT = /(?:\brequire(?:\.resolve)?\(|^(?:import|export) .* from )"([^"]+)"/gm;
const importsOf = (text) => Array.from(text.matchAll(IMPORT), ([, specifier]) => specifier);

/** Files that are read rather than imported. */
const DATA = [
  /^(LICENSE|README\.md|PulumiPlugin\.yaml)$/,
  /^agent\/(loader\.py|unpack\.py|__main__\.py|ec2_host\/[\w@-]+\.(py|sh|service))$/,
  /^dist\/schema\.json$/,
  /^policies\/(package\.json|PulumiPolicy\.yaml)$/,
  /dist\/\w+-third-party-notices\.txt$/,
];

describe("the tarball", function () {
  this.timeout(20 * 60_000);
  let file: string;
  let texts: Map<string, string>;

  before(async () => {
    const [packed, folder] = await Promise.all([tarball(), pluginFolder()]);
    file = packed.file;
    texts = new Map(packed.paths.map((path) => [path, fs.readFileSync(join(folder, path), "utf8")]));
  });

  /** Follows the imports from each entry point. */
  function reach() {
    const exported = Object.values(manifest.exports).flatMap((to) => (typeof to === "string" ? to : Object.values(to)));
    const pack = `policies/${JSON.parse(texts.get("policies/package.json")).main}`;
    const files = new Set([manifest.main, ...Object.values(manifest.bin), ...exported, pack].map(posix.normalize));
    const packages = new Set();
    for (const path of files) {
      assert.ok(texts.has(path), `${path} is missing`);
      for (const specifier of importsOf(texts.get(path)).filter((name) => !isBuiltin(name))) {
        const target =
          posix.join(path, "..", specifier.replace(/\.js$/, "")) + (path.endsWith(".ts") ? ".d.ts" : ".js");
        if (!specifier.startsWith(".")) packages.add(packageOf(specifier));
        else if (texts.has(target)) files.add(target);
      }
    }
    return { files, packages };
  }

  it("passes publint", () => run(ROOT, join(ROOT, "node_modules/.bin/publint"), ["run", file, "--strict"]));

  it("passes are-the-types-wrong", () => run(ROOT, join(ROOT, "node_modules/.bin/attw"), [file]));

  it("survives the `prepare` that Pulumi's install of a plugin folder runs", async () => {
    await run(scratch(), "tar", ["-xzf", file]);
    const unpacked = join(scratch(), "package");
    await run(unpacked, "npm", ["run", "prepare"]);
    assert.ok(fs.existsSync(join(unpacked, manifest.main)));
  });

  it("holds no file that nothing uses", () => {
    const { files } = reach();
    const unused = [...texts.keys()].filter((path) => !files.has(path) && !DATA.some((data) => data.test(path)));
    assert.deepEqual(unused, []);
  });

  it("holds all of the agent", () => {
    const sources = fs.readdirSync(join(ROOT, "agent/ec2_host")).filter((name) => name !== "__pycache__");
    assert.deepEqual(
      sources.filter((name) => !texts.has(`agent/ec2_host/${name}`)),
      [],
    );
  });

  it("depends on what it imports, and on nothing else", () => {
    const needed = [manifest.name, ...Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })];
    const required = needed.filter((name) => !manifest.peerDependenciesMeta[name]?.optional);
    assert.deepEqual([...reach().packages].sort(), required.sort());
  });

  it("pins the packages whose output becomes user data", () => {
    for (const name of ["fflate", "shlex"]) assert.match(manifest.dependencies[name], /^\d+\.\d+\.\d+$/);
  });

  it("names no folder of the machine that built it, and the lock no registry", async () => {
    const folder = await pluginFolder();
    const naming = [...texts].filter(([, text]) => text.includes(folder)).map(([path]) => path);
    assert.deepEqual(naming, []);
    assert.doesNotMatch(fs.readFileSync(join(ROOT, "package-lock.json"), "utf8"), /"(resolved|link)":/);
  });
});
