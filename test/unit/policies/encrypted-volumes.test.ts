import { ENCRYPTED, FLEET, ruleCases, TEMPLATE, UNKNOWN, VOLUME } from "./cases";

const rootBlockDevice = { encrypted: true };
const template = (ebs) => ({ type: TEMPLATE, props: { blockDeviceMappings: [{ deviceName: "/dev/xvda", ebs }] } });

ruleCases("encrypted-volumes", {
  valid: [
    { why: "an encrypted volume", type: VOLUME, props: { encrypted: true, kmsKeyId: UNKNOWN } },
    { why: "an encrypted root disk", props: { rootBlockDevice } },
    { why: "an instance that leaves its root disk to a template", props: { launchTemplate: { id: "lt-1" } } },
    { why: 'a template\'s "true"', ...template({ encrypted: "true" }) },
    { why: "a mapping that is no EBS disk", ...template(undefined) },
  ],
  invalid: [
    { why: "a volume", type: VOLUME, props: { size: 8, snapshotId: "" }, path: "encrypted", says: /snapshot/ },
    { why: "a native volume", type: "aws-native:ec2:Volume", props: { encrypted: false }, path: "encrypted" },
    { why: "an instance that says nothing of its root disk", path: "rootBlockDevice.encrypted" },
    {
      why: "an inline disk",
      props: { rootBlockDevice, ebsBlockDevices: [{ deviceName: "/dev/sdf" }] },
      path: "ebsBlockDevices[0].encrypted",
    },
    { why: 'a template\'s "false"', ...template({ encrypted: "false" }), path: "blockDeviceMappings[0].ebs.encrypted" },
    {
      why: "a fleet's root disk",
      type: FLEET,
      props: { launchSpecifications: [{ rootBlockDevices: [{}] }] },
      path: "launchSpecifications[0].rootBlockDevices[0].encrypted",
    },
  ],
  unchecked: [
    { why: "an unknown flag", type: VOLUME, props: { encrypted: UNKNOWN }, path: "encrypted", cause: "unknown" },
    {
      why: "an unknown list, once",
      type: FLEET,
      props: { launchSpecifications: UNKNOWN },
      path: "launchSpecifications",
      cause: "unknown",
    },
    { why: "a secret root disk", props: { rootBlockDevice: ENCRYPTED }, path: "rootBlockDevice", cause: "encrypted" },
    { why: "a restored volume", type: VOLUME, props: { snapshotId: "snap-1" }, path: "encrypted", cause: "invisible" },
  ],
});
