import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { failed, scenario, succeeded, warningsOf } from "../../support/engine";
import { describe as describeStep, hardware, hostStack, script } from "./harness";

const newKey = async ({ aws }) => (await aws("kms", "create_key")).KeyMetadata.Arn;
const snapshotsOf = async ({ aws }, id) =>
  (await aws("ec2", "describe_snapshots", { Filters: [{ Name: "volume-id", Values: [id] }] })).Snapshots;

describe("volumes through the engine", () => {
  scenario("growing one is one update in place, a refresh is clean, and destroy is stopped", async (sandbox) => {
    const kmsKeyId = await newKey(sandbox);
    const volumes = (sizeGiB) => ({
      "/dev/sdl": { type: "standard", sizeGiB: 50, kmsKeyId },
      xvdf: { type: "gp2", sizeGiB, kmsKeyId },
    });
    const host = await hostStack(sandbox, { volumes: volumes(200) });
    await host.up();
    const before = host.outputs;
    assert.deepEqual(await host.devices(), before.volumeIds);

    const preview = succeeded(await host.run("preview", { volumes: volumes(300) }));
    const update = await host.up({ volumes: volumes(300) });
    for (const { changes } of [preview, update]) assert.deepEqual(changes.map(describeStep), ["update db-volume-xvdf"]);
    assert.deepEqual(host.outputs, before);
    const { Size, KmsKeyId, Encrypted } = await host.volume("xvdf");
    assert.deepEqual([Size, KmsKeyId, Encrypted], [300, kmsKeyId, true]);
    await host.refreshesClean();

    const count = async () =>
      (await host.stack.export()).deployment.resources.filter(({ urn }) => urn.includes("Ec2Host")).length;
    const resources = await count();
    for (const skipPreview of [false, true]) {
      const destroy = await host.run("destroy", {}, { skipPreview });
      assert.notEqual(destroy.code, 0);
      assert.match(destroy.output, /onDelete, aliases.* cannot be deleted/);
      assert.equal(await count(), resources);
    }
    assert.equal((await host.instance()).State.Name, "running");
  });

  scenario("whatever would lose a protected volume is refused, after a rename too", async (sandbox) => {
    const data = { sizeGiB: 20 };
    const host = await hostStack(sandbox, { volumes: { data } });
    await host.up();
    await host.refuses({ volumes: { data: { sizeGiB: 10 } } }, "volume-shrink", /\b20 GiB/);
    await host.refuses({ volumes: { renamed: data } }, "volume-renamed");
    await host.refuses({ subnetId: host.otherZone }, "blank-volume", /us-east-1b/);
    const rekeyed = { ...data, kmsKeyId: await newKey(sandbox), onDelete: "delete" };
    await host.refuses({ volumes: { data: rekeyed } }, "blank-volume", /kmsKeyId/);

    const before = host.outputs;
    host.spec = { name: "db-renamed", opts: { aliases: [{ name: "db" }] } };
    await host.up();
    assert.deepEqual(host.outputs, before);
    host.spec = { name: "db-renamed" };
    await host.refuses({ volumes: {} }, "volume-protected");
  });

  scenario("previousKey keeps a volume, its device and its backups under a new key", async (sandbox) => {
    const data = { sizeGiB: 5, mountPath: "/data", onDelete: "retain", backups: { everyHours: 6, keep: 2 } };
    const host = await hostStack(sandbox, { agent: true, waitForBoot: false, volumes: { data } });
    await host.up();
    const id = host.outputs.volumeIds.data;
    await host.refuses({ volumes: { pg: data } }, "volume-renamed", /volumes\.pg\.previousKey to "data"/);
    const { changes } = await host.up({ volumes: { pg: { ...data, previousKey: "data" } } }, { skipPreview: false });
    assert.deepEqual(changes.filter(({ op }) => op !== "update").map(describeStep), [
      "create db-record-pg",
      "delete db-record-data",
    ]);
    assert.deepEqual([host.outputs.volumeIds, await host.devices()], [{ pg: id }, { "/dev/sdf": id }]);
    await host.isSettled();
    await host.isSettled({ volumes: { pg: data } });
  });

  scenario("a blank volume in place of one that may be deleted gets a warning in the preview", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1, onDelete: "delete" } } });
    await host.up();
    const preview = succeeded(await host.run("preview", { subnetId: host.otherZone }));
    assert.match(warningsOf(preview), new RegExp(`blank volume.*${host.outputs.volumeIds.data}`));
  });

  scenario("25 volumes fit in the role's policies through a replacement, whatever the names", async (sandbox) => {
    const entries = Array.from({ length: 25 }, (_, n) => [
      n ? `v${n}` : "replica-data",
      { sizeGiB: 1, deviceName: `xvdb${String.fromCharCode(97 + n)}` },
    ]);
    const common = { agent: true, waitForBoot: false };
    const host = await hostStack(sandbox, { ...common, volumes: Object.fromEntries(entries) });
    host.spec = { others: { "db-replica": { ...host.args, volumes: { data: { sizeGiB: 1 } } } } };
    await host.up();
    assert.deepEqual(hardware(await host.up({ userData: [script("true")] })), ["replace db-instance"]);
    const { PolicyNames } = await sandbox.aws("iam", "list_role_policies", { RoleName: host.outputs.roleName });
    assert.equal(PolicyNames.length, 3);
  });

  scenario("speed that was raised in the console gets a warning, and no wait", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 10 } } });
    await host.up();
    await sandbox.aws("ec2", "modify_volume", { VolumeId: host.outputs.volumeIds.data, Iops: 4000 });
    assert.match(warningsOf(await host.up()), /volumes\.data\.iops is 3000.*4000/);
    assert.equal((await host.volume("data")).Iops, 4000);
  });

  scenario(
    "a subnet that would be deleted first and made in another zone is refused in the preview",
    async (sandbox) => {
      const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
      const subnetId = (availabilityZone) => ({
        $newSubnet: {
          vpcId: host.vpcId,
          cidrBlock: "10.0.8.0/24",
          availabilityZone,
          opts: { deleteBeforeReplace: true },
        },
      });
      await host.up({ subnetId: subnetId("us-east-1a") });
      failed(await host.run("up", { subnetId: subnetId("us-east-1b") }), "blank-volume");
      assert.equal((await host.instance()).State.Name, "running");
    },
  );

  scenario("a stack of the same name elsewhere is not mistaken for this one", async (sandbox) => {
    const [one, other] = await Promise.all(
      [{ a: { sizeGiB: 20 } }, { b: { sizeGiB: 1 } }].map((volumes) =>
        hostStack(sandbox, { volumes }, { name: "twin" }),
      ),
    );
    await one.up();
    await other.up();
    await one.isSettled();
  });

  scenario("a subnet that is made in the same run keeps the volume, or is refused by its zone", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 20 } } });
    await host.up();
    const { volumeIds } = host.outputs;
    const subnetId = (third, zone) => ({
      $newSubnet: { vpcId: host.vpcId, cidrBlock: `10.0.${third}.0/24`, availabilityZone: `us-east-1${zone}` },
    });
    assert.deepEqual(await host.change({ subnetId: subnetId(8, "a") }), ["replace db-instance"]);
    assert.deepEqual(await host.devices(), { "/dev/sdf": volumeIds.data });
    const refused = await host.run("up", { subnetId: subnetId(9, "b") });
    failed(refused, "blank-volume");
    assert.deepEqual(hardware(refused), []);
  });

  scenario(
    "adding one moves no device; type and speed change in place; an alias is no diff, even for a new key",
    async (sandbox) => {
      const alias = `alias/volumes-${process.pid}`;
      await sandbox.aws("kms", "create_alias", { AliasName: alias, TargetKeyId: await newKey(sandbox) });
      const m = { sizeGiB: 20, type: "gp2", kmsKeyId: alias };
      const host = await hostStack(sandbox, { volumes: { m }, rootVolume: { kmsKeyId: alias } });
      await host.up();
      const volumes = { a: { sizeGiB: 1 }, m: { ...m, type: "gp3", throughputMiBps: 200 } };
      assert.deepEqual(await host.change({ volumes }), ["create db-volume-a", "update db-volume-m"]);
      assert.deepEqual(await host.devices(), {
        "/dev/sdf": host.outputs.volumeIds.m,
        "/dev/sdg": host.outputs.volumeIds.a,
      });
      const { VolumeType, Iops, Throughput } = await host.volume("m");
      assert.deepEqual([VolumeType, Iops, Throughput], ["gp3", 3000, 200]);
      await sandbox.aws("kms", "delete_alias", { AliasName: alias });
      await sandbox.aws("kms", "create_alias", { AliasName: alias, TargetKeyId: await newKey(sandbox) });
      await host.refreshesClean();
    },
  );

  scenario("destroy does what each onDelete says, and leaves someone else's volume", async (sandbox) => {
    const foreign = (await sandbox.aws("ec2", "create_volume", { AvailabilityZone: "us-east-1a", Size: 5 })).VolumeId;
    const host = await hostStack(sandbox, {
      volumes: { retain: { sizeGiB: 1 }, snapshot: { sizeGiB: 1 }, delete: { sizeGiB: 1 } },
    });
    await host.up();
    const released = Object.keys(host.args.volumes).map((onDelete) => [onDelete, { sizeGiB: 1, onDelete }]);
    await host.up({ volumes: { ...Object.fromEntries(released), foreign: { volumeId: foreign } } });
    assert.equal(Object.keys(await host.devices()).length, 4);
    succeeded(await host.run("destroy"));
    const ids = host.outputs.volumeIds;
    const states = await Promise.all(["retain", "foreign", "snapshot", "delete"].map((key) => host.volume(key)));
    assert.deepEqual(
      states.map((volume) => volume?.State),
      ["available", "available", undefined, undefined],
    );
    assert.equal((await snapshotsOf(sandbox, ids.snapshot)).length, 1);
    assert.equal((await snapshotsOf(sandbox, ids.delete)).length, 0);
    assert.deepEqual(await sandbox.calls({ action: "DetachVolume", stack: host.stack.name }), []);
  });

  scenario("lifting protection in the state alone still deletes no volume", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
    await host.up();
    succeeded(await host.stack.run(["state", "unprotect", "--all", "--yes"]));
    succeeded(await host.run("destroy"));
    assert.equal((await host.volume("data")).State, "available");
  });

  scenario("without an agent, removal waits for the commands that it prints", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1, onDelete: "delete" } } });
    await host.up();
    const id = host.outputs.volumeIds.data;
    await host.refuses(
      { volumes: {} },
      "detach-first",
      /umount/,
      new RegExp(`aws ec2 detach-volume --volume-id ${id}`),
    );
    await sandbox.aws("ec2", "detach_volume", { VolumeId: id });
    assert.deepEqual(await host.change({ volumes: {} }), ["delete db-volume-data"]);
    assert.equal(await host.volume(id), undefined);
    await host.isSettled();
  });

  scenario(
    "backups are scheduled, and a restore swaps the volume on its device once it is released",
    async (sandbox) => {
      const data = { sizeGiB: 8, mountPath: "/data", onDelete: "retain", backups: { everyHours: 6, keep: 28 } };
      const host = await hostStack(sandbox, { agent: true, waitForBoot: false, volumes: { data } });
      await host.up();
      const { instanceId, volumeIds } = host.outputs;
      const { resources } = (await host.stack.export()).deployment;
      const PolicyId = resources.find(({ type }) => type.startsWith("aws:dlm/")).id;
      const policy = async () => (await sandbox.aws("dlm", "get_lifecycle_policy", { PolicyId })).Policy.PolicyDetails;
      const backedUp = async () => {
        const Filters = (await policy()).TargetTags.map(({ Key, Value }) => ({ Name: `tag:${Key}`, Values: [Value] }));
        return (await sandbox.aws("ec2", "describe_volumes", { Filters })).Volumes.map(({ VolumeId }) => VolumeId);
      };
      const [{ CreateRule, RetainRule }] = (await policy()).Schedules;
      assert.deepEqual([CreateRule.Interval, RetainRule.Count, await backedUp()], [6, 28, [volumeIds.data]]);

      const snapshotId = (await sandbox.aws("ec2", "create_snapshot", { VolumeId: volumeIds.data })).SnapshotId;
      const restoring = host.change({ volumes: { data: { ...data, snapshotId } } });
      // In the agent's place: lets go of the old volume once the host's document has been updated.
      const updated = () => sandbox.calls({ action: "UpdateDocument", stack: host.stack.name });
      while ((await Promise.race([updated(), restoring])).length === 0) await sleep(500);
      await sandbox.aws("ec2", "detach_volume", { VolumeId: volumeIds.data });
      assert.deepEqual(await restoring, ["replace db-volume-data"]);
      assert.equal(host.outputs.instanceId, instanceId);
      assert.deepEqual(await host.devices(), { "/dev/sdf": host.outputs.volumeIds.data });
      assert.equal((await host.volume("data")).SnapshotId, snapshotId);
      const { State, Tags } = await host.volume(volumeIds.data);
      assert.deepEqual([State, Tags.find(({ Key }) => Key === "Name").Value], ["available", "db-data (replaced)"]);
      assert.deepEqual(await backedUp(), [host.outputs.volumeIds.data]);
      await host.refreshesClean();
      await sandbox.aws("ec2", "delete_volume", { VolumeId: volumeIds.data });
      assert.deepEqual(await host.change({}, { args: ["--refresh"] }), []);
    },
  );

  scenario("speed that EC2 refuses fails each update until the volume has it", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 100 } } });
    await host.up();
    const edit = { volumes: { data: { sizeGiB: 100, iops: 4000 } } };
    await sandbox.faults.fail({ action: "ModifyVolume", stack: host.stack.name, code: "IncorrectModificationState" });
    failed(await host.run("up", edit, { skipPreview: true }), /IncorrectModificationState/);
    failed(await host.run("up", edit, { skipPreview: true }), "volume-not-modified", /transform/);
    await host.up(edit, { args: ["--refresh"] });
    assert.equal((await host.volume("data")).Iops, 4000);
  });

  scenario("a restored volume that was deleted is not made again from its old snapshot", async (sandbox) => {
    const source = await sandbox.aws("ec2", "create_volume", { AvailabilityZone: "us-east-1a", Size: 1 });
    const snapshot = async () =>
      (await sandbox.aws("ec2", "create_snapshot", { VolumeId: source.VolumeId })).SnapshotId;
    const host = await hostStack(sandbox, { volumes: { data: { snapshotId: await snapshot() } } });
    await host.up();
    for (const call of ["detach_volume", "delete_volume"]) {
      await sandbox.aws("ec2", call, { VolumeId: host.outputs.volumeIds.data });
    }
    succeeded(await host.run("refresh"));
    await host.refuses({}, "volume-gone", /old snapshot/);
    assert.deepEqual(await host.change({ volumes: { data: { snapshotId: await snapshot() } } }), [
      "create db-volume-data",
    ]);
  });

  scenario("previousKey is refused on a key that has another volume", async (sandbox) => {
    const host = await hostStack(sandbox, {
      volumes: { data: { sizeGiB: 1, onDelete: "delete" }, pg: { sizeGiB: 1 } },
    });
    await host.up();
    await host.refuses({ volumes: { pg: { sizeGiB: 1, previousKey: "data" } } }, "conflicting-arguments");
  });

  scenario("a secret setting is nowhere plain in the state", async (sandbox) => {
    const host = await hostStack(sandbox, {
      agent: true,
      waitForBoot: false,
      spot: { maxPrice: { $secret: "0.0777" } },
      volumes: { data: { sizeGiB: 1, mountPath: { $secret: "/srv/hunter2" } } },
    });
    await host.up();
    assert.doesNotMatch(JSON.stringify(await host.stack.export()), /hunter2|0\.0777/);
    await host.isSettled();
  });

  scenario("a resize that EC2 refuses is explained, and a later up retries it", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 10 } } });
    await host.up();
    const edit = { volumes: { data: { sizeGiB: 30 } } };
    await sandbox.faults.fail({
      action: "ModifyVolume",
      stack: host.stack.name,
      code: "VolumeModificationRateExceeded",
    });
    failed(await host.run("up", edit, { skipPreview: true }), /VolumeModificationRateExceeded/);
    assert.equal((await host.volume("data")).Size, 10);
    failed(await host.run("up", edit, { skipPreview: true }), "volume-not-modified", /pulumi up --refresh/);
    await host.up(edit, { args: ["--refresh"] });
    assert.equal((await host.volume("data")).Size, 30);
  });

  scenario("a volume that was deleted behind Pulumi's back is not made again empty", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
    await host.up();
    for (const call of ["detach_volume", "delete_volume"]) {
      await sandbox.aws("ec2", call, { VolumeId: host.outputs.volumeIds.data });
    }
    succeeded(await host.run("refresh"));
    await host.refuses({}, "volume-gone");
    assert.deepEqual(await host.change({ volumes: { fresh: { sizeGiB: 1 } } }), ["create db-volume-fresh"]);
  });

  scenario("--target on the instance alone fails at once, and a plain up mends it", async (sandbox) => {
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } }, userData: [script("echo v1")] });
    const { urn } = (await host.up()).steps.find(({ name }) => name === "db-instance");
    const edit = { userData: [script("echo v2")] };
    const targeted = await host.run("up", edit, { skipPreview: true, args: ["--target", urn] });
    failed(targeted, "update-unfinished", /--target-dependents/);
    await host.up(edit);
    assert.deepEqual(await host.devices(), { "/dev/sdf": host.outputs.volumeIds.data });
  });
});
