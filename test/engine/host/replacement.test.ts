// A longer run: REPLACEMENT_SEEDS=1,2,3,4 REPLACEMENT_STEPS=40 npx mocha test/engine/host/replacement.test.ts
import assert from "node:assert/strict";
import fc from "fast-check";
import { scenario } from "../../support/engine";
import { thingsForEveryOption } from "../../support/every-option";
import { hardware, hostStack, script } from "./harness";

const { REPLACEMENT_SEEDS = "1,2", REPLACEMENT_STEPS = "12" } = process.env;

/** Values for each argument that can replace the instance, and for some that must not. */
function choices({ subnetId, sameZone }, { name, kmsKeyId, amiId }) {
  return [
    [
      { subnetId, privateIp: undefined },
      { subnetId, privateIp: "10.0.1.30" },
      { subnetId: sameZone, privateIp: undefined },
    ],
    [
      { instanceType: "t3.small" },
      { instanceType: "t3.large" },
      { instanceType: "t4g.small", image: "debian-13", amiId: undefined },
    ],
    [
      { image: undefined, amiId: undefined },
      { image: "debian-13", amiId: undefined },
      { image: undefined, amiId, instanceType: "t3.small" },
    ],
    [undefined, [script("true")], [script("echo a line of twenty\n".repeat(1000))]].map((userData) => ({ userData })),
    [
      { agent: false, waitForBoot: undefined },
      { agent: true, waitForBoot: false },
    ],
    [undefined, name].map((keyName) => ({ keyName })),
    [undefined, true, false].map((associatePublicIp) => ({ associatePublicIp })),
    [undefined, {}, { maxPrice: "0.05" }, { maxPrice: "0.06" }].map((spot) => ({ spot })),
    [undefined, { group: name }, { group: name, partition: 2 }, { tenancy: "dedicated" }].map((placement) => ({
      placement,
    })),
    [undefined, { encrypted: false }, { kmsKeyId }, { iops: 3500 }].map((rootVolume) => ({ rootVolume })),
    [
      { tags: { a: "b" } },
      { metadata: { hopLimit: 2 } },
      { detailedMonitoring: true },
      { elasticIp: true },
      { sourceDestCheck: false },
    ],
  ];
}

describe("the causes of a replacement", () => {
  for (const seed of REPLACEMENT_SEEDS.split(",").map(Number)) {
    scenario(`property, seed ${seed}: the host names a cause exactly when the engine replaces it`, async (sandbox) => {
      const host = await hostStack(sandbox);
      const groups = choices(host, await thingsForEveryOption(sandbox, host));
      const edit = fc.array(
        fc.constantFrom(...groups).chain((group) => fc.constantFrom(...group)),
        { minLength: 1, maxLength: 2 },
      );
      // The host starts with something from each group, so that removals are among the edits.
      const [start] = fc.sample(fc.tuple(...groups.map((group) => fc.constantFrom(...group))), {
        seed,
        numRuns: 1,
        unbiased: true,
      });
      await host.up(Object.assign({}, ...start));
      const outcomes = new Set();
      for (const edits of fc.sample(edit, { seed, numRuns: Number(REPLACEMENT_STEPS), unbiased: true })) {
        const before = JSON.stringify(host.args);
        const update = await host.up(Object.assign({}, ...edits));
        const isForetold = update.diagnostics.some(({ message }) =>
          /^The change to .* replaces i-/m.test(message.replace(/<\{%.*?%\}>/g, "")),
        );
        const isReplaced = hardware(update).includes("replace db-instance");
        assert.equal(isForetold, isReplaced, `From ${before}\nto ${JSON.stringify(host.args)}\n${update.output}`);
        outcomes.add(isReplaced);
      }
      assert.equal(outcomes.size, 2, "The edits should both replace the host and leave it.");
      await host.isSettled();
    });
  }
});
