import assert from "node:assert/strict";
import { until } from "../../sandbox/guest";
import { describeWithGuests, type HostStack, hostStack, instanceStates, script } from "./harness";

/** Like a package, it makes its folder and starts a service there. */
const install = (release) => ({
  beforeVolumes: true,
  ...script(`mkdir -p /srv/app; echo "package ${release}" >/srv/app/state
cat >/etc/systemd/system/app.service <<'UNIT'
[Service]
WorkingDirectory=/srv/app
ExecStart=/bin/sh -c 'cp state /run/app-saw; exec sleep infinity'
[Install]
WantedBy=multi-user.target
UNIT
systemctl enable --now app`),
});
const WRITE = script("sleep 3; echo data >/srv/app/state");
/** Only a reboot frees a volume that the kernel itself uses. */
const JAM_AND_FAIL = script("truncate -s 1M /srv/app/image; losetup -f /srv/app/image; exit 3");

describeWithGuests("a hand-over with an Elastic IP and a customer's KMS key", (lab) => {
  let host: HostStack;
  let keyArn: string;
  const serving = async () => (await lab.fleet.serving({ elasticIp: host.outputs.publicIp }))?.identity.instanceId;
  const deny = (Action) => {
    const PolicyDocument = JSON.stringify({
      Version: "2012-10-17",
      Statement: [{ Effect: "Deny", Action, Resource: "*" }],
    });
    return lab.sandbox.aws("iam", "put_role_policy", {
      RoleName: host.outputs.roleName,
      PolicyName: "deny",
      PolicyDocument,
    });
  };

  it("starts a blank volume as a copy of what a beforeVolumes part wrote", async () => {
    keyArn = (await lab.sandbox.aws("kms", "create_key")).KeyMetadata.Arn;
    host = await hostStack(lab, {
      userData: [install(1), WRITE],
      volumes: { data: { sizeGiB: 1, mountPath: "/srv/app", kmsKeyId: keyArn, snapshotBeforeReplace: true } },
      rootVolume: { kmsKeyId: keyArn },
      ...{ elasticIp: true, associatePublicIp: true, readyWhen: "systemctl is-active app", bootTimeoutMinutes: 5 },
    });
    await host.up();
    assert.equal(await host.run("cat /run/app-saw /srv/app/state"), "package 1\ndata");
  });

  it("leaves the old instance alone while the key may not be used", async () => {
    await deny("kms:CreateGrant");
    const edit = { userData: [install(2), script("true")] };
    await host.fails(edit, "hand-over-refused", new RegExp(`kms:CreateGrant on ${keyArn}`), /still serves/);
    assert.deepEqual([await serving(), (await host.guest()).boots], [host.outputs.instanceId, 1]);
  });

  it("goes on once it may, and the package's service then sees the volume's own data", async () => {
    const { instanceId: old, volumeIds } = host.outputs;
    await deny("s3:*");
    const { output } = await host.up({ userData: [install(2), script("true")] });
    assert.deepEqual(Object.values(await instanceStates(lab)).sort(), ["running", "terminated"]);
    assert.ok(host.outputs.instanceId !== old && host.outputs.instanceId === (await serving()));
    assert.equal(await host.run("cat /run/app-saw /srv/app/state"), "data\ndata");
    assert.match(output, new RegExp(`snap-\\w+ has ${volumeIds.data}`));
    assert.deepEqual((await host.preview()).changes, []);
  });

  it("reboots to let go of a busy volume, and gives it back clean", async () => {
    await host.fails({ userData: [install(3), JAM_AND_FAIL] }, "boot-failed", /its readyWhen has passed/);
    assert.match(host.printed, /rebooting to let go/);
    assert.equal(await serving(), host.outputs.instanceId);
    assert.equal(await host.run("cat /run/app-saw"), "data");
    assert.doesNotMatch(await host.run("dmesg"), /EXT4-fs.*(recovery|error)/);
    await until("the failed instance to power off", () => lab.fleet.running.length === 1);
    await host.logsUpTo("back what it had");
  });
});
