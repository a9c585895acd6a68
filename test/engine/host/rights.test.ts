import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scenario, succeeded } from "../../support/engine";
import { everyOption, thingsForEveryOption } from "../../support/every-option";
import { hostStack, script } from "./harness";

/** IAM's prefix, where a service signs its calls under another name. */
const PREFIXES = { monitoring: "cloudwatch", cloudcontrolapi: "cloudformation" };

/** In the manual's table, an action with no prefix has that of the one before it. */
function documentedRights() {
  const page = readFileSync(join(__dirname, "../../../docs/security.md"), "utf8");
  const rows = page.split("## Rights that deploying needs")[1].split("\n## ")[0].split("\n");
  let prefix = "";
  return rows
    .flatMap((row) => Array.from((row.split("|")[2] ?? "").matchAll(/`(?:(\w+):)?([A-Z*][\w*]*)`/g)))
    .map(([, own, action]) => {
      prefix = own ?? prefix;
      return new RegExp(`^${prefix}:${action.replaceAll("*", ".*")}$`);
    });
}

describe("rights", () => {
  scenario(
    "the manual lists every call of a host's life, in which each tag goes wherever it is allowed",
    async (sandbox) => {
      const { aws } = sandbox;
      const host = await hostStack(sandbox, { agent: undefined });
      const { db, web } = everyOption(await thingsForEveryOption(sandbox, host));
      const tags = { team: "R&D", "cost centre": "7", plain: "yes" };
      const alias = `alias/${host.vpcId}`;
      await aws("kms", "create_alias", { AliasName: alias, TargetKeyId: db.logs.kmsKeyId });
      host.spec = { others: { web } };
      await host.up({
        ...db,
        tags,
        logs: { ...db.logs, kmsKeyId: alias },
        role: { ...db.role, permissionsBoundary: undefined },
      });

      const keys = (list) =>
        list
          .map(({ Key }) => Key)
          .filter((key) => key in tags)
          .sort();
      const { Tags: roleTags } = await aws("iam", "list_role_tags", { RoleName: host.outputs.roleName });
      assert.deepEqual(
        [keys((await host.instance()).Tags), keys(roleTags)],
        [
          ["cost centre", "plain", "team"],
          ["cost centre", "plain"],
        ],
      );

      const { resources } = (await host.stack.export()).deployment;
      const group = { logGroupName: resources.find(({ urn }) => urn.endsWith("::db-logs")).id, logStreamName: "any" };
      const role = {
        RoleArn: resources.find(({ urn }) => urn.endsWith("::db-role")).outputs.arn,
        RoleSessionName: host.outputs.instanceId,
      };
      const { Credentials } = await aws("sts", "assume_role", role);
      await sandbox.awsAs(Credentials, "logs", "create_log_stream", group);
      await sandbox.awsAs(Credentials, "logs", "put_log_events", {
        ...group,
        logEvents: [{ timestamp: Date.now(), message: "encrypted" }],
      });

      const data = { ...db.volumes.data, sizeGiB: 20, onDelete: "delete", backups: { everyHours: 12, keep: 2 } };
      host.spec = { others: { web: { ...web, instanceProfile: undefined, createRole: undefined } } };
      await host.up({
        ...{
          tags: { other: "1" },
          secrets: { token: "new" },
          logs: { retentionDays: 0 },
          role: db.role,
          ipv6: undefined,
        },
        ...{
          instanceType: "t3.large",
          sourceDestCheck: true,
          cpuCredits: "standard",
          detailedMonitoring: false,
          metadata: {},
        },
        ...{ terminationProtection: false, securityGroupIds: [], rootVolume: { ...db.rootVolume, sizeGiB: 30 } },
        ...{ volumes: { ...db.volumes, data }, ingress: { renamed: db.ingress.web } },
      });
      await host.up({ userData: [script("true")], role: {}, logs: db.logs });
      succeeded(await host.run("refresh"));
      succeeded(await host.run("destroy", {}, { skipPreview: true }));

      const calls = await sandbox.calls({ stack: host.stack.name });
      const made = [...new Set(calls.map(({ service, action }) => `${PREFIXES[service] ?? service}:${action}`))].sort();
      const rights = documentedRights();
      assert.ok(made.length > 100, made.join());
      assert.deepEqual(
        made.filter((action) => !rights.some((right) => right.test(action))),
        [],
      );
    },
  );
});
