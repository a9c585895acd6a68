import { succeeded } from "../../support/engine";

/** Puts a volume's entry, and the host's zone, back as the volume is. */
async function undo({ args, world }, id, onDelete) {
  const { key, entry, zone } = (await world.volumes()).find((volume) => volume.id === id);
  const kmsKeyId = world.kmsKeys.find((arn) => arn === entry.kmsKeyId);
  args.volumes[key] = { ...entry, kmsKeyId, onDelete };
  if (world.zones[args.subnetId] !== zone) args.subnetId = world.subnets.find((id) => world.zones[id] === zone);
}

/** Each sentence of advice that a user can act on, and how one does. */
const ADVICE = [
  [
    /volumes\.(\w+)\.sizeGiB is \d+, but .* Set (\d+) or more/g,
    ({ args }, key, size) => Object.assign(args.volumes[key], { sizeGiB: Number(size) }),
  ],
  [/volumes\.(\w+)\.onDelete cannot change alone/g, ({ args }, key) => args.volumes[key].sizeGiB++],
  [
    /(vol-\w+) is protected\. (?:Undo the change|Put the key back)\. .* first set onDelete to "retain"/g,
    async (user, id) => {
      if (user.insists) user.putOff();
      await undo(user, id, user.insists ? "retain" : "protect");
    },
  ],
  [
    /(vol-\w+) still has onDelete "\w+".* Undo the change, run pulumi up with onDelete "(\w+)"/g,
    async (user, id, onDelete) => {
      if (user.insists) user.putOff();
      await undo(user, id, onDelete);
    },
  ],
  [
    /aws ec2 detach-volume --volume-id (vol-\w+)/g,
    ({ world }, VolumeId) => world.sandbox.aws("ec2", "detach_volume", { VolumeId }),
  ],
  [/Run `?pulumi (?:up --)?refresh/g, refresh],
  [
    /aws ssm delete-parameter --name (\S+)/g,
    ({ world }, Name) => world.sandbox.aws("ssm", "delete_parameter", { Name }),
  ],
  [/Run pulumi up again\./g, () => {}],
  [
    /create-snapshot --volume-id (vol-\w+).* set volumes\.(\w+)\.snapshotId/g,
    async ({ args, world }, id, key) => {
      const { entry } = (await world.volumes()).find((volume) => volume.id === id);
      const sizeGiB = Math.max(entry.sizeGiB, args.volumes[key].sizeGiB);
      Object.assign(args.volumes[key], { snapshotId: await world.takeSnapshot(id), sizeGiB });
    },
  ],
  [/EBS Volume \((vol-\w+)\).*VolumeModificationRateExceeded/g, ({ world }, id) => world.sandbox.passDay(id)],
  // The provider's own errors, after a call that took effect unnoticed. The remedy is the manual's.
  [
    /SSM Document \((\S+)\).*(?:DocumentAlreadyExists|InvalidDocumentVersion)/g,
    async (user, Name) => {
      await user.world.sandbox.aws("ssm", "delete_document", { Name });
      await refresh(user);
    },
  ],
];

export async function refresh(user) {
  succeeded(await user.world.run("refresh", user.args, { args: ["--clear-pending-creates"] }));
  user.toldToRefresh = false;
}

/** Does what the errors of a run say, and returns the sentences that it acted on. */
export async function followAdvice(user, { diagnostics }) {
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  const text = [...new Set(errors)].join("\n");
  const followed = [];
  for (const [pattern, act] of ADVICE) {
    for (const [sentence, ...values] of text.matchAll(pattern)) {
      await act(user, ...values);
      followed.push(sentence);
    }
  }
  return followed;
}
