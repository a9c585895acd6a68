import assert from "node:assert/strict";
import { runCommands } from "../hand-over/commands";

const COMMANDS = /commands bring (i-\w+) back:\n((?: +aws ec2 .*\n)+)/g;

/** Holds a host that hands over to its promise: one instance serves the data, or the run says how to bring it back. */
export function watchService(world) {
  /** Whether the host is down by the user's own choice. */
  let mayBeDown = false;

  async function server() {
    const { instanceId } = (await world.volumes()).find(({ key }) => key === "a");
    const running = (await world.instances()).filter(({ State }) => State.Name === "running");
    return running.find(({ InstanceId }) => InstanceId === instanceId);
  }

  return {
    async power(verb) {
      if (mayBeDown === false && !(await server())) return;
      const { instanceId } = (await world.volumes()).find(({ key }) => key === "a");
      if (instanceId) await world.sandbox.aws("ec2", `${verb}_instances`, { InstanceIds: [instanceId] });
      mayBeDown = world.isStoppedByUser = verb === "stop";
    },

    /** Call after each `up`, once the agents have done all that they can. Gives the commands, if it printed any. */
    async check(run, { wasCutShort, followsCommands }) {
      // A run that is killed prints only the first line of each message.
      mayBeDown ||= run.diagnostics.some(({ message }) => /is deleted first|predecessor-has-volumes/.test(message));
      const [, id, commands] = [...run.output.matchAll(COMMANDS)].at(-1) ?? [];
      if (await server()) {
        mayBeDown = world.hasLostInstance = false;
      } else if (!commands) {
        // Nobody can speak if the deployer has gone as well. The next run has to.
        assert.ok(
          mayBeDown || (wasCutShort && world.hasLostInstance),
          "nothing serves the data, and up gave no commands",
        );
      } else if (followsCommands && run.code !== 0 && !wasCutShort) {
        await runCommands(world.sandbox, commands);
        assert.equal((await server())?.InstanceId, id, "the commands did not bring the host back");
        return commands;
      }
    },
  };
}
