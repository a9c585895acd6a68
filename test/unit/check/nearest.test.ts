import assert from "node:assert/strict";
import { checkUserData } from "../../../userdata/check";
import { type Match, nearest } from "../../../userdata/nearest";

const KNOWN = ["instanceType", "sizeGiB", "subnetIdentifiers", "subnetId", "runcmd", "iops"];

describe("the nearest name", () => {
  const cases: [string, Match | undefined][] = [
    ["instancetype", { name: "instanceType", isSlip: true }],
    ["instance_type", { name: "instanceType", isSlip: true }],
    ["sizeGb", { name: "sizeGiB", isSlip: true }],
    ["runcdm", { name: "runcmd", isSlip: true }],
    ["iopz", { name: "iops", isSlip: false }],
    ["size", { name: "sizeGiB", isSlip: false }],
    ["subnet", { name: "subnetId", isSlip: false }],
    ["sub", undefined],
    ["s_u_b", undefined],
    ["colour", undefined],
    ["", undefined],
  ];
  for (const [written, match] of cases) {
    it(`to "${written}" is ${match?.name ?? "none"}`, () => {
      assert.deepEqual(nearest(written, KNOWN.values()), match);
    });
  }

  it("does not complete a cloud-config key", async () => {
    const [finding] = await checkUserData("#cloud-config\ncloud_config: [a]\n");
    assert.deepEqual([finding?.code, finding?.severity], ["unknown-key", "warning"]);
    assert.doesNotMatch(finding.fix, /cloud_config_modules/);
  });

  it("does not take a comment for the start of a header", async () => {
    const [finding] = await checkUserData("# cloud\necho hello\n");
    assert.deepEqual([finding?.code, finding?.edits], ["no-header", undefined]);
  });
});
