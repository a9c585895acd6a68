const POLICY = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "s3:Get*", Resource: "*" }],
});
export const MANAGED_POLICY = "arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy";

/** Two hosts that between them have every argument of format 1 but those of adoption, as some exclude each other. */
export function everyOption({ subnetId, name, kmsKeyId, groupId, amiId, allocationId, volumeId, snapshotId }) {
  const common = { subnetId, instanceType: "t3.small", waitForBoot: false, tags: { team: "data" } };
  return {
    db: {
      ...common,
      image: "debian-13",
      userData: [
        { content: "#!/bin/sh\necho ${word} $NAME\n", vars: { word: "hello" }, env: { NAME: "world" } },
        { config: { packages: ["git"] } },
      ],
      secrets: { token: "hunter2" },
      volumes: {
        data: {
          ...{ sizeGiB: 10, iops: 4000, throughputMiBps: 200, kmsKeyId, mountPath: "/data", fileSystem: "xfs" },
          ...{ tags: { use: "data" }, backups: { everyHours: 6, keep: 4 } },
        },
        "/dev/sdl": { sizeGiB: 5, type: "gp2", encrypted: false, onDelete: "snapshot" },
        restored: { snapshotId, onDelete: "retain", backups: { everyHours: 24, keep: 1 } },
        theirs: { volumeId, deviceName: "xvdm" },
      },
      rootVolume: { sizeGiB: 20, iops: 3500, kmsKeyId, deleteOnTermination: false, tags: { use: "root" } },
      logs: { retentionDays: 90, kmsKeyId, journal: false, files: { app: "/var/log/app.log" } },
      bootTimeoutMinutes: 5,
      ingress: {
        web: { port: 80, toPort: 81, cidr: "10.0.0.0/8" },
        peer: { protocol: "all", securityGroupId: groupId },
      },
      egress: { dns: { port: 53, protocol: "udp", cidr: "::/0", description: "Names" } },
      securityGroupIds: [groupId],
      role: { policies: { read: POLICY }, policyArns: [MANAGED_POLICY], permissionsBoundary: MANAGED_POLICY },
      keyName: name,
      privateIp: "10.0.1.20",
      associatePublicIp: true,
      ipv6: true,
      elasticIp: true,
      sourceDestCheck: false,
      cpuCredits: "unlimited",
      terminationProtection: true,
      detailedMonitoring: true,
      placement: { group: name, partition: 2, tenancy: "dedicated" },
      recoveryAlarm: { topicArns: ["arn:aws:sns:us-east-1:123456789012:alerts"] },
      metadata: { requireTokens: false, hopLimit: 2 },
    },
    web: {
      ...common,
      amiId,
      // Large enough to be compressed.
      userData: [{ content: `#!/bin/sh\n${"echo a line of twenty\n".repeat(1000)}` }],
      allowSecretsInUserData: true,
      instanceProfile: name,
      createRole: false,
      elasticIpAllocationId: allocationId,
      spot: { maxPrice: "0.05" },
    },
  };
}

/** Makes the things that those arguments name. */
export async function thingsForEveryOption({ aws }, { vpcId, subnetId }) {
  const name = `every-option-${vpcId}`;
  await aws("ec2", "create_key_pair", { KeyName: name });
  await aws("ec2", "create_placement_group", { GroupName: name, Strategy: "partition", PartitionCount: 2 });
  await aws("iam", "create_role", { RoleName: name, AssumeRolePolicyDocument: "{}" });
  await aws("iam", "create_instance_profile", { InstanceProfileName: name });
  await aws("iam", "add_role_to_instance_profile", { InstanceProfileName: name, RoleName: name });
  const block = await aws("ec2", "associate_vpc_cidr_block", { VpcId: vpcId, AmazonProvidedIpv6CidrBlock: true });
  const Ipv6CidrBlock = block.Ipv6CidrBlockAssociation.Ipv6CidrBlock.replace("/56", "/64");
  await aws("ec2", "associate_subnet_cidr_block", { SubnetId: subnetId, Ipv6CidrBlock });
  const { VolumeId } = await aws("ec2", "create_volume", { AvailabilityZone: "us-east-1a", Size: 5 });
  return {
    subnetId,
    name,
    kmsKeyId: (await aws("kms", "create_key")).KeyMetadata.Arn,
    groupId: (await aws("ec2", "create_security_group", { GroupName: name, Description: name, VpcId: vpcId })).GroupId,
    amiId: (await aws("ssm", "get_parameter", { Name: "/aws/service/debian/release/13/latest/amd64" })).Parameter.Value,
    allocationId: (await aws("ec2", "allocate_address", { Domain: "vpc" })).AllocationId,
    volumeId: VolumeId,
    snapshotId: (await aws("ec2", "create_snapshot", { VolumeId })).SnapshotId,
  };
}
