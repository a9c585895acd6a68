import assert from "node:assert/strict";
import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { RollingGroup } from "../../../components/rolling/group";

/** Plays one update, in which each member takes the given number of ticks to plan and to boot. */
async function play(members) {
  const group = new RollingGroup();
  const events = [];
  const pause = async (ticks) => {
    for (let left = ticks; left > 0; left--) await tick();
  };
  const joined = members.map((member) => ({ ...member, membership: group.join(member.name) }));
  await Promise.all(
    joined.map(async ({ name, effect = "interrupts", planning = 0, booting = 1, fails = false, membership }) => {
      await pause(planning);
      const isSpared = await membership.waitForTurn(effect, () => {});
      if (!isSpared) {
        events.push(`begin ${name}`);
        await pause(booting);
        events.push(`${fails ? "fail" : "ready"} ${name}`);
      }
      membership.end(!isSpared && !fails);
    }),
  );
  return events;
}

describe("a rolling group", () => {
  it("goes by name, whichever member is planned first", async () => {
    const events = await play([{ name: "db-10" }, { name: "db-2", planning: 3 }]);
    assert.deepEqual(events, ["begin db-2", "ready db-2", "begin db-10", "ready db-10"]);
  });

  it("lets members that do not serve start together", async () => {
    const events = await play([..."ab"].map((name) => ({ name, effect: "none" })));
    assert.deepEqual(events.slice(0, 2), ["begin a", "begin b"]);
  });

  it("is held back by a member that ends before it has planned", async () => {
    const group = new RollingGroup();
    const [refused, other] = [group.join("a"), group.join("b")];
    refused.end(false);
    assert.equal(await other.waitForTurn("interrupts", () => {}), "a");
  });

  it("property: always ends, and interrupts a member only when every other that has begun is ready", async () => {
    const member = fc.record({
      effect: fc.constantFrom("interrupts", "interrupts", "none"),
      ...{ planning: fc.nat(3), booting: fc.nat(3) },
      fails: fc.nat(5).map((n) => n === 0),
    });
    const property = fc.asyncProperty(fc.array(member, { maxLength: 6 }), async (drawn) => {
      const members = drawn.map((each, index) => ({ ...each, name: `m${index}` }));
      const events = await play(members);
      for (const [index, { name, effect }] of members.entries()) {
        const at = events.indexOf(`begin ${name}`);
        if (effect === "none") continue;
        const earlier = members.filter((other, place) => other.effect === "none" || place < index);
        assert.equal(
          at >= 0,
          earlier.every(({ fails }) => !fails),
          events.join(),
        );
        for (const other of at >= 0 ? earlier : []) assert.ok(events.slice(0, at).includes(`ready ${other.name}`));
      }
    });
    await fc.assert(property, { seed: 20270102, numRuns: 300 });
  });
});
