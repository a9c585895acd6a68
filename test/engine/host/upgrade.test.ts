import assert from "node:assert/strict";
import { failed, scenario, succeeded, warningsOf } from "../../support/engine";
import { everyOption, thingsForEveryOption } from "../../support/every-option";
import { FORMAT_1, packageAt } from "../../support/releases";
import { argumentsIn, describe as describeStep, hardware, hostStack, script } from "./harness";

/** Each child that AWS has and whose name starts so, by its id. */
async function inventory({ stack }, prefix = "") {
  const { resources } = (await stack.export()).deployment;
  return resources
    .filter(({ custom, type, urn }) => custom && type.startsWith("aws:") && urn.includes(`::${prefix}`))
    .map(({ type, id }) => `${type} ${id}`)
    .sort();
}

async function deployedInFormat1(host, edit) {
  host.package = await packageAt(FORMAT_1);
  await host.up(edit);
  return host;
}

async function upgrade(host) {
  host.package = "";
  const before = host.outputs;
  const preview = succeeded(await host.run("preview"));
  const update = await host.up();
  assert.deepEqual(update.changes.map(describeStep).sort(), preview.changes.map(describeStep).sort());
  assert.deepEqual(host.outputs, before);
  await host.isSettled();
  return update;
}

describe("an upgrade from format 1", () => {
  scenario("with every option on replaces nothing, and the next preview is empty", async (sandbox) => {
    const host = await hostStack(sandbox, { agent: undefined });
    const { db, web } = everyOption(await thingsForEveryOption(sandbox, host));
    db.ingress.peer.securityGroupId = { $newGroup: { name: "peer", vpcId: host.vpcId } };
    db.role.policyArns.push({ $newPolicy: { name: "extra", policy: db.role.policies.read } });
    host.spec = { others: { web } };
    await deployedInFormat1(host, db);
    const before = await inventory(host);

    const update = await upgrade(host);
    // Each volume had a policy, and now one has them all.
    const merged = ["delete db-data-detach", "delete db-restored-detach", "delete db-theirs-detach"];
    assert.deepEqual(
      update.changes
        .filter(({ op }) => op !== "update")
        .map(describeStep)
        .sort(),
      merged,
    );
    // In format 1, a restored volume could share its backup tag with the one that it replaced.
    assert.deepEqual(hardware(update), ["update db-volume-restored"]);
    const after = await inventory(host);
    assert.deepEqual(
      after.filter((child) => !before.includes(child)),
      [],
    );
    assert.equal(after.length, before.length - merged.length);
    assert.equal(warningsOf(update), "");
    await host.refreshesClean();

    await host.refuses({ volumes: {} }, "volume-protected");
    // Newer engines delete the other host meanwhile, which nothing protects.
    const guarded = await inventory(host, "db-");
    failed(await host.run("destroy", {}, { skipPreview: true }), /onDelete/);
    assert.deepEqual(await inventory(host, "db-"), guarded);
    await host.up({ terminationProtection: false });
    const { publicIp, volumeIds } = host.outputs;
    assert.deepEqual(await host.change({ userData: [script("true")] }), ["replace db-instance"]);
    assert.deepEqual([host.outputs.publicIp, host.outputs.volumeIds], [publicIp, volumeIds]);
  });

  scenario("leaves a host whose key pair was removed then, and says so", async (sandbox) => {
    const host = await hostStack(sandbox);
    await sandbox.aws("ec2", "create_key_pair", { KeyName: host.vpcId });
    await deployedInFormat1(host, { keyName: host.vpcId });
    await host.up({ keyName: undefined });
    const update = await upgrade(host);
    assert.deepEqual(hardware(update), []);
    assert.match(warningsOf(update), new RegExp(`key pair ${host.vpcId}`));
  });

  scenario("goes through under Pulumi's protect option", async (sandbox) => {
    const volumes = { a: { sizeGiB: 1 }, b: { sizeGiB: 1 } };
    const host = await hostStack(sandbox, { agent: true, waitForBoot: false, volumes });
    host.spec = { opts: { protect: true } };
    (await deployedInFormat1(host)).package = "";
    assert.deepEqual(hardware(await host.up()), []);
    assert.deepEqual((await host.up()).changes.map(describeStep), ["delete db-b-detach"]);
    await host.isSettled();
  });

  scenario("goes through for a protected host whose user data a transform ignores", async (sandbox) => {
    const host = await hostStack(sandbox, { terminationProtection: true, userData: [script("echo 1")] });
    host.spec = { opts: { transformations: [{ $ignoring: ["userData"] }] } };
    await (await deployedInFormat1(host)).up({ userData: [script("echo 2")] });
    assert.deepEqual(hardware(await upgrade(host)), []);
  });

  scenario("leaves an adopted host as it is", async (sandbox) => {
    const host = await hostStack(sandbox);
    const ami = (await sandbox.aws("ssm", "get_parameter", { Name: "/aws/service/debian/release/13/latest/amd64" }))
      .Parameter.Value;
    const plain = { ami, instanceType: "t3.small", subnetId: host.subnetId, disableApiTermination: true };
    succeeded(await host.run("up", {}, { skipPreview: true, spec: { args: undefined, plain } }));
    const adopt = { adoptInstanceId: (await host.stack.outputs()).plainId, adoptResourceName: "plain" };
    host.package = await packageAt(FORMAT_1);
    const { output } = await host.run("preview", adopt);
    await host.up({ ...adopt, ...argumentsIn(output) });
    await host.up({ adoptInstanceId: undefined, adoptResourceName: undefined });
    assert.deepEqual(hardware(await upgrade(host)), []);
  });
});
