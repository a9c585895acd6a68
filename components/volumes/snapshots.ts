import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { snapshotLine } from "../agent/explain";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { knownValue } from "../sdk/unknown";
import { tagsFor } from "../tags";
import { type CreatedVolume, formerNames } from "./create";

/** The volumes that ask for a snapshot, and have data from an earlier instance. */
export function dueSnapshots(volumes: readonly CreatedVolume[]): string[] {
  return volumes.flatMap(({ planned }) => (planned.snapshotBeforeReplace && planned.kept?.id) || []);
}

/**
 * `snapshotBeforeReplace` for an instance that was deleted first. In a hand-over the agent takes them. Each stays in
 * the program until the next replacement, so that an update leaves no diff for the next.
 */
export function takeSnapshots(
  host: Host,
  volumes: readonly CreatedVolume[],
  instance: aws.ec2.Instance,
  ids: readonly string[],
): aws.ebs.Snapshot[] {
  const { snapshot } = childNames(host.name);
  return volumes
    .filter(({ planned }) => ids.includes(planned.kept?.id ?? ""))
    .map(
      ({ planned, id }) =>
        new aws.ebs.Snapshot(
          snapshot(planned.slug),
          {
            volumeId: id,
            description: pulumi.interpolate`Before ${instance.id} took over`,
            tags: tagsFor(host, "ec2"),
          },
          {
            parent: host.parent,
            aliases: formerNames(planned, snapshot),
            retainOnDelete: true,
            protect: false,
            // The provider waits until it is complete, and would give up after ten minutes.
            customTimeouts: { create: "12h" },
          },
        ),
    );
}

/** Names each snapshot in the update's output, once it is complete. */
export async function announceSnapshots({ parent }: Host, snapshots: readonly aws.ebs.Snapshot[]): Promise<void> {
  for (const snapshot of snapshots) {
    const [volumeId, id] = await Promise.all([knownValue(snapshot.volumeId), knownValue(snapshot.id)]);
    if (volumeId && id) void pulumi.log.info(snapshotLine(volumeId, id), parent);
  }
}
