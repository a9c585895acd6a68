// A longer run: CHAOS_SEEDS=1,2,3,4 CHAOS_STEPS=50 npx mocha test/engine/chaos/chaos.test.ts
// Even seeds have the agent. CHAOS_LOG=1 prints the steps of the runs that pass, too.
import { scenario } from "../../support/engine";
import { play } from "./play";
import { randomSteps } from "./steps";

const { CHAOS_SEEDS = "1,2", CHAOS_STEPS = "4", CHAOS_LOG } = process.env;

describe("random edits, failures and kills", () => {
  for (const seed of CHAOS_SEEDS.split(",").map(Number)) {
    const agent = seed % 2 === 0;
    scenario(`seed ${seed}, ${agent ? "with" : "without"} the agent, loses no data and converges`, async (sandbox) => {
      const title = `CHAOS_SEEDS=${seed} CHAOS_STEPS=${CHAOS_STEPS}`;
      const log = await play(sandbox, { title, agent, steps: randomSteps(seed, Number(CHAOS_STEPS)) });
      if (CHAOS_LOG) console.log([title, ...log].join("\n"));
    });
  }
});
