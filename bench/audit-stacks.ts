/** Stack exports for the audit benchmark, laid out as `pulumi stack export` writes them. */

export interface Shape {
  name: string;
  /** How many of a stack's 100 resources are instances. */
  instances: number;
  /** Whether each instance has user data of its own. */
  distinct: boolean;
  /** The numbers of stacks to measure. */
  counts: number[];
}

const RESOURCES = 100;
const INSTANCE = "aws:ec2/instance:Instance";
const OTHER_TYPES = ["aws:s3/bucket:Bucket", "aws:iam/role:Role", "aws:ec2/subnet:Subnet", "aws:ebs/volume:Volume"];

export function stackExport(stack: number, shape: Shape): string {
  const resources = Array.from({ length: RESOURCES }, (_, index) => {
    const serial = stack * RESOURCES + index;
    const type = index < shape.instances ? INSTANCE : (OTHER_TYPES[index % OTHER_TYPES.length] as string);
    const inputs = type === INSTANCE ? instanceInputs(serial, shape.distinct ? serial : index) : otherInputs(serial);
    const id = `id-${serial.toString(16).padStart(17, "0")}`;
    const prefix = `urn:pulumi:stack-${stack}::shop`;
    return {
      urn: `${prefix}::${type}::resource-${index}`,
      custom: true,
      id,
      type,
      inputs,
      outputs: { ...inputs, id, arn: `arn:aws:ec2:eu-west-1:123456789012:resource/${id}`, tagsAll: inputs.tags },
      parent: `${prefix}::pulumi:pulumi:Stack::shop-stack-${stack}`,
      provider: `${prefix}::pulumi:providers:aws::default_7_48_0::8a2c1f0e-5b7d-4e39-9c61-0d3f7a4b2e58`,
      propertyDependencies: Object.fromEntries(Object.keys(inputs).map((key) => [key, []])),
      created: "2026-01-15T09:30:00.000000000Z",
      modified: "2026-01-15T09:30:00.000000000Z",
    };
  });
  return JSON.stringify({ version: 3, deployment: { manifest: { version: "v3.248.0" }, resources } }, null, 4);
}

function otherInputs(serial: number) {
  return { encrypted: serial % 5 > 0, region: "eu-west-1", tags: { Name: `resource-${serial}`, Team: "platform" } };
}

/** Most instances break one rule or more. */
function instanceInputs(serial: number, variety: number) {
  return {
    ami: "ami-0123456789abcdef0",
    instanceType: "m7g.large",
    subnetId: "subnet-0123456789abcdef0",
    userData: variety % 2 ? script(variety) : cloudConfig(variety),
    userDataReplaceOnChange: serial % 3 > 0,
    metadataOptions: { httpTokens: serial % 4 ? "required" : "optional" },
    rootBlockDevice: { encrypted: true, volumeSize: 30 },
    ebsBlockDevices: serial % 7 ? [] : [{ deviceName: "/dev/sdf", volumeSize: 200 }],
    tags: { Name: `host-${serial}`, Team: "platform" },
  };
}

function script(variety: number): string {
  return `#!/bin/bash
set -euo pipefail
hostnamectl set-hostname app-${variety}
dnf install -y docker jq
for unit in docker amazon-ssm-agent; do
  systemctl enable --now "$unit"
done
token=$(aws ssm get-parameter --name /app/${variety}/token --with-decryption | jq -r .Parameter.Value)
docker run -d --restart always -e TOKEN="$token" -p 80:8080 registry.example.com/app:${variety}
`;
}

function cloudConfig(variety: number): string {
  return `#cloud-config
hostname: web-${variety}
packages: [nginx, jq]
write_files:
  - path: /etc/nginx/conf.d/app.conf
    permissions: "0644"
    content: |
      server { listen 80; location / { proxy_pass http://app-${variety}.internal:8080; } }
runcmd:
  - systemctl enable --now nginx
  - [touch, /run/ready-${variety}]
`;
}
