/** Does the one part of the agent's work that EC2 sees: it detaches each volume that its document no longer lists. */
export function simulatedAgent(world) {
  const everListed = new Set();
  let queue = Promise.resolve();

  async function look() {
    const running = (await world.instances()).filter(({ State }) => State.Name === "running");
    for (const { InstanceId, BlockDeviceMappings } of running) {
      const listed = await world.listedFor(InstanceId);
      if (!listed) continue;
      for (const id of listed) everListed.add(`${InstanceId} ${id}`);
      for (const { VolumeId } of BlockDeviceMappings.map(({ Ebs }) => Ebs)) {
        if (listed.includes(VolumeId) || !everListed.has(`${InstanceId} ${VolumeId}`)) continue;
        // The instance may have been terminated since it was described.
        await world.sandbox.aws("ec2", "detach_volume", { VolumeId, InstanceId }).catch(() => {});
      }
    }
  }

  return function wake() {
    queue = queue.then(look);
    return queue;
  };
}
