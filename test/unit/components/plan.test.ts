import assert from "node:assert/strict";
import fc from "fast-check";
import { UNKNOWN } from "../../../components/sdk/unknown";
import { slotOf } from "../../../components/volumes/devices";
import { planVolumes } from "../../../components/volumes/plan";
import { wantedVolumes } from "../../../components/volumes/wanted";

function recorded(key, device, { onDelete = "protect", id = `vol-${key}`, mountPath = `/${key}`, ...live } = {}) {
  const performance = { type: "gp3", iops: 3000, throughputMiBps: 125 };
  const defaults = { zone: "a", sizeGiB: 10, ...performance, encrypted: true, kmsKeyId: "k", createTime: "1" };
  return { id, key, slug: key, device, onDelete, mountPath, performance, live: { id, ...defaults, ...live } };
}

function plan(had, volumes, { state = "running", hasAgent = true, others = [], attached = had, ...wanted } = {}) {
  const own = attached.filter(({ live }) => live).map(({ id, device }) => ({ volumeId: id, device }));
  const current = { volumes: had, hasAgent, instance: { state, attachments: [...own, ...others] } };
  return planVolumes(current, { volumes: wantedVolumes({ volumes }), zone: "a", replacesInstance: false, ...wanted });
}

const codes = ({ refusals }) => refusals.map(({ code }) => code);
const devices = ({ volumes }) => Object.fromEntries(volumes.map(({ key, deviceName }) => [key, deviceName]));
const data = recorded("data", "/dev/sdf");
const loose = recorded("data", "/dev/sdf", { onDelete: "delete" });
const retained = recorded("data", "/dev/sdf", { onDelete: "retain" });
const ten = { sizeGiB: 10 };
const atData = { ...ten, mountPath: "/data" };

