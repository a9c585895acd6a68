import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();
const subnetId = config.require("subnetId");
// Literal addresses: user data that took them from another node's outputs would change whenever that node did.
const addresses = config.requireObject<string[]>("addresses");

const members = new aws.ec2.SecurityGroup("members", { vpcId: aws.ec2.getSubnetOutput({ id: subnetId }).vpcId });

const nodes: Ec2Host[] = [];
for (const [index, privateIp] of addresses.entries()) {
  const node = new Ec2Host(
    `node-${index + 1}`,
    {
      subnetId,
      privateIp,
      instanceType: "m7g.large",
      image: "debian-13",
      securityGroupIds: [members.id],
      ingress: { members: { protocol: "all", securityGroupId: members.id } },
      egress: { all: { protocol: "all", cidr: "0.0.0.0/0" } },
      secrets: { token: config.requireSecret("token") },
      volumes: { state: { sizeGiB: 50, mountPath: "/var/lib/rancher" } },
      userData: [{ file: "k3s.sh", env: { JOIN: index === 0 ? "" : (addresses[0] ?? "") } }],
    },
    // One at a time: a node is replaced only after the one before it has booted well, so the cluster keeps its quorum.
    { dependsOn: nodes.slice(-1) },
  );
  nodes.push(node);
}

export const instanceIds = nodes.map((node) => node.instanceId);
