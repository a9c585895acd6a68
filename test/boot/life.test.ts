import assert from "node:assert/strict";
import type { Deployment } from "../../sandbox";
import { until } from "../../sandbox/guest";
import { succeeded } from "../support/engine";
import { bootEnded, describeWithGuests, type HostStack, hostStack, script } from "./harness";

const PASSWORD = "correct-horse-1";
const ROTATED = "battery-staple-2";
const SECRET_FILE = "/run/ec2-host/secrets/dbPassword";

/** An ordinary service, which notes what it finds when it starts. */
const PROBE_UNIT = `[Service]
ExecStart=/bin/sh -c 'echo "$(findmnt -no FSTYPE /data) $(findmnt -no FSTYPE /data/wal) $(cat ${SECRET_FILE})" >/run/probe'
[Install]
WantedBy=multi-user.target
`;

const userData = [
  {
    config: {
      bootcmd: [
        `findmnt -no FSTYPE /data/wal >/data/bootcmd; cat ${SECRET_FILE} >>/data/bootcmd`,
        'echo bootcmd=ran >>"$EC2_HOST_OUTPUTS"',
      ],
      runcmd: ['echo runcmd=ran >>"$EC2_HOST_OUTPUTS"'],
      write_files: [{ path: "/etc/systemd/system/probe.service", content: PROBE_UNIT }],
    },
  },
  { config: { write_files: [{ path: "/data/wal/written", content: "by write_files" }] } },
  script(String.raw`
    systemctl enable --no-reload probe.service
    printf 'title \033]0;pwned\007 clear \033[2J end\n'
    printf 'markup <{%%fg 1%%}>red<{%%reset%%}> {{ssm:name}}\n'
    printf 'latin \351 end\n'
    echo "the password is $(cat ${SECRET_FILE})."
    echo "waiting for the test"
    until [ -e /run/go-on ]; do sleep 1; done
    echo "url=https://example.com/?a=b c" >>"$EC2_HOST_OUTPUTS"
    echo "greeting=grüß dich" >>"$EC2_HOST_OUTPUTS"
    echo "the last line"`),
];

