import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeReport, documentContent, documentPrefix, settingsHash } from "../../components/agent/protocol";
import { agentStatements, detachStatements, scopeOf } from "../../components/iam/policy";
import { askPython } from "./python";

const INSTANCE_ID = "i-0123456789abcdef0";
const REGIONS = { aws: "eu-west-1", "aws-cn": "cn-north-1", "aws-us-gov": "us-gov-west-1" };

/** A host that is given a volume and then loses it. */
function hostIn([partition, region]) {
  const arn = (service, resource) => `arn:${partition}:${service}:${region}:123456789012:${resource}`;
  const [role, group, versionId] = ["db-role", "/ec2-host/shop/prod/db-1", "v".repeat(32)];
  const secretArn = arn("secretsmanager", "secret:ec2-host/shop/prod/db-1-AbCdEf");
  const volume = { key: "data", volumeId: "vol-data", deviceName: "/dev/sdf", sizeGiB: 10, mountPath: null };
  const settings = {
    ...{ attempt: 2, instanceType: "t3.small", patienceSeconds: 300, rootSizeGiB: 8, volumes: [] },
    secret: { arn: secretArn, versionId },
    logs: { group, journal: false, files: { odd: '/nowhere/{{{ é "✓" }}\\' } },
  };
  const documents = [{ ...settings, volumes: [volume] }, settings].map((each) => documentContent("", each));
  const scope = scopeOf(arn("logs", `log-group:${group}`));
  const statements = [
    ...agentStatements(scope, { roleName: role, logGroupName: group, secretArn }),
    ...detachStatements(scope, [volume.volumeId], INSTANCE_ID),
  ];
  const documentName = documentPrefix(role) + INSTANCE_ID;
  return { partition, arn, settings, statements, given: { region, role, versionId, documentName, documents } };
}

/** The resources that IAM checks for a call, from AWS's Service Authorization Reference. */
function resourcesOf(arn, [service, action, request]) {
  if (service === "secretsmanager") return [request.SecretId];
  if (service === "logs") return [arn("logs", `log-group:${request.logGroupName}:log-stream:${request.logStreamName}`)];
  if (service === "ec2")
    return [arn("ec2", `volume/${request.VolumeId}`), arn("ec2", `instance/${request.InstanceId}`)];
  return [arn("ssm", `${action.endsWith("Document") ? "document" : "parameter"}/${request.Name.replace(/^\//, "")}`)];
}

function allows({ arn, statements }, call) {
  const matches = (pattern, resource) =>
    pattern.endsWith("*") ? resource.startsWith(pattern.slice(0, -1)) : resource === pattern;
  const granted = statements
    .filter(({ Action }) => Action.includes(`${call[0]}:${call[1]}`))
    .flatMap((s) => s.Resource);
  return resourcesOf(arn, call).every((resource) => granted.some((pattern) => matches(pattern, resource)));
}

describe("both ends of the protocol", () => {
  const hosts = Object.entries(REGIONS).map(hostIn);
  let lives = [];

  before(async function () {
    this.timeout(15 * 60_000);
    lives = await askPython(
      "record_calls.py",
      hosts.map(({ given }) => given),
    );
  });

  it("agree on the names, the settings, their hash and the report", () => {
    const report = decodeReport(lives[0].report);
    assert.deepEqual(lives[0].settings, hosts[0].settings);
    assert.equal(report.settings, settingsHash(hosts[0].given.documents[1]));
    assert.deepEqual(report.boot, { failures: [], outputs: { greeting: "héllo ✓" } });
    assert.deepEqual([report.attempt, report.waitingFor, report.problems], [2, [], []]);
    assert.equal(report.lines[0], "the password is ***");
  });

  it("make every call that the agent's source has, apart from a hand-over", () => {
    const folder = join(__dirname, "../../agent/ec2_host");
    // The rights for a hand-over are judged by the sandbox, in test/engine/hand-over and test/boot.
    const files = readdirSync(folder).filter((name) => name.endsWith(".py") && name !== "ec2.py");
    const source = files.map((name) => readFileSync(join(folder, name), "utf8")).join("");
    const written = [...source.matchAll(/\.call(?:_ec2)?\(\s*(?:"[a-z]+", )?"(\w+)"/g)].map(([, action]) => action);
    assert.deepEqual(new Set(lives[0].calls.map(([, action]) => action)), new Set(written));
  });

  for (const [index, host] of hosts.entries()) {
    it(`the role allows those calls and no other action in ${host.partition}`, () => {
      const { calls } = lives[index];
      assert.deepEqual(
        calls.filter((call) => !allows(host, call)),
        [],
      );
      const made = calls.map(([service, action]) => `${service}:${action}`);
      assert.deepEqual(new Set(host.statements.flatMap(({ Action }) => Action)), new Set(made));
    });

    it(`the role refuses the same calls for another host's things in ${host.partition}`, () => {
      const others = [
        {
          Name: documentPrefix("web-role") + INSTANCE_ID,
          logGroupName: "/ec2-host/shop/prod/db-12",
          VolumeId: "vol-2",
        },
        { Name: "/ec2-host/records/db", logGroupName: "/ec2-host/shop/prod/db", InstanceId: "i-2" },
      ].map((names) => ({ ...names, SecretId: `${host.settings.secret.arn}x` }));
      for (const [service, action, request] of lives[index].calls) {
        for (const other of others) assert.ok(!allows(host, [service, action, { ...request, ...other }]), action);
      }
    });
  }
});
