import assert from "node:assert/strict";
import * as esbuild from "esbuild";
import { devDependencies } from "../../../package.json";
import { patchFor } from "../../../scripts/build";

describe("a build plugin that patches a dependency", () => {
  const patch = patchFor("some-package", "skip-heavy", (plugin, matched) => {
    plugin.onResolve({ filter: /^heavy$/ }, () => matched({ external: true }));
  });
  const bundle = (contents: string) =>
    esbuild.build({ stdin: { contents }, bundle: true, write: false, logLevel: "silent", plugins: [patch] });

  it("fails each build in which it matches nothing, and names the dependency", async () => {
    await bundle('import "heavy";');
    await assert.rejects(bundle("export {};"), /skip-heavy.*some-package/);
  });

  it("stays quiet in a build that fails for another reason", async () => {
    await assert.rejects(bundle("import {"), (error: Error) => !error.message.includes("skip-heavy"));
  });

  it("has its dependency pinned", () => {
    const patched = Object.entries(devDependencies).filter(([name]) => /^@pulumi\/policy$|^@secretlint\//.test(name));
    for (const [name, version] of patched) assert.match(version, /^\d+\.\d+\.\d+$/, name);
  });
});