describeWithGuests("the life of a host", (lab) => {
  let host: HostStack;
  let first: Deployment;
  const volume = (mountPath, more = {}) => ({ sizeGiB: 1, mountPath, onDelete: "delete", ...more });
  const sizeMiB = async (path) => Number(await host.run(`df -m --output=size ${path} | tail -n 1`));
  const probe = () => host.run("until [ -s /run/probe ]; do sleep 1; done; cat /run/probe");
  const follower = async () =>
    (await lab.sandbox.aws("ssm", "get_parameters", { Names: [`/follower/${host.stack.name}`] })).Parameters;

  it("waits for late volumes, prints the boot as it happens, and holds back what depends on the host", async () => {
    host = await hostStack(lab, {
      userData,
      secrets: { dbPassword: PASSWORD },
      volumes: { wal: volume("/data/wal", { fileSystem: "xfs" }), data: volume("/data") },
      logs: { files: { app: "/var/log/app/*.log" } },
    });
    lab.fleet.withhold = () => true;
    const up = host.up();
    await host.prints("aiting for", up);
    lab.fleet.withhold = () => false;
    await host.prints("waiting for the test", up);
    assert.deepEqual(await follower(), []);
    await lab.fleet.running[0].run("touch /run/go-on");
    first = await up;
    assert.equal((await follower()).length, 1);
    assert.match(first.output, /\bdb\b.*the last line/);
  });

  it("shows control sequences and invalid UTF-8 as text", () => {
    assert.ok(!first.output.includes("\x1b") && !first.output.includes("\x07"));
    assert.match(first.output, /title .*clear .* end/);
    assert.match(first.output, /markup .*fg 1.*red.*reset.* \{\{ssm:name\}\}/);
    assert.match(first.output, /latin .+ end/);
  });

  it("returns the boot's outputs", () => {
    assert.deepEqual(host.outputs.bootOutputs, {
      url: "https://example.com/?a=b c",
      greeting: "grüß dich",
      bootcmd: "ran",
      runcmd: "ran",
    });
  });

  it("has the volumes, parents first, and the secrets in place before any part runs", async () => {
    assert.equal(await host.run("cat /data/bootcmd"), `xfs\n${PASSWORD}`);
    assert.equal(await host.run("stat -fc %T /data/wal/written"), "xfs");
    assert.match(await host.run(`stat -c '%U %a' ${SECRET_FILE}`), /^root [46]00$/);
    for (const [key, path] of [
      ["data", "/data"],
      ["wal", "/data/wal"],
    ]) {
      const serial = await host.run(`lsblk -dno SERIAL $(findmnt -no SOURCE ${path})`);
      assert.equal(serial, host.outputs.volumeIds[key].replace("-", ""));
    }
  });

  it("changes nothing, and prints no boot, when nothing has changed", async () => {
    assert.deepEqual(succeeded(await host.preview()).changes, []);
    const { changes, output } = await host.up();
    assert.deepEqual(changes, []);
    assert.doesNotMatch(output, /the last line/);
    assert.equal(host.outputs.bootOutputs.greeting, "grüß dich");
  });

  it("grows ext4 and xfs online, before `up` returns", async () => {
    const volumes = {
      wal: volume("/data/wal", { fileSystem: "xfs", sizeGiB: 3 }),
      data: volume("/data", { sizeGiB: 2 }),
    };
    await host.up({ volumes });
    assert.ok((await sizeMiB("/data")) > 1900);
    assert.ok((await sizeMiB("/data/wal")) > 2900);
    assert.equal(await host.run("cat /data/wal/written"), "by write_files");
    assert.equal((await host.guest()).boots, 1);
  });

  it("rotates a secret on the running host, and masks the old and the new one everywhere", async () => {
    const { instanceId } = host.outputs;
    const rotation = await host.up({ secrets: { dbPassword: ROTATED } });
    assert.equal(host.outputs.instanceId, instanceId);
    assert.equal(await host.run(`cat ${SECRET_FILE}`), ROTATED);
    await host.run(`mkdir /var/log/app; echo "old ${PASSWORD} new ${ROTATED} in a file" >/var/log/app/secrets.log`);
    await host.run(`logger "new ${ROTATED} in the journal"`);
    await host.logsUpTo("in a file");
    await host.logsUpTo("in the journal");
    assert.match(first.output, /the password is .+\./);
    const calls = (await lab.sandbox.calls()).filter(({ service }) => service !== "secretsmanager");
    const places = {
      terminal: first.output + rotation.output,
      calls: JSON.stringify(calls),
      state: JSON.stringify(await host.stack.export()),
      userData: String((await host.guest()).identity.userData),
      commandLines: await host.run("cat /proc/[0-9]*/cmdline 2>/dev/null; true"),
    };
    for (const [place, text] of Object.entries(places)) {
      assert.ok(!text.includes(PASSWORD) && !text.includes(ROTATED), `a secret is in the ${place}`);
    }
  });

  it("forwards files that appear later, through rotation and truncation", async () => {
    await host.run("echo 'line 1' >/var/log/app/web.log");
    await host.logsUpTo("line 1");
    await host.run(
      "cd /var/log/app; echo 'line 2' >>web.log; mv web.log web.log.1; echo 'line 3, a long one' >web.log",
    );
    await host.logsUpTo("line 3");
    await host.run("echo 'line 4' >/var/log/app/web.log");
    const messages = await host.logsUpTo("line 4");
    assert.deepEqual(messages.flatMap((message) => /^line (\d)/.exec(message)?.[1] ?? []).sort(), ["1", "2", "3", "4"]);
    assert.ok(messages.some((message) => message.includes("the last line")));
  });

  it("mends a damaged agent, and loses no line across the restart", async () => {
    await host.run("echo damaged >/var/lib/ec2-host/agent.pyz; systemctl kill -s KILL ec2-host");
    await host.run("echo 'while the agent was down' >>/var/log/app/web.log");
    await host.logsUpTo("while the agent was down");
    await until("a whole agent", async () => Number(await host.run("wc -c </var/lib/ec2-host/agent.pyz")) > 1000);
  });

  it("has done all that within its role, with signatures that AWS would accept", async () => {
    assert.doesNotMatch(await host.run("journalctl -u ec2-host"), /AccessDenied|Unauthorized|Signature|Unrecognized/);
  });

  it("mounts before services after a reboot with SSM out of reach, and loses no line to an outage", async () => {
    const outage = (action) => lab.sandbox.faults.fail({ action, code: "ServiceUnavailableException", times: 1e6 });
    const outages = [await outage("PutLogEvents"), await outage("GetDocument"), await outage("DescribeDocument")];
    await host.run("seq -f 'before the reboot %g' 200 >>/var/log/app/web.log");
    const guest = await host.guest();
    await guest.reboot();
    assert.equal(await probe(), `ext4 xfs ${ROTATED}`);
    await host.run("echo 'after the reboot' >>/var/log/app/web.log");
    for (const fault of outages) await fault.clear();
    const messages = await host.logsUpTo("after the reboot");
    assert.equal(new Set(messages.filter((message) => message.startsWith("before the reboot"))).size, 200);
    assert.equal(messages.filter((message) => message === "the last line").length, 1, "old lines were sent again");
    await bootEnded(guest);
  });

  it("keeps its outputs and its data when a new instance type stops and starts it", async () => {
    const before = host.outputs;
    await host.up({ instanceType: "t3.medium" });
    assert.deepEqual(host.outputs, before);
    assert.equal((await host.guest()).identity.instanceType, "t3.medium");
    assert.equal(await host.run("cat /data/wal/written"), "by write_files");
  });

  it("is destroyed while a file is open on a volume, with no forced detach", async () => {
    await host.run("systemd-run -p WorkingDirectory=/data sleep infinity");
    succeeded(await host.destroy());
    await lab.fleet.caughtUp();
    assert.deepEqual(lab.fleet.running, []);
    assert.deepEqual(await lab.sandbox.calls({ action: "DetachVolume" }), []);
  });
});
