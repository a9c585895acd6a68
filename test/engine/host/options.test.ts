import assert from "node:assert/strict";
import { failed, scenario, succeeded } from "../../support/engine";
import { hardware, hostStack, PACK, script } from "./harness";

const REPLACED = ["replace db-instance"];
const UPDATED = ["update db-instance"];
const order = ({ steps }) =>
  steps.filter(({ name, op }) => name === "db-instance" && op !== "replace").map(({ op }) => op);

async function stopAndRefresh(sandbox, host) {
  const InstanceIds = [host.outputs.instanceId];
  await sandbox.aws("ec2", "stop_instances", { InstanceIds });
  await host.refreshesClean();
  await sandbox.aws("ec2", "start_instances", { InstanceIds });
}

async function rulesOf({ aws }, groupId) {
  const Filters = [{ Name: "group-id", Values: [groupId] }];
  const { SecurityGroupRules } = await aws("ec2", "describe_security_group_rules", { Filters });
  const peer = (rule) => rule.CidrIpv4 ?? rule.CidrIpv6 ?? rule.ReferencedGroupInfo.GroupId;
  const ports = (rule) => (rule.IpProtocol === "-1" ? "all" : `${rule.IpProtocol} ${rule.FromPort}-${rule.ToPort}`);
  return SecurityGroupRules.map((rule) => `${rule.IsEgress ? "to" : "from"} ${peer(rule)} ${ports(rule)}`).sort();
}

