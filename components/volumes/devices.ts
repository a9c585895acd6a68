export const DEVICE = /^(?:\/dev\/)?(?:sd[b-z]|xvd[b-z]|xvd[a-d][a-z])$/;

export const VOLUME_KEY = {
  pattern: new RegExp(`${DEVICE.source}|^(?!(?:sd|xvd)(?:a|[a-z]\\d+)$)\\w[\\w.-]{0,39}$`),
  fix: "Use up to 40 letters, digits and _.-, or a device from /dev/sdb to /dev/sdz. The root disk is rootVolume.",
};

/** `/dev/sdf` and `xvdf` are one place on an instance, and both give `f`. */
export function slotOf(device: string): string {
  return device.replace(/^(?:\/dev\/)?(?:sd|xvd)/, "");
}

/** EC2 takes `xvdf` as it is, but not `sdf`. */
export function spellDevice(device: string): string {
  return device.startsWith("sd") ? `/dev/${device}` : device;
}

/** The first of the devices that EC2 recommends for data volumes whose slot is not taken. */
export function freeDevice(taken: ReadonlySet<string>): string | undefined {
  const slot = [..."fghijklmnopqrstuvwxyz"].find((letter) => !taken.has(letter));
  return slot && `/dev/sd${slot}`;
}
