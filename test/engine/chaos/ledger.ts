import assert from "node:assert/strict";
import { placeOf } from "./edits";

/** From the one that allows least to the one that allows most. */
const POLICIES = ["protect", "retain", "snapshot", "delete"];
const [PROTECT, RETAIN, SNAPSHOT, DELETE] = POLICIES.keys();
const policyOf = (entry) => POLICIES.indexOf(entry.onDelete ?? "protect");

export const entryOf = ({ key }, { volumes }) =>
  volumes[key] ?? Object.values(volumes).find(({ previousKey }) => previousKey === key);

/** Whether the program asks for something that this volume can be. */
export function fits(volume, args, zones) {
  const entry = entryOf(volume, args);
  const keeps = (name) => !entry[name] || entry[name] === volume.entry[name];
  return Boolean(entry) && zones[args.subnetId] === volume.zone && keeps("kmsKeyId") && keeps("snapshotId");
}

/**
 * Knows which volumes hold data, and what the programs so far have allowed to happen to each.
 * A volume holds data from the moment that it is first seen attached.
 */
export function createLedger(world) {
  const holding = new Map();
  /** By key, the laxest onDelete that may be in force: a run that failed may or may not have applied its own. */
  let inForce = new Map();
  /** By volume, the one that its data was first written to. */
  const origins = new Map();
  const snapshots = new Map();
  /** By mount path, the volume that was there when the host last converged. */
  let places = new Map();

  /** However many refusals it took, a path has the data that it had, unless its owner allowed that to be deleted. */
  function assertDataInPlace(now) {
    for (const [place, id] of now) {
      const before = places.get(place);
      if (!before || before.isDisposable) continue;
      const isStale = id !== before.id && snapshots.get(id) && snapshots.get(id) === snapshots.get(before.id);
      assert.ok(!isStale, `${place} has lost what was written to ${before.id} since its restore`);
      assert.equal(origins.get(id), origins.get(before.id), `${place} had the data of ${before.id}, and now has ${id}`);
    }
  }

  return {
    /** Call before each `up`. */
    attempt(args) {
      for (const volume of holding.values()) {
        if (fits(volume, args, world.zones)) continue;
        // The entry that takes a volume's place cannot loosen its onDelete in the same edit, but can ask to keep it.
        const entry = entryOf(volume, args);
        const asked = entry ? Math.max(RETAIN, policyOf(entry)) : Infinity;
        const allowed = Math.min(inForce.get(volume.key) ?? PROTECT, asked);
        volume.released = Math.max(volume.released, allowed);
      }
      for (const [key, entry] of Object.entries(args.volumes)) {
        const earlier = [key, entry.previousKey].map((each) => inForce.get(each) ?? PROTECT);
        inForce.set(key, Math.max(...earlier, policyOf(entry)));
      }
      for (const place of places.values()) place.isDisposable ||= inForce.get(holding.get(place.id)?.key) === DELETE;
    },

    /** Holds at any moment, however a run ended. */
    async check() {
      const live = await world.volumes();
      for (const { id, key, entry } of live) {
        if (holding.has(id)) holding.get(id).key = key;
        snapshots.set(id, entry.snapshotId);
        if (!origins.has(id))
          origins.set(id, entry.snapshotId ? origins.get(await world.sourceOf(entry.snapshotId)) : id);
      }
      for (const { id, key, released } of holding.values()) {
        const name = `${id} (${key}, released as far as "${POLICIES[released]}")`;
        if (!live.some((volume) => volume.id === id)) {
          assert.ok(released > RETAIN, `${name} is gone`);
          assert.ok(released > SNAPSHOT || (await world.hasFinalSnapshot(id)), `${name} is gone with no snapshot`);
          holding.delete(id);
        }
        const twin = live.find((volume) => volume.key === key && volume.id !== id && volume.instanceId);
        assert.ok(released > PROTECT || !twin, `${name} was swapped for ${twin?.id}`);
      }
      for (const volume of live) {
        if (volume.instanceId && !holding.has(volume.id)) holding.set(volume.id, { ...volume, released: PROTECT });
      }
    },

    /** Call once the host is as `args` says. What is in service then is no longer released. */
    converged(args, volumeIds) {
      const now = Object.entries(args.volumes).map(([key, entry]) => [placeOf(entry), volumeIds[key]]);
      assertDataInPlace(now);
      places = new Map(now.map(([place, id]) => [place, { id }]));
      for (const volume of holding.values()) {
        if (volumeIds[volume.key] === volume.id) volume.released = PROTECT;
        else assert.ok(volume.released > PROTECT, `${volume.id} (${volume.key}) was never released, yet is out of use`);
      }
      inForce = new Map(Object.entries(args.volumes).map(([key, entry]) => [key, policyOf(entry)]));
    },
  };
}
