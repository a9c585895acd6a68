import assert from "node:assert/strict";
import fc from "fast-check";
import { UNKNOWN } from "../../../components/arguments/unknown";
import { replacementRules } from "../../../components/launch";
import { slotOf } from "../../../components/volumes/devices";
import { planVolumes } from "../../../components/volumes/plan";
import { wantedVolumes } from "../../../components/volumes/wanted";

function recorded(key, device, { onDelete = "protect", id = `vol-${key}`, ...live } = {}) {
  const defaults = { zone: "a", sizeGiB: 10, type: "gp3", iops: 3000, encrypted: true, kmsKeyId: "k", createTime: "1" };
  return { id, key, slug: key, device, onDelete, live: { id, ...defaults, ...live } };
}

function plan(had, volumes, { state = "running", hasAgent = true, others = [], ...wanted } = {}) {
  const attachments = [
    ...had.filter(({ live }) => live).map(({ id, device }) => ({ volumeId: id, device })),
    ...others,
  ];
  const current = { volumes: had, hasAgent, instance: { id: "i-1", state, subnetId: "s", attachments } };
  return planVolumes(current, { volumes: wantedVolumes({ volumes }), subnetId: "s", zone: "a", hasAgent, ...wanted });
}

const devices = ({ volumes }) => Object.fromEntries(volumes.map(({ key, deviceName }) => [key, deviceName]));
const data = recorded("data", "/dev/sdf");
const loose = recorded("data", "/dev/sdf", { onDelete: "delete" });
const ten = { sizeGiB: 10 };

describe("the plan for volumes", () => {
  const refused = [
    ["a smaller size, whatever onDelete is", [loose], { data: { sizeGiB: 9 } }, {}, /cannot shrink/],
    ["a protected volume's removal", [data], {}, {}, /removed or renamed/],
    [
      "lifting protection along with a restore",
      [data],
      { data: { snapshotId: "s", onDelete: "retain" } },
      {},
      /protected/,
    ],
    ["a key that is not known yet", [data], { data: { ...ten, kmsKeyId: UNKNOWN } }, {}, /kmsKeyId is not/],
    ["encrypting in place", [recorded("data", "xvdf", { encrypted: false })], { data: ten }, {}, /not encrypted/],
    ["another volume under a protected key", [data], { data: { volumeId: "vol-x" } }, {}, /volumeId has changed/],
    ["attaching a volume that would be deleted", [loose], { moved: { volumeId: "vol-data" } }, {}, /"retain"/],
    ["a removal from a stopped host", [loose], {}, { state: "stopped" }, /is stopped\. First run:\n.*detach-volume/],
    ["moving an attached volume", [data], { data: { ...ten, deviceName: "xvdg" } }, {}, /attached as \/dev\/sdf/],
    ["a device that another key has", [data], { data: ten, xvdf: ten }, {}, /both want the device/],
    ["a device that a stranger has", [], { sdf: ten }, { others: [{ volumeId: "vol-x", device: "xvdf" }] }, /vol-x/],
    [
      "protecting a volume in the edit that swaps it",
      [loose],
      { data: { snapshotId: "s" } },
      {},
      /still has onDelete "delete"/,
    ],
    [
      "going back on half a swap",
      [loose, recorded("data", "/dev/sdf", { id: "vol-new", kmsKeyId: "k2", createTime: "2" })],
      { data: { ...ten, kmsKeyId: "k" } },
      {},
      /swapped vol-data out/,
    ],
    ["a volume that is gone", [{ ...data, live: undefined }], { data: ten }, {}, /no longer exists/],
    [
      "an empty modification",
      [recorded("data", "xvdf", { type: "gp2" })],
      { data: { ...ten, type: "gp2", onDelete: "snapshot" } },
      {},
      /onDelete cannot change alone/,
    ],
  ];
  for (const [what, had, volumes, options, message] of refused) {
    it(`refuses ${what}`, () => assert.match(plan(had, volumes, options).refusals.join("\n"), message));
  }

  const allowed = [
    ["a zone that is not known yet", [data], { data: ten }, { zone: UNKNOWN, subnetId: UNKNOWN }, []],
    [
      "dropping the key or the snapshot of a volume",
      [recorded("data", "xvdf", { snapshotId: "s" })],
      { data: ten },
      {},
      [],
    ],
    ["an unprotected volume's removal", [loose], {}, {}, ["vol-data"]],
    ["a removal with no agent when the host moves", [loose], {}, { hasAgent: false, subnetId: "t" }, ["vol-data"]],
    ["a new key for a retained volume", [{ ...data, onDelete: "retain" }], { moved: { volumeId: "vol-data" } }, {}, []],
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
    const current = {
      volumes: [loose, restored],
      hasAgent: true,
      instance: {
        id: "i-1",
        state: "running",
        subnetId: "s",
        attachments: [{ volumeId: loose.id, device: "/dev/sdf" }],
      },
    };
    const wanted = { volumes: wantedVolumes({ volumes: { data: ten } }), subnetId: "s", zone: "a", hasAgent: true };
    const { refusals, leaving, volumes } = planVolumes(current, wanted);
    assert.deepEqual([refusals, leaving[0].volumeId, volumes[0].kept.id], [[], "vol-data", "vol-new"]);
  });

  it("gives a new volume neither a stranger's device nor that of one that is leaving", () => {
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

describe("what replaces an instance", () => {
  const before = { id: "i-1", agent: true, image: "debian-13/arm64" };
  const ignored = (record, now) => replacementRules(record, { agent: true, ...now }, false).ignoreChanges;

  it("is not a newer release, also when the record is missing", () => {
    assert.deepEqual(ignored(before, { image: before.image }), ["ami"]);
    assert.deepEqual(ignored(undefined, { image: before.image }), ["ami"]);
  });

  it("is another image, or any other AMI once one is pinned", () => {
    assert.deepEqual(ignored(before, { image: "debian-13/x86_64" }), []);
    assert.deepEqual(ignored(before, {}), []);
  });
});
