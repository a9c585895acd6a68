import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { childNames } from "../../../components/child-names";
import { Ec2Host } from "../../../components/ec2-host";
import { everyOption } from "../../support/every-option";

const ARN = "arn:aws:any:us-east-1:123456789012:any";
/** One answer that will do for every lookup. */
const FOUND = {
  ...{ id: "id", ids: [], names: [], values: [], value: "ami-1", insecureValue: "", arn: ARN, roleName: "role" },
  ...{ availabilityZone: "a", locations: ["a"], cidrBlock: "10.0.1.0/24", size: 5 },
  ...{ supportedArchitectures: ["x86_64"], architecture: "x86_64", blockDeviceMappings: [] },
};

async function childrenOf(name, args) {
  const children = [];
  const mocks = {
    newResource({ name, type, inputs }) {
      if (type !== "ec2-host:index:Ec2Host" && type !== "pulumi:pulumi:Stack") children.push(`${name} ${type}`);
      return { id: name, state: { name, arn: ARN, ...inputs } };
    },
    call: ({ token }) => ({ ...FOUND, ids: token.includes("getSecurityGroups") ? ["sg-1"] : [] }),
  };
  await pulumi.runtime.setMocks(mocks, "project", "stack", true);
  await new Promise((resolve, reject) => new Ec2Host(name, args).instanceId.promise().then(resolve, reject));
  return children.sort();
}

// Under a new name or type, Pulumi deletes the child in every user's stack. An Elastic IP would be released.
describe("the children of a host keep their names and types", () => {
  const { db, web } = everyOption({
    ...{ subnetId: "subnet-1", name: "any", kmsKeyId: "alias/any", groupId: "sg-1", amiId: "ami-1" },
    ...{ allocationId: "eipalloc-1", volumeId: "vol-1", snapshotId: "snap-1" },
  });

  it("with every option on", async () => {
    assert.deepEqual(await childrenOf("db", db), [
      "db-address aws:ec2/eip:Eip",
      "db-address-association aws:ec2/eipAssociation:EipAssociation",
      "db-agent aws:ssm/document:Document",
      "db-agent-policy aws:iam/rolePolicy:RolePolicy",
      "db-attachment-data aws:ec2/volumeAttachment:VolumeAttachment",
      "db-attachment-restored aws:ec2/volumeAttachment:VolumeAttachment",
      "db-attachment-sdl aws:ec2/volumeAttachment:VolumeAttachment",
      "db-attachment-theirs aws:ec2/volumeAttachment:VolumeAttachment",
      "db-backups aws:iam/role:Role",
      "db-backups aws:iam/rolePolicyAttachment:RolePolicyAttachment",
      "db-backups-data aws:dlm/lifecyclePolicy:LifecyclePolicy",
      "db-backups-restored aws:dlm/lifecyclePolicy:LifecyclePolicy",
      "db-egress-udp-53-bc91e755 aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule",
      "db-guard (see onDelete, terminationProtection, aliases) ec2-host:index:DestroyGuard",
      "db-identity aws:ssm/parameter:Parameter",
      "db-ingress-all-98b4713a aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule",
      "db-ingress-tcp-80-b3d4cc9a aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule",
      "db-instance aws:ec2/instance:Instance",
      "db-logs aws:cloudwatch/logGroup:LogGroup",
      "db-managed-110c90ad aws:iam/rolePolicyAttachment:RolePolicyAttachment",
      "db-policy-read aws:iam/rolePolicy:RolePolicy",
      "db-profile aws:iam/instanceProfile:InstanceProfile",
      "db-record aws:ssm/parameter:Parameter",
      "db-record-data aws:ssm/parameter:Parameter",
      "db-record-restored aws:ssm/parameter:Parameter",
      "db-record-sdl aws:ssm/parameter:Parameter",
      "db-record-theirs aws:ssm/parameter:Parameter",
      "db-recovery aws:cloudwatch/metricAlarm:MetricAlarm",
      "db-report aws:ssm/parameter:Parameter",
      "db-role aws:iam/role:Role",
      "db-secrets aws:secretsmanager/secret:Secret",
      "db-secrets-version aws:secretsmanager/secretVersion:SecretVersion",
      "db-security-group aws:ec2/securityGroup:SecurityGroup",
      "db-session-manager aws:iam/rolePolicy:RolePolicy",
      "db-volume-access aws:iam/rolePolicy:RolePolicy",
      "db-volume-data aws:ebs/volume:Volume",
      "db-volume-restored aws:ebs/volume:Volume",
      "db-volume-sdl aws:ebs/volume:Volume",
    ]);
  });

  it("with a role and an address that it is given", async () => {
    assert.deepEqual(await childrenOf("web", web), [
      "web-address-association aws:ec2/eipAssociation:EipAssociation",
      "web-agent aws:ssm/document:Document",
      "web-agent-policy aws:iam/rolePolicy:RolePolicy",
      "web-egress-all-1c1cafc3 aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule",
      "web-egress-all-551c52c8 aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule",
      "web-identity aws:ssm/parameter:Parameter",
      "web-instance aws:ec2/instance:Instance",
      "web-logs aws:cloudwatch/logGroup:LogGroup",
      "web-record aws:ssm/parameter:Parameter",
      "web-report aws:ssm/parameter:Parameter",
      "web-security-group aws:ec2/securityGroup:SecurityGroup",
      "web-volume-guard ec2-host:index:DestroyGuard",
    ]);
  });

  it("and so do those that only a change makes", () => {
    const { resizeRecord, replacedVolumeTag, snapshot } = childNames("db");
    assert.deepEqual(
      [resizeRecord, replacedVolumeTag("data"), snapshot("data")],
      ["db-resize", "db-replaced-data", "db-snapshot-data"],
    );
  });
});
