import assert from "node:assert/strict";
import { fits } from "./ledger";
import { IMAGE_PARAMETERS } from "./world";

/** The arguments whose change replaces the instance. */
export const launchOf = ({ subnetId, image, userData, agent }) => JSON.stringify([subnetId, image, userData, agent]);

/** Requires EC2 to hold what the program asks for, under the ids that the stack exports. */
export async function assertDeployed(world, args, { instanceId, volumeIds, publicIp }) {
  const { aws } = world.sandbox;
  const instance = (await world.instances()).find(({ InstanceId }) => InstanceId === instanceId);
  assert.ok(instance, `up succeeded, but ${instanceId} is terminated`);
  assert.ok(instance.State.Name === "running" || world.isStoppedByUser, `up succeeded, but ${instanceId} is stopped`);
  const image = (await aws("ssm", "get_parameter", { Name: IMAGE_PARAMETERS[args.image] })).Parameter.Value;
  assert.deepEqual(
    [instance.SubnetId, instance.InstanceType, instance.ImageId],
    [args.subnetId, args.instanceType, image],
    "up succeeded, but the instance has another subnet, type or image",
  );
  const { UserData } = await aws("ec2", "describe_instance_attribute", {
    InstanceId: instanceId,
    Attribute: "userData",
  });
  const userData = Buffer.from(UserData.Value, "base64").toString();
  assert.ok(userData.includes(args.userData[0].content), "up succeeded, but the instance has other user data");

  const attached = (await world.volumes()).filter((volume) => volume.instanceId === instanceId);
  assert.deepEqual(Object.keys(volumeIds).sort(), Object.keys(args.volumes).sort());
  const ids = Object.values(volumeIds).sort();
  assert.deepEqual(attached.map(({ id }) => id).sort(), ids, "up succeeded, but other volumes are attached");
  for (const volume of attached) {
    const { sizeGiB, type } = args.volumes[volume.key];
    assert.equal(volumeIds[volume.key], volume.id);
    assert.ok(fits(volume, args, world.zones), `up succeeded, but ${volume.key} has another zone, key or snapshot`);
    const actual = [volume.entry.sizeGiB, volume.entry.type];
    assert.deepEqual(actual, [sizeGiB, type], `up succeeded, but ${volume.key} has another size or type`);
  }
  if (args.elasticIp) {
    const [address] = (await aws("ec2", "describe_addresses", { PublicIps: [publicIp] })).Addresses;
    assert.equal(address.InstanceId, instanceId, "up succeeded, but the Elastic IP is elsewhere");
  }
  if (args.agent) {
    assert.deepEqual(await world.listedFor(instanceId), ids, "up succeeded, but the agent is told of other volumes");
  }
}
