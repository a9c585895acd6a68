import assert from "node:assert/strict";
import { join } from "node:path";
import { type GuestSandbox, type Release, startGuestSandbox, until } from "../../sandbox/guest";
import { failed, succeeded } from "../support/engine";

export const CLOUD_INIT = { bookworm: "22.4", trixie: "25.1" };
export const script = (body) => ({ content: `#!/bin/sh\n${body}\n` });
export const fixture = (name) => join(__dirname, "fixtures", name);

/** Generous, because a loaded machine boots several times slower. */
const STEP_TIMEOUT_MS = 20 * 60_000;

/**
 * One suite for each version of cloud-init, each with a sandbox of its own. Boots are slow, so the tests of a suite
 * are the steps of one story: after a failure, the rest are not run.
 */
export function describeWithGuests(title: string, define: (lab: GuestSandbox, release: Release) => void) {
  for (const release of Object.keys(CLOUD_INIT) as Release[]) {
    describe(`${title}, on cloud-init ${CLOUD_INIT[release]}`, function () {
      const lab = {} as GuestSandbox;
      this.timeout(STEP_TIMEOUT_MS);
      before(async () => Object.assign(lab, await startGuestSandbox(release)));
      afterEach("the story so far", async function () {
        if (this.currentTest?.state === "failed") throw new Error(await describeGuests(lab));
      });
      after(() => lab.stop?.());
      define(lab, release);
    });
  }
}

async function describeGuests({ fleet }: GuestSandbox) {
  const logs = "tail -n 40 /var/log/cloud-init-output.log; journalctl -n 40 -u 'ec2-host*' || true";
  const reports = fleet.running.map(async (guest) => {
    const text = guest.ready ? await guest.run(logs).catch(String) : (await guest.console()).slice(-3000);
    return `\n--- ${guest.identity.instanceId}\n${text}`;
  });
  return `The steps after the failed one were not run.${(await Promise.all(reports)).join("")}`;
}

export type HostStack = Awaited<ReturnType<typeof hostStack>>;

/** One stack with one host. Each `edit` is laid over the arguments of the last `up` that succeeded. */
export async function hostStack({ sandbox, fleet }: GuestSandbox, initial = {}) {
  const { aws } = sandbox;
  const { Subnets } = await aws("ec2", "describe_subnets");
  const { SubnetId: subnetId, AvailabilityZone: zone } = Subnets[0];
  const stack = await sandbox.stack({ program: fixture("program.js") });
  const options = (edit) => ({
    env: { HOST_ARGS: JSON.stringify({ ...host.args, ...edit }), HOST_PACKAGE: host.package },
    skipPreview: true,
    signal: fleet.broken,
  });
  const host = {
    stack,
    zone,
    args: { subnetId, instanceType: "t3.small", ...initial },
    outputs: {},
    /** The folder of another version of ec2-host to run. */
    package: "",
    /** What the `up` that is running, or the last one, has printed. */
    printed: "",

    async tryUp(edit = {}) {
      host.printed = "";
      const onOutput = (chunk) => {
        host.printed += chunk;
      };
      const update = await stack.up({ ...options(edit), onOutput });
      fleet.broken.throwIfAborted();
      // For reading what users would see.
      if (process.env.EC2_HOST_SHOW_UP) console.log(update.output);
      return update;
    },

    async up(edit = {}) {
      const update = succeeded(await host.tryUp(edit));
      host.args = { ...host.args, ...edit };
      host.outputs = await stack.outputs();
      return update;
    },

    /** Requires `up` to fail with these codes, and with an error that matches every pattern. */
    async fails(edit, ...expected) {
      const run = failed(await host.tryUp(edit), ...expected.filter((each) => typeof each === "string"));
      const errors = run.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
      for (const pattern of expected.filter((each) => each instanceof RegExp)) assert.match(errors.join("\n"), pattern);
    },

    /** Waits for a line from an `up` that must not have ended yet. */
    async prints(text, running: Promise<unknown>) {
      let ended = false;
      running.catch(() => {}).then(() => (ended = true));
      await until(`"${text}" from pulumi up`, () => ended || host.printed.includes(text));
      assert.ok(!ended, `pulumi up ended before it should have:\n${host.printed}`);
    },

    preview: (edit = {}) => stack.preview({ ...options(edit), skipPreview: undefined }),
    destroy: () => stack.destroy(options({})),
    guest: () => fleet.guest(host.outputs.instanceId),
    run: async (command) => (await host.guest()).run(command),

    /** The messages in the host's log group, once one of them contains `last`. */
    logsUpTo: (last) =>
      until(
        `"${last}" in the log group`,
        async () => {
          const { events } = await aws("logs", "filter_log_events", { logGroupName: host.outputs.logGroupName });
          const messages = events.map(({ message }) => message);
          return messages.some((message) => message.includes(last)) && messages;
        },
        180,
      ),
  };
  return host;
}

export const bootEnded = (guest) => guest.run("until [ -e /run/cloud-init/result.json ]; do sleep 2; done");

export async function instanceStates({ sandbox }: GuestSandbox) {
  const { Reservations } = await sandbox.aws("ec2", "describe_instances");
  const instances = Reservations.flatMap(({ Instances }) => Instances);
  return Object.fromEntries(instances.map(({ InstanceId, State }) => [InstanceId, State.Name]));
}
