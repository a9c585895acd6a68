import type * as pulumi from "@pulumi/pulumi";
import { prepareAgent } from "./agent/prepare";
import { checkArguments } from "./arguments/check";
import { type AfterBoot, bootHost } from "./boot";
import { HOST_TYPE } from "./child-names";
import { withImageOfUndo } from "./hand-over/retry";
import { readStanding } from "./hand-over/standing";
import type { Declaration } from "./host";
import { createHostRole } from "./iam/role";
import { createInstance } from "./instance/create";
import { createFirewall } from "./network/firewall";
import { planHost } from "./plan";
import { type LastUpdate, type Provider, readLastUpdate } from "./records/last-update";
import { openRecords } from "./records/open";
import { noteDeclared } from "./records/renames";
import { recordResize } from "./records/write";
import type { Membership } from "./rolling/group";
import { interrupts, joinRollingGroup, takeTurn } from "./rolling/turn";
import { formerUrns, noteFormerUrns } from "./sdk/aliases";
import { derivedFrom, knownValue, resolved } from "./sdk/unknown";
import { createBackups } from "./volumes/backups";
import { confirmVolumes } from "./volumes/confirm";
import { createVolumes } from "./volumes/create";

/** What exists before the instance does. Nothing that the boot needs has to wait for the boot to use these. */
export interface BeforeLaunch {
  readonly volumeIds: Record<string, pulumi.Output<string>>;
  readonly logGroupName?: pulumi.Output<string>;
  readonly roleName?: pulumi.Input<string>;
  readonly securityGroupId?: pulumi.Output<string>;
  readonly provider: Provider;
  readonly afterBoot: Promise<AfterBoot>;
}

export async function deployHost(declaration: Declaration): Promise<BeforeLaunch> {
  const membership = joinRollingGroup(declaration);
  const deployed = prepareHost(declaration, membership);
  const isReady = deployed
    .then(({ afterBoot }) => afterBoot)
    .then(
      (booted) => booted.isReady,
      () => false,
    );
  void Promise.all([membership, isReady]).then(([member, outcome]) => member?.end(outcome));
  return deployed;
}

async function prepareHost(
  declaration: Declaration,
  membership: Promise<Membership | undefined>,
): Promise<BeforeLaunch> {
  const [checked, last] = await Promise.all([checkArguments(declaration), announce(declaration)]);
  const history = await openRecords(checked, last);
  const { identity, records, provider } = history;
  const standing = await readStanding(checked, records.instance, last);
  const host = await withImageOfUndo(checked, standing.pending);
  const plan = await planHost(host, history, standing);
  const { keepsOld, mode } = plan.replacement;

  const { existingRole } = host.lookups;
  const firewall = createFirewall(host, plan.childIds);
  const access = createHostRole(host, plan.childIds, keepsOld);
  const roleName = access?.role.name ?? (existingRole && derivedFrom(host.args.instanceProfile, existingRole));
  const agent = host.values.agent && roleName ? prepareAgent(host, roleName, keepsOld) : undefined;
  const volumes = createVolumes(host, identity, plan.volumes.volumes);
  const backups = createBackups(host, volumes);
  const launchAfter = [
    ...firewall.rules,
    ...(access?.policies ?? []),
    ...(agent?.launchAfter ?? []),
    ...volumes.map(({ record }) => record),
  ];
  await confirmVolumes(host, volumes);

  async function launch(): Promise<AfterBoot> {
    await takeTurn(host, await membership, interrupts(plan, last), launchAfter);
    // Awaited, since a dependency would make --target on the instance demand it too.
    const resize = plan.instance.resize && recordResize(host, identity, plan.instance.resize);
    await resolved(resize?.urn);
    const deleteFirst = mode.kind === "delete first";
    const wiring = { group: firewall.group, profile: access?.profile, launchAfter, deleteFirst };
    const instance = await createInstance(host, plan.instance, wiring);
    return bootHost(host, plan, { history, instance, agent, volumes, others: resize ? [...backups, resize] : backups });
  }

  return {
    volumeIds: Object.fromEntries(volumes.map(({ planned, id }) => [planned.key, id])),
    logGroupName: agent?.logGroupName,
    roleName,
    securityGroupId: firewall.group?.id,
    provider,
    afterBoot: launch(),
  };
}

/**
 * Lets a new host see that this one is still in the program, without waiting for this one's arguments or `dependsOn`,
 * and lets the children be found under every URN that the host has had.
 */
async function announce(declaration: Declaration): Promise<LastUpdate> {
  const { name, parent, options } = declaration;
  // An empty alias stands for the host's own URN.
  const urns = formerUrns(HOST_TYPE, name, { ...options, aliases: [{}, ...(options.aliases ?? [])] });
  const names = await Promise.all(urns.map(knownValue));
  noteDeclared(...names);
  const [last, urn] = await Promise.all([readLastUpdate(declaration), knownValue(parent.urn)]);
  noteDeclared(last.instanceId, urn);
  const former = [...names.slice(1), last.deployedAs].filter((each) => each !== undefined);
  noteFormerUrns(
    parent,
    name,
    former.filter((each) => each !== urn),
  );
  return last;
}
