import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { unknownCheckingProxy } from "@pulumi/policy/proxy";
import fc from "fast-check";
import { policies } from "../../../policies/crossguard";
import { checkedTypes, parseConfig, rules } from "../../../policies/rules";
import { UserData } from "../../../policies/rules/support/user-data";
import { ENCRYPTED, findings, resource, SCRIPT, shownSecret, UNKNOWN } from "./cases";

const read = (file) => readFileSync(path.join(__dirname, "../../..", file), "utf8");

/** Calls the policies as the SDK does, and gives [policy, level] for each report. */
async function reports({ props, options, ...rest }, config = {}) {
  const seen = [];
  for (const { name, enforcementLevel, validateResource } of policies) {
    const args = { ...rest, props: unknownCheckingProxy(props), opts: options, getConfig: () => config[name] ?? {} };
    await validateResource?.(args, (report) => seen.push([name, report.enforcementLevel ?? enforcementLevel]));
  }
  return seen;
}

describe("the policies", () => {
  const props = { userData: UNKNOWN, metadataOptions: { httpTokens: UNKNOWN }, rootBlockDevice: { encrypted: true } };

  it("report an unknown value once, as an advisory, and hide no finding behind it", async () => {
    const ebsBlockDevices = [UNKNOWN, { deviceName: "/dev/sdf", encrypted: true }];
    assert.deepEqual(await reports(resource({ props: { ...props, ebsBlockDevices } })), [
      ["valid-user-data", "advisory"],
      ["replace-on-user-data-change", "mandatory"],
      ["no-inline-block-devices", "advisory"],
      ["no-inline-block-devices", "mandatory"],
    ]);
  });

  it("honour exemptions", async () => {
    const config = { "replace-on-user-data-change": { exempt: [{ resource: "web", reason: "legacy" }] } };
    assert.deepEqual(await reports(resource({ props }), config), [["valid-user-data", "advisory"]]);
  });

  it("never throw, whatever the inputs", () => {
    const key = fc.constantFrom(
      ..."userData userDataBase64 ebsBlockDevices blockDeviceMappings ebs deviceName rootBlockDevice encrypted launchTemplate version launchSpecifications launchTemplateData metadataOptions mixedInstancesPolicy".split(
        " ",
      ),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(UNKNOWN, ENCRYPTED, { ...ENCRYPTED, plaintext: "{" }, null, true, 7, "", SCRIPT),
        fc.oneof(fc.string(), fc.base64String()),
        tie("value").map(shownSecret),
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(key, tie("value"), { maxKeys: 3 }),
      ),
    }));
    const options = fc.record({ ignoreChanges: fc.array(fc.oneof(key, fc.string())) });
    const input = fc.record({ type: fc.constantFrom(...checkedTypes), props: fc.dictionary(key, value), options });
    const property = fc.asyncProperty(input, async (args) => {
      for (const { message } of await findings([resource(args)])) assert.doesNotMatch(message, /undefined|\[object/);
    });
    return fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it("analyse each distinct user data once, and remember only so many", () => {
    let runs = 0;
    const analyse = () => runs++;
    for (const text of ["#one", "#two", "#one"]) UserData.of(text).once(analyse);
    assert.equal(runs, 2);
    for (let i = 0; i < 1000; i++) UserData.of(`#${i}`);
    UserData.of("#one").once(analyse);
    assert.equal(runs, 3);
  });

  it("each have a section in the docs", () => {
    for (const { name } of rules) assert.match(read("docs/rules.md"), new RegExp(`^### ${name}$`, "m"));
  });

  it("accept the config in the docs", () => {
    const [, json] = /```json\n(.*?)```/s.exec(read("docs/rules.md"));
    assert.deepEqual(parseConfig(JSON.parse(json)).errors, []);
  });

  it("have the version of the package", () => {
    assert.equal(JSON.parse(read("policies/package.json")).version, JSON.parse(read("package.json")).version);
  });
});
