import assert from "node:assert/strict";
import { destroyStory, STORY_PROGRAM, tellStory } from "../../sandbox/guest/story";
import { CLOUD_INIT, describeWithGuests } from "./harness";

describeWithGuests("the central story", (lab, release) => {
  it("keeps a file on the data volume through growth, a new host and a bad edit", async () => {
    const { sandbox, fleet } = lab;
    const stack = await sandbox.stack({ program: STORY_PROGRAM });
    const run = (args, options) => stack.run(args, { ...options, signal: fleet.broken });
    let printed = "";
    const audience = {
      narrate: () => {},
      onOutput(chunk) {
        printed += chunk;
        if (process.env.EC2_HOST_SHOW_UP) process.stdout.write(chunk);
      },
      async inspect({ instanceId, sizeGiB }) {
        const guest = await fleet.guest(instanceId);
        // Asked once, with no waiting: `up` returns only when the host has applied the change.
        const mebibytes = Number(await guest.run("df -m --output=size /data | tail -n 1"));
        assert.ok(mebibytes > sizeGiB * 900 && mebibytes <= sizeGiB * 1024, `/data has ${mebibytes} MiB`);
        assert.equal(guest.boots, 1);
        assert.doesNotMatch(await guest.run("dmesg"), /EXT4-fs.*(recovery|error)/, "a host let go uncleanly");
        assert.match(await guest.run("dpkg-query -W cloud-init"), new RegExp(`\t${CLOUD_INIT[release]}`));
      },
    };
    try {
      await tellStory({ run }, audience);
      await destroyStory({ run }, audience);
    } catch (error) {
      console.error(printed);
      throw error;
    }
    await fleet.caughtUp();
    assert.deepEqual(fleet.running, []);
  });
});
