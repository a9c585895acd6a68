import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();
// The one that the image has. Each major version keeps its data in a folder of its own, and starts empty.
const major = "17";

const db = new Ec2Host("db", {
  // A private subnet with a NAT gateway: the host installs packages and reports to SSM.
  subnetId: config.require("subnetId"),
  instanceType: "m7g.large",
  image: "debian-13",
  associatePublicIp: false,
  userData: [
    // A new instance installs the packages while the old one still serves.
    { file: "packages.yaml", vars: { version: major }, beforeVolumes: true },
    {
      file: "postgres.sh",
      // Any change here replaces the host, so raising `revision` moves the database to the newest image and packages.
      env: { VERSION: major, CLIENTS: config.require("clientCidr"), REVISION: config.get("revision") ?? "1" },
    },
  ],
  readyWhen: "pg_isready",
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
