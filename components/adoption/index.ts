import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { known } from "../arguments/unknown";
import { describeInstance, readVolume, toLiveInstance } from "../live";
import type { Checked } from "../prepare";
import type { Records } from "../records";
import { refuse, refuseIfAny } from "../refusal";
import { sharedLookup } from "../shared-lookup";
import type { Current, RecordedVolume } from "../volumes/plan";
import { type AttachedVolume, entryFor } from "./differences";
import { preflight } from "./preflight";

export interface Adoption {
  /** The machine's volumes, as if the host had always had them. */
  readonly current: Current;
  /** By slug, the volumes to import. */
  readonly volumeIds: ReadonlyMap<string, string>;
  readonly aliases: (string | pulumi.Alias)[];
}

/** Refuses unless taking over the instance would change nothing on it. */
export async function planAdoption(checked: Checked, id: string, records: Records): Promise<Adoption> {
  const { host, surroundings, userData } = checked;
  const { name, parent, values } = host;
  if (records.instance && records.instance.id !== id) {
    refuse(host, `adoptInstanceId would discard ${records.instance.id}, which this host already has. Remove it.`);
  }
  const [described, { tags: defaultTags = {} }] = await Promise.all([
    describeInstance(parent, id, { getUserData: true }),
    sharedLookup(parent, "default tags", () => aws.getDefaultTags({}, { parent })),
  ]);
  if (!described) refuse(host, "adoptInstanceId names no instance in this region. Correct it.");
  if (!described.id) refuse(host, "adoptInstanceId needs a provider whose settings are known. Deploy those first.");
  const instance = toLiveInstance(described);
  const found = await Promise.all(
    instance.attachments.map(async (attachment) => ({
      ...attachment,
      live: await readVolume(parent, attachment.volumeId),
    })),
  );
  const disks = found.filter((disk): disk is AttachedVolume => disk.live !== undefined);
  refuseIfAny(
    host,
    preflight({ name, values, ...surroundings }, userData, { instance: described, disks, defaultTags }),
  );

  const volumes = disks.flatMap((disk): RecordedVolume[] => {
    const entry = entryFor(disk, surroundings.volumes);
    return entry
      ? [{ ...entry, kmsKey: known(entry.kmsKey), id: disk.volumeId, device: disk.device, live: disk.live }]
      : [];
  });
  const renamed = records.volumes.filter(({ slug }) => !volumes.some((volume) => volume.slug === slug));
  refuseIfAny(
    host,
    renamed.map(({ key, id }) => `${id} was adopted under the key ${key}, which is gone. Put the key back.`),
  );
  return {
    current: { instance, volumes, hasAgent: false },
    volumeIds: new Map(volumes.map(({ slug, id }) => [slug, id])),
    aliases: aliasesOf(values.adoptResourceName, host.grandparent),
  };
}

/** A bare name is that of a resource beside the host. */
function aliasesOf(name: string | undefined, parent: pulumi.Resource | undefined): Adoption["aliases"] {
  if (!name) return [];
  return [name.startsWith("urn:") ? name : { name, parent: parent ?? pulumi.rootStackResource }];
}
