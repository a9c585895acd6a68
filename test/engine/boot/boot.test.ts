import assert from "node:assert/strict";
import { scenario, succeeded } from "../../support/engine";
import { changed, errors, GOOD_BOOT, simulatedHost } from "./simulated-host";

const script = (body) => ({ content: `#!/bin/sh\n${body}\n` });
const ESCAPES = "\x1b[2J<{%fg 1%}>";

/** Requires one error of ours, under the host's name, with no stack trace. */
function failure(run) {
  assert.notEqual(run.code, 0, run.output);
  assert.doesNotMatch(run.output, /\n\s+at |serializing|promise leak/);
  const ours = errors(run).filter(({ urn }) => urn?.endsWith("Ec2Host::db"));
  assert.equal(ours.length, 1, run.output);
  return ours[0].message;
}

describe("the boot, as pulumi up sees it", () => {
  scenario("prints output as it comes, holds dependents back, and then settles", async (sandbox) => {
    const host = await simulatedHost(sandbox, { secrets: { password: "plain-hunter2" } });
    const first = await host.up({}, async (say, { prints }) => {
      await say({ lines: [`installing ${ESCAPES}`], lineCount: 1 });
      assert.ok(await prints("| installing \\x1b[2J<{\\x25fg 1%}>"), "up ended before the boot did");
      const made = await sandbox.calls({ stack: host.stack.name, action: "CreateSecurityGroup" });
      assert.doesNotMatch(JSON.stringify(made), /uses-output|depends-on/);
      await say(GOOD_BOOT);
    });
    assert.ok(changed(succeeded(first)).includes("create depends-on"));
    assert.deepEqual((await host.stack.outputs()).bootOutputs, { token: "abc" });

    const calls = await sandbox.calls({ stack: host.stack.name });
    const order = calls.filter(({ params }) => /^ec2-host-\w{16}-i-/.test(params.Name)).map(({ action }) => action);
    assert.ok(order.indexOf("PutParameter") < order.indexOf("CreateDocument"), "the agent could write first");
    const carriers = calls.filter((call) => JSON.stringify(call).includes("plain-hunter2"));
    assert.deepEqual(new Set(carriers.map(({ action }) => action)), new Set(["PutSecretValue"]));
    assert.doesNotMatch(JSON.stringify(await host.stack.export()) + first.output, /plain-hunter2/);

    assert.deepEqual(changed(succeeded(await host.run("preview"))), []);
    succeeded(await host.run("refresh"));
    const again = succeeded(await host.run("up"));
    assert.deepEqual(changed(again), []);
    assert.doesNotMatch(again.output, /installing/);
  });

  scenario("does not take an earlier verdict for one about new settings", async (sandbox) => {
    const host = await simulatedHost(sandbox, { secrets: { password: "first" } });
    await host.boot();
    const edit = { secrets: { password: "second" } };
    const preview = changed(succeeded(await host.run("preview", edit)));
    assert.deepEqual(preview, ["replace db-secrets-version", "update db-agent"]);
    assert.match(failure(await host.up(edit, (say) => say({ ...GOOD_BOOT, problems: ["No route."] }))), /No route\./);
    const attempts = [];
    succeeded(await host.up({}, (say, { settings }) => attempts.push(settings.attempt) && say(GOOD_BOOT)));
    assert.deepEqual(attempts, [1]);
    assert.deepEqual(changed(succeeded(await host.run("preview"))), []);
  });

  scenario("keeps the predecessor through a bad boot, which fails the next update too", async (sandbox) => {
    const host = await simulatedHost(sandbox, { userData: [script("true")] });
    const { instanceId } = await host.boot();
    const failures = [{ part: "runcmd", what: "exited with code 3", lines: ["no such package"] }];
    const bad = await host.up({ userData: [script("exit 3")] }, (say) => say({ boot: { failures, outputs: {} } }));
    for (const run of [bad, await host.run("up")]) {
      assert.match(failure(run), /exited with code 3.*\n.*no such package[\s\S]*pulumi up --replace .*db-instance/);
      assert.ok((await host.instances()).includes(instanceId));
      assert.doesNotMatch(run.output, /(uses-output|depends-on) delet/);
    }
    succeeded(await host.up({ userData: [script("echo fixed")] }));
    assert.deepEqual(await host.instances(), [(await host.stack.outputs()).instanceId]);
  });

  scenario("warns of a stopped host, and fails for one that is terminated meanwhile", async (sandbox) => {
    const host = await simulatedHost(sandbox);
    const InstanceIds = [(await host.boot()).instanceId];
    await host.aws("ec2", "stop_instances", { InstanceIds });
    assert.match(succeeded(await host.run("up", { logs: { journal: false } })).output, /warning: .* is stopped/);
    assert.deepEqual((await host.stack.outputs()).bootOutputs, { token: "abc" });
    await host.aws("ec2", "start_instances", { InstanceIds });
    const run = await host.up({ logs: undefined, bootTimeoutMinutes: 9 }, () =>
      host.aws("ec2", "terminate_instances", { InstanceIds }),
    );
    assert.match(failure(run), /has been terminated/);
  });

  scenario("lets the agent detach a removed volume, and only until it has", async (sandbox) => {
    const host = await simulatedHost(sandbox, {
      volumes: { data: { sizeGiB: 1, mountPath: "/data/", onDelete: "delete" } },
    });
    const { roleName, volumeIds } = await host.boot();
    const mayDetach = async () => JSON.stringify(await host.statements(roleName)).includes(volumeIds.data);
    const busy = await host.up({ volumes: {} }, (say) => say({ ...GOOD_BOOT, problems: ["/data is busy."] }));
    assert.match(failure(busy), /\/data is busy/);
    const retry = await host.up({}, async (say, { instanceId, settings }) => {
      assert.deepEqual([settings.volumes, await mayDetach()], [[], true]);
      await host.aws("ec2", "detach_volume", { VolumeId: volumeIds.data, InstanceId: instanceId });
      await say(GOOD_BOOT);
    });
    succeeded(retry);
    assert.equal(await mayDetach(), false);
  });

  for (const [partition, region] of Object.entries({ "aws-cn": "cn-north-1", "aws-us-gov": "us-gov-west-1" })) {
    scenario(`grants the host's own things in ${partition}, without waiting if so told`, async (sandbox) => {
      const { Images } = await sandbox.aws("ec2", "describe_images", { Owners: ["amazon"] }, region);
      const amiId = Images.find(({ Platform, RootDeviceType }) => !Platform && RootDeviceType === "ebs").ImageId;
      const args = { amiId, waitForBoot: false, secrets: { a: "b" }, volumes: { data: { sizeGiB: 1 } } };
      const host = await simulatedHost(sandbox, args, region);
      succeeded(await host.run("up"));
      const { roleName, bootOutputs } = await host.stack.outputs();
      const scoped = (await host.statements(roleName)).flatMap(({ Resource }) => Resource).filter((arn) => arn !== "*");
      assert.equal(scoped.length, 6);
      for (const arn of scoped) assert.match(arn, new RegExp(`^arn:${partition}:\\w+:${region}:\\d{12}:`));
      assert.deepEqual(bootOutputs, {});
    });
  }
});