describe("the plan for volumes", () => {
  const restoredEarlier = recorded("data", "/dev/sdf", { onDelete: "retain", snapshotId: "s" });
  const halfSwapped = recorded("data", "/dev/sdf", { id: "vol-new", kmsKeyId: "k2", createTime: "2" });
  const refused = [
    ["a smaller size, whatever onDelete is", [loose], { data: { sizeGiB: 9 } }, {}, "volume-shrink"],
    ["a protected volume's removal", [data], {}, {}, "volume-protected"],
    [
      "lifting protection along with a restore",
      [data],
      { data: { snapshotId: "s", onDelete: "retain" } },
      {},
      "volume-protected",
    ],
    ["a key that is not known yet", [data], { data: { ...ten, kmsKeyId: UNKNOWN } }, {}, "blank-volume"],
    ["encrypting in place", [recorded("data", "xvdf", { encrypted: false })], { data: ten }, {}, "blank-volume"],
    ["another zone for a retained volume", [retained], { data: ten }, { zone: "b" }, "blank-volume"],
    [
      "another zone under onDelete snapshot",
      [{ ...data, onDelete: "snapshot" }],
      { data: { ...ten, onDelete: "snapshot" } },
      { zone: "b" },
      "blank-volume",
    ],
    [
      "a blank volume in place of someone else's",
      [{ ...data, onDelete: "leave" }],
      { data: atData },
      {},
      "blank-volume",
    ],
    [
      "a blank volume at the path that another leaves",
      [data],
      { data: { ...ten, mountPath: "/old" }, b: atData },
      {},
      "blank-volume",
    ],
    [
      "another zone with the snapshotId of an earlier restore",
      [restoredEarlier],
      { data: { snapshotId: "s" } },
      { zone: "b" },
      "blank-volume",
    ],
    [
      "a new key with the snapshotId of an earlier restore",
      [restoredEarlier],
      { pg: { ...atData, snapshotId: "s" } },
      {},
      "volume-renamed",
    ],
    ["a new key for a protected volume", [data], { pg: atData }, {}, "volume-renamed"],
    ["a new key for a retained volume", [retained], { pg: { ...ten, mountPath: "/data/" } }, {}, "volume-renamed"],
    ["a new key where nothing is mounted", [{ ...retained, mountPath: null }], { pg: ten }, {}, "volume-renamed"],
    ["a new key on the same device", [retained], { sdf: ten }, {}, "volume-renamed"],
    [
      "a new key beside a record of format 1",
      [{ ...retained, mountPath: undefined }],
      { pg: atData },
      {},
      "volume-renamed",
    ],
    [
      "a new key and zone at once",
      [retained],
      { pg: { ...atData, previousKey: "data" } },
      { zone: "b" },
      "blank-volume",
    ],
    ["a misspelt previousKey", [retained], { pg: { ...atData, previousKey: "date" } }, {}, "volume-renamed"],
    ["another volume under a protected key", [data], { data: { volumeId: "vol-x" } }, {}, "volume-protected"],
    ["attaching a volume that would be deleted", [loose], { moved: { volumeId: "vol-data" } }, {}, "volume-managed"],
    ["a removal from a stopped host", [loose], {}, { state: "stopped" }, "detach-first"],
    ["moving an attached volume", [data], { data: { ...ten, deviceName: "xvdg" } }, {}, "detach-first"],
    ["a device that another key has", [data], { data: ten, xvdf: ten }, {}, "device-unavailable"],
    [
      "a device that is not ours",
      [],
      { sdf: ten },
      { others: [{ volumeId: "vol-x", device: "xvdf" }] },
      "device-unavailable",
    ],
    [
      "protecting a volume in the edit that swaps it",
      [loose],
      { data: { snapshotId: "s" } },
      {},
      "on-delete-not-applied",
    ],
    [
      "going back on half a swap",
      [loose, halfSwapped],
      { data: { ...ten, kmsKeyId: "k" } },
      { attached: [loose] },
      "swap-unfinished",
    ],
    ["a volume that is gone", [{ ...data, live: undefined }], { data: ten }, {}, "volume-gone"],
    [
      "an empty modification",
      [recorded("data", "xvdf", { type: "gp2" })],
      { data: { ...ten, type: "gp2", onDelete: "snapshot" } },
      {},
      "on-delete-needs-modification",
    ],
    [
      "an empty modification of a restored volume",
      [recorded("data", "xvdf", { type: "gp2", snapshotId: "s" })],
      { data: { snapshotId: "s", type: "gp2", onDelete: "snapshot" } },
      {},
      "on-delete-needs-modification",
    ],
  ];
  for (const [what, had, volumes, options, code] of refused) {
    it(`refuses ${what}`, () => assert.deepEqual(codes(plan(had, volumes, options)), [code]));
  }

  const allowed = [
    ["a zone that is not known yet", [data], { data: ten }, { zone: UNKNOWN }, []],
    [
      "dropping the key or the snapshot of a volume",
      [recorded("data", "xvdf", { snapshotId: "s" })],
      { data: ten },
      {},
      [],
    ],
    ["an unprotected volume's removal", [loose], {}, {}, ["vol-data"]],
    [
      "a removal with no agent when the host is replaced",
      [loose],
      {},
      { hasAgent: false, replacesInstance: true },
      ["vol-data"],
    ],
    ["a new key with previousKey", [data], { pg: { ...atData, previousKey: "data" } }, {}, []],
    ["a previousKey that was left in", [data], { data: { ...atData, previousKey: "old" } }, {}, []],
    ["a blank volume elsewhere as one leaves", [retained], { logs: { ...ten, mountPath: "/logs" } }, {}, ["vol-data"]],
    ["another zone through a snapshot", [retained], { data: { snapshotId: "s" } }, { zone: "b" }, ["vol-data"]],
    [
      "attaching a retained volume by id",
      [{ ...data, onDelete: "retain" }],
      { moved: { volumeId: "vol-data" } },
      {},
      [],
    ],
    ["restoring a volume that is gone", [{ ...data, live: undefined }], { data: { snapshotId: "s" } }, {}, []],
  ];
  for (const [what, had, volumes, options, leaving] of allowed) {
    it(`allows ${what}`, () => {
      const result = plan(had, volumes, options);
      assert.deepEqual([result.refusals, result.leaving.map(({ volumeId }) => volumeId)], [[], leaving]);
    });
  }

  it("finishes a swap that a busy volume held up", () => {
    const restored = recorded("data", "/dev/sdf", { id: "vol-new", snapshotId: "s", createTime: "2" });
    const { refusals, leaving, volumes } = plan([loose, restored], { data: ten }, { attached: [loose] });
    assert.deepEqual([refusals, leaving[0].volumeId, volumes[0].kept.id], [[], "vol-data", "vol-new"]);
  });

  it("finds a volume under either key after half a rename", () => {
    const both = [data, { ...data, key: "pg", slug: "pg" }];
    for (const [key, other] of [
      ["data", "pg"],
      ["pg", "data"],
    ]) {
      const { refusals, leaving, volumes } = plan(both, { [key]: atData }, { attached: [data] });
      assert.deepEqual([refusals, leaving, volumes[0].formerSlugs], [[], [], [other]]);
    }
  });

  it("warns when a blank volume takes the place of one that may be deleted", () => {
    const entry = { ...atData, onDelete: "delete" };
    for (const result of [plan([loose], { pg: entry }), plan([loose], { data: entry }, { zone: "b" })]) {
      assert.deepEqual([result.refusals, result.warnings.length], [[], 1]);
      assert.match(result.warnings[0], /vol-data/);
    }
  });

  it("warns of speed that was changed outside Pulumi, and not of speed that the program changes", () => {
    assert.match(
      plan([recorded("data", "/dev/sdf", { iops: 4000 })], { data: ten }).warnings.join(),
      /iops is 3000.*4000/,
    );
    assert.deepEqual(plan([data], { data: { ...ten, iops: 4000 } }).warnings, []);
  });

  it("gives a new volume neither someone else's device nor that of one that is leaving", () => {
    const others = [{ volumeId: "vol-x", device: "xvdg" }];
    assert.deepEqual(devices(plan([loose], { fresh: ten }, { others })), { fresh: "/dev/sdh" });
  });

  it("property: through any series of edits, a key keeps its device and no two share one", () => {
    const edits = fc.array(fc.subarray([..."abcdefgh"]), { maxLength: 8 });
    fc.assert(
      fc.property(edits, (steps) => {
        let had = [];
        for (const keys of steps) {
          const result = plan(had, Object.fromEntries(keys.map((key) => [key, { ...ten, onDelete: "delete" }])));
          const now = devices(result);
          assert.deepEqual([result.refusals, Object.keys(now)], [[], keys]);
          for (const { key, device } of had) assert.equal(now[key] ?? device, device);
          assert.equal(new Set(Object.values(now).map(slotOf)).size, keys.length);
          had = keys.map((key) => recorded(key, now[key], { onDelete: "delete" }));
        }
      }),
      { seed: 20270102 },
    );
  });
});

describe("the device of a new volume", () => {
  it("is not that of a volume which a failed replacement has left with the old instance", () => {
    const leaving = recorded("old", "/dev/sdg", { onDelete: "delete" });
    const planned = plan([data, leaving], { data: atData, logs: ten }, { attached: [], replacesInstance: true });
    assert.deepEqual(devices(planned), { data: "/dev/sdf", logs: "/dev/sdh" });
  });
});
