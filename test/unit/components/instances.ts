/** An instance as the provider's lookup describes it, and the arguments that describe it. */
export const LIVE = {
  ...{ id: "i-1", instanceState: "running", instanceType: "t3.small", ami: "ami-1", subnetId: "subnet-1" },
  ...{ privateIp: "10.0.1.20", associatePublicIpAddress: false, ipv6Addresses: [], sourceDestCheck: true },
  ...{ vpcSecurityGroupIds: ["sg-1"], iamInstanceProfile: "", keyName: "", monitoring: false, userDataBase64: "" },
  ...{ placementGroup: "", placementPartitionNumber: 0, tenancy: "default", hostId: "", disableApiTermination: true },
  metadataOptions: [{ httpTokens: "required", httpPutResponseHopLimit: 1 }],
  creditSpecifications: [{ cpuCredits: "unlimited" }],
  rootBlockDevices: [
    {
      volumeSize: 8,
      volumeType: "gp3",
      iops: 3000,
      throughput: 125,
      encrypted: true,
      kmsKeyId: "key-1",
      deleteOnTermination: true,
      tags: { Name: "db" },
    },
  ],
  ebsBlockDevices: [],
  tags: { Name: "db" },
};

export const ARGS = {
  ...{ subnetId: "subnet-1", instanceType: "t3.small", amiId: "ami-1", agent: false, createRole: false },
  ...{ securityGroupIds: ["sg-1"], terminationProtection: true },
};
