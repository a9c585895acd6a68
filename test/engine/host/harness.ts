import assert from "node:assert/strict";
import { join } from "node:path";
import { failed, succeeded } from "../../support/engine";

export const script = (body) => ({ content: `#!/bin/sh\n${body}\n` });
export const fixture = (name) => join(__dirname, "fixtures", name);
export const PACK = join(__dirname, "../../../policies");

/** A VPC of its own, with two subnets in one zone and one in another. */
export async function network({ aws }) {
  const vpcId = (await aws("ec2", "create_vpc", { CidrBlock: "10.0.0.0/16" })).Vpc.VpcId;
  const subnet = async (third, zone) => {
    const args = { VpcId: vpcId, CidrBlock: `10.0.${third}.0/24`, AvailabilityZone: `us-east-1${zone}` };
    return (await aws("ec2", "create_subnet", args)).Subnet.SubnetId;
  };
  return { vpcId, subnetId: await subnet(1, "a"), sameZone: await subnet(2, "a"), otherZone: await subnet(3, "b") };
}

/** The changes of a run to instances and volumes, such as "replace db-instance". */
export function hardware({ changes }) {
  const isHardware = ({ type }) => type === "aws:ec2/instance:Instance" || type === "aws:ebs/volume:Volume";
  return changes.filter(isHardware).map(describe).sort();
}

export const describe = ({ op, name }) => `${op} ${name}`;

/** One stack with one host. Each `edit` is laid over the arguments of the last `up` that succeeded. */
export async function hostStack(sandbox, initial = {}, stackOptions = {}) {
  const net = await network(sandbox);
  const stack = await sandbox.stack({ program: join(__dirname, "program.js"), ...stackOptions });
  const run = (command, edit = {}, { spec = {}, ...options } = {}) => {
    const HOST_SPEC = JSON.stringify({ ...host.spec, args: { ...host.args, ...edit }, ...spec });
    return stack[command]({ ...options, env: { ...options.env, HOST_SPEC, HOST_PACKAGE: host.package } });
  };
  const host = {
    ...net,
    stack,
    run,
    args: { subnetId: net.subnetId, instanceType: "t3.small", agent: false, ...initial },
    spec: {},
    /** The folder of another version of ec2-host to run. */
    package: process.env.HOST_PACKAGE ?? "",
    outputs: {},

    /** Previews and updates, and requires the preview to have foretold what happened to the hardware. */
    async change(edit, options = {}) {
      const preview = succeeded(await run("preview", edit, options));
      const update = await host.up(edit, options);
      assert.deepEqual(hardware(preview), hardware(update), preview.output);
      return hardware(update);
    },

    async up(edit = {}, options = {}) {
      const update = succeeded(await run("up", edit, { skipPreview: true, ...options }));
      host.args = { ...host.args, ...edit };
      host.outputs = await stack.outputs();
      return update;
    },

    /** Requires a refusal, with and without a preview, that changes nothing. */
    async refuses(edit, ...expected) {
      let output = "";
      for (const command of ["preview", "up"]) {
        const result = failed(await run(command, edit, { skipPreview: command === "up" }), ...expected);
        output = result.output;
        const children = result.changes.filter(
          ({ type, name }) => type.startsWith("aws:") && !name.endsWith("-identity"),
        );
        assert.deepEqual(children.filter(({ urn }) => urn.includes("Ec2Host$")).map(describe), [], output);
      }
      return output;
    },

    async isSettled(edit = {}, options = {}) {
      const preview = succeeded(await run("preview", edit, { ...options, args: ["--diff"] }));
      assert.deepEqual(preview.changes.map(describe), [], preview.output);
    },

    async refreshesClean() {
      succeeded(await run("refresh"));
      await host.isSettled();
    },

    async instance(id = host.outputs.instanceId) {
      return (await sandbox.aws("ec2", "describe_instances", { InstanceIds: [id] })).Reservations[0].Instances[0];
    },

    async volume(id) {
      const Filters = [{ Name: "volume-id", Values: [host.outputs.volumeIds?.[id] ?? id] }];
      return (await sandbox.aws("ec2", "describe_volumes", { Filters })).Volumes[0];
    },

    /** The attached volumes by device, without the root. */
    async devices() {
      const { BlockDeviceMappings, RootDeviceName } = await host.instance();
      const data = BlockDeviceMappings.filter(({ DeviceName }) => DeviceName !== RootDeviceName);
      return Object.fromEntries(data.map(({ DeviceName, Ebs }) => [DeviceName, Ebs.VolumeId]));
    },

    async userData() {
      const args = { InstanceId: host.outputs.instanceId, Attribute: "userData" };
      return Buffer.from((await sandbox.aws("ec2", "describe_instance_attribute", args)).UserData.Value, "base64");
    },
  };
  return host;
}

/** The arguments that adoption's refusal says to paste. */
export function argumentsIn(output) {
  const lines = output.slice(output.lastIndexOf("Set:")).matchAll(/^ +(\w+): (.*),$/gm);
  return Object.fromEntries(Array.from(lines, ([, name, value]) => [name, JSON.parse(value)]));
}
