import { split } from "shlex";
import { succeeded } from "../../support/engine";
import { runCommands } from "../hand-over/commands";
import { newEntry, placeOf } from "./edits";
import { entryOf } from "./ledger";

const volumeIn = async ({ world }, text) => {
  const [id] = /vol-\w+/.exec(text);
  return (await world.volumes()).find((volume) => volume.id === id);
};

/** Puts a volume's entry, and the host's zone, back as the volume is. One who insists makes the change again later. */
async function undo(user, text, onDelete) {
  const { args, world } = user;
  if (user.insists) user.putOff();
  const volume = await volumeIn(user, text);
  const kmsKeyId = world.kmsKeys.find((arn) => arn === volume.entry.kmsKeyId);
  if (!entryOf(volume, args)) args.volumes[volume.key] = newEntry(args.agent, volume.place);
  Object.assign(entryOf(volume, args), volume.entry, {
    kmsKeyId,
    onDelete: user.insists || !text.includes("protected") ? onDelete : "protect",
  });
  if (world.zones[args.subnetId] !== volume.zone)
    args.subnetId = world.subnets.find((id) => world.zones[id] === volume.zone);
}

async function restore(user, text) {
  const volume = await volumeIn(user, text);
  const entry = user.args.volumes[/volumes\.(\w+)\.snapshotId/.exec(text)[1]];
  const sizeGiB = Math.max(volume.entry.sizeGiB, entry.sizeGiB);
  Object.assign(entry, { snapshotId: await user.world.takeSnapshot(volume.id), sizeGiB });
}

const entryIn = ({ args }, text) => args.volumes[/volumes\.(\w+)/.exec(text)[1]];

const detach = ({ world }, text) =>
  world.sandbox.aws("ec2", "detach_volume", { VolumeId: /--volume-id (\S+)/.exec(text)[1] });

/** By code, how a user does what the error says. */
const ADVICE = {
  "volume-shrink": (user, text) => Object.assign(entryIn(user, text), { sizeGiB: Number(/Set (\d+)/.exec(text)[1]) }),
  "on-delete-needs-modification": (user, text) => entryIn(user, text).sizeGiB++,
  async "volume-protected"(user, text) {
    const volume = await volumeIn(user, text);
    const renamed =
      !entryOf(volume, user.args) && Object.values(user.args.volumes).find((entry) => placeOf(entry) === volume.place);
    if (renamed) renamed.previousKey = /previousKey: "(\w+)"/.exec(text)[1];
    else await undo(user, text, "retain");
  },
  "on-delete-not-applied": (user, text) => undo(user, text, /run pulumi up with onDelete "(\w+)"/.exec(text)[1]),
  "volume-renamed"({ args }, text) {
    const [, key, previousKey] = /set volumes\.(\w+)\.previousKey to "(\w+)"/.exec(text);
    // Two entries may be told the same.
    if (!Object.values(args.volumes).some((entry) => entry.previousKey === previousKey))
      args.volumes[key].previousKey = previousKey;
  },
  "blank-volume": (user, text) => (text.includes("Undo the change") ? undo(user, text, "retain") : restore(user, text)),
  "swap-unfinished": restore,
  "detach-first": detach,
  "volume-still-attached": detach,
  async "volume-gone"(user, text) {
    await refresh(user);
    await user.world.sandbox.aws("ssm", "delete_parameter", { Name: /--name (\S+)/.exec(text)[1] });
  },
  async "instance-stopped"(user, text) {
    await user.world.sandbox.aws("ec2", "start_instances", { InstanceIds: [/--instance-ids (\S+)/.exec(text)[1]] });
    await refresh(user);
  },
  "instance-terminated": refresh,
  "volume-detached": refresh,
  "volume-not-modified": refresh,
  "update-unfinished"() {},
  "boot-failed"(user, text) {
    user.flags = split(/pulumi up (--replace .*)/.exec(text)?.[1] ?? "");
  },
  "no-verdict": (user, text) => runCommands(user.world.sandbox, text),
  "predecessor-has-volumes": (user, text) => runCommands(user.world.sandbox, text),
  "swap-with-replacement": ({ args }) => Object.assign(args, { rollback: false }),
};

/** The provider's own errors, which have no code. The remedies are the manual's. */
const REMEDIES = [
  [/EBS Volume \((vol-\w+)\).*VolumeModificationRateExceeded/g, ({ world }, id) => world.sandbox.passDay(id)],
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

/** Does what the errors of a run say, and returns what it acted on. */
export async function followAdvice(user, { diagnostics }) {
  const errors = [...new Set(diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message))];
  const followed = [];
  for (const [, text, code] of errors.flatMap((error) => [...error.matchAll(/(.*?)\s\[([a-z-]+)\]$/gms)])) {
    if (!ADVICE[code]) continue;
    await ADVICE[code](user, text);
    followed.push(code);
  }
  for (const [pattern, act] of REMEDIES) {
    for (const [sentence, ...values] of errors.join("\n").matchAll(pattern)) {
      await act(user, ...values);
      followed.push(sentence);
    }
  }
  return followed;
}
