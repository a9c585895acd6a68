import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();

// Start with adoptInstanceId, subnetId, instanceType and agent. `pulumi preview` prints the rest, to paste here.
const legacy = new Ec2Host("legacy", {
  adoptInstanceId: config.get("instanceId"),
  agent: false,
  subnetId: config.require("subnetId"),
  instanceType: "m5.large",
  amiId: config.require("amiId"),
  securityGroupIds: [config.require("securityGroupId")],
  createRole: false,
  terminationProtection: true,
  metadata: { requireTokens: false },
  rootVolume: { type: "gp2", encrypted: false, tags: { Name: "" } },
  volumes: { data: { deviceName: "/dev/sdf", sizeGiB: 100, type: "gp2", encrypted: false, tags: { Name: "" } } },
});

export const instanceId = legacy.instanceId;
export const volumeId = legacy.volumeIds.data;
