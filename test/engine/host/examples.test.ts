import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { scenario, succeeded } from "../../support/engine";
import { network, PACK } from "./harness";

const ROOT = join(__dirname, "../../..");
// The type checker covers examples/ already, and would add many seconds to each preview.
const env = { PULUMI_NODEJS_TRANSPILE_ONLY: "true" };

async function preview(sandbox, example, makeConfig = async (_net) => ({})) {
  const net = await network(sandbox);
  const Name = "/aws/service/debian/release/13/latest/amd64";
  const amiId = (await sandbox.aws("ssm", "get_parameter", { Name })).Parameter.Value;
  const config = { subnetId: net.subnetId, amiId, ...(await makeConfig({ ...net, amiId })) };
  const stack = await sandbox.stack({
    program: example === "quick-start" ? ROOT : join(ROOT, "examples", example),
    config,
  });
  return stack.preview({ env, policyPack: PACK });
}

async function handMadeInstance({ aws }, { vpcId, subnetId, amiId }) {
  const { GroupId } = await aws("ec2", "create_security_group", { GroupName: "old", Description: "old", VpcId: vpcId });
  const { Instances } = await aws("ec2", "run_instances", {
    ImageId: amiId,
    InstanceType: "m5.large",
    SubnetId: subnetId,
    SecurityGroupIds: [GroupId],
    MinCount: 1,
    MaxCount: 1,
    DisableApiTermination: true,
    BlockDeviceMappings: [
      { DeviceName: "/dev/xvda", Ebs: { VolumeSize: 8, VolumeType: "gp2", DeleteOnTermination: true } },
      { DeviceName: "/dev/sdf", Ebs: { VolumeSize: 100, VolumeType: "gp2", DeleteOnTermination: false } },
    ],
    TagSpecifications: [{ ResourceType: "instance", Tags: [{ Key: "Name", Value: "legacy" }] }],
  });
  return { instanceId: Instances[0].InstanceId, securityGroupId: GroupId };
}

const CLEAN = {
  "quick-start": [1, {}],
  postgres: [1, { clientCidr: "10.0.0.0/16", appPassword: "a made-up password" }],
  docker: [1, {}],
  cluster: [3, { addresses: ["10.0.1.11", "10.0.1.12", "10.0.1.13"], token: "a made-up token" }],
};

describe("the examples under the pack", () => {
  it("are all covered here", () => {
    assert.deepEqual(
      readdirSync(join(ROOT, "examples")).sort(),
      [...Object.keys(CLEAN), "adoption", "breaks-the-rules"].sort(),
    );
  });

  for (const [example, [hosts, config]] of Object.entries(CLEAN)) {
    scenario(`${example} previews with no finding and no warning`, async (sandbox) => {
      const { changes, violations, diagnostics } = succeeded(await preview(sandbox, example, async () => config));
      assert.equal(changes.filter(({ type }) => type === "aws:ec2/instance:Instance").length, hosts);
      assert.deepEqual(
        violations.filter(({ message }) => !/not known|unknown/i.test(message)),
        [],
      );
      assert.deepEqual(
        diagnostics.filter(({ severity }) => severity === "warning"),
        [],
      );
    });
  }

  scenario("adoption previews an import", async (sandbox) => {
    const { changes, output } = succeeded(await preview(sandbox, "adoption", (net) => handMadeInstance(sandbox, net)));
    const imported = changes.filter(({ op }) => op === "import").map(({ name }) => name);
    assert.deepEqual(imported.sort(), ["legacy-instance", "legacy-volume-data"]);
    assert.doesNotMatch(output, /do not match/);
  });

  scenario("breaks-the-rules breaks all three", async (sandbox) => {
    const { code, violations } = await preview(sandbox, "breaks-the-rules");
    assert.notEqual(code, 0);
    assert.deepEqual(
      violations
        .filter(({ level }) => level === "mandatory")
        .map(({ policy }) => policy)
        .sort(),
      ["no-inline-block-devices", "replace-on-user-data-change", "valid-user-data"],
    );
  });
});
