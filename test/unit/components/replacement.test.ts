import assert from "node:assert/strict";
import { readArguments } from "../../../components/arguments/values";
import { diffOptions } from "../../../components/instance/options";
import { fingerprint, givenPaths, replacementCauses } from "../../../components/instance/replacement";
import { UNKNOWN } from "../../../components/sdk/unknown";
import { ARGS, LIVE } from "./instances";

const NONE = Buffer.alloc(0);
const read = (args) => readArguments({ ...ARGS, ...args });
const DEBIAN = { amiId: undefined, image: "debian-13" };
const FORMAT_1 = { given: undefined };

/** `before` is the program that launched the instance. */
function causes(args, { before = {}, live = {}, record = {}, ...change } = {}) {
  return replacementCauses(read(args).values, {
    ...{ userData: NONE, amiId: "ami-1", subnetAssignsPublicIp: false, ...change },
    live: { ...LIVE, ...live },
    record: { id: "i-1", agent: false, given: givenPaths(read(before).given), ...record },
  }).map(({ argument, kind }) => `${argument} ${kind}`);
}

describe("what replaces an instance", () => {
  const onDebian = { record: { image: "debian-13/x86_64" }, amiId: "ami-2" };
  const withKey = { before: { keyName: "k" }, live: { keyName: "k" } };
  const spot = { before: { spot: { maxPrice: "0.05" } }, record: { spot: true, maxPrice: "0.05" } };
  const gzip = { before: { userData: [{ content: "" }] }, live: { userDataBase64: "H4v//w==" } };
  const cases = [
    ["nothing", {}, {}, []],
    [
      "what changes in place",
      { instanceType: "t3.large", tags: { a: "b" }, ipv6: true, rootVolume: { sizeGiB: 9 } },
      {},
      [],
    ],
    ["a newer release", DEBIAN, { ...onDebian, image: "debian-13/x86_64" }, []],
    ["another image", DEBIAN, { ...onDebian, image: "debian-12/x86_64" }, ["image certain"]],
    ["another architecture", DEBIAN, { ...onDebian, image: "debian-13/arm64" }, ["instanceType certain"]],
    ["pinning the running image", {}, { record: onDebian.record }, []],
    ["unpinning the newest release", DEBIAN, { image: "debian-13/x86_64" }, []],
    ["an unknown subnet", { subnetId: UNKNOWN }, {}, ["subnetId possible"]],
    ["unknown user data", {}, { userData: UNKNOWN }, ["userData possible"]],
    ["the agent, not its loader", { agent: true }, { userData: Buffer.from("loader") }, ["agent certain"]],
    ["removing gzip", {}, gzip, ["userData forced"]],
    ["gzip that was removed in format 1", {}, { ...gzip, record: FORMAT_1 }, []],
    ["another key pair", { keyName: "other" }, withKey, ["keyName certain"]],
    ["removing the key pair", {}, withKey, ["keyName forced"]],
    ["a key pair that was removed in format 1", {}, { ...withKey, record: FORMAT_1 }, []],
    [
      "removing a Dedicated Host",
      {},
      { before: { placement: { hostId: "h-1" } }, live: { hostId: "h-1" } },
      ["placement forced"],
    ],
    ["removing the default tenancy", {}, { before: { placement: { tenancy: "default" } } }, []],
    ["a tenancy that the VPC gave", {}, { live: { tenancy: "dedicated" } }, []],
    ["removing the private address", {}, { before: { privateIp: "10.0.1.20" } }, []],
    ["a stop that took the public address", { associatePublicIp: true }, { record: { publicIp: true } }, []],
    ["removing the public address", {}, { record: { publicIp: true } }, ["associatePublicIp forced"]],
    ["spelling out the subnet's setting", { associatePublicIp: false }, {}, []],
    ["leaving spot", {}, spot, ["spot forced"]],
    ["another spelling of the price", { spot: { maxPrice: "0.050" } }, spot, []],
    ["removing the price", { spot: {} }, spot, ["spot forced"]],
    ["a price that format 1 did not record", spot.before, { record: { spot: true, ...FORMAT_1 } }, []],
    ["another type on spot", { ...spot.before, instanceType: "t3.large" }, spot, ["instanceType certain"]],
    ["another root key", { rootVolume: { kmsKeyId: "alias/a" } }, { rootKeyArn: "key-2" }, ["rootVolume certain"]],
    [
      "an alias with a new key",
      { rootVolume: { kmsKeyId: "alias/a" } },
      { rootKeyArn: "key-2", record: { rootKey: "alias/a" } },
      [],
    ],
  ];
  for (const [what, args, change, expected] of cases) {
    it(`${what}: ${expected.join() || "no"}`, () => assert.deepEqual(causes(args, change), expected));
  }

  it("is never a newer release, also when the record is missing", () => {
    const ignored = (record, image) => diffOptions(read({}).values, image, { record, causes: [] }).ignoreChanges;
    const record = { id: "i-1", image: "debian-13/arm64" };
    assert.deepEqual([ignored(record, record.image), ignored(undefined, record.image)], [["ami"], ["ami"]]);
    assert.deepEqual([ignored(record, "debian-13/x86_64"), ignored(record, undefined)], [[], []]);
  });

  it("always shows in the fingerprint", () => {
    const of = (args, bytes = NONE) => fingerprint(read(args).values, bytes);
    const edits = [
      {},
      DEBIAN,
      { keyName: "k" },
      { spot: {} },
      { placement: { group: "g" } },
      { associatePublicIp: false },
    ];
    assert.equal(new Set([...edits.map((edit) => of(edit)), of({}, Buffer.from("x"))]).size, edits.length + 1);
    assert.equal(of({ tags: { a: "b" }, rootVolume: { tags: { c: "d" } } }), of({}));
    assert.deepEqual([of({ placement: { group: UNKNOWN } }), of({}, UNKNOWN)], [UNKNOWN, UNKNOWN]);
  });
});
