import assert from "node:assert/strict";
import { join } from "node:path";
import { split } from "shlex";
import { failed, scenario, scenarioSince, succeeded, warningsOf } from "../../support/engine";
import { MANAGED_POLICY } from "../../support/every-option";
import { hardware, hostStack, script } from "./harness";

const POLICY = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "s3:Get*", Resource: "*" }],
});

describe("a host that Pulumi would take for a new one", () => {
  scenario("is refused after a rename, with the alias that keeps it", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1, onDelete: "retain" } } });
    await host.up();
    const before = host.outputs;
    host.spec = { name: "main" };
    const aliases = JSON.parse(/aliases: (.*)/.exec(await host.refuses({}, "host-renamed"))[1]);
    host.spec = { name: "main", opts: { aliases } };
    assert.deepEqual(hardware(await host.up()), ["update main-instance", "update main-volume-data"]);
    assert.deepEqual(host.outputs, before);

    // Another host with the same volumes is no rename.
    host.spec = { name: "main", others: { second: host.args } };
    assert.deepEqual(hardware(await host.up()), ["create second-instance", "create second-volume-data"]);
  });

  scenario("is refused if its volume's key changes too, and the alias then keeps the volume", async (sandbox) => {
    const data = { sizeGiB: 1, onDelete: "retain" };
    const host = await hostStack(sandbox, { volumes: { data } });
    await host.up();
    const before = host.outputs;
    host.spec = { name: "main" };
    failed(await host.run("preview", { volumes: { pg: data } }), "host-renamed");
    const edit = { volumes: { pg: { ...data, previousKey: "data" } } };
    const aliases = JSON.parse(/aliases: (.*)/.exec(await host.refuses(edit, "host-renamed"))[1]);
    host.spec = { name: "main", opts: { aliases } };
    await host.up(edit);
    assert.deepEqual(host.outputs, { ...before, volumeIds: { pg: before.volumeIds.data } });
  });

  scenario("keeps its children under a parent's alias, after an update that was refused", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
    host.spec = { name: "old-db", opts: { parent: { $component: { name: "old" } } } };
    await host.up();
    const before = host.outputs;
    const parent = { $component: { name: "new", opts: { aliases: [{ name: "old" }] } } };
    host.spec = { name: "new-db", opts: { parent } };
    failed(await host.run("up", { instanceTyp: "t3.small" }, { skipPreview: true }), "unknown-argument");
    await host.up();
    assert.deepEqual(host.outputs, before);
    await host.isSettled();
  });

  scenario("is not a new host that an old one depends on", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
    await host.up();
    host.spec = { opts: { dependsOn: [{ $host: { name: "primary", args: host.args } }] } };
    assert.deepEqual(await host.change(), ["create primary-instance", "create primary-volume-data"]);
  });

  scenario("is refused after a rename under termination protection", async (sandbox) => {
    const host = await hostStack(sandbox, { terminationProtection: true });
    await host.up();
    host.spec = { name: "main" };
    assert.deepEqual(hardware(failed(await host.run("up", {}, { skipPreview: true }), "host-renamed")), []);
    host.spec = {};
    assert.deepEqual(hardware(await host.up()), []);
  });

  scenario("is refused if another provider would replace it, and carries on when that is undone", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { z: { sizeGiB: 1 } } });
    await host.up();
    await host.up({ volumes: { a: { sizeGiB: 1, onDelete: "retain" }, z: { sizeGiB: 1 } } });
    const [before, devices] = [host.outputs, await host.devices()];
    host.spec = { opts: { provider: { $provider: { region: "us-east-1" } } } };
    const run = await host.run("up", {}, { skipPreview: true });
    // Newer engines see that the two providers are alike.
    if (run.code !== 0) failed(await host.run("up", {}, { skipPreview: true }), "provider-changed");
    assert.deepEqual(hardware(run), []);
    host.spec = {};
    assert.deepEqual(hardware(await host.up()), []);
    assert.deepEqual([host.outputs, await host.devices()], [before, devices]);
    await host.isSettled();
    await host.refuses({ volumes: {} }, "volume-protected");
  });
});

