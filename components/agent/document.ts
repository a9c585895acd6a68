import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { CheckedHost } from "../arguments/check";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { refuse, unfinished } from "../refusal";
import { ifKnown, knownValue, type Maybe } from "../sdk/unknown";
import { tagsFor } from "../tags";
import type { CreatedVolume } from "../volumes/create";
import { isBlank } from "../volumes/wanted";
import { agentPayload } from "./bundle";
import type { PreparedAgent } from "./prepare";
import {
  documentContent,
  type HandOverSettings,
  NO_REPORT,
  patienceSeconds,
  settingsHash,
  type VolumeSettings,
} from "./protocol";

/** SSM allows 1,000 versions and the provider deletes none. The rest are for upgrades, which change no setting. */
const LAST_VERSION = "900";

/**
 * The agent writes this parameter, so its value is ignored. With `insecureValue`, the provider would plan an update in
 * every run once a tag has changed. One from format 1 keeps that: any other would make the provider write a stale report.
 */
export function createReport(host: Host, name: pulumi.Output<string>, keepsOld: boolean): aws.ssm.Parameter {
  return new aws.ssm.Parameter(
    childNames(host.name).report,
    // An update that was interrupted may have left the parameter behind.
    { name, type: "String", value: NO_REPORT, overwrite: true, tags: tagsFor(host, "ssm") },
    { parent: host.parent, deleteBeforeReplace: !keepsOld, ignoreChanges: ["value", "insecureValue", "version"] },
  );
}

export function contentFor(
  { values, userData }: CheckedHost,
  agent: PreparedAgent,
  instance: aws.ec2.Instance,
  volumes: readonly CreatedVolume[],
  attempt: Maybe<number>,
  handOver: pulumi.Input<HandOverSettings> | undefined,
): pulumi.Output<string> {
  const settings = pulumi.output({
    attempt,
    instanceType: instance.instanceType,
    patienceSeconds: patienceSeconds(values.bootTimeoutMinutes),
    rootSizeGiB: instance.rootBlockDevice.apply((root) => root?.volumeSize ?? 0),
    volumes: volumes.toSorted((a, b) => (a.planned.slug < b.planned.slug ? -1 : 1)).map(volumeSettings),
    ...agent.settings,
    readyWhen: values.readyWhen,
    beforeVolumes: ifKnown(userData, ({ beforeVolumes }) => beforeVolumes),
    handOver,
  });
  return settings.apply((known) => documentContent(agentPayload(), known));
}

function volumeSettings({ planned, id, sizeGiB }: CreatedVolume): pulumi.Output<VolumeSettings> {
  const { slug: key, deviceName, mountPath = null, fileSystem = null, kept } = planned;
  const mayFormat = isBlank(planned) && !kept?.live?.snapshotId;
  return pulumi
    .all([id, sizeGiB])
    .apply(([volumeId, sizeGiB]) => ({ key, volumeId, deviceName, sizeGiB, mountPath, fileSystem, mayFormat }));
}

export interface DocumentArgs {
  readonly name: pulumi.Output<string>;
  readonly content: pulumi.Output<string>;
  readonly dependsOn: pulumi.Resource[];
  /** Whether the document exists, and may get other settings. */
  readonly mayChange: boolean;
  /**
   * Whether a predecessor needs its own until it is terminated. Otherwise the old one goes first: when a delete-first
   * replacement fails and is undone, the name stays, and deleting last would delete the new one.
   */
  readonly keepsOld: boolean;
}

export async function createDocument(
  host: Host,
  { name, content, dependsOn, mayChange, keepsOld }: DocumentArgs,
): Promise<aws.ssm.Document> {
  const isFull = mayChange && (await hasVersion(host, name, LAST_VERSION));
  return new aws.ssm.Document(
    childNames(host.name).document,
    // It is no secret, but a diff would otherwise print the whole agent.
    { name, documentType: "Command", content: pulumi.secret(content), tags: tagsFor(host, "ssm") },
    {
      parent: host.parent,
      deleteBeforeReplace: isFull || !keepsOld,
      dependsOn,
      replaceOnChanges: isFull ? ["content"] : [],
    },
  );
}

async function hasVersion(
  { parent }: Host,
  documentName: pulumi.Output<string>,
  documentVersion: string,
): Promise<boolean> {
  const name = await knownValue(documentName);
  return Boolean(name && (await aws.ssm.getDocument({ name, documentVersion }, { parent }).catch(() => undefined)));
}

/** The hash of the settings that the host can now see. There is none if the engine skipped or failed the document. */
export async function publishedHash(
  host: Host,
  wanted: string | undefined,
  document: aws.ssm.Document,
): Promise<string | undefined> {
  const [id, stored] = await Promise.all([knownValue(document.id), knownValue(document.content)]);
  const hash = id && stored ? settingsHash(stored) : undefined;
  if (hash && wanted && hash !== wanted) refuse(host, unfinished("The host still has its old settings"));
  return hash;
}
