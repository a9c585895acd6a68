// COUNT instances that pass every rule, each with user data of its own: scripts and cloud-configs in turn.
const aws = require("@pulumi/aws");

const script = (n) => `#!/bin/bash
apt-get update && apt-get install -y haproxy
password=$(aws secretsmanager get-secret-value --secret-id proxy/${n} --query SecretString --output text)
cat >> /etc/haproxy/haproxy.cfg <<END
listen stats
  bind :${9000 + n}
  stats auth admin:$password
END
until haproxy -c -f /etc/haproxy/haproxy.cfg; do sleep 2; done
systemctl restart haproxy
`;

const cloudConfig = (n) => `#cloud-config
hostname: app-${n}
packages: [nginx, jq]
write_files:
  - path: /etc/nginx/conf.d/app.conf
    permissions: "0644"
    content: |
      server { listen 80; location / { proxy_pass http://127.0.0.1:${8000 + n}; } }
runcmd:
  - systemctl enable --now nginx
`;

for (let n = 0; n < Number(process.env.COUNT); n++) {
  new aws.ec2.Instance(`app-${n}`, {
    ami: "ami-0123456789abcdef0",
    instanceType: "t3.small",
    userData: n % 2 ? script(n) : cloudConfig(n),
    userDataReplaceOnChange: true,
    monitoring: true,
    rootBlockDevice: { encrypted: true },
    metadataOptions: { httpTokens: "required" },
  });
}