describe("the instance through the engine", () => {
  scenario("defaults are safe, pass every rule, and keep their stored records", async (sandbox) => {
    const host = await hostStack(sandbox, { agent: true, waitForBoot: false, volumes: { data: { sizeGiB: 1 } } });
    assert.deepEqual((await host.up({}, { policyPack: PACK })).violations, []);
    const { MetadataOptions, BlockDeviceMappings } = await host.instance();
    assert.deepEqual([MetadataOptions.HttpTokens, MetadataOptions.HttpPutResponseHopLimit], ["required", 1]);
    assert.equal(BlockDeviceMappings.length, 2);
    for (const { Ebs } of BlockDeviceMappings) assert.equal((await host.volume(Ebs.VolumeId)).Encrypted, true);
    assert.deepEqual(await rulesOf(sandbox, host.outputs.securityGroupId), ["to 0.0.0.0/0 all", "to ::/0 all"]);
    const attached = await sandbox.aws("iam", "list_attached_role_policies", { RoleName: host.outputs.roleName });
    assert.deepEqual(attached.AttachedPolicies, []);
    await host.refreshesClean();

    const { resources } = (await host.stack.export()).deployment;
    const children = resources.filter(({ parent }) => parent?.endsWith("::db"));
    const stored = (name) => children.find(({ urn }) => urn.endsWith(`::${name}`)).inputs;
    const path = /^\/ec2-host\/records\/[\w-]{36}(?=\/host$)/.exec(stored("db-identity").name)[0];
    const { instanceId, volumeIds } = host.outputs;
    const [fingerprint] = /(?<="fingerprint":")\w{16}/.exec(stored("db-record").insecureValue);
    assert.deepEqual(
      ["db-record", "db-record-data"].map(stored).map(({ name, insecureValue }) => [name, JSON.parse(insecureValue)]),
      [
        [
          `${path}/instance`,
          {
            ...{ agent: true, image: "amazon-linux-2023/x86_64", id: instanceId },
            ...{ urn: children[0].parent, instanceType: "t3.small", given: ["subnetId", "instanceType", "agent"] },
            ...{ fingerprint, childIds: { byContent: "0dab c104", byKey: {} } },
          },
        ],
        [
          `${path}/volume/data/${volumeIds.data}`,
          {
            ...{ id: volumeIds.data, key: "data", slug: "data", device: "/dev/sdf", onDelete: "protect" },
            ...{ mountPath: null, performance: { type: "gp3", iops: 3000, throughputMiBps: 125 } },
          },
        ],
      ],
    );
  });

  scenario("the image follows the architecture, and only a deliberate change replaces the host", async (sandbox) => {
    const host = await hostStack(sandbox, { image: "debian-12" });
    await host.up();
    const { amiId } = host.outputs;
    const newer = await sandbox.publishImage("/aws/service/debian/release/12/latest/amd64");
    assert.deepEqual(await host.change({ tags: { team: "a" } }), UPDATED);
    assert.deepEqual(await host.change({ instanceType: "t3.large" }), UPDATED);
    assert.deepEqual(await host.change({ image: undefined, amiId }), []);
    await host.refuses({ amiId: "ami-0123456789abcdef0" }, "not-found");
    await host.refuses({ instanceType: "t4g.large" }, "wrong-architecture");
    assert.deepEqual(await host.change({ image: "debian-12", amiId: undefined }), REPLACED);
    assert.equal(host.outputs.amiId, newer);
    assert.deepEqual(await host.change({ image: "ubuntu-24.04" }), REPLACED);
    const update = await host.up({ instanceType: "t4g.large" });
    assert.deepEqual(order(update), ["create-replacement", "delete-replaced"]);
    const { Images } = await sandbox.aws("ec2", "describe_images", { ImageIds: [host.outputs.amiId] });
    assert.equal(Images[0].Architecture, "arm64");
  });

  scenario("logs, secrets, ingress, policies and tags change on a running host", async (sandbox) => {
    const host = await hostStack(sandbox, { agent: true, waitForBoot: false, secrets: { token: "hunter2-one" } });
    await host.up();
    const policy = JSON.stringify({
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Action: "s3:Get*", Resource: "*" }],
    });
    const policyArn = "arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy";
    const changed = await host.change({
      secrets: { token: { $secret: "hunter2-two" } },
      logs: { retentionDays: 90, files: { app: "/var/log/app.log" } },
      ingress: { web: { port: 80, toPort: 81, cidr: "10.0.0.0/8" }, v6: { port: 53, protocol: "udp", cidr: "::/0" } },
      egress: { tls: { port: 443, cidr: "0.0.0.0/0" } },
      role: { policies: { read: policy }, policyArns: [policyArn], permissionsBoundary: policyArn },
      tags: { team: "a" },
    });
    assert.deepEqual(changed, UPDATED);
    assert.deepEqual(await rulesOf(sandbox, host.outputs.securityGroupId), [
      "from 10.0.0.0/8 tcp 80-81",
      "from ::/0 udp 53-53",
      "to 0.0.0.0/0 tcp 443-443",
    ]);
    const { Role } = await sandbox.aws("iam", "get_role", { RoleName: host.outputs.roleName });
    assert.equal(Role.PermissionsBoundary.PermissionsBoundaryArn, policyArn);
    assert.doesNotMatch(JSON.stringify(await host.stack.export()) + (await host.userData()), /hunter2/);
    await host.refreshesClean();
    const renamed = await host.up({ egress: { https: host.args.egress.tls } });
    assert.deepEqual(
      renamed.changes.map(({ op, diffs }) => [op, diffs]),
      [["update", ["description"]]],
    );
    assert.deepEqual(
      await host.change({ agent: false, waitForBoot: undefined, logs: undefined, secrets: undefined }),
      REPLACED,
    );
  });

  scenario("no option replaces the host after a refresh or a stop", async (sandbox) => {
    const { aws } = sandbox;
    const name = `options-${process.pid}`;
    await aws("ec2", "create_key_pair", { KeyName: name });
    await aws("ec2", "create_placement_group", { GroupName: name, Strategy: "spread" });
    await aws("iam", "create_role", { RoleName: name, AssumeRolePolicyDocument: "{}" });
    await aws("iam", "create_instance_profile", { InstanceProfileName: name });
    await aws("iam", "add_role_to_instance_profile", { InstanceProfileName: name, RoleName: name });
    const host = await hostStack(sandbox);
    const { Ipv6CidrBlockAssociation } = await aws("ec2", "associate_vpc_cidr_block", {
      VpcId: host.vpcId,
      AmazonProvidedIpv6CidrBlock: true,
    });
    const Ipv6CidrBlock = Ipv6CidrBlockAssociation.Ipv6CidrBlock.replace("/56", "/64");
    await aws("ec2", "associate_subnet_cidr_block", { SubnetId: host.subnetId, Ipv6CidrBlock });
    const { GroupId } = await aws("ec2", "create_security_group", {
      GroupName: name,
      Description: name,
      VpcId: host.vpcId,
    });
    await host.up({
      agent: true,
      waitForBoot: false,
      instanceProfile: name,
      keyName: name,
      securityGroupIds: [GroupId],
      privateIp: "10.0.1.20",
      associatePublicIp: true,
      ipv6: true,
      sourceDestCheck: false,
      cpuCredits: "unlimited",
      detailedMonitoring: true,
      placement: { group: name, tenancy: "dedicated" },
      recoveryAlarm: {},
      metadata: { hopLimit: 2 },
      rootVolume: { sizeGiB: 20, type: "gp2" },
    });
    const live = await host.instance();
    assert.deepEqual(
      [live.KeyName, live.PrivateIpAddress, live.Monitoring.State, live.Placement.GroupName, live.Placement.Tenancy],
      [name, "10.0.1.20", "enabled", name, "dedicated"],
    );
    assert.deepEqual(
      live.SecurityGroups.map((group) => group.GroupId),
      [GroupId],
    );
    assert.deepEqual([host.outputs.roleName, host.outputs.securityGroupId], [name, ""]);
    const { MetricAlarms } = await aws("cloudwatch", "describe_alarms");
    const alarm = MetricAlarms.find(({ Dimensions }) => Dimensions[0].Value === live.InstanceId);
    assert.deepEqual(alarm.AlarmActions, ["arn:aws:automate:us-east-1:ec2:recover"]);
    await host.refreshesClean();
    await stopAndRefresh(sandbox, host);

    assert.deepEqual(await host.change({ rootVolume: { sizeGiB: 40 } }), UPDATED);
    const { Size, VolumeType } = await host.volume(live.BlockDeviceMappings[0].Ebs.VolumeId);
    assert.deepEqual([Size, VolumeType], [40, "gp3"]);
    succeeded(await host.run("refresh"));
    assert.deepEqual(await host.change({ associatePublicIp: false }), REPLACED);
    await host.refuses({ rootVolume: { sizeGiB: 30 } }, "volume-shrink");

    assert.deepEqual(await host.change({ keyName: undefined }), REPLACED);
    assert.equal((await host.instance()).KeyName, undefined);
    await host.isSettled();
    assert.deepEqual(await host.change({ placement: undefined }), REPLACED);
    const { GroupName, Tenancy } = (await host.instance()).Placement;
    assert.deepEqual([GroupName || undefined, Tenancy], [undefined, "default"]);
    await host.refreshesClean();
  });

  scenario("an Elastic IP stays through a new type and a replacement; one's own is never released", async (sandbox) => {
    const host = await hostStack(sandbox, { elasticIp: true, associatePublicIp: false });
    await host.up();
    const { publicIp } = host.outputs;
    await stopAndRefresh(sandbox, host);
    assert.deepEqual(await host.change({ instanceType: "t3.large" }), UPDATED);
    assert.deepEqual(order(await host.up({ userData: [script("true")] })), ["delete-replaced", "create-replacement"]);
    assert.deepEqual([host.outputs.publicIp, (await host.instance()).PublicIpAddress], [publicIp, publicIp]);

    const [{ AllocationId }] = (await sandbox.aws("ec2", "describe_addresses", { PublicIps: [publicIp] })).Addresses;
    await host.refuses({ elasticIp: undefined, elasticIpAllocationId: AllocationId }, "address-would-be-released");
    const own = await sandbox.aws("ec2", "allocate_address", { Domain: "vpc" });
    await host.up({ elasticIp: undefined, elasticIpAllocationId: own.AllocationId });
    assert.equal(host.outputs.publicIp, own.PublicIp);
    succeeded(await host.run("destroy"));
    const left = (await sandbox.aws("ec2", "describe_addresses")).Addresses.map(({ PublicIp }) => PublicIp);
    assert.deepEqual([left.includes(own.PublicIp), left.includes(publicIp)], [true, false]);
  });

  scenario("spot is kept through a stop, and left by a replacement", async (sandbox) => {
    const host = await hostStack(sandbox, { spot: { maxPrice: "0.05" } });
    await host.up();
    assert.equal((await host.instance()).InstanceLifecycle, "spot");
    await stopAndRefresh(sandbox, host);
    assert.deepEqual(await host.change({ instanceType: "t3.large" }), REPLACED);
    assert.deepEqual(await host.change({ spot: undefined }), REPLACED);
    assert.equal((await host.instance()).InstanceLifecycle, undefined);
    await host.isSettled();
  });

  scenario("termination protection stops a replacement before anything is taken apart", async (sandbox) => {
    const host = await hostStack(sandbox, { terminationProtection: true, volumes: { data: { sizeGiB: 1 } } });
    await host.up();
    const edit = { userData: [script("true")] };
    for (const cause of [edit, { privateIp: "10.0.1.77" }]) {
      for (const terminationProtection of [true, false]) {
        const output = await host.refuses({ ...cause, terminationProtection }, "termination-protected");
        assert.match(output, /terminationProtection/);
        assert.doesNotMatch(output, /`protect` flag/);
      }
    }
    failed(await host.run("destroy", {}, { skipPreview: true }), /onDelete, terminationProtection, aliases/);
    await host.up({ terminationProtection: false });
    assert.deepEqual(hardware(await host.up(edit)), REPLACED);
  });

  scenario("a provider whose own settings are not known yet can be previewed", async (sandbox) => {
    const host = await hostStack(sandbox, { agent: true, volumes: { data: { sizeGiB: 1, kmsKeyId: "alias/any" } } });
    const spec = { opts: { provider: { $provider: { region: { $later: "us-east-1" } } } } };
    succeeded(await host.run("preview", {}, { spec }));
  });

  scenario("Windows user data goes out as it is, and what needs the agent is refused by name", async (sandbox) => {
    const content = "<powershell>\nWrite-Output 'hi'\n</powershell>\n";
    const [{ ImageId }] = (await sandbox.aws("ec2", "describe_images")).Images;
    const host = await hostStack(sandbox, { amiId: ImageId, userData: [{ content }] });
    await host.refuses(
      { secrets: { a: "b" }, logs: {}, volumes: { data: { sizeGiB: 1, mountPath: "/data" } }, subnetId: "subnet-0bad" },
      /secrets .*\[needs-agent\]/,
      /logs .*\[needs-agent\]/,
      /volumes\.data\.mountPath .*\[needs-agent\]/,
      /subnetId .*\[not-found\]/,
    );
    assert.deepEqual((await host.up({}, { policyPack: PACK })).violations, []);
    assert.equal(String(await host.userData()), content);
  });
});
