import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { HostContext } from "../context";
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
  type Report,
  settingsHash,
  type VolumeSettings,
} from "./protocol";
import { normalMountPath } from "./validate";
import { BootError, type Line, lastKnownOutputs, waitForHost } from "./wait";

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
    { name, type: "String", insecureValue: NO_REPORT, tags: host.tags },
    { parent: host.parent, ignoreChanges: ["insecureValue", "value"] },
  );
  const grants = args.volumes.map((volume) => grantDetach(host, prepared, instance, volume));

  // Unlike its name, the parameter's id is unknown in a preview that would create it. When nothing has changed,
  // this one read is also the verdict.
  const contact = pulumi.all([parameter.id, instance.id]).apply(async ([parameterName, instanceId]) => {
    // Resources that `--target` leaves out have no id.
    if (!parameterName || !instanceId) return undefined;
    const line = lineTo(host.parent, parameterName, instanceId);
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
  const document = new aws.ssm.Document(
    `${host.name}-agent`,
    {
      name,
      documentType: "Command",
      content: settings.apply((resolved) => documentContent(agentPayload(), resolved)),
      tags: host.tags,
    },
    { parent: host.parent, dependsOn: [parameter, ...grants, ...prepared.launchAfter] },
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
  const outputs = contact.apply((known) => {
    if (!known) return pulumi.output(pulumi.runtime.isDryRun() ? UNKNOWN : {});
    return args.waitForBoot && !pulumi.runtime.isDryRun()
      ? awaitOutputs(host, known, watched, document)
      : watched.apply((about) => outputsWithoutWaiting(known, about, args.waitForBoot));
  });
  return {
    resources: [parameter, document, ...grants],
    bootOutputs: args.waitForBoot ? pulumi.unsecret(outputs) : pulumi.output<Record<string, string>>({}),
  };
}

interface Contact {
  readonly line: Line;
  /** The report from before the document was changed. */
  readonly earlier: Report | undefined;
}

const UNKNOWN = pulumi.unknown as Record<string, string>;

function awaitOutputs(
  host: HostContext,
  { line, earlier }: Contact,
  watched: pulumi.Output<WatchedHost>,
  document: aws.ssm.Document,
): pulumi.Output<Record<string, string>> {
  return pulumi.all([watched, document.content]).apply(async ([about, content]) => {
    if (!content) return {};
    try {
      return await waitForHost(line, about, settingsHash(content), earlier);
    } catch (error) {
      throw error instanceof BootError ? new pulumi.ResourceError(error.message, host.parent, true) : error;
    }
  });
}

function outputsWithoutWaiting(
  { line, earlier }: Contact,
  about: WatchedHost,
  wanted: boolean,
): Record<string, string> {
  return lastKnownOutputs(line, about, earlier) ?? (wanted ? UNKNOWN : {});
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
