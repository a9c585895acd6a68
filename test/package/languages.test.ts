// Real programs in other languages, which need a Pulumi with their language hosts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { hardware, network } from "../engine/host/harness";
import { codesOf, failed, scenarioSince, succeeded } from "../support/engine";
import { clonePlugin, FIXTURES, run, scratch } from "./release";

async function deploysAndRenames(sandbox, language) {
  const folder = join(scratch(), language);
  fs.cpSync(join(FIXTURES, language), folder, { recursive: true });
  // The sandbox lets nothing out, so what Pulumi installs is fetched first. It also builds the clone again.
  const plugin = await clonePlugin(`plugin for ${language}`);
  const wheels = [
    "pip",
    "download",
    "--quiet",
    "--dest=wheels",
    "pip",
    "setuptools",
    "wheel",
    "parver",
    "-rrequirements.txt",
  ];
  if (language === "python") await run(folder, "python3", ["-m", ...wheels]);
  const env = { ...sandbox.env, npm_config_offline: "true", PIP_NO_INDEX: "1", PIP_FIND_LINKS: "wheels" };
  await execa("pulumi", ["package", "add", plugin], { cwd: folder, env, extendEnv: false });

  const { subnetId } = await network(sandbox);
  const stack = await sandbox.stack({ program: folder, config: { subnetId } });
  succeeded(await stack.up());
  const before = await stack.outputs();
  const { Volumes } = await sandbox.aws("ec2", "describe_volumes", { VolumeIds: [before.volumeId] });
  assert.equal(Volumes[0].Attachments[0].InstanceId, before.instanceId);
  assert.deepEqual(succeeded(await stack.preview()).changes, []);

  const program = join(folder, language === "yaml" ? "Pulumi.yaml" : "__main__.py");
  const edit = (from, to) => fs.writeFileSync(program, fs.readFileSync(program, "utf8").replace(from, to));
  edit("first-name", "main");
  // Python's own SDK adds a traceback to the error of any component.
  assert.deepEqual(codesOf(await stack.up({ skipPreview: true })), ["host-renamed"]);
  edit("no-alias", "first-name");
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
