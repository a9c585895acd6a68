import { randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { Values } from "../arguments/values";
import { ifKnown, type Maybe, UNKNOWN } from "../sdk/unknown";
import { mergeTags, type Tags } from "../tags";
import type { PlannedVolume } from "./plan";
import type { WantedVolume } from "./wanted";

const BACKUPS = "ec2-host:backups";

export function volumeTags(name: string, { tags }: Pick<Values, "tags">, volume: WantedVolume): Tags {
  return mergeTags(tags, { Name: `${name}-${volume.slug}` }, volume.tags);
}

/** Data Lifecycle Manager picks volumes by tag, and a retained volume keeps its tags. So no two ever share this one. */
export function backupTag(hostId: Maybe<string>, { kept, slug }: PlannedVolume): Record<string, Maybe<string>> {
  const value = ifKnown(hostId, (id) => {
    if (!kept?.live) return pulumi.runtime.isDryRun() ? UNKNOWN : `${id}/${randomUUID()}`;
    const present = kept.live.tags[BACKUPS];
    // In format 1 it was the key, which a restored volume shares with the one that it replaced.
    const mayBeShared = present === `${id}/${slug}` && kept.live.snapshotId;
    return present && !mayBeShared ? present : `${id}/${kept.id}`;
  });
  return { [BACKUPS]: value };
}
