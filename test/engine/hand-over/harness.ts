import assert from "node:assert/strict";
import { failed } from "../../support/engine";
import { BAD_BOOT } from "../boot/played-instance";
import { errors, simulatedHost } from "../boot/simulated-host";
import { script } from "../host/harness";

export const release = (number) => ({ userData: [script(`echo release ${number}`)] });
export const DATA = { sizeGiB: 1, mountPath: "/data", onDelete: "delete" };

export const failsEarly = (say) => say(BAD_BOOT);
export const failsLate = (_, { takeOver, instance }) => takeOver().then(() => instance.giveBack(BAD_BOOT));

/** The text of a run's errors, which must have these codes. */
export const errorOf = (run, ...codes) =>
  errors(failed(run, ...codes))
    .map(({ message }) => message)
    .join("\n");

/** A host that has a volume and an Elastic IP. `boot` deploys it. */
export async function database(sandbox, args = {}) {
  const { aws } = sandbox;
  const defaults = { ...release(1), volumes: { data: DATA }, elasticIp: true, associatePublicIp: true };
  const host = await simulatedHost(sandbox, { ...defaults, ...args });
  const boot = host.boot;
  return Object.assign(host, {
    async boot() {
      host.first = await boot();
      return host.first;
    },

    async stateOf(id) {
      return (await aws("ec2", "describe_instances", { InstanceIds: [id] })).Reservations[0].Instances[0].State.Name;
    },

    async assertServes(id) {
      const { volumeIds, publicIp } = host.first;
      const [volume] = (await aws("ec2", "describe_volumes", { VolumeIds: [volumeIds.data] })).Volumes;
      const [address] = (await aws("ec2", "describe_addresses", { PublicIps: [publicIp] })).Addresses;
      const actual = [volume.Attachments?.[0]?.InstanceId, address.InstanceId, await host.stateOf(id)];
      assert.deepEqual(actual, [id, id, "running"]);
    },

    /** Requires the stack's outputs to name the only instance, which serves, and no change to be left. */
    async assertConverged() {
      const { instanceId, volumeIds, publicIp } = await host.stack.outputs();
      assert.deepEqual(await host.instances(), [instanceId]);
      assert.deepEqual([volumeIds.data, publicIp], [host.first.volumeIds.data, host.first.publicIp]);
      await host.assertServes(instanceId);
      const preview = await host.run("preview", {}, { args: ["--diff"] });
      assert.deepEqual([preview.code, preview.changes], [0, []], preview.output);
      return instanceId;
    },

    /** The calls that have changed an instance, a volume's place or an address since the first deploy, and their callers. */
    async moves() {
      const calls = await sandbox.calls({ dryRun: false });
      const own = calls.filter(({ stack, caller }) => stack === host.stack.name || host.played.has(caller));
      return own
        .filter(({ action }) =>
          /^(\w+(?<!Describe)Instances|..tachVolume|AssociateAddress|CreateSnapshot)$/.test(action),
        )
        .map(({ action, caller }) => `${caller ? "agent" : "pulumi"} ${action}`)
        .slice(3);
    },
  });
}
