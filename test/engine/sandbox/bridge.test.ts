import assert from "node:assert/strict";
import { scenario, succeeded } from "../../support/engine";
import { changesOf, declared, imageId } from "./declared";

const volume = (args = {}, opts = {}) => ["ebs.Volume", { availabilityZone: "us-east-1a", size: 10, ...args }, opts];
const TRUST = {
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }],
};

/** Most of what a host is made of. `n` is 0 or 1, and switches every setting that changes in place. */
function everything(ami, n) {
  const zone = "us-east-1a";
  const steps = [{ action: "aws:runShellScript", name: "run", inputs: { runCommand: [`echo ${n}`] } }];
  return {
    vpc: ["ec2.Vpc", { cidrBlock: "10.0.0.0/16", assignGeneratedIpv6CidrBlock: true }],
    subnet: [
      "ec2.Subnet",
      {
        vpcId: "@vpc.id",
        cidrBlock: "10.0.1.0/24",
        ipv6CidrBlock: { $subnet64: "@vpc.ipv6CidrBlock" },
        availabilityZone: zone,
      },
    ],
    role: ["iam.Role", { assumeRolePolicy: TRUST }],
    managed: [
      "iam.RolePolicyAttachment",
      { role: "@role.name", policyArn: "arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy" },
    ],
    profile0: ["iam.InstanceProfile", { role: "@role.name" }],
    profile1: ["iam.InstanceProfile", { role: "@role.name" }],
    group0: ["ec2.SecurityGroup", { vpcId: "@vpc.id" }],
    group1: ["ec2.SecurityGroup", { vpcId: "@vpc.id" }],
    egress: [
      "vpc.SecurityGroupEgressRule",
      { securityGroupId: "@group0.id", ipProtocol: "-1", cidrIpv6: `2001:db8:${n + 1}::/48` },
    ],
    key: ["kms.Key"],
    instance: [
      "ec2.Instance",
      {
        ami,
        subnetId: "@subnet.id",
        instanceType: ["t3.micro", "t3.small"][n],
        privateIp: "10.0.1.9",
        ipv6AddressCount: 1,
        associatePublicIpAddress: true,
        tenancy: "dedicated",
        vpcSecurityGroupIds: [`@group${n}.id`],
        iamInstanceProfile: `@profile${n}.name`,
        monitoring: !n,
        disableApiTermination: !n,
        sourceDestCheck: !!n,
        creditSpecification: { cpuCredits: ["standard", "unlimited"][n] },
        metadataOptions: { httpTokens: "required", httpPutResponseHopLimit: 1 + n },
        rootBlockDevice: { encrypted: true, kmsKeyId: "@key.arn", volumeSize: [undefined, 20][n] },
      },
    ],
    spot: [
      "ec2.Instance",
      { ami, subnetId: "@subnet.id", instanceType: "m5.large", instanceMarketOptions: { marketType: "spot" } },
    ],
    volume: volume([{ type: "gp2" }, { type: "gp3", size: 20, iops: 4000, throughput: 200 }][n]),
    attachment: [
      "ec2.VolumeAttachment",
      { instanceId: "@instance.id", volumeId: "@volume.id", deviceName: "/dev/sdf" },
    ],
    snapshot: ["ebs.Snapshot", { volumeId: "@volume.id" }],
    restored: ["ebs.Volume", { availabilityZone: zone, snapshotId: "@snapshot.id" }],
    address: ["ec2.Eip", { domain: "vpc" }],
    association: ["ec2.EipAssociation", { allocationId: "@address.id", instanceId: "@instance.id" }],
    alarm: [
      "cloudwatch.MetricAlarm",
      {
        namespace: "AWS/EC2",
        metricName: "StatusCheckFailed_System",
        dimensions: { InstanceId: "@instance.id" },
        statistic: "Maximum",
        comparisonOperator: "GreaterThanThreshold",
        period: 60,
        evaluationPeriods: 2 + n,
      },
    ],
    logs: ["cloudwatch.LogGroup", { retentionInDays: [7, 30][n] }],
    backups: [
      "dlm.LifecyclePolicy",
      {
        description: "Backups",
        executionRoleArn: "@role.arn",
        tags: { [`key${n}`]: "value" },
        policyDetails: {
          resourceTypes: ["VOLUME"],
          targetTags: { backup: "yes" },
          schedules: [{ name: "daily", createRule: { interval: 24 }, retainRule: { count: 2 + n } }],
        },
      },
    ],
    document: [
      "ssm.Document",
      { documentType: "Command", content: JSON.stringify({ schemaVersion: "2.2", mainSteps: steps }) },
    ],
  };
}

