import * as aws from "@pulumi/aws";
import type { CheckedHost } from "../arguments/check";
import { attachmentsOf, describeInstance, findInstances } from "../lookups/instances";
import { lookUp, shared } from "../lookups/lookup";
import { readVolume } from "../lookups/volumes";
import type { Records } from "../records/format";
import { refusal, refuse, refuseIfAny } from "../refusal";
import { known } from "../sdk/unknown";
import type { RecordedVolume } from "../volumes/match";
import type { CurrentVolumes } from "../volumes/plan";
import { type AttachedVolume, type Existing, entryFor } from "./differences";
import { preflight } from "./preflight";

/** Refuses unless taking over the instance would change nothing. Gives its volumes as if the host had always had them. */
export async function planAdoption(host: CheckedHost, id: string, records: Records): Promise<CurrentVolumes> {
  const { lookups } = host;
  if (records.instance && records.instance.id !== id) {
    refuse(
      host,
      refusal(
        "cannot-adopt",
        `adoptInstanceId would discard ${records.instance.id}, which this host already has. Remove it.`,
      ),
    );
  }
  const existing = await readExisting(host, id);
  refuseIfAny(host, preflight({ ...host, ...lookups, userData: known(host.userData)?.bytes }, existing));

  const volumes = existing.volumes.flatMap(({ volumeId, device, live }): RecordedVolume[] => {
    const entry = entryFor({ volumeId, device }, lookups.volumes);
    if (!entry) return [];
    const { key, slug, onDelete, kmsKey } = entry;
    return [{ id: volumeId, key, slug, device, onDelete, kmsKey: known(kmsKey), mountPath: null, live }];
  });
  const renamed = records.volumes.filter(({ slug }) => !volumes.some((volume) => volume.slug === slug));
  refuseIfAny(
    host,
    renamed.map(({ key, id }) =>
      refusal("adoption-differs", `${id} was adopted under the key ${key}, which is gone. Put the key back.`),
    ),
  );
  return {
    instance: { state: existing.instance.instanceState, attachments: existing.volumes },
    volumes,
    hasAgent: false,
  };
}

async function readExisting(host: CheckedHost, id: string): Promise<Existing> {
  const [instance, { tags: defaultTags = {} }] = await Promise.all([
    describeInstance(host, id),
    lookUp(
      host,
      "the provider's default tags",
      shared(host, "default tags", () => aws.getDefaultTags({}, { parent: host.parent })),
    ),
  ]);
  if (!instance) refuse(host, refusal("not-found", "adoptInstanceId names no instance in this region. Correct it."));
  if (!instance.id) {
    refuse(
      host,
      refusal("not-known-in-preview", "adoptInstanceId needs a provider whose settings are known. Deploy those first."),
    );
  }
  const [spot, found] = await Promise.all([
    findInstances(host, { "instance-id": [id], "instance-lifecycle": ["spot"] }),
    Promise.all(
      attachmentsOf(instance).map(async (each) => ({ ...each, live: await readVolume(host, each.volumeId) })),
    ),
  ]);
  const volumes = found.filter((disk): disk is AttachedVolume => disk.live !== undefined);
  return { instance, volumes, isSpot: spot.length > 0, defaultTags };
}
