import assert from "node:assert/strict";
import { failed, scenario, succeeded, warningsOf } from "../../support/engine";
import { hardware, hostStack, script } from "./harness";

const PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

async function launchByHand({ aws }, SubnetId, more = {}) {
  const ImageId = (await aws("ssm", "get_parameter", { Name: "/aws/service/debian/release/13/latest/amd64" })).Parameter
    .Value;
  return (
    await aws("ec2", "run_instances", {
      ImageId,
      InstanceType: "t3.small",
      SubnetId,
      MinCount: 1,
      MaxCount: 1,
      ...more,
    })
  ).Instances[0].InstanceId;
}

describe("what EC2 would refuse at launch", () => {
  scenario("is refused first, on a first deploy and while the old host still runs", async (sandbox) => {
    const { aws } = sandbox;
    const host = await hostStack(sandbox, { volumes: { data: { sizeGiB: 1 } } });
    await launchByHand(sandbox, host.subnetId, { PrivateIpAddress: "10.0.1.99" });
    const { GroupId: otherVpcs } = await aws("ec2", "create_security_group", {
      GroupName: host.vpcId,
      Description: "any",
    });
    const wrong = {
      ...{ userData: [script("true")], privateIp: "10.0.1.99", keyName: "nobody", instanceProfile: "nobody" },
      ...{
        securityGroupIds: ["sg-0123456789abcdef0", otherVpcs],
        placement: { group: "nowhere" },
        rootVolume: { sizeGiB: 4 },
      },
    };
    const missing = ["keyName", "instanceProfile", "placement.group", "securityGroupIds.0.", "securityGroupIds.1."];
    const expected = [
      "private-ip-unavailable",
      "root-volume-too-small",
      ...missing.map((name) => new RegExp(`${name} .*\\[not-found\\]`)),
    ];
    await host.refuses(wrong, ...expected);
    await host.up();
    await host.refuses(wrong, ...expected);
    await host.refuses({ privateIp: "10.0.2.9" }, "private-ip-unavailable", /10\.0\.1\.4 to 10\.0\.1\.254/);
    await host.refuses({ instanceType: "c5d.large", recoveryAlarm: {} }, "cannot-recover");
  });

  scenario("includes a type that the zone lacks, and an IPv6 address that cannot be declined", async (sandbox) => {
    const { aws } = sandbox;
    const host = await hostStack(sandbox);
    const subnet = { VpcId: host.vpcId, CidrBlock: "10.0.7.0/24", AvailabilityZone: "us-east-1e" };
    const subnetId = (await aws("ec2", "create_subnet", subnet)).Subnet.SubnetId;
    await aws("ec2", "modify_subnet_attribute", { SubnetId: subnetId, AssignIpv6AddressOnCreation: { Value: true } });
    await host.refuses({ subnetId, instanceType: "t3.large", ipv6: false }, "type-not-offered", "ipv6-assigned");
    await host.up({ subnetId: host.subnetId });
  });

  scenario("does not include what the same update creates, and is looked up once for all hosts", async (sandbox) => {
    const host = await hostStack(sandbox);
    const keyName = { $newKeyPair: { keyName: host.vpcId, publicKey: PUBLIC_KEY } };
    await host.change({ keyName, securityGroupIds: [{ $newGroup: { name: "own", vpcId: host.vpcId } }] });
    const other = { ...host.args, keyName: host.vpcId, securityGroupIds: undefined };
    const lookups = async () => (await sandbox.calls({ action: "DescribeKeyPairs", containing: host.vpcId })).length;
    const before = await lookups();
    succeeded(await host.run("preview", {}, { spec: { others: { a: other, b: other, c: other } } }));
    assert.equal((await lookups()) - before, 1);
  });

  scenario("includes an Elastic IP that another instance has", async (sandbox) => {
    const host = await hostStack(sandbox);
    const { AllocationId, PublicIp } = await sandbox.aws("ec2", "allocate_address", { Domain: "vpc" });
    const InstanceId = await launchByHand(sandbox, host.subnetId);
    await sandbox.aws("ec2", "associate_address", { AllocationId, InstanceId });
    const output = await host.refuses(
      { elasticIpAllocationId: AllocationId },
      "address-in-use",
      new RegExp(InstanceId),
    );
    await sandbox.aws("ec2", "disassociate_address", { AssociationId: /--association-id (\S+)/.exec(output)[1] });
    await host.up({ elasticIpAllocationId: AllocationId });
    assert.deepEqual(
      [await host.change({ userData: [script("true")] }), host.outputs.publicIp],
      [["replace db-instance"], PublicIp],
    );

    // A failover does not block the updates that leave the address where it is.
    await sandbox.aws("ec2", "associate_address", { AllocationId, InstanceId, AllowReassociation: true });
    assert.match(warningsOf(await host.up({ tags: { team: "a" } })), new RegExp(`${InstanceId} is using`));
    await host.refuses({ userData: [script("false")] }, "address-in-use");
  });
});

