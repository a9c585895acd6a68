import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { readVolume } from "../lookups/volumes";
import { type CreatedVolume, formerNames } from "./create";

/** Pulumi lets go of a retained volume as it is, and it would go on looking like the one that is in use. */
export async function renameReplacedVolumes(host: Host, volumes: readonly CreatedVolume[]): Promise<pulumi.Resource[]> {
  const { replacedVolumeTag } = childNames(host.name);
  const tags = volumes.map(async ({ planned, record }) => {
    const isInUse = volumes.some((other) => other.planned.volumeId === planned.replaces);
    const old = planned.replaces && !isInUse ? await readVolume(host, planned.replaces) : undefined;
    if (!old) return [];
    return new aws.ec2.Tag(
      replacedVolumeTag(planned.slug),
      { resourceId: old.id, key: "Name", value: `${host.name}-${planned.slug} (replaced)` },
      {
        parent: host.parent,
        dependsOn: record,
        aliases: formerNames(planned, replacedVolumeTag),
        // The volume is the user's now, to name as they like.
        ignoreChanges: ["value"],
        retainOnDelete: true,
        protect: false,
      },
    );
  });
  return (await Promise.all(tags)).flat();
}
