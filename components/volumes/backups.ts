import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { ifKnown, type Maybe } from "../arguments/unknown";
import type { Host } from "../host";
import { createServiceRole } from "../role";
import type { WantedVolume } from "./wanted";

/** Data Lifecycle Manager picks volumes by tag, so this one is unique to a host's volume. */
export function backupTag(hostId: Maybe<string>, { slug }: WantedVolume): Record<string, Maybe<string>> {
  return { "ec2-host:backups": ifKnown(hostId, (id) => `${id}/${slug}`) };
}

export function createBackups(host: Host, hostId: Maybe<string>, volumes: readonly WantedVolume[]): pulumi.Resource[] {
  const { name, parent, tags } = host;
  const scheduled = volumes.flatMap((volume) => (volume.backups ? [{ volume, ...volume.backups }] : []));
  if (scheduled.length === 0) return [];
  const role = createServiceRole(host, "backups", "dlm.amazonaws.com");
  const partition = role.arn.apply((arn) => arn.split(":")[1]);
  const policyArn = pulumi.interpolate`arn:${partition}:iam::aws:policy/service-role/AWSDataLifecycleManagerServiceRole`;
  const rights = new aws.iam.RolePolicyAttachment(`${name}-backups`, { role: role.name, policyArn }, { parent });
  return scheduled.map(
    ({ volume, everyHours, keep }) =>
      new aws.dlm.LifecyclePolicy(
        `${name}-backups-${volume.slug}`,
        {
          description: `Snapshots of ${name} ${volume.slug}`.replace(/[^\w -]/g, "_"),
          executionRoleArn: role.arn,
          policyDetails: {
            resourceTypes: ["VOLUME"],
            targetTags: backupTag(hostId, volume),
            schedules: [
              {
                name: "backups",
                createRule: { interval: everyHours, intervalUnit: "HOURS" },
                retainRule: { count: keep },
                copyTags: true,
              },
            ],
          },
          tags,
        },
        { parent, dependsOn: rights },
      ),
  );
}
