// Declares the story that STORY names. Each resource is named after what is wrong with it.
const { gzipSync } = require("node:zlib");
const aws = require("@pulumi/aws");
const pulumi = require("@pulumi/pulumi");

const SCRIPT = "#!/bin/bash\necho canary\n";
const TABBED = "#cloud-config\npackages:\n  - canary\n\t- podman\n";
const LEAK = `#!/bin/bash\nexport AWS_ACCESS_KEY_ID=${["AKIA", "CANARY", "Q7X2M4P9ZT"].join("")}\n`;
const base64 = (data) => Buffer.from(data).toString("base64");
const gzippedMultipart = (type, body) =>
  base64(
    gzipSync(
      `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: ${type}\n\n${body}\n--B--\n`,
    ),
  );

const { AMI: ami, SUBNET: subnetId } = process.env;
const machine = { instanceType: "t3.small", metadataOptions: { httpTokens: "required" } };
const sound = {
  ...machine,
  ami,
  subnetId,
  rootBlockDevice: { encrypted: true },
  userDataReplaceOnChange: true,
};
const instance = (name, args, options) => new aws.ec2.Instance(name, { ...sound, ...args }, options);

/** Unknown until the resource behind it has been made. */
let vpc;
function later(value) {
  vpc ??= new aws.ec2.Vpc("later", { cidrBlock: "10.9.0.0/24" });
  return vpc.id.apply(() => value);
}

function attach(name, host, args) {
  const volume = new aws.ebs.Volume(name, { availabilityZone: "us-east-1a", size: 1, encrypted: true, ...args });
  new aws.ec2.VolumeAttachment(name, { deviceName: "/dev/sdf", instanceId: host.id, volumeId: volume.id });
}

function groups() {
  const template = new aws.ec2.LaunchTemplate("template", {
    ...machine,
    imageId: ami,
    userData: base64(SCRIPT),
    blockDeviceMappings: [{ deviceName: "/dev/sdf", ebs: { volumeSize: 5, encrypted: "true" } }],
  });
  const group = (name, version, instanceRefresh) =>
    new aws.autoscaling.Group(name, {
      minSize: 0,
      maxSize: 1,
      vpcZoneIdentifiers: [subnetId],
      launchTemplate: { id: template.id, version },
      instanceRefresh,
    });
  group("sound-group", template.latestVersion.apply(String), { strategy: "Rolling" });
  group("latest-group", "$Latest", { strategy: "Rolling" });
  group("stale-group", template.latestVersion.apply(String));
}

const stories = {
  faults() {
    instance("sound", { userData: SCRIPT });
    instance("tab", { userData: TABBED });
    instance("tab-base64", { userDataBase64: base64(TABBED) });
    instance("tab-multipart", { userDataBase64: gzippedMultipart("text/cloud-config", TABBED) });
    instance("tab-secret", { userData: pulumi.secret(TABBED) });
    instance("no-shebang", { userData: "echo canary\n" });
    instance("no-replace", { userData: SCRIPT, userDataReplaceOnChange: undefined });
    instance("inline", { ebsBlockDevices: [{ deviceName: "/dev/sdf", volumeSize: 5, encrypted: true }] });
    instance("odd-key", { userData: "#cloud-config\nhostname: a\nmonitoring_agents: [canary]\n" });
    instance("leak", { userDataBase64: gzippedMultipart("text/x-shellscript", LEAK) });
    instance("imdsv1", { metadataOptions: undefined });
    const host = instance("host", {}, { deleteBeforeReplace: true });
    attach("zone-from-host", host, { availabilityZone: host.availabilityZone, encrypted: false });
    groups();
  },

  options() {
    instance("ignored", { userData: SCRIPT }, { ignoreChanges: ["userData"] });
    attach("data", instance("create-first"));
    instance("unknown-no-replace", { userData: later(SCRIPT), userDataReplaceOnChange: false });
  },

  unknown() {
    instance("late-tab", { userData: later(TABBED), metadataOptions: later(machine.metadataOptions) });
  },

  tab() {
    instance("tab", { userData: TABBED });
    instance("leak", { userData: LEAK });
  },

  // The steps of "Moving an inline disk out" in docs/rules.md.
  inline() {
    const { VOLUME, USER_DATA: userData = SCRIPT } = process.env;
    const ebsBlockDevices = VOLUME ? undefined : [{ deviceName: "/dev/sdf", volumeSize: 5, encrypted: true }];
    const host = instance("db", { userData, ebsBlockDevices }, { deleteBeforeReplace: true });
    exports.instanceId = host.id;
    if (!VOLUME) return;
    const args = { availabilityZone: "us-east-1a", size: 5, encrypted: true };
    const { id: volumeId } = new aws.ebs.Volume("data", args, { import: VOLUME, protect: true });
    new aws.ec2.VolumeAttachment("data", { deviceName: "/dev/sdf", instanceId: host.id, volumeId, skipDestroy: true });
  },

  component() {
    const { Ec2Host } = require("ec2-host");
    const args = { subnetId, instanceType: "t3.small", waitForBoot: false };
    const userData = [{ config: { packages: ["podman"] } }, { content: SCRIPT }];
    const secrets = { password: pulumi.secret("Canary#2931") };
    new Ec2Host("db", { ...args, userData, secrets, volumes: { data: { sizeGiB: 5, mountPath: "/data" } } });
    new Ec2Host("big", {
      subnetId,
      instanceType: "t3.small",
      agent: false,
      userData: [{ content: SCRIPT + "true\n".repeat(5000) }],
    });
  },
};

stories[process.env.STORY]();
