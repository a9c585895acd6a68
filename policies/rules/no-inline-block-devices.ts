import { inlineDataDisks } from "./support/disks";
import { hostTypesWith } from "./support/host-types";
import type { ResourceRule } from "./support/rule";

export const noInlineBlockDevices: ResourceRule = {
  name: "no-inline-block-devices",
  description: "Data disks must be separate volumes, so that they can grow and outlive their host.",
  defaultLevel: "mandatory",
  types: new Set(hostTypesWith((host) => host.single)),
  check: (resource) =>
    inlineDataDisks(resource).map(({ device, settings }) => {
      const hidden = [device.get("deviceName"), settings].find((field) => field.hidden);
      return (
        hidden?.unchecked() ?? {
          path: device.path,
          message:
            `${device.path} declares a data disk inline: resizing it replaces the host, and the new host starts with an empty disk. ` +
            "Use a Volume and a VolumeAttachment, or Ec2Host's `volumes`. If the host is running, deleting the entry does not move the disk: " +
            "turn off its DeleteOnTermination and import it, or take the host over with Ec2Host's `adoptInstanceId`.",
        }
      );
    }),
};
