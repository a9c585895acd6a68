import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scenario, succeeded } from "../../support/engine";
import { argumentsIn, hardware, hostStack, PACK } from "./harness";

// As people really have it: the builder would normalise both the CRLF and the blank line.
const USER_DATA = "#cloud-config\r\n\r\npackages: [git]\r\n";
const READ_ONLY = /^(?:Describe|Get|List)/;

async function imageId({ aws }) {
  return (await aws("ssm", "get_parameter", { Name: "/aws/service/debian/release/13/latest/amd64" })).Parameter.Value;
}

/** Does what the refusal says: runs its commands, and returns its arguments. */
async function follow(sandbox, host, output) {
  for (const [, InstanceId, rest] of output.matchAll(/aws ec2 modify-instance-attribute --instance-id (\S+) (.*)/g)) {
    const DeviceName = /DeviceName=([^,]+)/.exec(rest)?.[1];
    const change = DeviceName
      ? { BlockDeviceMappings: [{ DeviceName, Ebs: { DeleteOnTermination: false } }] }
      : { DisableApiTermination: { Value: true } };
    await sandbox.aws("ec2", "modify_instance_attribute", { InstanceId, ...change });
  }
  const pasted = argumentsIn(output);
  assert.match(output, /base64 --decode > adopted-user-data/);
  const file = join(host.stack.folder, "adopted-user-data");
  writeFileSync(file, USER_DATA);
  return { ...pasted, userData: [{ ...pasted.userData[0], file }] };
}

async function adoptAndMoveOn(sandbox, host, adopt) {
  const id = adopt.adoptInstanceId;
  host.outputs = { instanceId: id };
  const disks = await host.devices();
  const { MetadataOptions } = await host.instance();
  assert.deepEqual(Object.keys(disks).sort(), ["/dev/sdf", "/dev/sdg"]);
  const refusal = await host.refuses(adopt, "adoption-unsafe", "adoption-differs");
  assert.doesNotMatch(refusal, /packages/);
  const pasted = await follow(sandbox, host, refusal);

  const start = Date.now() / 1000;
  const adopted = await host.up({ ...adopt, ...pasted }, { skipPreview: false, policyPack: PACK });
  assert.deepEqual(
    hardware(adopted).filter((step) => !/^(?:import|update)/.test(step)),
    [],
  );
  const calls = (await sandbox.calls({ stack: host.stack.name })).filter(({ time }) => time >= start);
  const writes = calls.filter(({ service, action }) => service === "ec2" && !READ_ONLY.test(action));
  // Where the stack managed it before, its state learns of the termination protection by setting it again.
  assert.deepEqual(
    writes.filter(({ params }) => params["DisableApiTermination.Value"] !== "true"),
    [],
  );
  assert.deepEqual([host.outputs.instanceId, host.outputs.volumeIds], [id, disks]);

  host.args = { ...host.args, adoptInstanceId: undefined, adoptResourceName: undefined };
  await host.isSettled({}, { policyPack: PACK });
  await host.refreshesClean();

  const volumes = { ...pasted.volumes, "/dev/sdf": { ...pasted.volumes["/dev/sdf"], sizeGiB: 80 } };
  const grown = await host.change({ volumes, terminationProtection: false });
  assert.deepEqual(grown, ["update db-instance", "update db-volume-sdf"]);
  assert.deepEqual([host.outputs.instanceId, (await host.volume("/dev/sdf")).Size], [id, 80]);
  assert.deepEqual((await host.instance()).MetadataOptions, MetadataOptions);

  const userData = [{ file: pasted.userData[0].file }];
  const replaced = await host.change({ agent: true, waitForBoot: false, createRole: undefined, userData });
  assert.deepEqual(replaced, ["replace db-instance"]);
  assert.equal((await host.instance(id)).State.Name, "terminated");
  assert.deepEqual(await host.devices(), disks);
  await host.isSettled({}, { policyPack: PACK });
}

describe("adoption through the engine", () => {
  scenario("an instance made by hand goes the whole way", async (sandbox) => {
    const host = await hostStack(sandbox);
    const { Instances } = await sandbox.aws("ec2", "run_instances", {
      ImageId: await imageId(sandbox),
      InstanceType: "m5.large",
      SubnetId: host.subnetId,
      MinCount: 1,
      MaxCount: 1,
      UserData: USER_DATA,
      BlockDeviceMappings: [
        { DeviceName: "/dev/sdf", Ebs: { VolumeSize: 40, VolumeType: "gp2", DeleteOnTermination: true } },
        { DeviceName: "/dev/sdg", Ebs: { VolumeSize: 50, VolumeType: "gp3", Iops: 4000, Encrypted: true } },
      ],
      TagSpecifications: [{ ResourceType: "instance", Tags: [{ Key: "team", Value: "R&D" }] }],
      // The provider would reset each of these, or replace the instance over it.
      MetadataOptions: { HttpEndpoint: "disabled", HttpProtocolIpv6: "enabled" },
      HibernationOptions: { Configured: true },
    });
    await adoptAndMoveOn(sandbox, host, { adoptInstanceId: Instances[0].InstanceId });
  });

  scenario("a plain instance with inline disks in the same stack goes the whole way", async (sandbox) => {
    const host = await hostStack(sandbox);
    const plain = {
      ami: await imageId(sandbox),
      instanceType: "m5.large",
      subnetId: host.subnetId,
      userData: USER_DATA,
      ebsBlockDevices: [
        { deviceName: "/dev/sdf", volumeSize: 40 },
        { deviceName: "/dev/sdg", volumeSize: 50, volumeType: "gp3" },
      ],
      tags: { Name: "old" },
    };
    succeeded(await host.run("up", {}, { skipPreview: true, spec: { args: undefined, plain } }));
    const { plainId } = await host.stack.outputs();
    await adoptAndMoveOn(sandbox, host, { adoptInstanceId: plainId, adoptResourceName: "plain" });
  });

  scenario(
    "it is refused with the agent, for a missing or spot instance, and over a host that has one",
    async (sandbox) => {
      const host = await hostStack(sandbox);
      const adoptInstanceId = "i-0123456789abcdef0";
      await host.refuses({ adoptInstanceId, agent: true }, "conflicting-arguments");
      await host.refuses({ adoptInstanceId }, "not-found");
      const { Instances } = await sandbox.aws("ec2", "run_instances", {
        ...{
          ImageId: await imageId(sandbox),
          InstanceType: "t3.small",
          SubnetId: host.subnetId,
          MinCount: 1,
          MaxCount: 1,
        },
        InstanceMarketOptions: { MarketType: "spot" },
      });
      await host.refuses({ adoptInstanceId: Instances[0].InstanceId }, "cannot-adopt", /spot/);
      await host.up();
      await host.refuses({ adoptInstanceId }, "cannot-adopt");
    },
  );
});
