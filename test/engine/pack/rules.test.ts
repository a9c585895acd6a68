import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scenario, succeeded } from "../../support/engine";
import { ROOT, row, rows, story } from "./story";

const policyPack = join(ROOT, "policies");

function save(stack, name, json) {
  const file = join(stack.folder, name);
  writeFileSync(file, JSON.stringify(json));
  return file;
}

const withConfig = (stack, config) => ({
  policyPack,
  args: ["--policy-pack-config", save(stack, "policy.json", config)],
});

async function audit(stack, { showSecrets }, ...args) {
  const file = save(stack, "export.json", await stack.export({ showSecrets }));
  const { stdout } = spawnSync(process.execPath, [join(ROOT, "dist/cli.js"), "audit", ...args, file], {
    encoding: "utf8",
  });
  return JSON.parse(stdout);
}

const FAULTS = [
  "imdsv1: require-imdsv2 (advisory)",
  "inline: no-inline-block-devices (mandatory)",
  "latest-group: replace-on-user-data-change (mandatory)",
  "leak: no-secrets-in-user-data (advisory)",
  "no-replace: replace-on-user-data-change (mandatory)",
  "no-shebang: valid-user-data (mandatory)",
  "odd-key: cloud-config-schema (advisory)",
  "stale-group: replace-on-user-data-change (mandatory)",
  "tab-base64: valid-user-data (mandatory)",
  "tab-multipart: valid-user-data (mandatory)",
  "tab-secret: valid-user-data (mandatory)",
  "tab: valid-user-data (mandatory)",
  "zone-from-host: encrypted-volumes (advisory)",
  "zone-from-host: safe-volume-attachment (advisory)",
];

describe("the pack", () => {
  scenario("fails each fault of a new stack, and agrees with audit once it is deployed", async (sandbox) => {
    const { stack, preview, up } = await story(sandbox, "faults");
    const first = await preview({ policyPack });
    assert.notEqual(first.code, 0);
    assert.deepEqual(rows(first), FAULTS, first.output);
    assert.match(first.output, /userData, line 4, column 1: .*tab/i);
    assert.match(first.output, /userDataBase64, line 4, column 1: .*tab/i);

    succeeded(await up());
    const deployed = await preview({ policyPack });
    const findings = await audit(stack, { showSecrets: true }, "--format", "json");
    const violations = findings.filter(({ code }) => code !== "unchecked");
    const level = { error: "mandatory", warning: "advisory" };
    assert.deepEqual(rows(deployed), FAULTS, deployed.output);
    assert.deepEqual(violations.map(({ urn, rule, severity }) => row(urn, rule, level[severity])).sort(), FAULTS);
    for (const { urn, message } of violations) {
      assert.ok(
        deployed.violations.some((seen) => seen.urn === urn && seen.message.includes(message)),
        message,
      );
    }

    const sealed = await audit(stack, { showSecrets: false }, "--format", "json");
    const secret = sealed.find(({ urn, rule }) => urn?.endsWith("::tab-secret") && rule === "valid-user-data");
    assert.equal(secret.code, "unchecked");

    const baseline = await audit(stack, { showSecrets: true }, "--baseline");
    assert.deepEqual(rows(succeeded(await preview(withConfig(stack, baseline)))), []);
  });

  scenario("sees resource options, and lets no unknown value hide a finding", async (sandbox) => {
    const { preview } = await story(sandbox, "options");
    const run = await preview({ policyPack });
    assert.notEqual(run.code, 0);
    assert.deepEqual(rows(run), [
      "create-first: safe-volume-attachment (advisory)",
      "ignored: replace-on-user-data-change (mandatory)",
      "unknown-no-replace: replace-on-user-data-change (mandatory)",
      "unknown-no-replace: valid-user-data (advisory)",
    ]);
  });

  scenario("announces unknown user data in a preview, and stops it in up", async (sandbox) => {
    const { stack, preview, up } = await story(sandbox, "unknown");
    const strict = withConfig(stack, { all: "mandatory" });
    const before = succeeded(await preview(strict));
    assert.deepEqual(rows(before), ["late-tab: valid-user-data (advisory)"]);
    assert.match(before.output, /userData is not known during this preview/);

    const update = await up(strict);
    assert.notEqual(update.code, 0);
    assert.deepEqual(rows(update), ["late-tab: valid-user-data (mandatory)"]);
    assert.deepEqual(await sandbox.calls({ action: "RunInstances", stack: stack.name }), []);
  });

  scenario("takes levels and exemptions from its config file", async (sandbox) => {
    const { stack, preview } = await story(sandbox, "tab");
    const exempt = (entry) => ({ exempt: [{ resource: "t*", ...entry }] });
    const expired = await preview(
      withConfig(stack, {
        "valid-user-data": exempt({ reason: "being rewritten", until: "2020-01-31" }),
        "no-secrets-in-user-data": "mandatory",
      }),
    );
    assert.deepEqual(rows(expired), ["leak: no-secrets-in-user-data (mandatory)", "tab: valid-user-data (mandatory)"]);
    assert.match(expired.output, /exemption \("being rewritten"\) expired after 2020-01-31/);

    const refused = await preview(withConfig(stack, { "valid-user-data": exempt({ until: "2999-02-30" }) }));
    assert.notEqual(refused.code, 0);
    assert.match(refused.output, /reason is required/);
    assert.match(refused.output, /until.*date/);
  });

  scenario("is satisfied by the documented move of an inline disk, which then outlives its host", async (sandbox) => {
    const { stack, up } = await story(sandbox, "inline");
    const dataDisk = async () => {
      const { instanceId } = await stack.outputs();
      const { Reservations } = await sandbox.aws("ec2", "describe_instances", { InstanceIds: [instanceId] });
      const { Ebs } = Reservations[0].Instances[0].BlockDeviceMappings.find(
        ({ DeviceName }) => DeviceName === "/dev/sdf",
      );
      return { instanceId, volumeId: Ebs.VolumeId };
    };
    succeeded(await up());
    const before = await dataDisk();

    const BlockDeviceMappings = [{ DeviceName: "/dev/sdf", Ebs: { DeleteOnTermination: false } }];
    await sandbox.aws("ec2", "modify_instance_attribute", { InstanceId: before.instanceId, BlockDeviceMappings });
    const env = { VOLUME: before.volumeId };
    assert.deepEqual(rows(succeeded(await up({ policyPack, env }))), []);
    assert.deepEqual(await dataDisk(), before);
    const findings = await audit(stack, { showSecrets: false }, "--format", "json");
    assert.deepEqual(
      findings.filter(({ code }) => code !== "unchecked"),
      [],
    );

    succeeded(await up({ env: { ...env, USER_DATA: "#!/bin/sh\ntrue\n" } }));
    const after = await dataDisk();
    assert.notEqual(after.instanceId, before.instanceId);
    assert.equal(after.volumeId, before.volumeId);
  });

  scenario("passes Ec2Host with every rule mandatory, and so does audit", async (sandbox) => {
    const { stack, preview, up } = await story(sandbox, "component");
    const strict = withConfig(stack, { all: "mandatory" });
    assert.deepEqual(rows(succeeded(await preview(strict))), []);
    assert.deepEqual(rows(succeeded(await up(strict))), []);
    assert.deepEqual(await audit(stack, { showSecrets: false }, "--format", "json"), []);
  });
});
