import assert from "node:assert/strict";
import { failed, leniency, scenario, scenarioSince, succeeded } from "../../support/engine";
import { FORMAT_1, packageAt } from "../../support/releases";
import { GOOD_BOOT } from "./played-instance";
import { changed, errors, simulatedHost } from "./simulated-host";

const script = (body) => ({ content: `#!/bin/sh\n${body}\n` });
const ESCAPES = "\x1b[2J<{%fg 1%}>";

/** Requires one error of ours, under the host's name, with no stack trace. */
function failure(run, ...expected) {
  failed(run, ...expected);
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
    const problems = [{ code: "secrets-unavailable", message: "No route." }];
    failure(
      await host.up(edit, (say) => say({ ...GOOD_BOOT, problems })),
      "settings-not-applied",
      "secrets-unavailable",
    );
    const attempts = [];
    succeeded(await host.up({}, (say, { settings }) => attempts.push(settings.attempt) && say(GOOD_BOOT)));
    assert.deepEqual(attempts, [1]);
    assert.deepEqual(changed(succeeded(await host.run("preview"))), []);
  });

  scenario("keeps the predecessor through a bad boot, which fails the next update too", async (sandbox) => {
    const host = await simulatedHost(sandbox, { userData: [script("true")] });
    const { instanceId } = await host.boot();
    const failures = [
      { code: "script-failed", part: "runcmd", what: "exited with code 3", lines: ["no such package"] },
    ];
    const bad = await host.up({ userData: [script("exit 3")] }, (say) => say({ boot: { failures, outputs: {} } }));
    for (const run of [bad, await host.run("up")]) {
      assert.match(
        failure(run, "boot-failed", "script-failed"),
        /exited with code 3.*\n.*no such package[\s\S]*pulumi up --replace .*db-instance/,
      );
      assert.ok((await host.instances()).includes(instanceId));
      assert.doesNotMatch(run.output, /(uses-output|depends-on) delet/);
    }
    succeeded(await host.up({ userData: [script("echo fixed")] }));
    assert.deepEqual(await host.instances(), [(await host.stack.outputs()).instanceId]);
  });

  scenario("never deletes a host for a successor without a good verdict", async (sandbox) => {
    const host = await simulatedHost(sandbox, { userData: [script("true")], bootTimeoutMinutes: 1 });
    const { instanceId: serving } = await host.boot();
    const isServing = async () => assert.ok((await host.instances()).includes(serving));
    // It never reports, and someone stops it.
    const stop = (_, { instanceId }) => host.aws("ec2", "stop_instances", { InstanceIds: [instanceId] });
    failure(await host.up({ userData: [script("sleep infinity")] }, stop), "no-verdict");
    for (const edit of [{}, { waitForBoot: false }]) failure(await host.run("up", edit), "no-verdict");
    await isServing();

    for (const action of ["RunInstances", "CreateDocument"]) {
      const fault = await sandbox.faults.fail({ action, stack: host.stack.name });
      const edit = { waitForBoot: undefined, userData: [script(`echo ${action}`)] };
      assert.notEqual((await host.run("up", edit, { args: ["--continue-on-error"] })).code, 0);
      assert.equal(await fault.clear(), 1);
      await isServing();
    }
    succeeded(await host.up({}, undefined, leniency(sandbox)));
    assert.deepEqual(await host.instances(), [(await host.stack.outputs()).instanceId]);
  });

  scenario("shows no change after a new tag, and asks again for a report that was lost", async (sandbox) => {
    const host = await simulatedHost(sandbox);
    const { instanceId } = await host.boot();
    succeeded(await host.run("up", { tags: { team: "a" } }));
    assert.deepEqual(changed(succeeded(await host.run("preview"))), []);
    const [{ params }] = await sandbox.calls({ action: "CreateDocument", containing: instanceId });
    await host.aws("ssm", "delete_parameter", { Name: params.Name });
    succeeded(await host.run("refresh"));
    assert.deepEqual(changed(succeeded(await host.up())), ["create db-report", "update db-agent"]);
    assert.deepEqual(changed(succeeded(await host.run("preview"))), []);
  });

  scenario("keeps the report of a host of format 1, through a new tag too", async (sandbox) => {
    const host = await simulatedHost(sandbox);
    host.package = await packageAt(FORMAT_1);
    const before = await host.boot();
    host.package = "";
    // Nothing answers for the host here, so the verdict must be the one that it gave before.
    for (const edit of [{}, { tags: { team: "b" } }, {}]) succeeded(await host.run("up", edit));
    succeeded(await host.run("refresh"));
    assert.deepEqual([changed(succeeded(await host.run("preview"))), await host.stack.outputs()], [[], before]);
  });

  scenario("keeps the predecessor while its successor is stopped", async (sandbox) => {
    const host = await simulatedHost(sandbox);
    const { instanceId } = await host.boot();
    const problems = [{ code: "secrets-unavailable", message: "denied" }];
    failure(
      await host.up({ userData: [script("true")] }, (say) => say({ ...GOOD_BOOT, problems })),
      "settings-not-applied",
    );
    const InstanceIds = (await host.instances()).filter((id) => id !== instanceId);
    await host.aws("ec2", "stop_instances", { InstanceIds });
    failure(await host.run("up"), "no-verdict", /aws ec2 start-instances/);
    assert.ok((await host.instances()).includes(instanceId));
    await host.aws("ec2", "start_instances", { InstanceIds });
    succeeded(await host.up({ logs: { journal: false } }));
    assert.deepEqual(await host.instances(), InstanceIds);
  });

  scenario("keeps a predecessor that a failed update of format 1 left", async (sandbox) => {
    const host = await simulatedHost(sandbox, { userData: [script("true")] });
    host.package = await packageAt(FORMAT_1);
    const { instanceId } = await host.boot();
    const boot = { failures: [{ part: "runcmd", what: "exited with code 3", lines: [] }], outputs: {} };
    failed(await host.up({ userData: [script("exit 3")] }, (say) => say({ boot })));
    host.package = "";
    failure(await host.run("up", { waitForBoot: false }), "boot-failed");
    assert.ok((await host.instances()).includes(instanceId));
  });

  scenario("starts a document afresh before it runs out of versions", async (sandbox) => {
    const host = await simulatedHost(sandbox);
    const { instanceId } = await host.boot();
    const [{ params }] = await sandbox.calls({ action: "CreateDocument", containing: instanceId });
    for (let version = 2; version <= 1000; version++) {
      const Content = JSON.stringify({
        schemaVersion: "2.2",
        description: String(version),
        mainSteps: [{ action: "aws:runShellScript", name: "a", inputs: {} }],
      });
      await host.aws("ssm", "update_document", { Name: params.Name, Content, DocumentVersion: "$LATEST" });
    }
    assert.deepEqual(changed(succeeded(await host.up({ logs: { journal: false } }))), ["replace db-agent"]);
    assert.deepEqual(changed(succeeded(await host.up({ logs: undefined }))), ["update db-agent"]);
  });

  scenario("does not take a report that it may not read for one that is missing", async (sandbox) => {
    const host = await simulatedHost(sandbox);
    const { instanceId } = await host.boot();
    await sandbox.faults.fail({ action: "GetParameter", containing: instanceId, code: "AccessDeniedException" });
    failure(await host.run("preview"), "lookup-failed", /AccessDeniedException/);
  });

  scenarioSince("3.160.0", "lets a host whose boot failed be refreshed and destroyed", async (sandbox) => {
    const host = await simulatedHost(sandbox, { volumes: { data: { sizeGiB: 1, onDelete: "delete" } } });
    const failures = [{ code: "script-failed", part: "runcmd", what: "exited with code 3", lines: [] }];
    failure(await host.up({}, (say) => say({ boot: { failures, outputs: {} } })), "boot-failed");
    succeeded(await host.run("refresh", {}, { args: ["--run-program"] }));
    failure(await host.run("up", {}, { args: ["--refresh", "--run-program"] }), "boot-failed");
    succeeded(await host.run("destroy", {}, { args: ["--run-program"] }));
    assert.deepEqual([await host.instances(), (await host.stack.export()).deployment.resources ?? []], [[], []]);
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
    failure(run, "instance-terminated");
  });

  scenario("lets the agent detach a removed volume, and only until it has", async (sandbox) => {
    const host = await simulatedHost(sandbox, {
      volumes: { data: { sizeGiB: 1, mountPath: "/data/", onDelete: "delete" } },
    });
    const { roleName, volumeIds } = await host.boot();
    const mayDetach = async () => JSON.stringify(await host.statements(roleName)).includes(volumeIds.data);
    const busy = await host.up({ volumes: {} }, (say) =>
      say({ ...GOOD_BOOT, problems: [{ code: "volume-busy", message: "/data is busy." }] }),
    );
    failure(busy, "volume-busy");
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
      const host = await simulatedHost(sandbox, args, { region });
      succeeded(await host.run("up"));
      const { roleName, bootOutputs } = await host.stack.outputs();
      const scoped = (await host.statements(roleName)).flatMap(({ Resource }) => Resource).filter((arn) => arn !== "*");
      assert.equal(scoped.length, 6);
      for (const arn of scoped) assert.match(arn, new RegExp(`^arn:${partition}:\\w+:${region}:\\d{12}:`));
      assert.deepEqual(bootOutputs, {});
    });
  }
});
