import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { askCloudInit } from "../../oracle/oracle";
import { scenario, succeeded } from "../../support/engine";
import { fixture, hardware, hostStack, PACK, script } from "./harness";

const PUBLIC = join(__dirname, "../../../../shared/corpus/public");

describe("user data through the engine", () => {
  scenario("two templates reach the instance, and cloud-init lists them in order", async (sandbox) => {
    const userData = [
      { file: fixture("common.sh"), vars: { stage: { $later: "prod" } } },
      { file: fixture("app.sh"), vars: { port: { $output: 8080 } } },
    ];
    const host = await hostStack(sandbox, { userData });
    const update = await host.up({}, { skipPreview: false, policyPack: PACK });
    assert.deepEqual(update.violations, []);
    const [{ scripts }] = await askCloudInit([await host.userData()]);
    assert.deepEqual(
      scripts.map(({ name, body }) => [name, body]),
      [
        ["001-common.sh", '#!/bin/bash\necho "common in prod for ${USER}"\n'],
        ["002-app.sh", '#!/bin/bash\necho "café 日本 on 8080"\n'],
      ],
    );

    const saved = join(host.stack.folder, "app.sh");
    writeFileSync(saved, `\ufeff${readFileSync(fixture("app.sh"), "utf8").replaceAll("\n", "\r\n")}`);
    await host.isSettled({ userData: [userData[0], { ...userData[1], file: saved }] });
  });

  (existsSync(PUBLIC) ? scenario : it.skip)("five public files do too (needs ../shared)", async (sandbox) => {
    const files = ["022", "072", "092", "111", "129"].map((number) => join(PUBLIC, `pub-${number}.ud`));
    const host = await hostStack(sandbox, { userData: files.map((file) => ({ file })) });
    await host.up();
    const [together, ...alone] = await askCloudInit([
      await host.userData(),
      ...files.map((file) => readFileSync(file)),
    ]);
    const commands = ({ scripts }) => scripts.find(({ name }) => name === "runcmd").body.replace("#!/bin/sh\n", "");
    assert.equal(commands(together), alone.map(commands).join(""));
    for (const key of ["files", "packages"])
      assert.deepEqual(
        together[key],
        alone.flatMap((report) => report[key]),
      );
  });

  scenario("every fault in the arguments is reported at once, by name, beside an unknown value", async (sandbox) => {
    const host = await hostStack(sandbox);
    const output = await host.refuses(
      {
        userData: [
          { content: { $later: "#!/bin/sh\ntrue" } },
          { file: fixture("tab.yml") },
          { file: fixture("no-shebang.sh") },
          { file: "nowhere.sh" },
          { ...script("true"), vars: { unused: "1" } },
          script(`# ${randomBytes(20000).toString("base64")}`),
          { content: { $stringified: "x" } },
          { ...script("true"), env: { TOKEN: { $secret: "hunter2-secret" } } },
        ],
        agent: true,
        volumes: {
          "/dev/sdf": { sizeGiB: 2000, type: "standard", mountPath: "/data" },
          other: { sizeGiB: 10, iops: 9000, deviceName: "xvdf", mountPath: "/data/", sizeGb: 1 },
        },
      },
      /userData\[1\] \(.*tab\.yml:4:1\).*\[yaml-tab\]/,
      /userData\[2\] \(.*no-shebang\.sh:1.*\[no-header\]/,
      /userData\[3\] \(nowhere\.sh\).*\[unreadable-file\]/,
      /userData\[4\]\.vars\.unused.*\[unused-var\]/,
      /userData\[5\]: \d+ bytes.*\[too-large\]/,
      /userData\[6\]\.content .*\[output-as-text\]/,
      /userData\[7\] .*\[secret-in-user-data\]/,
      /volumes\["\/dev\/sdf"\]\.sizeGiB .*1024.*\[out-of-range\]/,
      /volumes\.other\.iops .*5000.*\[out-of-range\]/,
      /volumes\.other\.sizeGb .*sizeGiB.*\[unknown-argument\]/,
      /volumes\["\/dev\/sdf"\] and volumes\.other .*\[conflicting-arguments\]/,
      /volumes\.other\.mountPath .*\[bad-argument\]/,
    );
    assert.doesNotMatch(output, /hunter2|podman/);
  });

  scenario("an edit replaces the host and keeps its volumes, into gzip and out again", async (sandbox) => {
    const host = await hostStack(sandbox, { userData: [script("echo v1")], volumes: { data: { sizeGiB: 10 } } });
    await host.up();
    const first = host.outputs;
    const large = script("echo a line of twenty\n".repeat(1000));
    for (const part of [script("echo v2"), large, script("echo v3")]) {
      const before = host.outputs.instanceId;
      assert.deepEqual(await host.change({ userData: [part] }), ["replace db-instance"]);
      assert.equal((await host.instance(before)).State.Name, "terminated");
      assert.deepEqual(await host.devices(), { "/dev/sdf": first.volumeIds.data });
      const [{ scripts }] = await askCloudInit([await host.userData()]);
      assert.equal(scripts[0].body, part.content);
      if (part === large) await host.refreshesClean();
    }
  });

  scenario("an allowed secret stays out of the diff and the plain state", async (sandbox) => {
    const parts = (word) => [{ ...script("true"), env: { TOKEN: { $secret: "hunter2-secret" } } }, script(word)];
    const host = await hostStack(sandbox, { userData: parts("v1"), allowSecretsInUserData: true });
    await host.up();
    const preview = succeeded(await host.run("preview", { userData: parts("v2") }, { args: ["--diff"] }));
    assert.deepEqual(hardware(preview), ["replace db-instance"]);
    assert.match(preview.output, /userData\[0\] holds a Pulumi secret.*can read/);
    assert.match(preview.output, /The change to userData \(userData\[1\]\) replaces/);
    assert.doesNotMatch(preview.output + JSON.stringify(await host.stack.export()), /hunter2/);
  });

  scenario("the diff of a one-line edit is short, and says what the replacement means", async (sandbox) => {
    const host = await hostStack(sandbox, {
      agent: true,
      waitForBoot: false,
      image: "ubuntu-22.04",
      userData: [script("echo v1")],
      volumes: { data: { sizeGiB: 1 } },
    });
    await host.up();
    const newer = await sandbox.publishImage(
      "/aws/service/canonical/ubuntu/server/22.04/stable/current/amd64/hvm/ebs-gp2/ami-id",
    );
    const { output } = succeeded(await host.run("preview", { userData: [script("echo v2")] }, { args: ["--diff"] }));
    assert.ok(output.length < 10_000, output);
    for (const fact of ["userData[0]", host.outputs.privateIp, `${host.outputs.amiId} to ${newer}`])
      assert.ok(output.includes(fact), output);
    if (process.env.EC2_HOST_SHOW_UP) console.log(output);
  });

  scenario("replacing a host leaves alone another that mentions its fixed address", async (sandbox) => {
    const host = await hostStack(sandbox, { privateIp: "10.0.1.50", userData: [script("echo v1")] });
    host.spec = { follower: true };
    await host.up();
    assert.deepEqual(await host.change({ userData: [script("echo v2")] }), ["replace db-instance"]);
    assert.equal(host.outputs.privateIp, "10.0.1.50");
  });
});
