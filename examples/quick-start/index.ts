import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();

const web = new Ec2Host("web", {
  subnetId: config.require("subnetId"),
  instanceType: "t4g.small",
  userData: [
    { file: "common.sh", vars: { stack: pulumi.getStack() } },
    { file: "app.sh", vars: { greeting: config.get("greeting") ?? "Hello" } },
  ],
  volumes: { data: { sizeGiB: config.getNumber("sizeGiB") ?? 10, mountPath: "/srv/data", onDelete: "delete" } },
  waitForBoot: config.getBoolean("waitForBoot"),
});

export const instanceId = web.instanceId;
export const volumeId = web.volumeIds.data;
export const hostsSoFar = web.bootOutputs.hostsSoFar;
