import assert from "node:assert/strict";
import fc from "fast-check";
import { differences } from "../../../components/adoption/differences";
import { preflight } from "../../../components/adoption/preflight";
import { ARGUMENTS } from "../../../components/arguments/table";
import { readArguments } from "../../../components/arguments/values";
import { wantedVolumes } from "../../../components/volumes/wanted";
import { ARGS, LIVE } from "./instances";

function asked(args, userData = "") {
  const { given, values, problems } = readArguments({ ...ARGS, ...args });
  assert.deepEqual(problems, []);
  const rootKeyArn = values.rootVolume.kmsKeyId;
  return { name: "db", given, values, volumes: wantedVolumes(values), rootKeyArn, userData: Buffer.from(userData) };
}

const existing = (live = {}, more = {}) => ({ instance: { ...LIVE, ...live }, volumes: [], defaultTags: {}, ...more });
const codes = (...args) => preflight(...args).map(({ code }) => code);

/** For each argument that adoption compares, a value that would change the instance. */
const WRONG = {
  ...{ subnetId: "subnet-2", instanceType: "t3.large", image: "debian-13", amiId: "ami-2", keyName: "k" },
  ...{ volumes: { data: { sizeGiB: 1 } }, rootVolume: { sizeGiB: 9 }, ingress: {}, egress: {}, securityGroupIds: [] },
  ...{ role: {}, instanceProfile: "p", createRole: true, privateIp: "10.0.1.9", associatePublicIp: true, ipv6: true },
  ...{ elasticIp: true, elasticIpAllocationId: "eipalloc-1", sourceDestCheck: false, spot: {}, cpuCredits: "standard" },
  ...{ terminationProtection: false, detailedMonitoring: true, placement: { group: "g" }, metadata: { hopLimit: 2 } },
  tags: { team: "a" },
};

describe("adoption's comparison", () => {
  it("finds nothing when the arguments describe the instance", () =>
    assert.deepEqual(codes(asked({}), existing()), []));

  it("is tested for every argument that it compares", () => {
    const compared = Object.keys(ARGUMENTS).filter((name) => ARGUMENTS[name].adoption !== "no effect");
    assert.deepEqual(compared.sort(), [...Object.keys(WRONG), "userData"].sort());
  });

  for (const [name, value] of [
    ...Object.entries(WRONG),
    ["placement", { partition: 2 }],
    ["placement", { hostId: "h-1" }],
  ]) {
    it(`corrects ${name}: ${JSON.stringify(value)}`, () => {
      assert.deepEqual(Object.keys(differences(asked({ [name]: value }), existing())), [name]);
    });
  }

  it("asks for the user data as a file, and never shows it", () => {
    const instance = existing({ userDataBase64: btoa("hunter2") });
    assert.deepEqual(differences(asked({}), instance), { userData: [{ file: "adopted-user-data", verbatim: true }] });
    assert.doesNotMatch(JSON.stringify(preflight(asked({}), instance)), /hunter2/);
    assert.deepEqual(differences(asked({}, "hunter2"), instance), {});
  });

  it("refuses a spot instance, gzip, and what could lose the instance or a volume", () => {
    assert.deepEqual(codes(asked({}), existing({}, { isSpot: true })), ["cannot-adopt"]);
    assert.deepEqual(codes(asked({}), existing({ userDataBase64: "H4v//w==" })), ["cannot-adopt"]);
    const unsafe = {
      disableApiTermination: false,
      ebsBlockDevices: [{ volumeId: "vol-1", deleteOnTermination: true }],
    };
    assert.deepEqual(codes(asked({}), existing(unsafe)), ["adoption-unsafe", "adoption-unsafe"]);
  });

  it("property: pasting its corrections once leaves nothing to correct", () => {
    const tags = fc.dictionary(fc.constantFrom("Name", "team", "R&D"), fc.constantFrom("db", "a", "b c"));
    const disk = fc.constantFrom(
      { type: "gp2", iops: 100, throughputMiBps: 0 },
      { type: "gp3", iops: 4000, throughputMiBps: 125 },
    );
    const volume = fc.record({ disk, tags, encrypted: fc.boolean() });
    const live = fc.record({
      tags,
      keyName: fc.constantFrom("", "key"),
      iamInstanceProfile: fc.constantFrom("", "profile"),
      placementGroup: fc.constantFrom("", "group"),
      placementPartitionNumber: fc.nat(2),
      tenancy: fc.constantFrom("default", "host"),
      hostId: fc.constantFrom("", "h-2"),
      monitoring: fc.boolean(),
      sourceDestCheck: fc.boolean(),
    });
    const given = fc.subarray(Object.entries(WRONG)).map(Object.fromEntries);
    const property = fc.property(given, live, fc.array(volume, { maxLength: 2 }), (args, fields, disks) => {
      const volumes = disks.map(({ disk, ...rest }, index) => ({
        volumeId: `vol-${index}`,
        device: `/dev/sd${"fg"[index]}`,
        live: { sizeGiB: 10, ...disk, ...rest },
      }));
      const instance = existing(fields, { volumes });
      assert.deepEqual(differences(asked({ ...args, ...differences(asked(args), instance) }), instance), {});
    });
    fc.assert(property, { seed: 20270102, numRuns: 300 });
  });
});
