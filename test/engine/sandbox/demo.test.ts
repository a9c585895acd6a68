import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import execa from "execa";
import { scenario } from "../../support/engine";

const ROOT = join(__dirname, "../../..");

async function demo(env = {}) {
  const args = ["--require", "tsx/cjs", "sandbox/demo/main.ts"];
  const { exitCode, all } = await execa(process.execPath, args, { cwd: ROOT, env, all: true, reject: false });
  assert.equal(exitCode, 0, all);
  return all;
}

describe("the demo", () => {
  scenario("tells every story, and says that no machine boots", async () => {
    assert.match(await demo(), /No machine boots[\s\S]*\[7\/7\]/);
  });

  scenario("falls back to Pulumi's mocks, and says what to install", async () => {
    const empty = fs.mkdtempSync(join(os.tmpdir(), "empty-"));
    const output = await demo({ PATH: empty, EC2_HOST_CACHE: empty });
    assert.match(output, /Pulumi's mocks[\s\S]*aws:ec2\/instance:Instance web-instance[\s\S]*micromamba/);
    fs.rmSync(empty, { recursive: true });
  });
});
