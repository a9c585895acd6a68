import assert from "node:assert/strict";
import fc from "fast-check";
import { evaluateStack, parseConfig } from "../../../policies/rules";
import { findings, resource, UNKNOWN } from "./cases";

const RULE = "require-imdsv2";
const only = (settings) => ({ all: "disabled", [RULE]: { enforcementLevel: "mandatory", ...settings } });
const exempt = (...entries) => only({ exempt: entries.map((entry) => ({ reason: "legacy", ...entry })) });
const levels = (json) => parseConfig(json).config.map(({ level }) => level);

describe("the config", () => {
  it("has three mandatory and five advisory rules by default", () => {
    assert.deepEqual(levels({}), [...Array(3).fill("mandatory"), ...Array(5).fill("advisory")]);
  });

  it("lets a rule's level beat that of all", () => {
    const json = {
      all: { enforcementLevel: "advisory" },
      "valid-user-data": "disabled",
      [RULE]: { enforcementLevel: "remediate" },
    };
    assert.deepEqual(levels(json), ["disabled", ...Array(6).fill("advisory"), "mandatory"]);
  });

  const mistakes = [
    [[], /config is not an object/],
    [{ "valid-userdata": "advisory" }, /"valid-userdata".*closest is "valid-user-data"/],
    [{ [RULE]: "warn" }, /require-imdsv2 is not a level/],
    [{ [RULE]: { exempts: [] } }, /"exempts".*closest is "exempt"/],
    [{ all: { exempt: [] } }, /all has the unknown key "exempt".*choices are enforcementLevel/],
    [{ [RULE]: { exempt: "web" } }, /exempt is not a list/],
    [{ [RULE]: { exempt: ["web"] } }, /exempt\[0\] is not an object/],
    [exempt({}), /exempt\[0\] has no "resource"/],
    [exempt({ resource: "web", reason: " " }), /has no "reason"/],
    [exempt({ resource: "web", untill: "2030-01-01" }), /closest is "until"/],
    ...["2030-02-30", "1/2/2030", "2030-01-01T00:00:00Z", 2030].map((until) => [
      exempt({ resource: "web", until }),
      /until is not a date/,
    ]),
  ];
  for (const [json, says] of mistakes) {
    it(`refuses ${JSON.stringify(json)}`, () => {
      const { errors } = parseConfig(json);
      assert.equal(errors.length, 1);
      assert.match(errors[0], says);
    });
  }
});

describe("an exemption", () => {
  const web = resource();
  const covers = async (pattern, target = web) =>
    (await findings([target], exempt({ resource: pattern }))).length === 0;

  it("matches a whole URN or name, with * for any text", async () => {
    for (const pattern of [web.urn, "web", "*", "w*b", "web*", "urn:pulumi:dev::*", "*::shop::*::web"]) {
      assert.ok(await covers(pattern), pattern);
    }
    for (const pattern of ["we", "Web", "w.b", "web*b", "urn:pulumi:prod::*", "shop"])
      assert.ok(!(await covers(pattern)), pattern);
  });

  it("matches as the equivalent regular expression does", () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(text("x", "y", "*"), text("x", "y"), async (pattern, name) => {
      const expected = new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name);
      assert.equal(await covers(pattern, resource({ name, urn: name })), expected);
    });
    return fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("holds through its last day, then fails again and says so", async () => {
    const json = exempt({ resource: "web", until: "2030-06-30" });
    assert.deepEqual(await findings([web], json, new Date("2030-06-30T23:59:59Z")), []);
    const [finding] = await findings([web], json, new Date("2030-07-01T00:00:00Z"));
    assert.equal(finding.level, "mandatory");
    assert.match(finding.message, /exemption \("legacy"\) expired after 2030-06-30/);
  });

  it("holds beside an expired one", async () => {
    assert.deepEqual(await findings([web], exempt({ resource: "web", until: "2001-01-01" }, { resource: "w*" })), []);
  });

  it("covers one rule only, and what that rule leaves unchecked", async () => {
    const json = { [RULE]: { exempt: [{ resource: "web", reason: "legacy" }] } };
    const found = await findings([resource({ props: { metadataOptions: UNKNOWN } })], json);
    assert.deepEqual(
      found.map(({ rule }) => rule),
      ["encrypted-volumes"],
    );
  });

  it("is unused until it meets a finding in some stack", async () => {
    const { config } = parseConfig(exempt({ resource: "web" }, { resource: "db" }, { resource: "mended" }));
    const mended = resource({ name: "mended", props: { metadataOptions: { httpTokens: "required" } } });
    await evaluateStack([web, mended], config);
    await evaluateStack([resource({ name: "db" })], config);
    assert.deepEqual(
      config.flatMap(({ exemptions }) => exemptions.unused()),
      [{ resource: "mended", reason: "legacy" }],
    );
  });
});
