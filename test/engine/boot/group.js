// Declares three hosts of one rolling group, with the arguments in HOST_SPEC.
const { Ec2Host } = require("ec2-host");

const { args } = JSON.parse(process.env.HOST_SPEC);
const first = new Ec2Host("a", { ...args, rollingGroup: "db" });
const others = ["b", "c"].map(
  (name) => new Ec2Host(name, { ...args, rollingGroup: "db", securityGroupIds: [first.securityGroupId] }),
);
exports.ids = [first, ...others].map(({ instanceId }) => instanceId);
