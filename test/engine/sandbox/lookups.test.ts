import assert from "node:assert/strict";
import { scenario, succeeded } from "../../support/engine";
import { declared, imageId } from "./declared";

const filters = (wanted) => Object.entries(wanted).map(([name, value]) => ({ name, values: [value].flat() }));

async function lookUp(sandbox, spec) {
  const { up, stack } = await declared(sandbox);
  await up(spec);
  return stack.outputs();
}

async function failure(sandbox, lookup) {
  const { code, output } = await (await declared(sandbox)).run("preview", { lookup });
  assert.notEqual(code, 0, output);
  return output;
}

describe("lookups through the stand-in", () => {
  scenario("find a key pair, a placement group, security groups and an Elastic IP", async (sandbox) => {
    const ec2 = (operation, params) => sandbox.aws("ec2", operation, params);
    const { VpcId } = (await ec2("create_vpc", { CidrBlock: "10.0.0.0/16" })).Vpc;
    const { GroupId } = await ec2("create_security_group", { VpcId, GroupName: "one", Description: "One" });
    const { AllocationId, PublicIp } = await ec2("allocate_address", { Domain: "vpc" });
    await ec2("create_key_pair", { KeyName: VpcId });
    const group = (identifier) => ["cloudcontrol.getResource", { typeName: "AWS::EC2::PlacementGroup", identifier }];
    const found = await lookUp(sandbox, {
      made: ["ec2.PlacementGroup", { strategy: "spread", tags: { a: "b" } }],
      group: group("@made.id"),
      key: ["ec2.getKeyPair", { keyName: VpcId }],
      ours: ["ec2.getSecurityGroups", { filters: filters({ "group-id": [GroupId, "sg-0"], "vpc-id": VpcId }) }],
      none: ["ec2.getSecurityGroups", { filters: filters({ "group-id": GroupId, "vpc-id": "vpc-0" }) }],
      address: ["ec2.getElasticIp", { id: AllocationId }],
    });
    assert.equal(JSON.parse(found.group.properties).Strategy, "spread");
    assert.deepEqual([found.key.keyName, found.address.publicIp], [VpcId, PublicIp]);
    assert.deepEqual([found.ours.ids, found.ours.vpcIds, found.none.ids], [[GroupId], [VpcId], []]);
    assert.match(await failure(sandbox, group("absent")), /couldn't find resource/);
    assert.match(await failure(sandbox, ["ec2.getKeyPair", { keyName: "absent" }]), /no matching EC2 Key Pair/);
  });

  scenario("describe types, their zones and an image's disk", async (sandbox) => {
    const types = { "t3.micro": true, "t4g.micro": true, "m5.large": true, "m7g.large": true, "c5d.large": false };
    const zones = { locationType: "availability-zone", filters: filters({ "instance-type": "m7g.large" }) };
    const found = await lookUp(sandbox, {
      ...Object.fromEntries(Object.keys(types).map((name) => [name, ["ec2.getInstanceType", { instanceType: name }]])),
      zones: ["ec2.getInstanceTypeOfferings", zones],
      image: ["ec2.getAmi", { filters: filters({ "image-id": await imageId(sandbox) }) }],
    });
    for (const [name, recovers] of Object.entries(types)) assert.equal(found[name].autoRecoverySupported, recovers);
    assert.deepEqual(found.zones.locations.map((zone) => zone.at(-1)).sort(), [..."abcdf"]);
    const [{ deviceName, ebs }] = found.image.blockDeviceMappings;
    assert.deepEqual([deviceName, ebs.volume_size], [found.image.rootDeviceName, "8"]);
  });

  scenario("find spot instances and the interfaces of live ones, which can be tagged", async (sandbox) => {
    const ec2 = (operation, params) => sandbox.aws("ec2", operation, params);
    const { VpcId } = (await ec2("create_vpc", { CidrBlock: "10.0.0.0/16" })).Vpc;
    const place = { VpcId, CidrBlock: "10.0.0.0/24", AvailabilityZone: "us-east-1a" };
    const { SubnetId } = (await ec2("create_subnet", place)).Subnet;
    const base = { ImageId: await imageId(sandbox), SubnetId, InstanceType: "t3.micro", MinCount: 1, MaxCount: 1 };
    const launch = async (more = {}) => (await ec2("run_instances", { ...base, ...more })).Instances[0];
    const spot = await launch({ InstanceMarketOptions: { MarketType: "spot" } });
    const [gone] = [await launch(), await launch()];
    await ec2("terminate_instances", { InstanceIds: [gone.InstanceId] });

    const among = (kind, wanted) => [`ec2.${kind}`, { filters: filters({ "subnet-id": SubnetId, ...wanted }) }];
    const addresses = [spot.PrivateIpAddress, gone.PrivateIpAddress];
    const { up, stack } = await declared(sandbox);
    await up({
      byLifecycle: among("getInstances", { "instance-lifecycle": "spot", "instance-type": "t3.micro" }),
      byRequest: among("getInstances", { "spot-instance-request-id": spot.SpotInstanceRequestId }),
      byAddress: among("getNetworkInterfaces", { "addresses.private-ip-address": addresses }),
      byOwner: among("getNetworkInterfaces", { "attachment.instance-id": [spot.InstanceId, gone.InstanceId] }),
      tag: ["ec2.Tag", { resourceId: spot.InstanceId, key: "team", value: "R&D" }],
    });
    const { byLifecycle, byRequest, byAddress, byOwner } = await stack.outputs();
    const [instances, interfaces] = [[spot.InstanceId], [spot.NetworkInterfaces[0].NetworkInterfaceId]];
    assert.deepEqual([byLifecycle.ids, byRequest.ids], [instances, instances]);
    assert.deepEqual([byAddress.ids, byOwner.ids], [interfaces, interfaces]);

    const Filters = [{ Name: "resource-id", Values: instances }];
    const tags = async () => (await ec2("describe_tags", { Filters })).Tags.map(({ Value }) => Value);
    assert.deepEqual(await tags(), ["R&D"]);
    await up({});
    assert.deepEqual(await tags(), []);
  });

  scenario("read one version of a document, and hundreds of parameters", async (sandbox) => {
    const name = "looked-up";
    const saying = (description) => {
      const mainSteps = [{ action: "aws:runShellScript", name: "run", inputs: { runCommand: ["true"] } }];
      return { Name: name, Content: JSON.stringify({ schemaVersion: "2.2", description, mainSteps }) };
    };
    await sandbox.aws("ssm", "create_document", { DocumentType: "Command", ...saying("one") });
    await sandbox.aws("ssm", "update_document", { DocumentVersion: "$LATEST", ...saying("two") });
    for (let n = 0; n < 300; n++) {
      await sandbox.aws("ssm", "put_parameter", { Name: `/${name}/${n % 7}/${n}`, Type: "String", Value: "x" });
    }
    const { document, parameters } = await lookUp(sandbox, {
      document: ["ssm.getDocument", { name, documentVersion: "2" }],
      parameters: ["ssm.getParametersByPath", { path: `/${name}`, recursive: true }],
    });
    assert.match(document.content, /two/);
    assert.deepEqual([new Set(parameters.names).size, parameters.values.length], [300, 300]);
    assert.match(await failure(sandbox, ["ssm.getDocument", { name, documentVersion: "3" }]), /InvalidDocumentVersion/);
  });

  scenario("carry their stack, so that a fault hits no other, and give up at aws:maxRetries", async (sandbox) => {
    const options = { config: { "aws:maxRetries": 1 } };
    const [hit, spared] = [await declared(sandbox, options), await declared(sandbox, options)];
    const spec = { type: ["ec2.getInstanceType", { instanceType: "t3.micro" }] };
    const wanted = { action: "DescribeInstanceTypes", stack: hit.stack.name };
    await sandbox.faults.throttle({ ...wanted, times: 99 });
    succeeded(await spared.run("preview", spec));
    assert.match((await hit.run("preview", spec)).output, /Throttling/);
    succeeded(await spared.run("preview", spec));
    assert.equal((await sandbox.calls(wanted)).length, 1);
  });
});