describe("the stand-in for pulumi-aws", () => {
  scenario("creates, updates and deletes all that a host needs, with no drift after a refresh", async (sandbox) => {
    const { up, plan, stack } = await declared(sandbox);
    const ami = await imageId(sandbox);
    await up(everything(ami, 0));
    succeeded(await stack.refresh());
    assert.deepEqual(await plan(everything(ami, 0)), {});

    const changes = changesOf(await up(everything(ami, 1)));
    const updated = ["alarm", "backups", "document", "egress", "instance", "logs", "volume"];
    assert.deepEqual(Object.keys(changes).sort(), updated);
    assert.match(changes.instance, /^update .*metadataOptions\.httpPutResponseHopLimit .*rootBlockDevice\.volumeSize/);
    assert.match(changes.backups, /policyDetails\.schedules\[0\]\.retainRule\.count tags\.key0 tags\.key1/);
    succeeded(await stack.refresh());
    assert.deepEqual(await plan(everything(ami, 1)), {});
    succeeded(await stack.destroy({ skipPreview: true }));

    const actions = (await sandbox.calls({ stack: stack.name })).map(({ service, action }) => `${service}:${action}`);
    for (const action of actions) assert.match(action, /^\w+:[A-Z]\w+$/);
    for (const name of ["CreateLifecyclePolicy", "TagResource", "UntagResource"])
      assert.ok(actions.includes(`dlm:${name}`));
  });

  scenario("keeps secret inputs and sensitive attributes out of the state", async (sandbox) => {
    const { up, stack, stored } = await declared(sandbox);
    await up({
      parameter: ["ssm.Parameter", { type: "SecureString", value: "sensitive-word" }],
      volume: volume({ tags: { open: "plain-word", hidden: { $secret: "secret-word" } } }),
    });
    assert.match(JSON.stringify(await stack.export()), /plain-word/);
    assert.doesNotMatch(JSON.stringify(await stack.export()), /secret-word/);
    assert.ok((await stored("parameter")).outputs.value.ciphertext);
    succeeded(await stack.refresh());
    assert.doesNotMatch(JSON.stringify(await stack.export()), /secret-word/);
  });

  scenario("fills in defaults and names as pulumi-aws does", async (sandbox) => {
    const { up, stored, stack } = await declared(sandbox, { config: { "aws:defaultTags": { tags: { team: "db" } } } });
    const instance = { ami: await imageId(sandbox), instanceType: "t3.micro", rootBlockDevice: { volumeSize: 9 } };
    const groups = (description) => ({
      instance: ["ec2.Instance", instance],
      generated: ["ec2.SecurityGroup", { description }],
      chosen: ["ec2.SecurityGroup", { description, name: `${stack.name}-chosen` }],
    });
    await up(groups(undefined));
    const { inputs } = await stored("instance");
    assert.deepEqual(
      [inputs.userDataReplaceOnChange, inputs.sourceDestCheck, inputs.rootBlockDevice.deleteOnTermination],
      [false, true, true],
    );
    assert.deepEqual([inputs.region, inputs.tagsAll, inputs.name], ["us-east-1", { team: "db" }, undefined]);
    assert.match((await stored("generated")).outputs.name, /^generated-[0-9a-f]{7}$/);

    const { steps } = await up(groups("Another"));
    const first = (name) => steps.find((step) => step.name === name).op;
    assert.deepEqual([first("generated"), first("chosen")], ["create-replacement", "delete-replaced"]);
  });

  scenario("honours ignoreChanges and replaceOnChanges on one tag, and plans with unknowns", async (sandbox) => {
    const { up, plan } = await declared(sandbox);
    const opts = { ignoreChanges: ["size"], replaceOnChanges: ['tags["a:b"]'] };
    await up({ one: volume({ tags: { "a:b": "1" } }, opts), two: volume({ tags: { "a:b": "1" } }, opts) });
    const changes = await plan({
      fresh: volume(),
      one: volume({ size: 20, tags: { "a:b": "1", twin: "@fresh.id" } }, opts),
      two: volume({ tags: { "a:b": "2" } }, opts),
    });
    assert.equal(changes.one, "update tags tagsAll");
    assert.match(changes.two, /^replace /);
  });

  scenario("keeps in the plan what the provider derives from an ignored change", async (sandbox) => {
    const { up, plan, stack } = await declared(sandbox);
    const [Name, ignoreChanges] = [`/${stack.name}/ignored`, ["insecureValue", "value"]];
    const args = { name: Name, type: "String", insecureValue: "first" };
    const tagged = (n) => ({ parameter: ["ssm.Parameter", { ...args, tags: { n } }, { ignoreChanges }] });
    await up(tagged("1"));
    await sandbox.aws("ssm", "put_parameter", { Name, Value: "second", Overwrite: true });
    assert.deepEqual(await plan(tagged("1")), {});
    await up(tagged("2")); // reads the new value into the state
    for (let run = 0; run < 2; run++) assert.match(changesOf(await up(tagged("2"))).parameter, /^update/);
    assert.equal((await sandbox.aws("ssm", "get_parameter", { Name })).Parameter.Value, "second");
  });

  scenario("hides ignored drift that would replace, and that of a plugin framework resource", async (sandbox) => {
    const { up, plan, stack } = await declared(sandbox);
    const [ami, rule] = [await imageId(sandbox), { securityGroupId: "@group.id", ipProtocol: "-1" }];
    const spec = (n) => ({
      group: ["ec2.SecurityGroup"],
      rule: ["vpc.SecurityGroupEgressRule", { ...rule, cidrIpv4: "10.0.0.0/8" }, { ignoreChanges: ["tags"] }],
      instance: [
        "ec2.Instance",
        { ami, instanceType: "t3.micro", rootBlockDevice: { encrypted: !!n, volumeSize: 9 + n } },
        { ignoreChanges: ["rootBlockDevice.encrypted"] },
      ],
    });
    await up(spec(0));
    const Resources = [(await stack.outputs()).rule];
    await sandbox.aws("ec2", "create_tags", { Resources, Tags: [{ Key: "by", Value: "hand" }] });
    succeeded(await stack.refresh());
    assert.deepEqual(await plan(spec(1)), { instance: "update rootBlockDevice.volumeSize" });
  });

  scenario("gives an import the inputs that differ from their defaults and do not conflict", async (sandbox) => {
    const { up, stored } = await declared(sandbox);
    const [ami, Ebs] = [await imageId(sandbox), { DeleteOnTermination: false }];
    const launch = { ImageId: ami, InstanceType: "t3.micro", MinCount: 1, MaxCount: 1 };
    const BlockDeviceMappings = [{ DeviceName: "/dev/xvda", Ebs }];
    const { Instances } = await sandbox.aws("ec2", "run_instances", { ...launch, BlockDeviceMappings });
    const ignoreChanges = ["rootBlockDevice", "primaryNetworkInterface", "privateIp", "subnetId", "sourceDestCheck"];
    await up({
      instance: ["ec2.Instance", { ami, instanceType: "t3.micro" }, { import: Instances[0].InstanceId, ignoreChanges }],
    });
    const { inputs } = await stored("instance");
    assert.equal(inputs.rootBlockDevice.deleteOnTermination, false);
    assert.equal(inputs.primaryNetworkInterface, undefined);
    assert.ok(inputs.privateIp);
  });

  scenario("imports only what matches, and sees drift and deletion in a refresh", async (sandbox) => {
    const { aws } = sandbox;
    const { up, plan, stack } = await declared(sandbox);
    const { run } = await declared(sandbox); // a current engine records the import before it refuses to replace
    const { VolumeId } = await aws("ec2", "create_volume", { AvailabilityZone: "us-east-1a", Size: 10 });
    const mismatch = await run("up", { volume: volume({ encrypted: true }, { import: VolumeId }) });
    assert.notEqual(mismatch.code, 0, mismatch.output);
    assert.deepEqual(changesOf(await up({ volume: volume({}, { import: VolumeId }) })), { volume: "import" });

    await aws("ec2", "create_tags", { Resources: [VolumeId], Tags: [{ Key: "by", Value: "hand" }] });
    succeeded(await stack.refresh());
    assert.match((await plan({ volume: volume() })).volume, /^update tags\.by/);
    await aws("ec2", "delete_volume", { VolumeId });
    succeeded(await stack.refresh());
    assert.deepEqual(await plan({ volume: volume() }), { volume: "create" });
  });

  scenario("records a resource whose creation failed half way, and retries throttled calls", async (sandbox) => {
    const { up, run, stored, stack } = await declared(sandbox);
    const spec = { logs: ["cloudwatch.LogGroup", { retentionInDays: 7 }] };
    const throttle = await sandbox.faults.throttle({ action: "CreateLogGroup", stack: stack.name });
    await sandbox.faults.fail({ action: "PutRetentionPolicy", stack: stack.name });
    assert.notEqual((await run("up", spec)).code, 0);
    assert.equal(await throttle.clear(), 1);
    assert.match((await stored("logs")).initErrors[0], /UnauthorizedOperation/);
    await up(spec);
    const creations = await sandbox.calls({ action: "CreateLogGroup", stack: stack.name });
    assert.deepEqual(
      creations.map(({ status }) => status),
      [400, 200],
    );
  });

  scenario("gives up on a busy volume after the custom timeout", async (sandbox) => {
    const { up, run, stack } = await declared(sandbox);
    const placed = { ami: await imageId(sandbox), instanceType: "t3.micro", availabilityZone: "us-east-1a" };
    const both = { instance: ["ec2.Instance", placed], volume: volume() };
    const ids = { instanceId: "@instance.id", volumeId: "@volume.id", deviceName: "/dev/sdf" };
    await up({ ...both, attachment: ["ec2.VolumeAttachment", ids, { customTimeouts: { delete: "3s" } }] });
    await sandbox.holdVolume((await stack.outputs()).volume);
    assert.match((await run("up", both)).output, /timeout while waiting|deadline exceeded/);
  });

  scenario("serves explicit providers in China and GovCloud, whatever endpoints they name", async (sandbox) => {
    const { up, stack } = await declared(sandbox);
    const elsewhere = `${sandbox.endpoint}/sandbox/nowhere`;
    await up({
      china: ["Provider", { region: "cn-north-1", endpoints: [{ sts: elsewhere, iam: elsewhere }] }],
      gov: ["Provider", { region: "us-gov-west-1" }],
      partition: ["getPartition", {}, { provider: "@china" }],
      role: ["iam.Role", { assumeRolePolicy: TRUST }, { provider: "@china" }],
      volume: volume({ availabilityZone: "us-gov-west-1a" }, { provider: "@gov" }),
      found: ["ebs.getVolume", { filters: [{ name: "volume-id", values: ["@volume.id"] }] }, { provider: "@gov" }],
    });
    const { partition, found } = await stack.outputs();
    assert.equal(partition.dnsSuffix, "amazonaws.com.cn");
    assert.match(found.arn, /^arn:aws-us-gov:ec2:us-gov-west-1:/);
  });

  scenario("reports the provider's own complaints in a preview", async (sandbox) => {
    const { run } = await declared(sandbox);
    const { code, output } = await run("preview", { logs: ["cloudwatch.LogGroup", { retentionInDays: 2 }] });
    assert.notEqual(code, 0);
    assert.match(output, /expected retention_in_days to be one of/);
  });
});
