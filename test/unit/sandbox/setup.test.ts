import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { fillOnce } from "../../../sandbox/cache";
import { withoutForeignSettings } from "../../../sandbox/environment";
import { writeProject } from "../../../sandbox/project";

describe("setting up the sandbox", () => {
  let root: string;
  beforeEach(() => {
    root = fs.mkdtempSync(join(os.tmpdir(), "cache-"));
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  it("drops every setting that could lead to a real account or state", () => {
    const foreign = ["AWS_PROFILE", "AWS_ENDPOINT_URL_EC2", "PULUMI_ACCESS_TOKEN", "https_proxy", "VAULT_ADDR"];
    const env = { ...Object.fromEntries(foreign.map((name) => [name, "x"])), PATH: "/bin" };
    assert.deepEqual(withoutForeignSettings(env), { PATH: "/bin" });
  });

  it("keeps a project's runtime, packages and plugins, wherever their paths start", () => {
    const program = join(fs.realpathSync(root), "program");
    const project = (base: string) => ({
      name: "mine",
      runtime: { name: "python", options: { virtualenv: `${base}/venv` } },
      packages: { near: `${base}/near`, full: { source: `${base}/full` }, far: "example.com/far@v1.0.0" },
      plugins: { providers: [{ name: "own", path: `${base}/bin` }] },
    });
    fs.mkdirSync(program);
    fs.writeFileSync(join(program, "Pulumi.yaml"), stringify(project(".")));
    const standIn = { name: "aws", path: "/stand-ins" };
    writeProject(fs.realpathSync(root), program, undefined, { providers: [standIn] });
    const expected = { ...project(program), main: "program" };
    expected.plugins.providers.push(standIn);
    assert.deepEqual(parse(fs.readFileSync(join(root, "Pulumi.yaml"), "utf8")), expected);
  });

  it("installs once when several ask at the same time", async () => {
    const folder = join(root, "tools");
    let fills = 0;
    const fill = () => fs.promises.mkdir(folder).then(() => fills++);
    await Promise.all([1, 2, 3].map(() => fillOnce(folder, fill)));
    assert.equal(fills, 1);
  });

  it("starts again after an installer that was killed", async () => {
    const folder = join(root, "tools");
    fs.mkdirSync(join(folder, "half-done"), { recursive: true });
    fs.symlinkSync(String(spawnSync(process.execPath, ["--version"]).pid), `${folder}.lock`);
    await fillOnce(folder, () => fs.promises.mkdir(folder));
    assert.deepEqual(fs.readdirSync(folder), [".complete"]);
  });
});
