import assert from "node:assert/strict";
import fc from "fast-check";
import { conflicts } from "../../../components/arguments/conflicts";
import { UNKNOWN } from "../../../components/arguments/unknown";
import { readValues } from "../../../components/arguments/values";
import { volumeProblems } from "../../../components/volumes/wanted";

function problemsOf(args, name = "db") {
  const problems = [];
  const values = readValues({ subnetId: "subnet-1", instanceType: "t3.small", ...args }, problems);
  return [...problems, ...conflicts(name, values), ...volumeProblems(values)];
}

const volume = (data) => ({ volumes: { data } });

describe("arguments", () => {
  const invalid = [
    [{ subnetId: undefined }, "subnetId is missing, but must be an id that starts with subnet-."],
    [{ instancetype: "t3.small" }, "instancetype is not an argument. Did you mean instanceType?"],
    [{ userData: "#!/bin/sh" }, 'userData must be a list of parts, such as [{ file: "setup.sh" }].'],
    [{ userData: ["setup.sh"] }, /^userData\[0\] must be an object such as/],
    [{ image: "centos" }, /^image must be one of amazon-linux-2023, /],
    [{ image: "debian-13", amiId: "ami-1" }, /^image and amiId/],
    [{ tags: { a: "Calling [toString] on an [Output<T>] is not supported" } }, /^tags\.a has an Output/],
    [{ volumes: UNKNOWN }, /^volumes must be known in a preview/],
    [{ volumes: { "/dev/sda1": { sizeGiB: 1 } } }, /has a bad name.*rootVolume/],
    [{ volumes: { xvda: { sizeGiB: 1 } } }, /has a bad name/],
    [{ volumes: { sdf: { sizeGiB: 1 }, "/dev/xvdf": { sizeGiB: 1 } } }, /have the same device/],
    [volume({}), /^volumes\.data\.sizeGiB is missing/],
    [volume({ sizeGiB: 1.5 }), "volumes.data.sizeGiB is 1.5, but must be a whole number of at least 1."],
    [volume({ sizeGiB: 100, type: "st1" }), /st1 takes 125 to 16384/],
    [volume({ sizeGiB: 10, type: "io2" }), /iops is missing/],
    [volume({ sizeGiB: 10, type: "io1", iops: 501 }), /io1 of 10 GiB takes 100 to 500/],
    [volume({ sizeGiB: 10, type: "gp2", iops: 100 }), /iops cannot be set on gp2/],
    [volume({ sizeGiB: 10, throughputMiBps: 751 }), /gp3 with 3000 IOPS takes 125 to 750/],
    [volume({ sizeGiB: 10, encrypted: false, kmsKeyId: "alias/a" }), /encrypted is false/],
    [volume({ volumeId: "vol-1", onDelete: "delete" }), /onDelete cannot be set/],
    [volume({ sizeGiB: 1, fileSystem: "xfs" }), /does nothing without mountPath/],
    [volume({ sizeGiB: 1, mountPath: "data" }), /^volumes\.data\.mountPath/],
    [volume({ sizeGiB: 1, backups: { everyHours: 5, keep: 1 } }), /everyHours is 5, but must be one of 1, 2, 3, 4, 6/],
    [{ rootVolume: { type: "sc1" } }, /cannot boot/],
    [{ ingress: { ssh: { port: 22 } } }, /^ingress\.ssh needs exactly one of/],
    [{ ingress: { ssh: { cidr: "10.0.0.0/8" } } }, /port is missing/],
    [{ ingress: { ssh: { port: 22, cidr: "10.0.0/8" } } }, /cidr must be a range/],
    [{ egress: { a: { port: 2, toPort: 1, cidr: "::/0" } } }, /below port/],
    [{ createRole: false }, /the agent needs a role/],
    [{ instanceType: "m7g.large", cpuCredits: "standard" }, /burstable/],
  ];
  for (const [args, expected] of invalid) {
    it(`are refused, once: ${expected}`, () => {
      const problems = problemsOf(args);
      assert.equal(problems.length, 1, problems.join("\n"));
      if (typeof expected === "string") assert.equal(problems[0], expected);
      else assert.match(problems[0], expected);
    });
  }

  it("pass when they are unknown, at a limit, or switched off", () => {
    const valid = [
      { subnetId: UNKNOWN, instanceType: UNKNOWN, userData: UNKNOWN, tags: UNKNOWN, securityGroupIds: UNKNOWN },
      volume({ sizeGiB: UNKNOWN, type: UNKNOWN, iops: 1, kmsKeyId: UNKNOWN }),
      volume({ sizeGiB: 1, iops: 3000, throughputMiBps: 750 }),
      volume({ snapshotId: "snap-1", type: "io2", iops: 256000 }),
      { volumes: { data: undefined }, logs: null },
      { ingress: { ping: { protocol: "icmp", cidr: UNKNOWN } } },
    ];
    for (const args of valid) assert.deepEqual(problemsOf(args), []);
  });

  it("property: nothing crashes the check, and no text but a path is quoted", () => {
    const keys = ["volumes", "userData", "ingress", "role", "rootVolume", "logs", "placement", "image", "secrets"];
    const inner = fc.constantFrom(
      "data",
      "sizeGiB",
      "type",
      "port",
      "cidr",
      "mountPath",
      "vars",
      "backups",
      "policies",
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom("hunter2", 0, -1, 7, true, null, UNKNOWN),
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(inner, tie("value")),
      ),
    }));
    const check = (args) => assert.doesNotMatch(problemsOf(args).join(), /(?<!mountPath is ")hunter2/);
    fc.assert(fc.property(fc.dictionary(fc.constantFrom(...keys), value), check), { seed: 20270102, numRuns: 500 });
  });
});
