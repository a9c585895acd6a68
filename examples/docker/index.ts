import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

const config = new pulumi.Config();

const docker = new Ec2Host("docker", {
  // A public subnet.
  subnetId: config.require("subnetId"),
  instanceType: "t4g.medium",
  elasticIp: true,
  ingress: {
    http: { port: 80, cidr: "0.0.0.0/0" },
    https: { port: 443, cidr: "0.0.0.0/0" },
  },
  rootVolume: { sizeGiB: 30 },
  // Images can be pulled again, so only the containers' own data outlives the host.
  volumes: { data: { sizeGiB: 20, mountPath: "/srv/data", backups: { everyHours: 12, keep: 14 } } },
  userData: [
    { config: { packages: ["docker"], runcmd: ["systemctl enable --now docker"] } },
    {
      content: `
        #!/bin/bash
        set -euo pipefail
        docker run --detach --restart always --log-driver journald \\
          --publish 80:80 --publish 443:443 --volume /srv/data/caddy:/data "$IMAGE"
        curl --fail --silent --retry 10 --retry-all-errors --output /dev/null http://localhost/
      `,
      env: { IMAGE: config.get("containerImage") ?? "caddy:2" },
    },
  ],
});

export const url = pulumi.interpolate`http://${docker.publicIp}/`;
