import assert from "node:assert/strict";
import { base64, CONFIGURATION, findings, GROUP, multipart, resource, TEMPLATE } from "./cases";

// The shapes that @pulumi/eks declares for its three kinds of node group, on each operating system.
const bootstrap = `#!/bin/bash\n\n/etc/eks/bootstrap.sh --apiserver-endpoint "https://k8s.test" --b64-cluster-ca "${base64("certificate ".repeat(80))}" "shop" --kubelet-extra-args '--node-labels=a=b --max-pods=20'`;
const signal = "/opt/aws/bin/cfn-signal --exit-code $? --stack shop-1a2b --resource NodeGroup --region eu-west-1\n";
const nodeConfig = "---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n    name: shop\n";
const USER_DATA = {
  "Amazon Linux 2": `${bootstrap}\ncat >/opt/user-data <<shop-1a2b-user-data\n#!/bin/bash\necho hi\nshop-1a2b-user-data\nchmod +x /opt/user-data\n/opt/user-data\n\n${signal}`,
  "managed Amazon Linux 2": multipart(['text/x-shellscript; charset="us-ascii"', bootstrap]).trimEnd(),
  "Amazon Linux 2023": multipart(["application/node.eks.aws", nodeConfig], ["application/node.eks.aws", nodeConfig]),
  "Amazon Linux 2023 with a signal": multipart(
    ["application/node.eks.aws", nodeConfig],
    ['text/x-shellscript; charset="us-ascii"', `#!/bin/bash\n\n${signal}`],
  ),
  Bottlerocket:
    '[settings.kubernetes]\napi-server = "https://k8s.test"\ncluster-name = "shop"\n\n  [settings.kubernetes.node-labels]\n  a = "b"\n',
  "Bottlerocket with a signal":
    '[settings.cloudformation]\nshould-signal = true\n\n[settings.kubernetes]\ncluster-name = "shop"\n',
};

describe("a stack from Pulumi's EKS component", () => {
  for (const [system, userData] of Object.entries(USER_DATA)) {
    it(`gets no mandatory finding and shows no secret on ${system}`, async () => {
      const disk = { volumeSize: 20, volumeType: "gp2", deleteOnTermination: true };
      const blockDeviceMappings = ["/dev/xvda", "/dev/xvdb"].map((deviceName) => ({
        deviceName,
        ebs: { ...disk, encrypted: "false" },
      }));
      const found = await findings([
        resource({
          type: CONFIGURATION,
          props: { userData, rootBlockDevice: disk, ebsBlockDevices: [{ deviceName: "/dev/xvdb", ...disk }] },
        }),
        resource({ type: TEMPLATE, props: { userData: base64(userData), blockDeviceMappings } }),
        resource({
          type: GROUP,
          props: { launchTemplate: { name: "nodes", version: "1" }, instanceRefresh: { strategy: "Rolling" } },
          options: { ignoreChanges: ["desiredCapacity"] },
        }),
      ]);
      assert.deepEqual(
        found.filter(({ rule }) => rule !== "encrypted-volumes" && rule !== "require-imdsv2"),
        [],
      );
    });
  }
});
