import assert from "node:assert/strict";
import { succeeded } from "../support/engine";
import { describeWithGuests, type HostStack, hostStack, script } from "./harness";

describeWithGuests("volumes on a running host", (lab) => {
  let host: HostStack;
  let instanceId: string;
  const data = { sizeGiB: 1, mountPath: "/data", onDelete: "delete" };
  const device = (volumeId) => `/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_${volumeId.replace("-", "")}`;
  const appears = (path) => host.run(`until [ -e ${path} ]; do sleep 1; done`);
  const isMounted = async (path) => (await host.run(`findmnt -no TARGET ${path} || true`)) === path;
  const describeVolume = async (id) =>
    (await lab.sandbox.aws("ec2", "describe_volumes", { Filters: [{ Name: "volume-id", Values: [id] }] })).Volumes[0];

  it("formats and mounts a volume that is added", async () => {
    host = await hostStack(lab, { userData: [script("echo ready")] });
    await host.up();
    instanceId = host.outputs.instanceId;
    await host.up({ volumes: { data, cache: { ...data, mountPath: "/srv/my cache", fileSystem: "xfs" } } });
    assert.equal(await host.run("findmnt -no FSTYPE /data; findmnt -no FSTYPE '/srv/my cache'"), "ext4\nxfs");
  });

  it("fails to remove a busy volume, and leaves it mounted", async () => {
    await host.run("systemd-run --unit=user -p 'WorkingDirectory=/srv/my cache' sleep infinity");
    await host.fails({ volumes: { data } }, /\/srv\/my cache/, "volume-busy");
    assert.equal(await host.run("findmnt -no FSTYPE '/srv/my cache'"), "xfs");
    assert.equal((await describeVolume(host.outputs.volumeIds.cache)).State, "in-use");
  });

  it("unmounts and detaches it once it is free", async () => {
    const { cache } = host.outputs.volumeIds;
    await host.run("systemctl stop user");
    await host.up({ volumes: { data } });
    await lab.fleet.caughtUp();
    assert.equal(await describeVolume(cache), undefined);
    assert.equal(await host.run("findmnt -no FSTYPE '/srv/my cache' || true"), "");
    assert.doesNotMatch(await host.run("dmesg"), /I\/O error/);
  });

  it("swaps a volume for a larger one restored from its snapshot", async () => {
    const old = host.outputs.volumeIds.data;
    await host.run("echo monday >/data/day; fsfreeze --freeze /data");
    const { SnapshotId } = await lab.sandbox.aws("ec2", "create_snapshot", { VolumeId: old });
    await lab.fleet.caughtUp();
    await host.run("fsfreeze --unfreeze /data; echo tuesday >/data/day");
    await host.up({ volumes: { data: { ...data, sizeGiB: 2, snapshotId: SnapshotId } } });
    assert.notEqual(host.outputs.volumeIds.data, old);
    assert.equal(await host.run("cat /data/day"), "monday");
    assert.ok(Number(await host.run("df -m --output=size /data | tail -n 1")) > 1900);
  });

  it("never formats a disk that has anything on it", async () => {
    const raw = { sizeGiB: 1, onDelete: "delete" };
    const volumes = { ...host.args.volumes, used: raw };
    await host.up({ volumes });
    const disk = device(host.outputs.volumeIds.used);
    await appears(disk);
    const fingerprint = () => host.run(`sync; head -c 4M ${disk} | md5sum`);
    for (const use of [`echo start=2048 | sfdisk -q ${disk}`, `wipefs -aq ${disk}; mkswap ${disk}`]) {
      await host.run(use);
      const before = await fingerprint();
      await host.fails(
        { volumes: { ...volumes, used: { ...raw, mountPath: "/used" } } },
        "volume-unknown-contents",
        /used/,
      );
      assert.equal(await fingerprint(), before);
      assert.equal(await isMounted("/used"), false);
      await host.up({ volumes });
    }
  });

  it("mounts someone else's volume with its data, never formats it, and leaves it after destroy", async () => {
    const { VolumeId } = await lab.sandbox.aws("ec2", "create_volume", { Size: 1, AvailabilityZone: host.zone });
    const volumes = { ...host.args.volumes, theirs: { volumeId: VolumeId, mountPath: "/theirs" } };
    await host.fails({ volumes }, "wrong-file-system", /theirs/);
    assert.equal(await host.run(`blkid -p ${device(VolumeId)} || true`), "");
    await host.run(`mkdir /tmp/seed; echo kept >/tmp/seed/marker; mkfs.ext4 -q -d /tmp/seed ${device(VolumeId)}`);
    await host.up({ volumes });
    assert.equal(await host.run("cat /theirs/marker"), "kept");

    assert.equal(host.outputs.instanceId, instanceId);
    assert.equal((await host.guest()).boots, 1);
    succeeded(await host.destroy());
    assert.equal((await describeVolume(VolumeId)).State, "available");
  });
});
