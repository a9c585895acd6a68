import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { inflateSync } from "node:zlib";
import { agentPayload } from "../../components/agent/bundle";
import { until } from "../../sandbox/guest";
import { succeeded } from "../support/engine";
import { FORMAT_1, packageAt } from "../support/releases";
import { describeWithGuests, type HostStack, hostStack, script } from "./harness";

const setup = (release) =>
  script(`echo "release ${release}" >>/data/notes; echo "notes=$(paste -sd, /data/notes)" >>"$EC2_HOST_OUTPUTS"`);

describeWithGuests("a host that was deployed in format 1", (lab) => {
  let host: HostStack;

  it("keeps running through the upgrade, with its outputs, volume and secret, and gets the new agent", async () => {
    host = await hostStack(lab, {
      userData: [setup(1)],
      secrets: { token: "first-token" },
      volumes: { data: { sizeGiB: 1, mountPath: "/data" } },
    });
    host.package = await packageAt(FORMAT_1);
    await host.up();
    const before = host.outputs;

    host.package = "";
    const { changes } = await host.up();
    assert.deepEqual(
      changes.filter(({ op }) => op !== "update"),
      [],
    );
    assert.deepEqual(host.outputs, before);
    const digest = createHash("sha256")
      .update(inflateSync(Buffer.from(agentPayload(), "base64")))
      .digest("hex");
    await until(
      "the new agent",
      async () => (await host.run("sha256sum /var/lib/ec2-host/agent.pyz")).startsWith(digest),
      300,
    );
    assert.deepEqual(succeeded(await host.preview()).changes, []);

    await host.up({ secrets: { token: "second-token" } });
    assert.deepEqual([host.outputs, (await host.guest()).boots], [before, 1]);
    assert.equal(await host.run("cat /data/notes /run/ec2-host/secrets/token"), "release 1\nsecond-token");
  });

  it("is then replaced, and its successor finds the data", async () => {
    const before = host.outputs;
    await host.up({ userData: [setup(2)] });
    assert.notEqual(host.outputs.instanceId, before.instanceId);
    assert.deepEqual(
      [host.outputs.volumeIds, host.outputs.bootOutputs],
      [before.volumeIds, { notes: "release 1,release 2" }],
    );
  });
});
