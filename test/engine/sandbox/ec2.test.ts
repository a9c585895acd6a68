import assert from "node:assert/strict";
import type { Sandbox } from "../../../sandbox";
import { sharedSandbox } from "../../support/engine";
import { AMAZON_LINUX, imageId } from "./declared";

describe("the pretend AWS account", () => {
  let sandbox: Sandbox;
  let SubnetId: string;
  let ImageId: string;
  const ec2 = (operation, params) => sandbox.aws("ec2", operation, params);
  const refused = (call, code) => assert.rejects(call, { code });
  const launch = async (params = {}) => {
    const base = { ImageId, SubnetId, InstanceType: "t3.micro", MinCount: 1, MaxCount: 1 };
    return (await ec2("run_instances", { ...base, ...params })).Instances[0].InstanceId;
  };
  const newVolume = async (params = {}) =>
    (await ec2("create_volume", { AvailabilityZone: "us-east-1a", Size: 10, VolumeType: "gp3", ...params })).VolumeId;
  const attach = (VolumeId, InstanceId, Device = "/dev/sdf") => ec2("attach_volume", { VolumeId, InstanceId, Device });
  const volume = async (id) =>
    (await ec2("describe_volumes", { Filters: [{ Name: "volume-id", Values: [id] }] })).Volumes[0];
  const instance = async (id) => (await ec2("describe_instances", { InstanceIds: [id] })).Reservations[0].Instances[0];
  const terminate = (id) => ec2("terminate_instances", { InstanceIds: [id] });

  before(async function () {
    this.timeout(600_000);
    sandbox = await sharedSandbox();
    const { VpcId } = (await ec2("create_vpc", { CidrBlock: "10.0.0.0/16" })).Vpc;
    ({ SubnetId } = (
      await ec2("create_subnet", { VpcId, CidrBlock: "10.0.0.0/24", AvailabilityZone: "us-east-1a" })
    ).Subnet);
    ImageId = await imageId(sandbox);
  });

  it("refuses to attach or delete an attached volume", async () => {
    const VolumeId = await newVolume();
    await attach(VolumeId, await launch());
    await refused(attach(VolumeId, await launch()), "VolumeInUse");
    await refused(ec2("delete_volume", { VolumeId }), "VolumeInUse");
  });

  it("refuses a device in use, under either spelling", async () => {
    const host = await launch();
    await attach(await newVolume(), host, "/dev/sdf");
    await refused(attach(await newVolume(), host, "/dev/xvdf"), "InvalidParameterValue");
  });

  it("refuses to attach across zones", async () => {
    const elsewhere = await newVolume({ AvailabilityZone: "us-east-1b" });
    await refused(attach(elsewhere, await launch()), "InvalidVolume.ZoneMismatch");
  });

  it("refuses to shrink a volume, or to modify nothing", async () => {
    const VolumeId = await newVolume();
    await refused(ec2("modify_volume", { VolumeId, Size: 9 }), "InvalidParameterValue");
    await refused(ec2("modify_volume", { VolumeId }), "InvalidParameterValue");
  });

  it("allows four modifications a day, counting one that re-sends a value", async () => {
    const VolumeId = await newVolume();
    for (const change of [{ Size: 11 }, { Iops: 4000 }, { Throughput: 125 }, { VolumeType: "gp2" }]) {
      await ec2("modify_volume", { VolumeId, ...change });
    }
    await refused(ec2("modify_volume", { VolumeId, Size: 12 }), "VolumeModificationRateExceeded");
    const { Size, VolumeType, Iops, Throughput } = await volume(VolumeId);
    assert.deepEqual([Size, VolumeType, Iops, Throughput], [11, "gp2", 100, undefined]);
    await sandbox.passDay(VolumeId);
    await ec2("modify_volume", { VolumeId, Size: 12 });
  });

  it("restores a snapshot at the size and with the key that it was taken with", async () => {
    const VolumeId = await newVolume({ Encrypted: true });
    const { SnapshotId } = await ec2("create_snapshot", { VolumeId });
    await ec2("modify_volume", { VolumeId, Size: 20 });
    const restored = await volume(await newVolume({ SnapshotId, Size: undefined }));
    assert.deepEqual([restored.Size, restored.KmsKeyId], [10, (await volume(VolumeId)).KmsKeyId]);
    await refused(newVolume({ SnapshotId, Size: 5 }), "InvalidParameterValue");
  });

  it("keeps a held volume detaching until it is released", async () => {
    const VolumeId = await newVolume();
    await attach(VolumeId, await launch());
    await sandbox.holdVolume(VolumeId);
    await ec2("detach_volume", { VolumeId });
    assert.equal((await volume(VolumeId)).Attachments[0].State, "detaching");
    await sandbox.releaseVolume(VolumeId);
    assert.equal((await volume(VolumeId)).State, "available");
  });

  it("honours termination protection given at launch, until it is lifted", async () => {
    const InstanceId = await launch({ DisableApiTermination: true });
    await refused(terminate(InstanceId), "OperationNotPermitted");
    await ec2("modify_instance_attribute", { InstanceId, DisableApiTermination: { Value: false } });
    await terminate(InstanceId);
  });

  it("deletes inline disks at termination unless told not to, and releases attached ones", async () => {
    const inline = (DeviceName) => ({ DeviceName, Ebs: { VolumeSize: 1 } });
    const InstanceId = await launch({ BlockDeviceMappings: [inline("/dev/sdb"), inline("/dev/sdc")] });
    await attach(await newVolume(), InstanceId);
    const BlockDeviceMappings = [{ DeviceName: "/dev/sdc", Ebs: { DeleteOnTermination: false } }];
    await ec2("modify_instance_attribute", { InstanceId, BlockDeviceMappings });
    const disks = (await instance(InstanceId)).BlockDeviceMappings;
    await terminate(InstanceId);
    const fates = disks.map(async ({ DeviceName, Ebs }) => [DeviceName, (await volume(Ebs.VolumeId))?.State ?? "gone"]);
    assert.deepEqual(Object.fromEntries(await Promise.all(fates)), {
      "/dev/xvda": "gone",
      "/dev/sdb": "gone",
      "/dev/sdc": "available",
      "/dev/sdf": "available",
    });
  });

  it("drops an automatic address at a stop, and an Elastic IP only at termination", async () => {
    const NetworkInterfaces = [{ DeviceIndex: 0, SubnetId, AssociatePublicIpAddress: true }];
    const InstanceId = await launch({ SubnetId: undefined, NetworkInterfaces });
    assert.ok((await instance(InstanceId)).PublicIpAddress);
    await ec2("stop_instances", { InstanceIds: [InstanceId] });
    assert.equal((await instance(InstanceId)).PublicIpAddress, undefined);

    const { AllocationId, PublicIp } = await ec2("allocate_address", { Domain: "vpc" });
    await ec2("associate_address", { AllocationId, InstanceId });
    await ec2("start_instances", { InstanceIds: [InstanceId] });
    await ec2("stop_instances", { InstanceIds: [InstanceId] });
    assert.equal((await instance(InstanceId)).PublicIpAddress, PublicIp);
    await terminate(InstanceId);
    assert.ok(!(await ec2("describe_addresses", { AllocationIds: [AllocationId] })).Addresses[0].AssociationId);
  });

  it("refuses user data over 16 KB", async () => {
    await launch({ UserData: "#".repeat(16384) });
    await refused(launch({ UserData: "#".repeat(16385) }), "InvalidParameterValue");
  });

  it("refuses a private address until its instance is terminated", async () => {
    const first = await launch({ PrivateIpAddress: "10.0.0.200" });
    await refused(launch({ PrivateIpAddress: "10.0.0.200" }), "InvalidIPAddress.InUse");
    await terminate(first);
    await launch({ PrivateIpAddress: "10.0.0.200" });
  });

  it("refuses another architecture, and a new type for a running instance", async () => {
    await refused(launch({ InstanceType: "t4g.micro" }), "InvalidParameterValue");
    const change = { InstanceId: await launch(), InstanceType: { Value: "t3.small" } };
    await refused(ec2("modify_instance_attribute", change), "IncorrectInstanceState");
  });

  it("refuses a key pair or security group that is not there, and a reserved address", async () => {
    await refused(launch({ KeyName: "absent" }), "InvalidKeyPair.NotFound");
    const { GroupId } = await ec2("create_security_group", { GroupName: SubnetId, Description: "In the default VPC" });
    for (const [id, code] of Object.entries({ "sg-0": "InvalidGroup.NotFound", [GroupId]: "InvalidParameter" })) {
      await refused(launch({ SecurityGroupIds: [id] }), code);
      const NetworkInterfaces = [{ DeviceIndex: 0, SubnetId, Groups: [id] }];
      await refused(launch({ SubnetId: undefined, NetworkInterfaces }), code);
    }
    for (const last of [0, 3, 255])
      await refused(launch({ PrivateIpAddress: `10.0.0.${last}` }), "InvalidParameterValue");
    await launch({ PrivateIpAddress: "10.0.0.254" });
  });

  it("launches into a placement group only while it exists", async () => {
    const Placement = { GroupName: SubnetId };
    await ec2("create_placement_group", { ...Placement, Strategy: "partition" });
    const { PlacementGroups } = await ec2("describe_placement_groups", { GroupNames: [SubnetId] });
    assert.equal(PlacementGroups[0].PartitionCount, 2);
    const InstanceId = await launch({ Placement });
    await refused(ec2("delete_placement_group", Placement), "InvalidPlacementGroup.InUse");
    await terminate(InstanceId);
    await ec2("delete_placement_group", Placement);
    await refused(launch({ Placement }), "InvalidPlacementGroup.Unknown");
  });

  it("refuses a type that the zone does not offer, at a launch and at a change", async () => {
    const place = { SubnetId: undefined, Placement: { AvailabilityZone: "us-east-1e" } };
    await refused(launch({ ...place, InstanceType: "t3.large" }), "Unsupported");
    const InstanceId = await launch({ ...place, InstanceType: "t2.micro" });
    await ec2("stop_instances", { InstanceIds: [InstanceId] });
    await refused(ec2("modify_instance_attribute", { InstanceId, InstanceType: { Value: "t3.large" } }), "Unsupported");
  });

  for (const region of ["cn-north-1", "us-gov-west-1"]) {
    it(`offers and launches the usual types in ${region}`, async () => {
      const there = (operation, params) => sandbox.aws("ec2", operation, params, region);
      const asked = { LocationType: "availability-zone", Filters: [{ Name: "instance-type", Values: ["t3.large"] }] };
      const [{ Location }] = (await there("describe_instance_type_offerings", asked)).InstanceTypeOfferings;
      const Placement = { AvailabilityZone: Location };
      await there("run_instances", { ImageId: "ami-0", InstanceType: "t3.large", Placement, MinCount: 1, MaxCount: 1 });
    });
  }

  it("moves an Elastic IP from its holder unless told not to", async () => {
    const [first, second] = [await launch(), await launch()];
    const { AllocationId, PublicIp } = await ec2("allocate_address", { Domain: "vpc" });
    const associate = (InstanceId, more = {}) => ec2("associate_address", { AllocationId, InstanceId, ...more });
    await associate(first);
    await refused(associate(second, { AllowReassociation: false }), "Resource.AlreadyAssociated");
    await associate(second);
    const addresses = [(await instance(first)).PublicIpAddress, (await instance(second)).PublicIpAddress];
    assert.deepEqual(addresses, [undefined, PublicIp]);
  });

  it("launches a bare instance again for a persistent spot request, until that is cancelled", async () => {
    const SpotOptions = { SpotInstanceType: "persistent", InstanceInterruptionBehavior: "stop" };
    const first = await launch({
      InstanceMarketOptions: { MarketType: "spot", SpotOptions },
      PrivateIpAddress: "10.0.0.201",
      TagSpecifications: [{ ResourceType: "instance", Tags: [{ Key: "Name", Value: "first" }] }],
    });
    await attach(await newVolume(), first);
    const SpotInstanceRequestIds = [(await instance(first)).SpotInstanceRequestId];
    const Filters = [
      { Name: "spot-instance-request-id", Values: SpotInstanceRequestIds },
      { Name: "instance-state-name", Values: ["running"] },
    ];
    const running = async () => (await ec2("describe_instances", { Filters })).Reservations.flatMap((r) => r.Instances);
    await terminate(first);
    const [{ InstanceId, PrivateIpAddress, Tags = [], BlockDeviceMappings }] = await running();
    assert.deepEqual([PrivateIpAddress, Tags, BlockDeviceMappings.length], ["10.0.0.201", [], 1]);
    const { SpotInstanceRequests } = await ec2("describe_spot_instance_requests", { SpotInstanceRequestIds });
    assert.equal(SpotInstanceRequests[0].InstanceId, InstanceId);
    await ec2("cancel_spot_instance_requests", { SpotInstanceRequestIds });
    await terminate(InstanceId);
    assert.deepEqual(await running(), []);
  });

  it("launches once for a repeated client token", async () => {
    assert.equal(await launch({ ClientToken: SubnetId }), await launch({ ClientToken: SubnetId }));
  });

  it("has an image for each system and architecture, and can publish a newer one", async () => {
    const architecture = async (id) => (await ec2("describe_images", { ImageIds: [id] })).Images[0].Architecture;
    for (const [deb, cpu] of Object.entries({ amd64: "x86_64", arm64: "arm64" })) {
      for (const name of [
        AMAZON_LINUX.replace("x86_64", cpu),
        `/aws/service/canonical/ubuntu/server/22.04/stable/current/${deb}/hvm/ebs-gp2/ami-id`,
        `/aws/service/canonical/ubuntu/server/24.04/stable/current/${deb}/hvm/ebs-gp3/ami-id`,
        `/aws/service/debian/release/12/latest/${deb}`,
        `/aws/service/debian/release/13/latest/${deb}`,
      ]) {
        assert.equal(await architecture(await imageId(sandbox, name)), cpu, name);
      }
    }
    const newer = await sandbox.publishImage(AMAZON_LINUX);
    assert.notEqual(newer, ImageId);
    assert.deepEqual([await imageId(sandbox), await architecture(newer)], [newer, "x86_64"]);
  });

  it("holds an instance's role to its keys and its policies", async () => {
    const RoleName = "reader";
    const policy = (statement) =>
      JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
    const trust = policy({ Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } });
    const { Role } = await sandbox.aws("iam", "create_role", { RoleName, AssumeRolePolicyDocument: trust });
    const PolicyDocument = policy({ Action: "ssm:Get*", Resource: "arn:aws:ssm:*:*:parameter/mine-*" });
    await sandbox.aws("iam", "put_role_policy", { RoleName, PolicyName: "own", PolicyDocument });
    const { Credentials } = await sandbox.aws("sts", "assume_role", { RoleArn: Role.Arn, RoleSessionName: "i-1" });
    const ssm = (operation, Name, wrong = {}) =>
      sandbox.awsAs({ ...Credentials, ...wrong }, "ssm", operation, { Name });

    await refused(ssm("get_parameter", "mine-1"), "ParameterNotFound");
    await refused(ssm("get_parameter", "theirs"), "AccessDeniedException");
    await refused(ssm("delete_parameter", "mine-1"), "AccessDeniedException");
    await refused(ssm("get_parameter", "mine-1", { SecretAccessKey: "wrong" }), "InvalidSignatureException");
    await refused(ssm("get_parameter", "mine-1", { SessionToken: "wrong" }), "UnrecognizedClientException");
  });

  it("limits a parameter to 4 KB with no {{}}", async () => {
    const put = (Value) =>
      sandbox.aws("ssm", "put_parameter", { Name: "limit", Type: "String", Overwrite: true, Value });
    await put("x".repeat(4096));
    await refused(put("x".repeat(4097)), "ValidationException");
    await refused(put("a {{b}} c"), "ValidationException");
  });

  it("limits a document to 64 KB with no undeclared {{}}, and serves its default version", async () => {
    const ssm = (operation, params) => sandbox.aws("ssm", operation, { Name: "limits", ...params });
    const saying = (text) => {
      const mainSteps = [{ action: "aws:runShellScript", name: "run", inputs: { runCommand: [text] } }];
      return { Content: JSON.stringify({ schemaVersion: "2.2", mainSteps }) };
    };
    const update = (text) => ssm("update_document", { DocumentVersion: "$LATEST", ...saying(text) });
    await refused(ssm("create_document", saying("x".repeat(65536))), "MaxDocumentSizeExceeded");
    await ssm("create_document", { DocumentType: "Command", ...saying("one") });
    await refused(update("{{ two }}"), "InvalidDocumentContent");
    await update("two");
    await refused(update("two"), "DuplicateDocumentContent");
    await update("one");
    assert.equal((await ssm("get_document")).DocumentVersion, "1");
    await ssm("update_document_default_version", { DocumentVersion: "2" });
    assert.match((await ssm("get_document")).Content, /two/);
  });
});
