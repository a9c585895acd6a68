import type * as pulumi from "@pulumi/pulumi";
import { type AgentVolume, logsProblems, type PreparedAgent, prepareAgent, secretsProblems } from "./agent";
import { derivedFrom, known, knownValues } from "./arguments/unknown";
import type { Values } from "./arguments/values";
import type { Checked } from "./prepare";
import type { CreatedVolume } from "./volumes/create";

export function agentProblems({ logs, secrets = {} }: Values): string[] {
  const files = knownValues(known(logs?.files) ?? {});
  return [
    ...logsProblems({ retentionDays: known(logs?.retentionDays), files }),
    ...secretsProblems(knownValues(secrets)),
  ];
}

export function prepareHostAgent({ host, surroundings }: Checked, roleName: pulumi.Output<string>): PreparedAgent {
  const { args, values } = host;
  const kmsKeyId = surroundings.logsKeyArn && derivedFrom(args.logs, surroundings.logsKeyArn);
  const secrets = Object.entries(values.secrets ?? {}).map(([name, value]) => [name, derivedFrom(args.secrets, value)]);
  return prepareAgent(host, { roleName, logs: { ...values.logs, kmsKeyId }, secrets: Object.fromEntries(secrets) });
}

export function agentVolume({ planned, id, sizeGiB }: CreatedVolume): AgentVolume {
  const { slug, deviceName, mountPath, fileSystem, volumeId, snapshotId, kept } = planned;
  const mayFormat = !volumeId && !snapshotId && !kept?.snapshotId;
  return { key: slug, volumeId: id, deviceName, sizeGiB, mountPath, fileSystem, mayFormat };
}