describe("the engine's options", () => {
  scenario("a plan holds for rules and policies whose values the same update creates", async (sandbox) => {
    const host = await hostStack(sandbox, { agent: true, waitForBoot: false });
    const group = (name) => ({ port: 5432, securityGroupId: { $newGroup: { name, vpcId: host.vpcId } } });
    const policy = (name) => ({ $newPolicy: { name, policy: POLICY } });
    const plan = join(host.stack.folder, "plan.json");
    const upWithPlan = async (edit) => {
      const env = { PULUMI_EXPERIMENTAL: "true" };
      succeeded(await host.run("preview", edit, { env, args: [`--save-plan=${plan}`] }));
      return host.up(edit, { env, args: [`--plan=${plan}`] });
    };
    await upWithPlan({
      ingress: { app: group("app"), net: { port: { $later: 22 }, cidr: { $later: "fd00::/8" } } },
      role: { policyArns: [policy("one"), policy("two"), MANAGED_POLICY] },
      volumes: { data: { sizeGiB: 1, backups: { everyHours: 6, keep: 2 } } },
    });
    await upWithPlan({ ingress: { ...host.args.ingress, admin: group("admin") }, userData: [script("true")] });

    const { app, ...others } = host.args.ingress;
    const reordered = await host.up({
      ingress: { ...others, web: app },
      role: { policyArns: host.args.role.policyArns.toReversed() },
    });
    assert.deepEqual(
      reordered.changes.map(({ op, diffs }) => [op, diffs]),
      [["update", ["description"]]],
    );
  });

  scenarioSince(
    "3.146.0",
    "names with no random part are refused before harm, with the settings that mend it",
    async (sandbox) => {
      const host = await hostStack(sandbox, { createRole: false });
      succeeded(await host.stack.run(["config", "set", "--path", "pulumi:autonaming.mode", "verbatim"]));
      assert.match(warningsOf(await host.up()), /pulumi:autonaming/);
      const edit = { userData: [script("true")] };
      const output = await host.refuses(edit, "autonaming");
      for (const [, command] of output.matchAll(/^ +pulumi (config set .*)/gm))
        succeeded(await host.stack.run(split(command)));
      const update = await host.up(edit);
      const steps = update.steps.filter(({ name, op }) => name === "db-instance" && op !== "replace");
      assert.deepEqual(
        [steps.map(({ op }) => op), warningsOf(update)],
        [["create-replacement", "delete-replaced"], ""],
      );
    },
  );

  scenarioSince("3.158.0", "records are deleted even if the host is to be retained", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
    host.spec = { opts: { protect: true, retainOnDelete: true } };
    await host.up();
    const { resources } = (await host.stack.export()).deployment;
    const options = (name) =>
      resources.filter(({ urn }) => urn.endsWith(name)).map((each) => [each.protect, each.retainOnDelete]);
    assert.deepEqual([options("db-instance"), options("db-record-data")], [[[true, true]], [[undefined, undefined]]]);
  });

  scenarioSince(
    "3.160.0",
    "with --run-program, a refresh survives a resize and a destroy goes by the last update",
    async (sandbox) => {
      const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
      await host.up();
      const before = host.outputs;
      await sandbox.aws("ec2", "modify_volume", { VolumeId: before.volumeIds.data, Size: 5 });
      const args = ["--run-program"];
      succeeded(await host.run("refresh", {}, { args, skipPreview: false }));
      assert.deepEqual(await host.stack.outputs(), before);
      await host.refuses({}, "volume-shrink");

      // The engine would take the lifted protection from the program, and no final snapshot from the state.
      const edit = { volumes: { data: { sizeGiB: 5, onDelete: "snapshot" } } };
      failed(await host.run("destroy", edit, { args, skipPreview: true }), /onDelete/);
      assert.equal((await host.instance()).State.Name, "running");
      await host.up(edit);
      succeeded(await host.run("destroy", {}, { args }));
      const Filters = [{ Name: "volume-id", Values: [before.volumeIds.data] }];
      assert.equal((await sandbox.aws("ec2", "describe_snapshots", { Filters })).Snapshots.length, 1);
    },
  );
});
