// Real programs in other languages, which need a Pulumi with their language hosts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { hardware, network } from "../engine/host/harness";
import { failed, scenarioSince, succeeded } from "../support/engine";
import { FIXTURES, pluginFolder, scratch } from "./release";

/** Installing an SDK's dependencies needs the package registries, which the sandbox's proxy would refuse. */
function withRegistries({ env }) {
  const { HTTP_PROXY, HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS } = process.env;
  return { ...env, HTTP_PROXY, HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS };
}

async function deploysAndRenames(sandbox, language) {
  const folder = join(scratch(), language);
  fs.cpSync(join(FIXTURES, language), folder, { recursive: true });
  const pulumi = (...args) => execa("pulumi", args, { cwd: folder, env: withRegistries(sandbox), extendEnv: false });
  await pulumi("package", "add", await pluginFolder());
  await pulumi("install", "--no-plugins");

  const { subnetId } = await network(sandbox);
  const stack = await sandbox.stack({ program: folder, config: { subnetId, name: "db" } });
  succeeded(await stack.up());
  const before = await stack.outputs();
  const { Volumes } = await sandbox.aws("ec2", "describe_volumes", { VolumeIds: [before.volumeId] });
  assert.equal(Volumes[0].Attachments[0].InstanceId, before.instanceId);
  assert.deepEqual(succeeded(await stack.preview()).changes, []);

  await stack.setConfig("name", "main");
  failed(await stack.up({ skipPreview: true }), "host-renamed");
  await stack.setConfig("formerName", "db");
  assert.deepEqual(hardware(succeeded(await stack.up())), ["update main-instance", "update main-volume-data"]);
  assert.deepEqual(await stack.outputs(), before);
  failed(await stack.destroy({ skipPreview: true, args: ["--run-program"] }), /onDelete/);
}

describe("after pulumi package add", () => {
  for (const language of ["python", "yaml"]) {
    scenarioSince("3.217.0", `a ${language} program deploys a host, and renames it with aliases`, (sandbox) =>
      deploysAndRenames(sandbox, language),
    );
  }
});
