import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { derivedFrom, resolved, UNKNOWN } from "../arguments/unknown";
import type { HostContext } from "../context";
import { refuse } from "../refusal";
import { unfinished } from "../unfinished";
import type { AgentVolume, ConnectArgs } from "./args";
import { agentPayload } from "./bundle";
import type { WatchedHost } from "./explain";
import { lineTo } from "./line";
import { detachStatements, policyDocument } from "./policy";
import type { PreparedAgent } from "./prepare";
import {
  channelPrefix,
  documentContent,
  NO_REPORT,
  nextAttempt,
  patienceSeconds,
  settingsHash,
  type VolumeSettings,
} from "./protocol";
import { normalMountPath } from "./validate";
import { lastKnownOutputs, waitForHost } from "./wait";

export interface ConnectedAgent {
  readonly resources: pulumi.Resource[];
  /** Resolves once the host has booted well and applied these settings. Empty without `waitForBoot`. */
  readonly bootOutputs: pulumi.Output<Record<string, string>>;
}

/** Gives one instance its agent and settings, and listens for its answer. */
export function connectAgent(host: HostContext, prepared: PreparedAgent, args: ConnectArgs): ConnectedAgent {
  const { instance } = args;
  const name = pulumi.interpolate`${prepared.roleName.apply(channelPrefix)}${instance.id}`;
  const parameter = new aws.ssm.Parameter(
    `${host.name}-report`,
    // An update that was interrupted may have left the parameter behind.
    { name, type: "String", insecureValue: NO_REPORT, overwrite: true, tags: host.tags },
    { parent: host.parent, ...DELETE_FIRST, ignoreChanges: ["insecureValue", "value"] },
  );
  const grants = args.volumes.map((volume) => grantDetach(host, prepared, instance, volume));

  // Unlike its name, the parameter's id is unknown in a preview that would create it. When nothing has changed,
  // this one read is also the verdict.
  const contact = pulumi.all([parameter.id, instance.id]).apply(async ([parameterName, instanceId]) => {
    // Resources that `--target` leaves out have no id.
    if (!parameterName || !instanceId) return undefined;
    const line = lineTo(host, parameterName, instanceId);
    return { line, earlier: await line.read().catch(() => undefined) };
  });

  const settings = pulumi.output({
    attempt: contact.apply((known) => nextAttempt(known?.earlier)),
    instanceType: instance.instanceType,
    patienceSeconds: patienceSeconds(args.bootTimeoutMinutes),
    rootSizeGiB: instance.rootBlockDevice.apply((root) => root?.volumeSize ?? 0),
    volumes: [...args.volumes].sort((a, b) => (a.key < b.key ? -1 : 1)).map(volumeSettings),
    ...prepared.settings,
  });
  const content = settings.apply((known) => documentContent(agentPayload(), known));
  const document = new aws.ssm.Document(
    `${host.name}-agent`,
    { name, documentType: "Command", content, tags: host.tags },
    { parent: host.parent, ...DELETE_FIRST, dependsOn: [parameter, ...grants, ...prepared.launchAfter] },
  );

  const watched: pulumi.Output<WatchedHost> = pulumi.output({
    instanceId: instance.id,
    instanceUrn: instance.urn,
    instanceType: instance.instanceType,
    region: prepared.place.region,
    logGroupName: prepared.logGroupName,
    partLabels: args.partLabels,
    bootTimeoutMinutes: args.bootTimeoutMinutes,
  });
  const hash = pulumi.runtime.isDryRun() ? undefined : publishedHash(host, content, document);
  const outputs = contact.apply((known) =>
    pulumi.all([watched, hash]).apply(async ([about, hash]) => {
      if (known && hash && args.waitForBoot) return waitForHost(known.line, about, hash, known.earlier);
      const last = known && lastKnownOutputs(known.line, about, known.earlier);
      return last ?? (pulumi.runtime.isDryRun() ? UNKNOWN : {});
    }),
  );
  const answer = resolved(outputs).then((all) => (args.waitForBoot ? all : {}));
  return {
    resources: [parameter, document, ...grants],
    // If they depended on the parameter, deleting it would take their users along before the new host has booted.
    bootOutputs: pulumi.unsecret(derivedFrom<Record<string, string>>(instance.id, answer)),
  };
}

/**
 * When a replacement that failed is taken back, the name stays, and deleting last would delete the new one.
 * A predecessor that is still running does without: it keeps its last settings.
 */
const DELETE_FIRST = { deleteBeforeReplace: true };

/** The hash of the settings that the host can now see. There is none if `--target` left the document out. */
function publishedHash(host: HostContext, wanted: pulumi.Output<string>, document: aws.ssm.Document) {
  return pulumi.all([wanted, document.content]).apply(([content, stored]) => {
    const hash = stored ? settingsHash(stored) : undefined;
    if (hash && hash !== settingsHash(content)) refuse(host, unfinished("The host still has its old settings"));
    return hash;
  });
}

function volumeSettings(volume: AgentVolume): pulumi.Output<VolumeSettings> {
  return pulumi.output(volume).apply(({ key, volumeId, deviceName, sizeGiB, mountPath, fileSystem, mayFormat }) => ({
    key,
    volumeId,
    deviceName,
    sizeGiB,
    mountPath: mountPath === undefined ? null : normalMountPath(mountPath),
    fileSystem: fileSystem ?? null,
    mayFormat,
  }));
}

/**
 * Pulumi deletes a removed or replaced resource at the end of the update, so this grant is still there when the
 * agent finds its volume gone from the settings.
 */
function grantDetach(host: HostContext, prepared: PreparedAgent, instance: aws.ec2.Instance, volume: AgentVolume) {
  return new aws.iam.RolePolicy(
    `${host.name}-${volume.key}-detach`,
    {
      role: prepared.roleName,
      namePrefix: "ec2-host-detach-",
      policy: pulumi
        .all([prepared.place, volume.volumeId, instance.id])
        .apply(([place, volumeId, instanceId]) => policyDocument(detachStatements(place, volumeId, instanceId))),
    },
    { parent: host.parent, replaceOnChanges: ["policy"] },
  );
}
