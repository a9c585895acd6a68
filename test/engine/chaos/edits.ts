import { script } from "../host/harness";
import { IMAGE_PARAMETERS } from "./world";

const KEYS = ["a", "b", "c", "d"];
const POLICIES = ["protect", "retain", "snapshot", "delete"];

const PLACES = ["/mnt/1", "/mnt/2", "/mnt/3", "/mnt/4"];

/** Where the user's programs look for the data. Without the agent, they mount it there themselves. */
export const placeOf = (entry) => entry.tags.place;

export function newEntry(agent, place, onDelete) {
  return { sizeGiB: 10, type: "gp3", onDelete, tags: { place }, ...(agent ? { mountPath: place } : {}) };
}

const pick = (choices, n) => choices[n % choices.length];
const other = (choices, current, n) =>
  pick(
    choices.filter((choice) => choice !== current),
    n,
  );
const freeKey = ({ volumes }, n) =>
  pick(
    KEYS.filter((key) => !volumes[key] && !Object.values(volumes).some(({ previousKey }) => previousKey === key)),
    n,
  );

/** Sets some of the host's arguments. */
const ofHost = (change) => (user, _which, n) => Object.assign(user.args, change(user.args, n, user.world));

/** Edits one of the volumes, if there is any. */
const withVolume = (edit) => (user, which, n) => {
  const keys = Object.keys(user.args.volumes)
    .filter((key) => key !== user.servedKey)
    .sort();
  const unprotected = keys.filter((key) => user.args.volumes[key].onDelete !== "protect");
  const key = pick(user.sparesProtected && unprotected.length > 0 ? unprotected : keys, which);
  return key && edit(user, key, n);
};
const ofVolume = (change) =>
  withVolume(async ({ args, world }, key, n) =>
    Object.assign(args.volumes[key], await change(args.volumes[key], n, world, key)),
  );

/** Each takes the user, a number that picks a volume, and a number that picks a value. */
export const EDITS = {
  userData: ofHost((_, n) => ({ userData: [script(`echo ${n}`)] })),
  image: ofHost(({ image }, n) => ({ image: other(Object.keys(IMAGE_PARAMETERS), image, n) })),
  instanceType: ofHost(({ instanceType }, n) => ({ instanceType: other(["t3.small", "t3.large"], instanceType, n) })),
  subnet: ofHost(({ subnetId }, n, { subnets }) => ({ subnetId: other(subnets, subnetId, n) })),
  add({ args }, which, n) {
    const key = freeKey(args, which);
    const taken = Object.values(args.volumes).map(placeOf);
    if (key)
      args.volumes[key] = newEntry(
        args.agent,
        pick(
          PLACES.filter((place) => !taken.includes(place)),
          which,
        ),
        pick(POLICIES, n),
      );
  },
  remove: withVolume(({ args }, key) => delete args.volumes[key]),
  rename: withVolume(({ args }, key, n) => {
    const renamed = freeKey(args, n);
    if (!renamed) return;
    // Half of the users have read the manual.
    args.volumes[renamed] = { ...args.volumes[key], previousKey: n % 2 ? key : undefined };
    delete args.volumes[key];
  }),
  grow: ofVolume(({ sizeGiB }) => ({ sizeGiB: sizeGiB + 5 })),
  // EC2 cannot restore into less than the snapshot's size either, which is another mistake.
  shrink: ofVolume(({ sizeGiB, snapshotId }) => ({ sizeGiB: snapshotId ? sizeGiB : Math.max(1, sizeGiB - 2) })),
  retype: ofVolume(({ type }, n) => ({ type: other(["gp3", "gp2"], type, n) })),
  rekey: ofVolume(({ kmsKeyId }, n, { kmsKeys }) => ({ kmsKeyId: other([...kmsKeys, undefined], kmsKeyId, n) })),
  onDelete: ofVolume(({ onDelete }, n) => ({ onDelete: other(POLICIES, onDelete, n) })),
  restore: ofVolume(async ({ sizeGiB }, _n, world, key) => {
    const source = (await world.volumes()).find((volume) => volume.key === key && volume.instanceId);
    return (
      source && { snapshotId: await world.takeSnapshot(source.id), sizeGiB: Math.max(sizeGiB, source.entry.sizeGiB) }
    );
  }),
  revert(user) {
    user.args = structuredClone(user.previous);
  },
};

/** For a host that waits for its boot. */
export const HAND_OVER_EDITS = {
  secret: ofHost((_, n) => ({ secrets: { key: `value ${n}` } })),
  sameZone: ofHost(({ subnetId }, n, { subnets }) => ({ subnetId: other(subnets.slice(0, 2), subnetId, n) })),
  // One edit in three turns these off.
  rollback: ofHost((_, n) => ({ rollback: n % 3 > 0 })),
  handOver: ofHost((_, n) => ({ handOver: n % 3 > 0 })),
  snapshot: ofVolume(({ snapshotBeforeReplace }) => ({ snapshotBeforeReplace: !snapshotBeforeReplace })),
};
