import assert from "node:assert/strict";
import fc from "fast-check";
import { toPulumi, toTerraform } from "../../../sandbox/bridge/convert";
import { differences } from "../../../sandbox/bridge/diff";
import { mapToken } from "../../../sandbox/bridge/names";
import { formatPath, ignoreChanges, parsePath } from "../../../sandbox/bridge/paths";
import { reveal, secret, secretLike, UNKNOWN } from "../../../sandbox/bridge/values";

const text = () => ({ type: { kind: "string" }, settable: true });
const block = (kind, fields) => ({
  type: { kind, element: { kind: "object", fields } },
  isBlock: true,
  settable: true,
});
const instanceSchema = () => ({
  ami: text(),
  arn: { type: { kind: "string" }, computed: true },
  tags: { type: { kind: "map", element: { kind: "string" } }, settable: true },
  root_block_device: block("list", { kms_key_id: text(), volume_type: text() }),
  ebs_block_device: block("set", { device_name: text() }),
});
const { fields, typeName } = mapToken("aws:ec2/instance:Instance", (name) =>
  name === "resource.aws_instance" ? instanceSchema() : undefined,
);

function diff(olds, news, replacing = []) {
  const [prior, planned] = [olds, news].map((props) => toTerraform(fields, props, "state"));
  const requiresReplace = replacing.map((path) => ({
    steps: path.map((key) => (typeof key === "number" ? { elementKeyInt: key } : { attributeName: key })),
  }));
  const config = toTerraform(fields, news, "config");
  return differences(fields, { prior, config, planned, requiresReplace }).map(
    ({ path, kind, replaces }) => `${kind} ${formatPath(path)}${replaces ? " replaces" : ""}`,
  );
}

describe("the sandbox's bridge", () => {
  it("takes names and single blocks from the typings of @pulumi/aws", () => {
    const props = { ami: "a", rootBlockDevice: { kmsKeyId: UNKNOWN }, ebsBlockDevices: [{ deviceName: "/dev/sdf" }] };
    const state = toTerraform(fields, props, "state");
    assert.equal(typeName, "aws_instance");
    assert.deepEqual(state.root_block_device, [{ kms_key_id: UNKNOWN, volume_type: null }]);
    assert.deepEqual(state.ebs_block_device, [{ device_name: "/dev/sdf" }]);
    assert.deepEqual(toPulumi(fields, state), props);
  });

  it("names the property of a block that forces a replacement, and not what is only computed again", () => {
    const olds = { arn: "old", rootBlockDevice: { kmsKeyId: "a", volumeType: "gp2" } };
    const news = { arn: UNKNOWN, rootBlockDevice: { kmsKeyId: "b", volumeType: "gp3" } };
    assert.deepEqual(diff(olds, news, [["root_block_device", 0, "kms_key_id"]]), [
      "UPDATE rootBlockDevice.kmsKeyId replaces",
      "UPDATE rootBlockDevice.volumeType",
    ]);
  });

  it("sees an empty tag, and no change in a reordered set", () => {
    const ebsBlockDevices = [{ deviceName: "a" }, { deviceName: "b" }];
    const news = { tags: { "a:b": "" }, ebsBlockDevices: ebsBlockDevices.toReversed() };
    assert.deepEqual(diff({ tags: { gone: "x" }, ebsBlockDevices }, news), ["DELETE tags.gone", 'ADD tags["a:b"]']);
  });

  it("parses every path that it formats", () => {
    const path = fc.array(fc.oneof(fc.string({ unit: "grapheme" }), fc.nat()), { minLength: 1 });
    fc.assert(
      fc.property(path, (steps) => assert.deepEqual(parsePath(formatPath(steps)), steps)),
      { seed: 1 },
    );
  });

  it("puts old values back at ignored paths", () => {
    const olds = { ami: "old", disks: [{ size: 1, type: "a" }] };
    const news = { disks: [{ size: 2, type: "b" }, { size: 3 }] };
    assert.deepEqual(ignoreChanges(["ami", "disks[*].size"], olds, news), {
      ami: "old",
      disks: [{ size: 1, type: "b" }, { size: 3 }],
    });
  });

  it("keeps a secret where it was, and hides a whole list that holds one", () => {
    const model = { tags: { a: secret("x"), b: "y" }, list: ["p", secret("q")] };
    assert.deepEqual(secretLike(model, reveal(model)), { tags: model.tags, list: secret(["p", "q"]) });
  });
});
