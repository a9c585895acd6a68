import { CONFIGURATION, ENCRYPTED, FLEET, NATIVE_INSTANCE, ruleCases, SPOT, TEMPLATE, UNKNOWN } from "./cases";

const disk = { deviceName: "/dev/sdf", volumeSize: 100 };
const inline = (...ebsBlockDevices) => ({ props: { ebsBlockDevices } });
const mapping = { deviceName: "/dev/sdf", ebs: { volumeSize: 100 } };
const ignored = { ignoreChanges: ["ebsBlockDevices"] };
const path = "ebsBlockDevices[0]";

ruleCases("no-inline-block-devices", {
  valid: [
    { why: "a root disk", props: { rootBlockDevice: { volumeSize: 30 } } },
    { why: "the empty list of state", ...inline() },
    { why: "the root disk by its device name", ...inline({ deviceName: "/dev/xvda" }, { deviceName: "/dev/sda1" }) },
    {
      why: "instance store",
      props: { ephemeralBlockDevices: [{ deviceName: "/dev/sdb", virtualName: "ephemeral0" }] },
    },
    { why: "a launch template", type: TEMPLATE, props: { blockDeviceMappings: [mapping] } },
    { why: "a launch configuration", type: CONFIGURATION, ...inline(disk) },
    { why: "a spot fleet", type: FLEET, props: { launchSpecifications: [{ ebsBlockDevices: [disk] }] } },
    { why: "an image", type: "aws:ec2/ami:Ami", ...inline(disk) },
    {
      why: "a native root disk and instance store",
      type: NATIVE_INSTANCE,
      props: {
        blockDeviceMappings: [
          { ...mapping, deviceName: "/dev/xvda" },
          { deviceName: "/dev/sdb", virtualName: "ephemeral0" },
        ],
      },
    },
    {
      why: "a separate volume that an import copied in",
      ...inline({ ...disk, volumeId: "vol-1", deleteOnTermination: false }),
    },
    {
      why: "a disk that was moved out, whose old entry is ignored",
      ...inline({ ...disk, deleteOnTermination: false }),
      options: ignored,
    },
  ],
  invalid: [
    { why: "a data disk", ...inline(disk), path, says: /VolumeAttachment.*DeleteOnTermination/ },
    {
      why: "each data disk",
      ...inline(disk, { deviceName: "/dev/xvda" }, { deviceName: "/dev/xvdaa" }),
      path: [path, "ebsBlockDevices[2]"],
    },
    { why: "a disk that termination spares", ...inline({ ...disk, deleteOnTermination: false }), path },
    {
      why: "an imported disk that termination deletes",
      ...inline({ ...disk, volumeId: "vol-1", deleteOnTermination: true }),
      path,
    },
    { why: "an ignored disk that termination deletes", ...inline(disk), options: ignored, path },
    { why: "a disk of unknown size", ...inline({ ...disk, volumeSize: UNKNOWN }), path },
    { why: "a spot request", type: SPOT, ...inline(disk), path },
    { why: "an OpsWorks instance", type: "aws:opsworks/instance:Instance", ...inline(disk), path },
    {
      why: "a native instance",
      type: NATIVE_INSTANCE,
      props: { blockDeviceMappings: [mapping] },
      path: "blockDeviceMappings[0]",
    },
  ],
  unchecked: [
    { why: "an unknown list", props: { ebsBlockDevices: UNKNOWN }, path: "ebsBlockDevices", cause: "unknown" },
    { why: "an unknown device", ...inline({ deviceName: UNKNOWN }), path: `${path}.deviceName`, cause: "unknown" },
    { why: "an encrypted list", props: { ebsBlockDevices: ENCRYPTED }, path: "ebsBlockDevices", cause: "encrypted" },
  ],
});
