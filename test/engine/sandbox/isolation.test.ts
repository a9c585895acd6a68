import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import execa from "execa";
import { scenario, succeeded } from "../../support/engine";
import { declared } from "./declared";

/** The live processes whose environment has this text. */
async function processesWith(text) {
  const { stdout } = await execa("ps", ["axeww", "-o", "pid=,command="], { maxBuffer: 1e9 });
  return stdout.split("\n").filter((line) => line.includes(text));
}

async function allEnd(text) {
  for (let tries = 0; tries < 60 && (await processesWith(text)).length > 0; tries++) await sleep(500);
  assert.deepEqual(await processesWith(text), []);
}

describe("the sandbox", () => {
  scenario("runs TypeScript with configuration, and writes nothing beside the program", async (sandbox) => {
    const before = fs.readdirSync(join(__dirname, "fixtures"));
    const stack = await sandbox.stack({ program: join(__dirname, "fixtures", "typed.ts"), config: { word: "it's é" } });
    await stack.setConfig("password", "--hush", { secret: true });
    assert.doesNotMatch(succeeded(await stack.up({ skipPreview: true })).output, /hush/);
    assert.deepEqual(await stack.outputs(), { word: "it's é", password: "--hush" });
    assert.deepEqual(fs.readdirSync(join(__dirname, "fixtures")), before);
  });

  scenario("leaves no process behind a killed engine, and the stack can go on", async (sandbox) => {
    const { run, up, stack } = await declared(sandbox);
    const spec = { logs: ["cloudwatch.LogGroup"] };
    const fault = await sandbox.faults.throttle({ action: "CreateLogGroup", stack: stack.name, times: 99 });
    const killer = new AbortController();
    const running = run("up", spec, { signal: killer.signal });
    while ((await sandbox.calls({ stack: stack.name, action: "CreateLogGroup" })).length === 0) await sleep(250);
    assert.ok((await processesWith(stack.folder)).length >= 3);
    killer.abort();
    assert.equal((await running).code, 137);
    await allEnd(stack.folder);
    await fault.clear();
    await up(spec);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    scenario(`ignores the user's settings, and ends with its owner on ${signal}`, async () => {
      const home = fs.mkdtempSync(join(os.tmpdir(), "home-"));
      const mine = { PULUMI_HOME: home, PULUMI_BACKEND_URL: `file://${home}`, AWS_PROFILE: "production" };
      const owner = spawn(process.execPath, ["--require", "tsx/cjs", join(__dirname, "fixtures", "owner.ts")], {
        env: { ...process.env, ...mine, OWNER: home },
        stdio: ["ignore", "pipe", "inherit"],
      });
      const folder = String((await once(owner.stdout, "data"))[0]).trim();
      assert.ok((await processesWith(`OWNER=${home}`)).length >= 4);
      owner.kill(signal);
      await allEnd(`OWNER=${home}`);
      assert.deepEqual(fs.readdirSync(home), []);
      assert.equal(fs.existsSync(folder), signal === "SIGKILL");
      for (const left of [home, folder]) fs.rmSync(left, { recursive: true, force: true });
    });
  }

  scenario("is every client's proxy, and passes nothing on", async ({ env, endpoint }) => {
    const { hostname, port, host } = new URL(env.HTTPS_PROXY);
    assert.equal(hostname, "127.0.0.1");
    const [reply] = await once(http.get({ hostname, port, path: `${endpoint}/` }), "response");
    const [tunnel, socket] = await once(
      http.request({ hostname, port, method: "CONNECT", path: host }).end(),
      "connect",
    );
    socket.destroy();
    assert.deepEqual([reply.resume().statusCode, tunnel.statusCode], [403, 403]);
  });
});