describe("a lookup that fails", () => {
  scenario("is reported as that, in plain words", async (sandbox) => {
    const { ImageId: amiId } = await sandbox.aws("ec2", "create_image", {
      InstanceId: await launchByHand(sandbox, (await hostStack(sandbox)).subnetId),
      Name: `own-${process.pid}`,
    });
    // The provider would try a throttled call again for an hour.
    const host = await hostStack(sandbox, { amiId }, { config: { "aws:maxRetries": 1 } });
    await host.up();
    const { resources } = (await host.stack.export()).deployment;
    const records = resources.find(({ urn }) => urn.endsWith("-identity")).id.replace("/host", "");
    const faults = [
      { action: "DescribeImages", containing: amiId, code: "RequestLimitExceeded" },
      { action: "GetParametersByPath", containing: records, code: "AccessDeniedException" },
      { action: "DescribeInstances", containing: host.outputs.instanceId },
    ];
    for (const fault of faults) {
      const active = await sandbox.faults.fail({ ...fault, times: 100 });
      const { output } = failed(await host.run("preview", { userData: [script("true")] }), "lookup-failed");
      assert.doesNotMatch(output, /not-found/);
      await active.clear();
    }
  });
});

describe("an instance that is not running", () => {
  scenario("fails every update if an update stopped it, and otherwise gets a warning", async (sandbox) => {
    const host = await hostStack(sandbox);
    await host.up();
    const InstanceIds = [host.outputs.instanceId];
    await sandbox.faults.fail({ action: "StartInstances", stack: host.stack.name, code: "UnauthorizedOperation" });
    const edit = { instanceType: "t3.large" };
    failed(await host.run("up", edit, { skipPreview: true }));
    for (const args of [["--refresh"], []])
      failed(await host.run("up", edit, { skipPreview: true, args }), "instance-stopped");
    await sandbox.aws("ec2", "start_instances", { InstanceIds });
    assert.equal(warningsOf(await host.up(edit)), "");
    await host.isSettled();
    await sandbox.aws("ec2", "stop_instances", { InstanceIds });
    for (const run of [await host.run("preview"), await host.up()]) assert.match(warningsOf(run), /i-\w+ is stopped/);
  });

  scenario("fails every update if an update stopped it to undo a change made in the console", async (sandbox) => {
    const host = await hostStack(sandbox);
    await host.up();
    const InstanceId = host.outputs.instanceId;
    const ec2 = (action) => sandbox.aws("ec2", action, { InstanceIds: [InstanceId] });
    await ec2("stop_instances");
    await sandbox.aws("ec2", "modify_instance_attribute", { InstanceId, InstanceType: { Value: "t3.large" } });
    await ec2("start_instances");
    assert.deepEqual(hardware(await host.up()), []);
    await host.isSettled();

    const refreshing = { skipPreview: true, args: ["--refresh"] };
    await sandbox.faults.fail({ action: "StartInstances", stack: host.stack.name, code: "UnauthorizedOperation" });
    failed(await host.run("up", {}, refreshing));
    failed(await host.run("up", {}, refreshing), "instance-stopped");
    await ec2("start_instances");
    await host.up({}, refreshing);
    await host.isSettled();
    await ec2("stop_instances");
    assert.match(warningsOf(await host.up()), /i-\w+ is stopped/);
  });

  scenario("is not implied by a transform that ignores instanceType", async (sandbox) => {
    const host = await hostStack(sandbox);
    host.spec = { opts: { transforms: [{ $ignoring: ["instanceType"] }] } };
    await host.up();
    assert.deepEqual(hardware(await host.up({ instanceType: "t3.large" })), []);
    assert.deepEqual((await host.up()).changes, []);
    assert.equal((await host.instance()).InstanceType, "t3.small");
  });

  scenario("may have left a spot request that launched another, which the error's commands remove", async (sandbox) => {
    const { aws } = sandbox;
    const host = await hostStack(sandbox, { spot: {} });
    await host.up();
    await aws("ec2", "terminate_instances", { InstanceIds: [host.outputs.instanceId] });
    const output = await host.refuses({}, "stray-spot-instance");
    await aws("ec2", "cancel_spot_instance_requests", {
      SpotInstanceRequestIds: [/request-ids (\S+)/.exec(output)[1]],
    });
    await aws("ec2", "terminate_instances", { InstanceIds: [/--instance-ids (\S+)/.exec(output)[1]] });
    await host.up({}, { args: ["--refresh"] });
    const Filters = [
      { Name: "subnet-id", Values: [host.subnetId] },
      { Name: "instance-state-name", Values: ["running"] },
    ];
    const { Reservations } = await aws("ec2", "describe_instances", { Filters });
    assert.deepEqual(
      Reservations.flatMap(({ Instances }) => Instances.map(({ InstanceId }) => InstanceId)),
      [host.outputs.instanceId],
    );
  });
});
