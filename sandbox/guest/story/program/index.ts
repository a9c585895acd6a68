import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();
const instanceType = "t3.micro";

const zones = aws.ec2.getInstanceTypeOfferingsOutput({
  locationType: "availability-zone",
  filters: [{ name: "instance-type", values: [instanceType] }],
});
const vpc = new aws.ec2.Vpc("story", { cidrBlock: "10.0.0.0/24" });
const gateway = new aws.ec2.InternetGateway("story", { vpcId: vpc.id });
const subnet = new aws.ec2.Subnet("story", {
  vpcId: vpc.id,
  cidrBlock: "10.0.0.0/24",
  availabilityZone: zones.locations.apply((names) => [...names].sort()[0] as string),
  mapPublicIpOnLaunch: true,
});
const routes = new aws.ec2.RouteTable("story", {
  vpcId: vpc.id,
  routes: [{ cidrBlock: "0.0.0.0/0", gatewayId: gateway.id }],
});
const routed = new aws.ec2.RouteTableAssociation("story", { subnetId: subnet.id, routeTableId: routes.id });

const host = new Ec2Host(
  "db",
  {
    subnetId: subnet.id,
    instanceType,
    image: "debian-13",
    userData: [{ file: "setup.sh", vars: { release: config.require("release") } }],
    readyWhen: "test -s /data/note",
    volumes: { data: { sizeGiB: config.requireNumber("sizeGiB"), mountPath: "/data", onDelete: "delete" } },
  },
  { dependsOn: routed },
);

export const { instanceId, volumeIds, bootOutputs } = host;
