import assert from "node:assert/strict";
import { split } from "shlex";
import { imageParameter } from "../../../components/arguments/image";
import { failed, leniency, scenario, succeeded } from "../../support/engine";
import { BAD_BOOT, credentialsOf, GOOD_BOOT } from "../boot/played-instance";
import { changed } from "../boot/simulated-host";
import { runCommands } from "./commands";
import { DATA, database, errorOf, failsEarly, failsLate, release } from "./harness";

describe("a hand-over that fails", () => {
  scenario("leaves the old instance untouched until step 1 has passed, with one failure running", async (sandbox) => {
    const host = await database(sandbox);
    const { instanceId: old } = await host.boot();
    await sandbox.faults.fail({ action: "RunInstances", stack: host.stack.name });
    assert.notEqual((await host.run("up", release(2), { args: ["--continue-on-error"] })).code, 0);
    for (const number of [3, 4]) {
      const error = errorOf(await host.up(release(number), failsEarly), "boot-failed", "replacement-failed");
      assert.match(error, new RegExp(`no such package[^]*aws logs tail[^]*${old} still serves, and was not touched`));
    }
    const states = await Promise.all([...host.played.keys()].map(host.stateOf));
    assert.deepEqual(states, ["running", "stopped", "running"]);
    assert.ok((await host.moves()).every((move) => /^pulumi (Run|Stop)Instances/.test(move)));
    await host.assertServes(old);
    assert.deepEqual(await host.stack.outputs(), host.first);

    succeeded(await host.up(release(5)));
    await host.assertConverged();
  });

  scenario("leaves the old instance untouched if the new one never reaches SSM", async (sandbox) => {
    const host = await database(sandbox, { bootTimeoutMinutes: 1 });
    const { instanceId: old, roleName } = await host.boot();
    assert.match(errorOf(await host.run("up", release(2)), "no-report"), new RegExp(`${old} still serves`));
    assert.deepEqual(await host.moves(), ["pulumi RunInstances"]);
    assert.doesNotMatch(JSON.stringify(await host.statements(roleName)), /StopInstances/);
  });

  scenario("for a right that is denied goes on once it is allowed, or without a hand-over", async (sandbox) => {
    const host = await database(sandbox);
    const { instanceId: old, roleName: RoleName } = await host.boot();
    const Statement = [{ Effect: "Deny", Action: "ec2:StartInstances", Resource: "*" }];
    const PolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement });
    const deny = () => sandbox.aws("iam", "put_role_policy", { RoleName, PolicyName: "deny", PolicyDocument });
    const refuses = async (_, { instance, prints }) => {
      await instance.rehearse();
      await prints("db-volume-access updated");
      assert.equal(await instance.rehearse(), false);
      await instance.say({ problems: [{ code: "hand-over-refused", message: "Set handOver: false." }] });
    };
    await deny();
    errorOf(await host.up(release(2), refuses), "hand-over-refused", "replacement-failed");
    await host.assertServes(old);
    await sandbox.aws("iam", "delete_role_policy", { RoleName, PolicyName: "deny" });
    succeeded(await host.up());
    assert.equal(await host.assertConverged(), [...host.played.keys()][1]);

    await deny();
    errorOf(await host.up(release(3), refuses), "hand-over-refused");
    const refused = await host.run("up", { handOver: false });
    assert.deepEqual(changed(refused), []);
    await runCommands(sandbox, errorOf(refused, "predecessor-has-volumes"));
    succeeded(await host.up());
    await host.assertConverged();
  });

  scenario(
    "late gives all back, keeps the target group, and tries again only when told or changed",
    async (sandbox) => {
      const host = await database(sandbox, { secrets: { key: "1" }, readyWhen: "true" });
      const [{ VpcId }] = (await sandbox.aws("ec2", "describe_subnets", { SubnetIds: [host.args.subnetId] })).Subnets;
      const group = { Name: host.stack.name, Protocol: "TCP", Port: 5432, VpcId };
      const [{ TargetGroupArn }] = (await sandbox.aws("elbv2", "create_target_group", group)).TargetGroups;
      host.spec.targetGroupArn = TargetGroupArn;
      const targets = async () =>
        (await sandbox.aws("elbv2", "describe_target_health", { TargetGroupArn })).TargetHealthDescriptions.map(
          ({ Target }) => Target.Id,
        );
      const { instanceId: old } = await host.boot();
      const ready = (readyAt) => host.played.get(old).say({ ...GOOD_BOOT, readyAt });
      await ready(1);

      const first = await host.up(release(2), async (say, agent) => {
        await failsLate(say, agent);
        assert.ok(await agent.prints("to be ready again"));
        await ready(Date.now() / 1000);
      });
      const error = errorOf(first, "boot-failed", "replacement-failed");
      assert.match(error, new RegExp(`${old} has all that it had.*its readyWhen has passed`));
      await host.assertServes(old);
      assert.deepEqual(await targets(), [old]);

      const before = await host.moves();
      assert.equal(errorOf(await host.run("up"), "boot-failed"), error);
      succeeded(await host.run("refresh"));
      errorOf(await host.run("up"), "boot-failed");
      assert.deepEqual(await host.moves(), before);

      await ready(undefined);
      errorOf(await host.up({}, failsLate, split(/pulumi up (--replace .*)/.exec(error)[1])), "boot-failed");
      errorOf(await host.up({ ingress: { db: { port: 5432, cidr: "10.0.0.0/8" } } }, failsLate), "boot-failed");
      await host.assertServes(old);
      assert.equal(host.played.size, 4);
      succeeded(await host.up({ secrets: { key: "2" } }));
      assert.deepEqual(await targets(), [await host.assertConverged()]);
    },
  );

  scenario("leaves the old instance its secret, rights and settings, and is undone with its image", async (sandbox) => {
    const policy = (Action) =>
      JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });
    const before = { secrets: { key: "1" }, role: { policies: { own: policy("ec2:DescribeVpcs") } } };
    // No other scenario uses this image, whose newer release would reach them all.
    const host = await database(sandbox, { ...before, image: "ubuntu-22.04", instanceType: "t4g.small" });
    const { instanceId: old } = await host.boot();
    const imageOf = async (id) =>
      (await sandbox.aws("ec2", "describe_instances", { InstanceIds: [id] })).Reservations[0].Instances[0].ImageId;
    const image = await imageOf(old);
    const newer = await sandbox.publishImage(imageParameter("ubuntu-22.04", "arm64"));

    const edit = { ...release(2), secrets: {}, role: { policies: { own: policy("ec2:DescribeSubnets") } } };
    const bad = failed(await host.up(edit, failsLate), "boot-failed");
    assert.match(bad.output, new RegExp(`image changes from ${image} to ${newer}`));
    const { name, settings } = host.played.get(old);
    const credentials = await credentialsOf(sandbox, old);
    const version = { SecretId: settings.secret.arn, VersionId: settings.secret.versionId };
    await sandbox.awsAs(credentials, "secretsmanager", "get_secret_value", version);
    await sandbox.awsAs(credentials, "ec2", "describe_vpcs");
    await sandbox.awsAs(credentials, "ssm", "get_document", { Name: name });

    succeeded(await host.up({ ...release(1), ...before }));
    assert.equal(await imageOf(await host.assertConverged()), image);
    assert.doesNotMatch(JSON.stringify(await host.statements(host.first.roleName)), /DescribeSubnets/);
  });

  for (const end of ["stop", "terminate"]) {
    scenario(
      `through a ${end} of the new instance gives commands, and converges with or without them`,
      async (sandbox) => {
        const host = await database(sandbox);
        const { instanceId: old } = await host.boot();
        const dies = (_, { takeOver, instanceId }) =>
          takeOver().then(() => sandbox.aws("ec2", `${end}_instances`, { InstanceIds: [instanceId] }));
        await runCommands(sandbox, errorOf(await host.up(release(2), dies), "replacement-failed"));
        await host.assertServes(old);

        errorOf(await host.up({}, dies), "replacement-failed");
        assert.match(succeeded(await host.run("preview")).output, /warning: .* does not serve.*aws ec2 attach-volume/s);
        errorOf(await host.up({}, failsLate), "boot-failed");
        await host.assertServes(old);
        succeeded(await host.up(release(3), undefined, leniency(sandbox)));
        await host.assertConverged();
      },
    );
  }

  scenario("never starts an instance that the user had stopped", async (sandbox) => {
    const host = await database(sandbox);
    const { instanceId: old } = await host.boot();
    await sandbox.aws("ec2", "stop_instances", { InstanceIds: [old] });
    for (const number of [2, 3]) {
      assert.match(errorOf(await host.up(release(number), failsLate), "boot-failed"), /was stopped before, and stays/);
      assert.equal(await host.stateOf(old), "stopped");
    }
  });

  scenario("without rollback never gives the volumes to the old software again", async (sandbox) => {
    const host = await database(sandbox);
    const { instanceId: old } = await host.boot();
    const keeps = (_, { takeOver, instance }) => takeOver().then(() => instance.say(BAD_BOOT));
    const error = errorOf(await host.up({ ...release(2), rollback: false }, keeps), "boot-failed");
    assert.match(error, /rollback is false.*If the old software may run/s);
    errorOf(await host.up({ ...release(3), rollback: true }, failsLate), "boot-failed");
    await host.assertServes([...host.played.keys()][1]);
    assert.equal(await host.stateOf(old), "stopped");
    succeeded(await host.up(release(4)));
    await host.assertConverged();
  });

  scenario("stays protected, and can be destroyed once it is not", async (sandbox) => {
    const host = await database(sandbox, { volumes: { data: { ...DATA, onDelete: "protect" } } });
    const { instanceId: old } = await host.boot();
    errorOf(await host.up(release(2), failsLate), "boot-failed");
    assert.deepEqual(
      changed(failed(await host.run("destroy", {}, { skipPreview: true }))).filter(
        (step) => / db-/.test(step) && !/guard/.test(step),
      ),
      [],
    );
    await host.assertServes(old);
    errorOf(await host.up({ volumes: { data: DATA } }, failsLate), "boot-failed");
    succeeded(await host.run("destroy", {}, { skipPreview: true }));
    assert.deepEqual(await host.instances(), []);
  });
});
