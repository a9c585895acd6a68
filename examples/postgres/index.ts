import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();

const db = new Ec2Host("db", {
  // A private subnet with a NAT gateway: the host installs packages and reports to SSM.
  subnetId: config.require("subnetId"),
  instanceType: "m7g.large",
  image: "ubuntu-24.04",
  associatePublicIp: false,
  userData: [
    { file: "packages.yaml", vars: { version: "16" } },
    { file: "postgres.sh", env: { VERSION: "16", CLIENTS: config.require("clientCidr") } },
  ],
  secrets: { appPassword: config.requireSecret("appPassword") },
  volumes: {
    data: { sizeGiB: 200, mountPath: "/srv/postgres/data" },
    wal: { sizeGiB: 50, iops: 6000, mountPath: "/srv/postgres/wal" },
    // Snapshots of two volumes are not taken at one instant, so back up dumps instead of the live files.
    dumps: { sizeGiB: 200, mountPath: "/srv/postgres/dumps", backups: { everyHours: 24, keep: 14 } },
  },
  logs: { retentionDays: 90, files: { postgres: "/var/log/postgresql/*.log" } },
  ingress: { postgres: { port: 5432, cidr: config.require("clientCidr") } },
  recoveryAlarm: {},
});

export const address = db.privateIp;
export const version = db.bootOutputs.version;
