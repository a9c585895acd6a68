import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { fillOnce } from "../../../sandbox/cache";
import { withoutForeignSettings } from "../../../sandbox/environment";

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
