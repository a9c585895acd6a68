import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { failed, leniency, scenario, succeeded } from "../../support/engine";
import { script } from "../host/harness";
import { BAD_BOOT, GOOD_BOOT } from "./played-instance";
import { simulatedHost } from "./simulated-host";

async function group(sandbox) {
  const volumes = { data: { sizeGiB: 1 } };
  const hosts = await simulatedHost(sandbox, { userData: [script("echo 1")], volumes }, { program: "group.js" });
  // As with a quorum, nobody is ready until all three have booted.
  const booted = [];
  const quorum = async (say) => booted.push(say) === 3 && Promise.all(booted.map((each) => each(GOOD_BOOT)));
  succeeded(await hosts.up({}, quorum));
  return hosts;
}

const touched = ({ changes }) =>
  changes.filter(({ op, name }) => op !== "delete" && name.endsWith("-instance")).map(({ name }) => name[0]);

describe("a rolling group through the engine", () => {
  scenario("is deployed at once, and then replaced and resized one host at a time", async (sandbox) => {
    const hosts = await group(sandbox);
    const begun = async () =>
      (await sandbox.calls({ stack: hosts.stack.name })).filter(({ action }) => /^(Run|Stop)Instances/.test(action))
        .length;
    for (const edit of [{ userData: [script("echo 2")] }, { instanceType: "t3.large" }]) {
      const [before, seen] = [await begun(), []];
      const update = await hosts.up(edit, async (say) => {
        await sleep(1500);
        seen.push((await begun()) - before);
        await say(GOOD_BOOT);
      });
      assert.deepEqual(
        [touched(succeeded(update)), seen],
        [
          ["a", "b", "c"],
          [1, 2, 3],
        ],
      );
    }
  });

  scenario(
    "spares the rest after a failure, in the next update too, and mends the host that is down first",
    async (sandbox) => {
      const hosts = await group(sandbox);
      const agents = [
        (say) => say(GOOD_BOOT),
        (_, { takeOver, instance }) => takeOver().then(() => instance.say(BAD_BOOT)),
      ];
      const edit = { userData: [script("echo 2")], rollback: false };
      const bad = await hosts.up(edit, (...args) => agents.shift()(...args));
      assert.deepEqual(touched(failed(bad, "boot-failed")), ["a", "b"]);
      assert.deepEqual(touched(failed(await hosts.run("up"), "boot-failed")), []);
      assert.deepEqual(touched(succeeded(await hosts.up({ userData: [script("echo 3")] }))), ["b", "a", "c"]);

      await sandbox.faults.fail({ action: "RunInstances", stack: hosts.stack.name });
      const refused = await hosts.run(
        "up",
        { userData: [script("echo 4")] },
        { args: ["--continue-on-error", ...leniency(sandbox)] },
      );
      assert.notEqual(refused.code, 0);
      assert.deepEqual((await hosts.instances()).sort(), (await hosts.stack.outputs()).ids.sort());
    },
  );
});
