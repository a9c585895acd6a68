import assert from "node:assert/strict";
import fc from "fast-check";
import { valueProblems } from "../../../components/arguments/check";
import { readArguments } from "../../../components/arguments/values";
import { UNKNOWN } from "../../../components/sdk/unknown";

function problemsOf(args, name = "db") {
  const { given, values, problems } = readArguments({ subnetId: "subnet-1", instanceType: "t3.small", ...args });
  return [...problems, ...valueProblems(name, given, values)];
}

const volume = (data) => ({ volumes: { data } });

describe("arguments", () => {
  // The arguments, the code, the argument that the message starts with, and a limit or name that it must give.
  const invalid = [
    [{ subnetId: undefined }, "missing-argument", "subnetId"],
    [{ instancetype: "t3.small" }, "unknown-argument", "instancetype", "instanceType?"],
    [{ userData: "#!/bin/sh" }, "bad-argument", "userData"],
    [{ userData: ["setup.sh"] }, "bad-argument", "userData[0]"],
    [{ image: "centos" }, "bad-argument", "image", "amazon-linux-2023"],
    [{ image: "debian-13", amiId: "ami-1" }, "conflicting-arguments", "image"],
    [{ tags: { a: "Calling [toString] on an [Output<T>] is not supported" } }, "output-as-text", "tags.a"],
    [{ privateIp: "10.0.1.256" }, "bad-argument", "privateIp"],
    [{ privateIp: "10.0.01.5" }, "bad-argument", "privateIp"],
    [{ volumes: UNKNOWN }, "not-known-in-preview", "volumes"],
    [{ volumes: { "/dev/sda1": { sizeGiB: 1 } } }, "bad-argument", 'volumes["/dev/sda1"]', "rootVolume"],
    [{ volumes: { xvda: { sizeGiB: 1 } } }, "bad-argument", "volumes.xvda"],
    [
      { volumes: { sdf: { sizeGiB: 1 }, "/dev/xvdf": { sizeGiB: 1 } } },
      "conflicting-arguments",
      'volumes["/dev/xvdf"]',
    ],
    [
      { volumes: { a: { sizeGiB: 1 }, b: { sizeGiB: 1, previousKey: "a" } } },
      "conflicting-arguments",
      "volumes.b.previousKey",
    ],
    [
      { volumes: { a: { sizeGiB: 1, previousKey: "x" }, b: { sizeGiB: 1, previousKey: "x" } } },
      "conflicting-arguments",
      "volumes.a",
    ],
    [volume({ sizeGiB: 1, previousKey: "a b" }), "bad-argument", "volumes.data.previousKey"],
    [volume({}), "missing-argument", "volumes.data.sizeGiB"],
    [volume({ sizeGiB: 1.5 }), "bad-argument", "volumes.data.sizeGiB"],
    [volume({ sizeGiB: 100, type: "st1" }), "out-of-range", "volumes.data.sizeGiB", "125 to 16384"],
    [volume({ sizeGiB: 10, type: "io2" }), "missing-argument", "volumes.data.iops"],
    [volume({ sizeGiB: 10, type: "io1", iops: 501 }), "out-of-range", "volumes.data.iops", "100 to 500"],
    [volume({ sizeGiB: 10, type: "gp2", iops: 100 }), "conflicting-arguments", "volumes.data.iops"],
    [volume({ sizeGiB: 10, throughputMiBps: 751 }), "out-of-range", "volumes.data.throughputMiBps", "125 to 750"],
    [volume({ sizeGiB: 10, encrypted: false, kmsKeyId: "alias/a" }), "conflicting-arguments", "volumes.data.kmsKeyId"],
    [volume({ volumeId: "vol-1", onDelete: "delete" }), "conflicting-arguments", "volumes.data.onDelete"],
    [volume({ sizeGiB: 1, fileSystem: "xfs" }), "missing-argument", "volumes.data.fileSystem"],
    [volume({ sizeGiB: 1, mountPath: "data" }), "bad-argument", "volumes.data.mountPath"],
    [
      volume({ sizeGiB: 1, backups: { everyHours: 5, keep: 1 } }),
      "bad-argument",
      "volumes.data.backups.everyHours",
      "4, 6",
    ],
    [{ rootVolume: { type: "sc1" } }, "bad-argument", "rootVolume.type"],
    [{ ingress: { ssh: { port: 22 } } }, "missing-argument", "ingress.ssh", "cidr"],
    [{ ingress: { ssh: { cidr: "10.0.0.0/8" } } }, "missing-argument", "ingress.ssh.port"],
    [{ ingress: { ssh: { port: 22, cidr: "10.0.0/8" } } }, "bad-argument", "ingress.ssh.cidr"],
    [{ egress: { a: { port: 2, toPort: 1, cidr: "::/0" } } }, "out-of-range", "egress.a.toPort"],
    [{ createRole: false }, "conflicting-arguments", "createRole"],
    [{ readyWhen: " " }, "bad-argument", "readyWhen"],
    [{ agent: false, readyWhen: "true" }, "needs-agent", "readyWhen"],
    [{ rollingGroup: "db", waitForBoot: false }, "conflicting-arguments", "rollingGroup"],
    [{ agent: false, logs: {} }, "needs-agent", "logs"],
    [{ instanceType: "m7g.large", cpuCredits: "standard" }, "conflicting-arguments", "cpuCredits"],
  ];
  for (const [args, code, argument, detail = ""] of invalid) {
    it(`are refused, once: ${code} ${JSON.stringify(args)}`, () => {
      const problems = problemsOf(args);
      assert.deepEqual(
        problems.map((problem) => [problem.code, problem.message.split(" ")[0]]),
        [[code, argument]],
      );
      assert.ok(problems[0].message.includes(detail), problems[0].message);
    });
  }

  it("get their defaults field by field", () => {
    const { values } = readArguments({ subnetId: "subnet-1", instanceType: "t3.small", metadata: { hopLimit: 2 } });
    assert.deepEqual(
      [values.metadata, values.agent, values.logs.retentionDays],
      [{ requireTokens: true, hopLimit: 2 }, true, 30],
    );
  });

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
    const check = (args) =>
      assert.doesNotMatch(
        problemsOf(args)
          .map(({ message }) => message)
          .join(),
        /(?<!mountPath is ")hunter2/,
      );
    fc.assert(fc.property(fc.dictionary(fc.constantFrom(...keys), value), check), { seed: 20270102, numRuns: 500 });
  });
});
