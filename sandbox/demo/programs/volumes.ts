import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();
const kmsKeyId = new aws.kms.Key("disks").arn;

export const { instanceId, volumeIds } = new Ec2Host("db", {
  subnetId: config.require("subnetId"),
  instanceType: "m7i.large",
  volumes: {
    "/dev/sdl": { type: "standard", sizeGiB: 50, kmsKeyId },
    xvdf: { type: "gp2", sizeGiB: config.requireNumber("sizeGiB"), kmsKeyId },
  },
  waitForBoot: false,
});
