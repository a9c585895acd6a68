import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { createServiceRole } from "../iam/role";
import { tagsFor } from "../tags";
import { type CreatedVolume, formerNames } from "./create";

export function createBackups(host: Host, volumes: readonly CreatedVolume[]): pulumi.Resource[] {
  const { name, parent } = host;
  const names = childNames(name);
  const scheduled = volumes.flatMap((volume) =>
    volume.planned.backups ? [{ ...volume, ...volume.planned.backups }] : [],
  );
  if (scheduled.length === 0) return [];
  const role = createServiceRole(host, names.backupRole, "dlm.amazonaws.com");
  const partition = role.arn.apply((arn) => arn.split(":")[1]);
  const policyArn = pulumi.interpolate`arn:${partition}:iam::aws:policy/service-role/AWSDataLifecycleManagerServiceRole`;
  const rights = new aws.iam.RolePolicyAttachment(names.backupRole, { role: role.name, policyArn }, { parent });
  return scheduled.map(
    ({ planned, record, backupTag, everyHours, keep }) =>
      new aws.dlm.LifecyclePolicy(
        names.backupPolicy(planned.slug),
        {
          description: `Snapshots of ${name} ${planned.slug}`.replace(/[^\w -]/g, "_"),
          executionRoleArn: role.arn,
          policyDetails: {
            resourceTypes: ["VOLUME"],
            targetTags: backupTag,
            schedules: [
              {
                name: "backups",
                createRule: { interval: everyHours, intervalUnit: "HOURS" },
                retainRule: { count: keep },
                copyTags: true,
              },
            ],
          },
          tags: tagsFor(host, "dlm"),
        },
        // It stays with the old volume until the new one exists.
        { parent, dependsOn: [rights, record], aliases: formerNames(planned, names.backupPolicy) },
      ),
  );
}
