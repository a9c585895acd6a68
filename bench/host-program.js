// With BY_HAND, declares the resources of a stack export one by one. Without it, declares them through Ec2Host.
const { readFileSync } = require("node:fs");
const aws = require("@pulumi/aws");
const pulumi = require("@pulumi/pulumi");

const { HOSTS, SUBNET_ID, BY_HAND } = process.env;

function withComponent() {
  const { Ec2Host } = require("ec2-host");
  for (let index = 0; index < Number(HOSTS); index++) {
    new Ec2Host(`host${index}`, {
      subnetId: SUBNET_ID,
      instanceType: "t4g.small",
      userData: [
        { config: { packages: ["git", `tool${index}`] } },
        { content: '#!/bin/bash\nset -e\nfor i in 1 2; do echo "$NAME $i"; done\n', env: { NAME: `host${index}` } },
      ],
      volumes: { data: { sizeGiB: 10, mountPath: "/data" } },
      waitForBoot: false,
    });
  }
}

async function byHand() {
  // The two lookups that any such program makes.
  await Promise.all([
    aws.ec2.getSubnet({ id: SUBNET_ID }),
    aws.ssm.getParameter({ name: "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-arm64" }),
  ]);
  const declared = new Map();
  const revive = (_, value) => (value?.plaintext ? pulumi.secret(JSON.parse(value.plaintext)) : value);
  const { deployment } = JSON.parse(readFileSync(BY_HAND, "utf8"), revive);
  for (const state of deployment.resources.filter(({ type }) => !type.startsWith("pulumi:"))) {
    const { urn, type, inputs, protect, retainOnDelete, ignoreChanges } = state;
    const dependsOn = (state.dependencies ?? []).map((other) => declared.get(other));
    const options = { parent: declared.get(state.parent), dependsOn, protect, retainOnDelete, ignoreChanges };
    const name = urn.split("::").at(-1);
    const [, module, resource] = /^aws:(\w+)\/.*:(\w+)$/.exec(type) ?? [];
    declared.set(
      urn,
      state.custom
        ? new aws[module][resource](name, inputs, options)
        : new pulumi.ComponentResource(type, name, {}, options),
    );
  }
}

if (BY_HAND) module.exports = byHand;
else withComponent();
