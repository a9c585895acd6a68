import assert from "node:assert/strict";
import { forcesDeleteFirst } from "../../../components/sdk/autonaming";
import { isDestroyOrRefresh } from "../../../components/sdk/operation";
import { listProcesses } from "../../../components/sdk/processes";

describe("the engine's operation", () => {
  /** From the outermost process to the program, and then the program's children. */
  function isInert(chain, ...children) {
    const line = [...chain, "node run"].map((command, index) => ({ id: index + 1, parentId: index, command }));
    const below = children.map((command, index) => ({ id: 100 + index, parentId: line.length, command }));
    return isDestroyOrRefresh([...line, ...below], line.length);
  }
  const HOST = "/opt/pulumi/pulumi-language-nodejs 127.0.0.1:1";
  const cases = [
    [true, ["pulumi destroy --run-program", HOST]],
    [true, ["/home/a b/bin/pulumi --non-interactive -C infra refresh --yes", HOST]],
    [true, ['"C:\\Program Files\\Pulumi\\pulumi.exe" down', HOST]],
    [true, ["node deploy.js"], "pulumi destroy --client=127.0.0.1:1"],
    [false, ["pulumi up --refresh --run-program", HOST]],
    [false, ["pulumi up --message destroy", HOST]],
    [false, ["sh -c pulumi refresh", "pulumi preview", HOST]],
    [false, ["pulumi destroy --run-program", "sh -c cleanup", "pulumi up", HOST]],
    [false, ["pulumi destroy --run-program", HOST], "pulumi up --client=127.0.0.1:1"],
    [false, ["bash -c /usr/bin/pulumi destroy"]],
    [false, []],
  ];
  for (const [expected, chain, ...children] of cases) {
    it(`${expected ? "applies nothing" : "may apply the program"} under: ${[...chain, ...children].join(" > ")}`, () => {
      assert.equal(isInert(chain, ...children), expected);
    });
  }

  it("is read from the processes of this machine", async () => {
    const own = (await listProcesses()).find(({ id }) => id === process.pid);
    assert.deepEqual([own.parentId, /node/.test(own.command)], [process.ppid, true]);
  });
});

describe("pulumi:autonaming", () => {
  const TYPE = "aws:ec2/instance:Instance";
  const cases = [
    [false, {}],
    [true, { mode: "verbatim" }],
    [true, { mode: "disabled" }],
    [true, { pattern: "${stack}-${name}" }],
    [false, { pattern: "${name}-${hex(6)}" }],
    [false, { mode: "verbatim", providers: { aws: { mode: "default" } } }],
    [true, { mode: "verbatim", providers: { aws: { resources: { "aws:s3/bucket:Bucket": { mode: "default" } } } } }],
    [false, { providers: { aws: { mode: "disabled", resources: { [TYPE]: { pattern: "${uuid}" } } } } }],
    [false, { providers: { azure: { mode: "verbatim" } } }],
  ];
  for (const [expected, config] of cases) {
    it(`${expected ? "forces" : "does not force"} delete-first with ${JSON.stringify(config)}`, () => {
      assert.equal(forcesDeleteFirst(config, TYPE), expected);
    });
  }
});
