import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { globSync } from "tinyglobby";
import { cacheFolder, fillOnce } from "../../sandbox/cache";
import { network } from "../engine/host/harness";
import { scenario, succeeded } from "../support/engine";
import { FIXTURES, gitUrl, install, manifest, PATH, run, scratch, tarball } from "./release";

const oldest = (name) => `${name}@${manifest.peerDependencies[name].replace("^", "")}`;

async function condaNode(name, spec) {
  const prefix = join(cacheFolder(), `node-${name}`);
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", spec];
  await fillOnce(prefix, () => run(scratch(), "micromamba", args));
  return { PATH: join(prefix, "bin") + delimiter + PATH };
}

async function newProject(name, packages, env) {
  const folder = join(scratch(), name);
  fs.mkdirSync(folder);
  fs.writeFileSync(join(folder, "package.json"), '{ "name": "infrastructure", "private": true }');
  await install(folder, [...packages, "typescript@5"], env);
  fs.cpSync(join(FIXTURES, "project"), folder, { recursive: true });
  return { folder, env };
}

/** TypeScript compiles to `require`, and the JavaScript program is an ES module. */
async function deploys(sandbox, { folder, env }, language) {
  const { subnetId } = await network(sandbox);
  const stack = await sandbox.stack({ program: join(folder, language), config: { subnetId } });
  const policyPack = join(folder, "node_modules/ec2-host/policies");
  const update = succeeded(await stack.up({ env, policyPack, skipPreview: true }));
  assert.match(update.output, /ec2-host@v\d/);
  assert.deepEqual(update.violations, []);
  assert.doesNotMatch(update.output, /warning/i);

  const { instanceId, volumeId } = await stack.outputs();
  const { Volumes } = await sandbox.aws("ec2", "describe_volumes", { VolumeIds: [volumeId] });
  assert.equal(Volumes[0].Attachments[0].InstanceId, instanceId);
  const asked = { InstanceId: instanceId, Attribute: "userData" };
  const userData = atob((await sandbox.aws("ec2", "describe_instance_attribute", asked)).UserData.Value);
  assert.match(userData, new RegExp(`#cloud-boothook.*shared by ${language}.*beside the ${language} program`, "s"));
  return stack;
}

async function runsTheCommand({ folder, env }, stack) {
  const command = (...args) => run(folder, join(folder, "node_modules/.bin/ec2-host"), args, env);
  assert.equal(await command("--version"), manifest.version);
  await command("check", "typescript/set up.sh");
  await assert.rejects(command("check", "tab.yaml"), { exitCode: 1, stdout: /tab\.yaml:3:1/ });
  assert.match(await command("render", "common.sh", "--var", "program=all"), /shared by all/);
  fs.writeFileSync(join(folder, "stack.json"), JSON.stringify(await stack.export()));
  assert.deepEqual(JSON.parse(await command("audit", "--format", "json", "stack.json")), []);
}

async function loadsBothWays({ folder, env }) {
  const script = `
    import { createRequire } from "node:module";
    import { policies } from "ec2-host/policies";
    const required = createRequire(import.meta.url)("ec2-host/policies");
    console.log(policies.length > 0 && policies === required.policies);`;
  fs.writeFileSync(join(folder, "load.mjs"), script);
  assert.equal(await run(folder, "node", ["load.mjs"], env), "true");
}

async function works(sandbox, project) {
  await runsTheCommand(project, await deploys(sandbox, project, "javascript"));
  await deploys(sandbox, project, "typescript");
  await loadsBothWays(project);
}

describe("an empty project can deploy a host, and run the pack and the command,", () => {
  scenario("from git, on the newest Node with the newest Pulumi SDK", async (sandbox) => {
    const packages = [`git+${await gitUrl()}`, "@pulumi/pulumi@latest"];
    const project = await newProject("from git", packages, await condaNode("newest", "nodejs"));
    await works(sandbox, project);

    const installed = globSync("**", { cwd: join(project.folder, "node_modules/ec2-host"), ignore: "node_modules" });
    assert.deepEqual(installed.sort(), (await tarball()).paths);
  });

  scenario("from the tarball, on Node 20 with the oldest SDKs that it admits", async (sandbox) => {
    // The first with long-term support. Its `require` cannot load an ES module.
    const env = await condaNode("20.9", "nodejs=20.9");
    const packages = [(await tarball()).file, oldest("@pulumi/pulumi"), oldest("@pulumi/aws")];
    await works(sandbox, await newProject("from tarball", packages, env));
  });
});
