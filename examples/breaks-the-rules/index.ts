import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();

// Do not copy this. Run `pulumi preview --policy-pack ../../policies` to see what the pack says about it.
new aws.ec2.Instance("plain", {
  ami: config.require("amiId"),
  instanceType: "t3.small",
  subnetId: config.require("subnetId"),
  // valid-user-data: the tab makes cloud-init drop the whole config.
  userData: "#cloud-config\npackages:\n  - git\n\t- podman\n",
  // replace-on-user-data-change: without userDataReplaceOnChange, an edit would only reboot the host.
  // no-inline-block-devices: resizing this disk would replace the host, and start the disk empty.
  ebsBlockDevices: [{ deviceName: "/dev/sdf", volumeSize: 100 }],
});
