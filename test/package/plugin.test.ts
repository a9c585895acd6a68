import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateSync } from "node:zlib";
import { join as shellWords } from "shlex";
import { parse } from "yaml";
import { settingsHash } from "../../components/agent/protocol";
import { argumentsIn, network } from "../engine/host/harness";
import { scenario, succeeded } from "../support/engine";
import { FIXTURES, PATH, pluginFolder, ROOT, scratch } from "./release";

/** Starts the plugin as Pulumi's Node.js language host would, which the sandbox lacks. */
async function launcher() {
  const folder = await pluginFolder();
  const { runtime } = parse(fs.readFileSync(join(folder, "PulumiPlugin.yaml"), "utf8"));
  assert.deepEqual(runtime, { name: "nodejs", options: { typescript: false } });
  const runner = require.resolve("@pulumi/pulumi/cmd/run-plugin", { paths: [folder] });
  const bin = fs.mkdtempSync(join(scratch(), "bin"));
  const command = shellWords([join(ROOT, "sandbox/bin/tether"), "node", runner, folder]);
  fs.writeFileSync(join(bin, "pulumi-resource-ec2-host"), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  return { PATH: bin + delimiter + PATH };
}

async function remoteStack(sandbox) {
  const env = await launcher();
  const stack = await sandbox.stack({ program: join(FIXTURES, "remote") });
  const given = (hosts, options) => ({ ...options, env: { ...env, HOSTS: JSON.stringify(hosts) } });
  return {
    ...(await network(sandbox)),
    stack,
    preview: (hosts, options = {}) => stack.preview(given(hosts, options)),
    up: (hosts, options = {}) => stack.up(given(hosts, { skipPreview: true, ...options })),
  };
}

const changes = (run) => run.changes.map(({ op, name }) => `${op} ${name}`);

function assertCleanFailure(run, message) {
  assert.notEqual(run.code, 0, run.output);
  const errors = run.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  assert.equal(errors.filter((text) => message.test(text)).length, 1, run.output);
  assert.doesNotMatch(run.output, /\bat .*:\d+:\d+/);
}

/** Waits for the stack's host to be given its settings. The result answers in the agent's place. */
async function agentOf(sandbox, stack, running) {
  let ended: { output: string } | undefined;
  running.then((run) => (ended = run));
  for (;;) {
    const [call] = await sandbox.calls({ stack: stack.name, action: "CreateDocument" });
    if (call) {
      const { Name, Content } = call.params;
      const report = { settings: settingsHash(Content), attempt: 0, waitingFor: [], problems: [], warnings: [] };
      return (boot, lines = []) => {
        const Value = deflateSync(JSON.stringify({ ...report, boot, lines, lineCount: lines.length })).toString(
          "base64",
        );
        return sandbox.aws("ssm", "put_parameter", { Name, Value, Type: "String", Overwrite: true });
      };
    }
    assert.ok(!ended, ended?.output);
    await sleep(250);
  }
}

describe("the plugin for other languages", () => {
  scenario("gives the engine a schema that describes every argument and output", async (sandbox) => {
    const env = await launcher();
    const stack = await sandbox.stack({ program: join(FIXTURES, "remote") });
    const schema = JSON.parse(
      succeeded(
        await stack.run(["package", "get-schema", join(env.PATH.split(delimiter)[0], "pulumi-resource-ec2-host")], {
          env,
        }),
      ).stdout,
    );
    const { inputProperties, requiredInputs, properties, required } = schema.resources["ec2-host:index:Ec2Host"];
    assert.deepEqual(requiredInputs.sort(), ["instanceType", "subnetId"]);
    assert.deepEqual(required.sort(), Object.keys(properties).sort());
    assert.equal(inputProperties.volumes.additionalProperties.$ref, "#/types/ec2-host:index:Volume");

    const declared = (file, pattern) => fs.readFileSync(join(ROOT, "components", file), "utf8").matchAll(pattern);
    const names = (text) => Array.from(text.matchAll(/^ {2}readonly (\w+)/gm), ([, name]) => name).sort();
    const [[outputs]] = declared("ec2-host.ts", /^export class.*/gms);
    assert.deepEqual(Object.keys(properties).sort(), names(outputs));
    for (const [body, name] of declared("args.ts", /^export interface (\w+)Args \{.*?^\}/gms)) {
      const found = name === "Ec2Host" ? inputProperties : schema.types[`ec2-host:index:${name}`].properties;
      assert.deepEqual(Object.keys(found).sort(), names(body));
    }

    const all = [inputProperties, properties, ...Object.values(schema.types).map((type) => type.properties)];
    const lacking = all.flatMap(Object.entries).filter(([, { description, plain }]) => !description || plain);
    assert.deepEqual(lacking, []);
  });

  scenario("takes unknowns, Outputs, secrets and the program's files", async (sandbox) => {
    const { stack, vpcId, preview, up } = await remoteStack(sandbox);
    const subnetId = { $newSubnet: { vpcId, cidrBlock: "10.0.9.0/24", availabilityZone: "us-east-1b" } };
    const otherVpc = { $newVpc: { cidrBlock: "10.9.0.0/24" } };
    const db = {
      subnetId,
      instanceType: "t4g.small",
      userData: [{ file: "set up.sh", vars: { network: otherVpc } }, { config: { packages: ["git"] } }],
      secrets: { password: { $secret: "hunter2" } },
      volumes: { data: { sizeGiB: 10, mountPath: "/srv/data", tags: { subnet: subnetId } } },
      waitForBoot: false,
    };
    const planned = succeeded(await preview({ db }));
    const done = succeeded(await up({ db }));
    assert.deepEqual(changes(planned).sort(), changes(done).sort());

    const { instanceId, volumeIds } = (await stack.outputs()).db;
    const { Volumes } = await sandbox.aws("ec2", "describe_volumes", { VolumeIds: [volumeIds.data] });
    assert.equal(Volumes[0].Attachments[0].InstanceId, instanceId);
    const asked = { InstanceId: instanceId, Attribute: "userData" };
    const { UserData } = await sandbox.aws("ec2", "describe_instance_attribute", asked);
    assert.match(atob(UserData.Value), /beside the program, in vpc-\w+/);

    const state = await stack.export();
    assert.doesNotMatch(JSON.stringify(state) + planned.output + done.output, /hunter2/);
    assert.match(JSON.stringify(await stack.export({ showSecrets: true })), /hunter2/);
    const instance = state.deployment.resources.find(({ urn }) => urn.endsWith("::db-instance"));
    assert.ok(instance.dependencies.some((urn) => urn.endsWith("::vpc")));
    assert.deepEqual(changes(succeeded(await preview({ db }))), []);
  });

  scenario("gives the host the program's provider", async (sandbox) => {
    const { stack, up } = await remoteStack(sandbox);
    const region = "eu-west-1";
    const { Vpc } = await sandbox.aws("ec2", "create_vpc", { CidrBlock: "10.0.0.0/16" }, region);
    const { Subnet } = await sandbox.aws(
      "ec2",
      "create_subnet",
      { VpcId: Vpc.VpcId, CidrBlock: "10.0.1.0/24" },
      region,
    );
    const subnetId = Subnet.SubnetId;
    const options = { providers: [{ $provider: { region } }] };
    const host = { subnetId, instanceType: "t3.small", agent: false, options };
    succeeded(await up({ db: host }));
    const { db } = await stack.outputs();
    const { Reservations } = await sandbox.aws("ec2", "describe_instances", { InstanceIds: [db.instanceId] }, region);
    assert.equal(Reservations[0].Instances[0].SubnetId, subnetId);
  });

  scenario("adopts an instance that the stack already has", async (sandbox) => {
    const { stack, subnetId, up } = await remoteStack(sandbox);
    const Name = "/aws/service/debian/release/13/latest/amd64";
    const ami = (await sandbox.aws("ssm", "get_parameter", { Name })).Parameter.Value;
    const machine = { subnetId, instanceType: "m5.large" };
    succeeded(await up({ plain: { ...machine, ami, disableApiTermination: true } }));
    const adoptInstanceId = (await stack.outputs()).plain;

    const db = { ...machine, agent: false, adoptInstanceId, adoptResourceName: "plain" };
    const { output } = await up({ db });
    const pasted = argumentsIn(output);
    const adopted = succeeded(await up({ db: { ...db, ...pasted } }));
    assert.doesNotMatch(changes(adopted).join(), /(create|replace|delete) (db-instance|plain)/);
    assert.equal((await stack.outputs()).db.instanceId, adoptInstanceId);
  });

  scenario("takes the properties of the manual's YAML program", async (sandbox) => {
    const { subnetId, preview } = await remoteStack(sandbox);
    const [, sample] = /```yaml\n(.*?)```/s.exec(fs.readFileSync(join(ROOT, "docs/languages.md"), "utf8"));
    const { properties } = parse(sample.replace("${subnetId}", subnetId)).resources.db;
    assert.ok(changes(succeeded(await preview({ db: properties }))).includes("create db-instance"));
  });

  scenario("refuses bad arguments in plain words, before it makes anything", async (sandbox) => {
    const { subnetId, up } = await remoteStack(sandbox);
    const userData = [{ file: "tab.yaml" }, { content: "#!/bin/sh\ntrue", env: { TOKEN: { $secret: "hunter2" } } }];
    const run = await up({ db: { subnetId, instanceType: "t3.small", userData } });
    assertCleanFailure(run, /Ec2Host "db" has 2 problems:.*userData\[1\] .*\[secret-in-user-data\].*tab\.yaml:3:1/s);
    assert.doesNotMatch(run.output, /hunter2/);
    assert.deepEqual(
      changes(run).filter((change) => change !== "create db"),
      [],
    );
  });

  scenario("prints the boot, and holds back outputs and dependents until it has ended well", async (sandbox) => {
    const { stack, subnetId, up } = await remoteStack(sandbox);
    let output = "";
    const running = up({ db: { subnetId, instanceType: "t3.small" } }, { onOutput: (text) => (output += text) });
    const report = await agentOf(sandbox, stack, running);
    await report(null, ["still installing"]);
    await Promise.race([
      running,
      (async () => {
        while (!output.includes("still installing")) await sleep(250);
      })(),
    ]);
    await sleep(1000);
    assert.match(output, /still installing/);
    assert.doesNotMatch(output, /after-db|uses-db/);

    await report({ failures: [], outputs: { answer: "42" } });
    assert.match(changes(succeeded(await running)).join(), /(create (after|uses)-db,?){2}/);
    assert.deepEqual((await stack.outputs()).db.bootOutputs, { answer: "42" });
  });

  scenario("fails a bad boot in plain words, and makes no dependent", async (sandbox) => {
    const { stack, subnetId, up } = await remoteStack(sandbox);
    const running = up({ db: { subnetId, instanceType: "t3.small" } });
    const report = await agentOf(sandbox, stack, running);
    await report({ failures: [{ part: "runcmd", what: "exited with code 3", lines: [] }], outputs: {} });
    const run = await running;
    assertCleanFailure(run, /runcmd exited with code 3.*\[boot-failed\]/s);
    assert.doesNotMatch(changes(run).join(), /after-db|uses-db/);
  });

  scenario("fails when AWS refuses a child, and makes no dependent", async (sandbox) => {
    const { stack, subnetId, up } = await remoteStack(sandbox);
    await sandbox.faults.fail({ action: "RunInstances", stack: stack.name, code: "VcpuLimitExceeded" });
    const run = await up({ db: { subnetId, instanceType: "t3.small" } });
    assertCleanFailure(run, /VcpuLimitExceeded/);
    assert.doesNotMatch(changes(run).join(), /after-db|uses-db/);
  });
});
