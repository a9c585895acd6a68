// Declares the host that HOST_SPEC describes, and resources that use its boot.
const aws = require("@pulumi/aws");
const { Ec2Host } = require(process.env.HOST_PACKAGE || "ec2-host");

const { args, targetGroupArn } = JSON.parse(process.env.HOST_SPEC);
const host = new Ec2Host("db", args);
const group = (name, opts, description) => new aws.ec2.SecurityGroup(name, { description }, opts);

// A new description replaces a security group, so an unknown output would show in a preview.
group(
  "uses-output",
  {},
  host.bootOutputs.apply(({ token }) => `token ${token}`),
);
group("depends-on", { dependsOn: host });

if (targetGroupArn) new aws.lb.TargetGroupAttachment("target", { targetGroupArn, targetId: host.instanceId });

for (const key of ["instanceId", "publicIp", "bootOutputs", "logGroupName", "roleName", "volumeIds"])
  exports[key] = host[key];
