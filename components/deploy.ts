import * as pulumi from "@pulumi/pulumi";
import { createElasticIp } from "./address";
import { connectAgent } from "./agent";
import { agentVolume, prepareHostAgent } from "./agent-wiring";
import { createRecoveryAlarm } from "./alarm";
import { derivedFrom, ifKnown, resolved } from "./arguments/unknown";
import { createDestroyGuard } from "./destroy-guard";
import { createFirewall } from "./firewall";
import type { Host } from "./host";
import { createInstance } from "./instance";
import { recordLaunch } from "./launched";
import { checkArguments, planChange } from "./prepare";
import { createIdentity } from "./records";
import { createHostRole } from "./role";
import { attachVolumes, waitForRelease } from "./volumes/attach";
import { createBackups } from "./volumes/backups";
import { confirmAttachments, confirmVolumes } from "./volumes/confirm";
import { createVolumes } from "./volumes/create";

/** What exists before the instance does. Nothing that the boot needs has to wait for the boot to use these. */
export interface BeforeLaunch {
  readonly volumeIds: Record<string, pulumi.Output<string>>;
  readonly logGroupName?: pulumi.Output<string>;
  readonly roleName?: pulumi.Input<string>;
  readonly securityGroupId?: pulumi.Output<string>;
  readonly afterBoot: Promise<AfterBoot>;
}

export interface AfterBoot {
  readonly instanceId: pulumi.Output<string>;
  readonly amiId: pulumi.Output<string>;
  readonly privateIp: pulumi.Output<string>;
  readonly publicIp: pulumi.Output<string>;
  readonly bootOutputs: pulumi.Output<Record<string, string>>;
}

const BOOT_TIMEOUT_MINUTES = 15;

export async function deployHost(given: Omit<Host, "tags" | "values">): Promise<BeforeLaunch> {
  const checked = await checkArguments(given);
  const { host, surroundings } = checked;
  const { args, values } = host;
  const identity = await createIdentity(host);
  const prepared = await planChange(checked, identity);

  const firewall = createFirewall(host, surroundings.vpcId);
  const access = createHostRole(host);
  const roleName =
    access?.role.name ?? (surroundings.existingRole && derivedFrom(args.instanceProfile, surroundings.existingRole));
  const agent = prepared.launch.agent && roleName ? prepareHostAgent(prepared, roleName) : undefined;
  const volumes = createVolumes(host, identity, prepared);
  const backups = createBackups(host, identity.id, prepared.plan.volumes);
  await confirmVolumes(host, volumes);
  const instance = createInstance(host, prepared, {
    group: firewall.group,
    profile: access?.profile,
    launchAfter: [
      ...firewall.rules,
      ...(access?.policies ?? []),
      ...(agent?.launchAfter ?? []),
      ...volumes.map(({ record }) => record),
    ],
  });

  async function boot(): Promise<AfterBoot> {
    const { waitForBoot = true, bootTimeoutMinutes = BOOT_TIMEOUT_MINUTES } = values;
    const record = await recordLaunch(host, identity, prepared, instance);
    const address = createElasticIp(host, instance);
    const alarm = createRecoveryAlarm(host, instance);
    const connected =
      agent &&
      connectAgent(host, agent, {
        instance,
        volumes: volumes.map(agentVolume),
        partLabels: ifKnown(prepared.userData, ({ labels }) => labels),
        waitForBoot,
        bootTimeoutMinutes,
      });
    const bootOutputs = connected?.bootOutputs ?? pulumi.output({} as Record<string, string>);
    const verdict = resolved(bootOutputs);
    await waitForRelease(host, prepared.plan, instance, verdict, bootTimeoutMinutes);
    // The agent can only let go of a volume that its settings have listed.
    const attachments = attachVolumes(host, volumes, instance, [record, ...(connected?.resources ?? [])]);
    const last = [record, address?.association, alarm, ...attachments, ...backups, ...(connected?.resources ?? [])];
    createDestroyGuard(
      host,
      volumes.some(({ planned }) => planned.onDelete === "protect"),
      last.filter((resource) => resource !== undefined),
    );
    await Promise.all([
      verdict,
      confirmAttachments(host, attachments),
      ...last.map((resource) => resolved(resource?.urn)),
    ]);
    const { id: instanceId, ami: amiId, privateIp } = instance;
    return { instanceId, amiId, privateIp, publicIp: address?.publicIp ?? instance.publicIp, bootOutputs };
  }

  return {
    volumeIds: Object.fromEntries(volumes.map(({ planned, id }) => [planned.key, id])),
    logGroupName: agent?.logGroupName,
    roleName,
    securityGroupId: firewall.group?.id,
    afterBoot: boot(),
  };
}
