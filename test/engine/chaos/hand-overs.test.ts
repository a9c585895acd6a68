// A longer run: HAND_OVER_SEEDS=1,2,3,4 HAND_OVER_STEPS=50 npx mocha test/engine/chaos/hand-overs.test.ts
// HAND_OVER_SWEEP=1 adds every kind of trouble at every step. CHAOS_LOG=1 prints the steps of the runs that pass, too.
import { scenario } from "../../support/engine";
import { play } from "./play";
import { randomHandOvers, sweep } from "./steps";

const { HAND_OVER_SEEDS = "1", HAND_OVER_STEPS = "6", HAND_OVER_SWEEP, CHAOS_LOG } = process.env;

describe("hand-overs that fail or are killed", () => {
  const random = HAND_OVER_SEEDS.split(",").map((seed) => [
    `HAND_OVER_SEEDS=${seed} HAND_OVER_STEPS=${HAND_OVER_STEPS}`,
    randomHandOvers(Number(seed), Number(HAND_OVER_STEPS)),
  ]);
  for (const [title, steps] of [...random, ...Object.entries(HAND_OVER_SWEEP ? sweep() : {})]) {
    scenario(`${title}: the data is served or can be, and the host converges`, async (sandbox) => {
      const log = await play(sandbox, { title, agent: true, handsOver: true, steps });
      if (CHAOS_LOG) console.log([title, ...log].join("\n"));
    });
  }
});
