import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { CheckedHost } from "../arguments/check";
import { handOverSettings } from "../hand-over/rights";
import { known, knownValue, type Maybe, UNKNOWN } from "../sdk/unknown";
import { contentFor, createDocument, createReport, publishedHash } from "./document";
import type { WatchedHost } from "./explain";
import { monitorOf, readReport } from "./monitor";
import type { PreparedAgent } from "./prepare";
import { documentPrefix, nextAttempt, type Report, settingsHash } from "./protocol";
import { grantVolumeAccess, type VolumeAccess } from "./volume-access";
import { lastKnownOutputs, waitForHost } from "./wait";

export interface ConnectArgs extends VolumeAccess {
  /** Whether the update needs the host's verdict. */
  readonly waits: boolean;
  /** Whether the instance has yet to show that it can take another's place. */
  readonly isPending: boolean;
  /** Whether an earlier instance still needs its document and its report. */
  readonly keepsOld: boolean;
  /** An instance that is not on record must not take over, as no later update would know who has the volumes. */
  readonly record: pulumi.Resource;
}

export interface ConnectedAgent {
  /** Those that have been registered so far. */
  resources(): pulumi.Resource[];
  /** The outputs of a good boot, if there is word of one. A run that waits has them once the settings are applied. */
  readonly outputs: Promise<Record<string, string> | undefined>;
}

/** Gives one instance its agent and settings, and listens for its answer. */
export async function connectAgent(
  host: CheckedHost,
  agent: PreparedAgent,
  args: ConnectArgs,
): Promise<ConnectedAgent> {
  const { instance, volumes, handOver, keepsOld } = args;
  const name = pulumi.interpolate`${agent.roleName.apply(documentPrefix)}${instance.id}`;
  const parameter = createReport(host, name, keepsOld);
  let access: pulumi.Resource[] | undefined;
  const grant = (): void => {
    access ??= grantVolumeAccess(host, agent, args);
  };
  // The rights are the signal to stop the old instance, which must not happen after the update has given up.
  if (!handOver || !args.isPending || host.operation !== "update") grant();

  // Unlike its name, the parameter's id is unknown in a preview that would create it.
  const [documentName, watched] = await Promise.all([knownValue(parameter.id), watchedHost(host, agent, instance)]);
  const monitor = documentName && watched ? monitorOf(host, documentName, watched.instanceId) : undefined;
  // When nothing has changed, this one read is also the verdict.
  const earlier = documentName ? await readReport(host, documentName) : undefined;

  const orders = handOver && agent.scope.apply((scope) => handOverSettings(scope, handOver));
  const content = contentFor(host, agent, instance, volumes, attemptFor(earlier, args), orders);
  const wanted = await knownValue(content.apply(settingsHash));
  const document = await createDocument(host, {
    name,
    content,
    dependsOn: [args.record, parameter, ...(access ?? []), ...agent.launchAfter],
    keepsOld,
    mayChange: args.isKnownInstance && (!wanted || wanted !== earlier?.settings),
  });

  async function listen(): Promise<Record<string, string> | undefined> {
    if (!monitor || !watched) return undefined;
    const hash = host.operation === "update" ? await publishedHash(host, wanted, document) : undefined;
    return hash && args.waits
      ? waitForHost(monitor, watched, hash, earlier, grant)
      : lastKnownOutputs(monitor, watched, earlier);
  }
  return { resources: () => [parameter, document, ...(access ?? [])], outputs: listen() };
}

/** An idle agent never looks at its report. If that is lost, only settings that it has not seen get another. */
function attemptFor(earlier: Report | undefined, { isKnownInstance, waits }: ConnectArgs): Maybe<number> {
  if (earlier || !isKnownInstance || !waits) return nextAttempt(earlier);
  return pulumi.runtime.isDryRun() ? UNKNOWN : Math.floor(Date.now() / 1000);
}

async function watchedHost(
  host: CheckedHost,
  agent: PreparedAgent,
  instance: aws.ec2.Instance,
): Promise<WatchedHost | undefined> {
  const { id, urn, instanceType } = instance;
  const [instanceId, instanceUrn = "", type = "", region = "", logGroupName = ""] = await Promise.all(
    [id, urn, instanceType, agent.scope.region, agent.logGroupName].map(knownValue),
  );
  const [partLabels = {}, { bootTimeoutMinutes }] = [known(host.userData)?.labels, host.values];
  return instanceId
    ? { instanceId, instanceUrn, instanceType: type, region, logGroupName, partLabels, bootTimeoutMinutes }
    : undefined;
}
