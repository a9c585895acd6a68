import assert from "node:assert/strict";
import { scenario, succeeded } from "../../support/engine";
import { FORMAT_1, packageAt } from "../../support/releases";
import { credentialsOf, GOOD_BOOT } from "../boot/played-instance";
import { changed } from "../boot/simulated-host";
import { argumentsIn } from "../host/harness";
import { DATA, database, errorOf, failsLate, release } from "./harness";

const HAND_OVER = ["agent StopInstances", "agent DetachVolume", "agent AttachVolume"];

describe("a hand-over", () => {
  scenario("launches, stops, detaches, attaches, associates and only then terminates", async (sandbox) => {
    const [kmsKeyId, rootKey] = await Promise.all(
      [1, 2].map(async () => (await sandbox.aws("kms", "create_key")).KeyMetadata.Arn),
    );
    const volumes = { data: { ...DATA, kmsKeyId, snapshotBeforeReplace: true } };
    const host = await database(sandbox, { volumes, rootVolume: { kmsKeyId: rootKey }, recoveryAlarm: {} });
    const { instanceId: old, volumeIds } = await host.boot();

    const preview = succeeded(await host.run("preview", release(2), { args: ["--diff"] }));
    assert.match(preview.output, new RegExp(`${old} serves while the new instance boots.\n.*volumes and Elastic IP`));
    assert.ok(preview.output.length < 10_000, `${preview.output.length} characters:\n${preview.output}`);

    const update = await host.up({}, async (say, { instance, settings }) => {
      assert.deepEqual(settings.handOver.keys, [kmsKeyId, rootKey].sort());
      assert.ok(!JSON.stringify(await host.statements(host.first.roleName)).includes("StopInstances"));
      instance.beforeStep = async () => assert.notEqual(await host.stateOf(old), "terminated");
      await say(GOOD_BOOT);
    });
    const own = (run) => changed(run).filter((change) => change.includes(" db-"));
    assert.deepEqual(own(succeeded(update)), own(preview));
    assert.deepEqual(await host.moves(), [
      ...["pulumi RunInstances", ...HAND_OVER, "agent AssociateAddress", "agent CreateSnapshot"],
      ...["pulumi AssociateAddress", "pulumi TerminateInstances"],
    ]);
    assert.match(update.output, new RegExp(`snap-\\w+ has ${volumeIds.data}`));
    await host.assertConverged();
    succeeded(await host.run("refresh"));
    await host.assertConverged();
    assert.deepEqual(changed(succeeded(await host.run("up"))), []);
  });

  scenario("gives rights to the new instance alone, and for the host's own things alone", async (sandbox) => {
    const [host, other] = [await database(sandbox), await database(sandbox)];
    const [{ instanceId: old, volumeIds }, theirs] = await Promise.all([host.boot(), other.boot()]);
    const update = await host.up(release(2), async (say, { instanceId, takeOver, settings }) => {
      assert.deepEqual(settings.handOver.keys, []);
      await takeOver();
      const attach = (VolumeId, InstanceId) => ["attach_volume", { VolumeId, InstanceId, Device: "/dev/sdz" }];
      const denied = [
        [old, "start_instances", { InstanceIds: [old] }],
        [old, ...attach(volumeIds.data, old)],
        [instanceId, "stop_instances", { InstanceIds: [theirs.instanceId] }],
        [instanceId, "terminate_instances", { InstanceIds: [old] }],
        [instanceId, ...attach(theirs.volumeIds.data, instanceId)],
        [instanceId, ...attach(volumeIds.data, theirs.instanceId)],
        [instanceId, "create_snapshot", { VolumeId: volumeIds.data }],
      ];
      for (const [caller, action, request] of denied) {
        const call = sandbox.awsAs(await credentialsOf(sandbox, caller), "ec2", action, { ...request, DryRun: true });
        await assert.rejects(call, { code: "UnauthorizedOperation" });
      }
      await say(GOOD_BOOT);
    });
    succeeded(update);
  });

  scenario("adds one volume and deletes another, with its last writes, in the same update", async (sandbox) => {
    const host = await database(sandbox, { volumes: { data: DATA, old: { sizeGiB: 1, onDelete: "snapshot" } } });
    await host.boot();
    const volumes = { data: DATA, logs: { sizeGiB: 1, mountPath: "/logs", onDelete: "delete" } };
    succeeded(await host.up({ ...release(2), volumes }));
    await host.assertConverged();
    assert.deepEqual((await host.moves()).slice(-2), ["pulumi TerminateInstances", "pulumi CreateSnapshot"]);
  });

  scenario("works from a host of format 1, in the update that upgrades it", async (sandbox) => {
    const host = await database(sandbox);
    host.package = await packageAt(FORMAT_1);
    const { instanceId: old } = await host.boot();
    host.package = "";
    assert.match(errorOf(await host.up(release(2), failsLate), "boot-failed"), /started again.*was not verified/);
    await host.assertServes(old);
    succeeded(await host.up(release(3)));
    await host.assertConverged();
  });

  scenario("works from an adopted instance, which has no agent and no role", async (sandbox) => {
    const { aws } = sandbox;
    const host = await database(sandbox);
    const { subnetId } = host.args;
    const Name = "/aws/service/debian/release/13/latest/amd64";
    const amiId = (await aws("ssm", "get_parameter", { Name })).Parameter.Value;
    const launch = { ImageId: amiId, InstanceType: "t3.small", SubnetId: subnetId, MinCount: 1, MaxCount: 1 };
    const [{ InstanceId }] = (await aws("ec2", "run_instances", launch)).Instances;
    await aws("ec2", "modify_instance_attribute", { InstanceId, DisableApiTermination: { Value: true } });
    const { VolumeId } = await aws("ec2", "create_volume", { AvailabilityZone: "us-east-1a", Size: 1 });
    await aws("ec2", "attach_volume", { VolumeId, InstanceId, Device: "/dev/sdf" });
    host.args = { subnetId, instanceType: "t3.small", amiId, agent: false, adoptInstanceId: InstanceId };
    succeeded(await host.run("up", argumentsIn((await host.run("preview")).output)));
    succeeded(await host.run("up", { adoptInstanceId: undefined, terminationProtection: false }));

    const managed = { agent: true, createRole: true, ...release(1) };
    assert.match(errorOf(await host.up(managed, failsLate), "boot-failed"), new RegExp(`${InstanceId} has all`));
    succeeded(await host.up(release(2)));
    const [volume] = (await aws("ec2", "describe_volumes", { VolumeIds: [VolumeId] })).Volumes;
    assert.deepEqual(await host.instances(), [volume.Attachments[0].InstanceId]);
    assert.equal(await host.stateOf(InstanceId), "terminated");
  });

  scenario("goes on without a deployer that was killed, and the next update finishes it", async (sandbox) => {
    const host = await database(sandbox);
    await host.boot();
    const killer = new AbortController();
    const agent = async (_, { instance, takeOver }) => {
      instance.beforeStep = async () => killer.abort();
      await takeOver();
      await instance.say(GOOD_BOOT, "done");
    };
    assert.equal((await host.up(release(2), agent, [], killer.signal)).code, 137);
    succeeded(await host.run("up"));
    assert.equal(await host.assertConverged(), [...host.played.keys()][1]);
  });
});
