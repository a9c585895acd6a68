import assert from "node:assert/strict";
import { bootEnded, describeWithGuests, fixture, type HostStack, hostStack, instanceStates, script } from "./harness";

describeWithGuests("a failing script", (lab) => {
  let host: HostStack;
  const broken = { userData: [script("echo fine"), { file: fixture("migrate.sh") }] };
  const explanation = [
    "script-failed",
    /migrate\.sh/,
    /\b(code|status|with) 3\b/,
    /migrating invoices/,
    /relation invoices does not/,
  ];

  it("fails `up` with its file name, exit code and last lines, and the old host keeps running", async () => {
    host = await hostStack(lab, { userData: [script('echo version=1 >>"$EC2_HOST_OUTPUTS"')] });
    await host.up();
    await host.fails(broken, ...explanation);
    assert.deepEqual(Object.values(await instanceStates(lab)), ["running", "running"]);
  });

  it("fails the next `up` too, and says how to replace the host", async () => {
    await host.fails(broken, ...explanation, /--replace/);
    assert.equal((await instanceStates(lab))[host.outputs.instanceId], "running");
  });

  it("still fails after a reboot, when cloud-init has no error to report", async () => {
    const guest = lab.fleet.running.at(-1);
    await guest.reboot();
    await bootEnded(guest);
    // With its old report gone, `up` has to hear the verdict from the host again.
    const { Name } = (
      await lab.sandbox.calls({ action: "PutParameter", containing: `-${guest.identity.instanceId}` })
    ).at(-1).params;
    await lab.sandbox.aws("ssm", "put_parameter", { Name, Value: "gone", Type: "String", Overwrite: true });
    await host.fails({ ...broken, logs: { journal: false } }, ...explanation);
  });

  it("is mended by an edit. power_state delays the verdict until the host is back, and the old hosts go", async () => {
    const userData = [script('echo version=2 >>"$EC2_HOST_OUTPUTS"'), { config: { power_state: { mode: "reboot" } } }];
    await host.up({ userData });
    assert.deepEqual(host.outputs.bootOutputs, { version: "2" });
    assert.equal((await host.guest()).boots, 2);
    const running = Object.entries(await instanceStates(lab)).filter(([, state]) => state === "running");
    assert.deepEqual(running, [[host.outputs.instanceId, "running"]]);
  });
});

describeWithGuests("a boot that cloud-init calls good", (lab) => {
  let host: HostStack;
  before(async () => {
    // The volume makes each host go before the next one comes.
    host = await hostStack(lab, { volumes: { data: { sizeGiB: 1, mountPath: "/data", onDelete: "delete" } } });
  });

  it("fails if a cloud-config was dropped", async () => {
    // Only the host can see this: the template is fine until it is rendered.
    await host.fails({ userData: [{ file: fixture("packages.yaml") }] }, /packages\.yaml/, "part-dropped");
  });

  it("fails if a script reboots mid-way, naming that script", async () => {
    const userData = [script("echo first"), { file: fixture("upgrade.sh") }, script("echo never")];
    await host.fails({ userData }, /upgrade\.sh/, "cut-short", /new kernel installed/);
  });

  it("fails if the outputs are too large, and does not cut them", async () => {
    const userData = [script('echo "noise=$(head -c 9000 /dev/urandom | base64 -w0)" >>"$EC2_HOST_OUTPUTS"')];
    await host.fails({ userData }, "bad-outputs");
  });
});

describeWithGuests("a volume that never arrives", (lab) => {
  let host: HostStack;

  it("fails `up` by name, and none of the parts run", async () => {
    host = await hostStack(lab, {
      bootTimeoutMinutes: 4,
      volumes: { pgdata: { sizeGiB: 1, mountPath: "/data", onDelete: "delete" } },
      userData: [
        { config: { bootcmd: ["echo bootcmd >>/var/ran"], write_files: [{ path: "/var/written" }] } },
        script("echo script >>/var/ran; echo written >/data/file"),
      ],
    });
    lab.fleet.withhold = () => true;
    await host.fails({}, "volume-never-arrived", /pgdata/, /vol-[0-9a-f]+/);
    const [guest] = lab.fleet.running;
    await guest.run("systemctl is-system-running --wait || true");
    assert.equal(await guest.run("ls -A /data /var/ran /var/written 2>/dev/null | grep -v : || true"), "");
    await assert.rejects(guest.run("touch /data/stray"), /not permitted/);
  });

  it("carries on when it comes, and each part runs once, with the volume mounted", async () => {
    const [guest] = lab.fleet.running;
    lab.fleet.withhold = () => false;
    await host.up();
    assert.equal(host.outputs.instanceId, guest.identity.instanceId);
    assert.equal(await guest.run("cat /var/ran /var/written /data/file"), "bootcmd\nscript\nwritten");
  });
});
