// Declares the host that HOST_SPEC describes. Objects such as { $secret: "x" } stand for what JSON cannot hold.
const aws = require("@pulumi/aws");
const pulumi = require("@pulumi/pulumi");
const { Ec2Host } = require(process.env.HOST_PACKAGE || "ec2-host");

let made = 0;
const special = {
  $secret: (value) => pulumi.secret(value),
  $output: (value) => pulumi.output(value),
  $stringified: (value) => `#!/bin/sh\necho ${pulumi.output(value)}\n`,
  $provider: (args) => new aws.Provider("explicit", args),
  $newSubnet: ({ opts, ...args }) => new aws.ec2.Subnet("subnet", args, opts).id,
  $newGroup: ({ name, vpcId }) => new aws.ec2.SecurityGroup(name, { vpcId }).id,
  $newKeyPair: (args) => new aws.ec2.KeyPair("key", args).keyName,
  $newPolicy: ({ name, policy }) => new aws.iam.Policy(name, { policy }).arn,
  $ignoring:
    (ignoreChanges) =>
    ({ type, props, opts }) =>
      type === "aws:ec2/instance:Instance" ? { props, opts: pulumi.mergeOptions(opts, { ignoreChanges }) } : undefined,
  $component: ({ name, opts }) => new pulumi.ComponentResource("test:index:Service", name, {}, opts),
  $host: ({ name, args }) => new Ec2Host(name, args),
  // Unknown until the resource behind it has been made.
  $later: (value) => new aws.ec2.Vpc(`later-${++made}`, { cidrBlock: "10.9.0.0/24" }).id.apply(() => value),
};
const spec = JSON.parse(process.env.HOST_SPEC, (_, value) => {
  const [key] = Object.keys(value ?? {});
  return Object.hasOwn(special, key) ? special[key](value[key]) : value;
});

if (spec.plain) exports.plainId = new aws.ec2.Instance("plain", spec.plain).id;

for (const [name, args] of Object.entries(spec.others ?? {})) exports[name] = new Ec2Host(name, args).instanceId;

if (spec.args) {
  const host = new Ec2Host(spec.name ?? "db", spec.args, spec.opts);
  for (const key of ["instanceId", "amiId", "privateIp", "publicIp", "volumeIds", "roleName", "securityGroupId"]) {
    exports[key] = host[key];
  }
  if (spec.follower) {
    const userData = [{ content: "#!/bin/sh\ntrue\n", env: { LEADER: host.privateIp } }];
    const { subnetId, instanceType } = spec.args;
    exports.followerId = new Ec2Host("follower", { subnetId, instanceType, agent: false, userData }).instanceId;
  }
}
