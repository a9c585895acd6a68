import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import type { Host } from "../host";
import type { InstancePlan } from "../instance/plan";
import { lookUpNamed } from "../lookups/named";
import { type CheckResult, refusal, refusalIf } from "../refusal";
import { derivedFrom, known } from "../sdk/unknown";
import { tagsFor } from "../tags";

export interface ElasticIp {
  readonly allocationId: pulumi.Output<string>;
  /** Only for an address that the host allocated. */
  readonly publicIp?: pulumi.Output<string>;
}

/** The address is apart from its association, so it outlives the instance. */
export function allocateElasticIp(host: Host): ElasticIp | undefined {
  const { name, parent, args, values } = host;
  const { elasticIp, elasticIpAllocationId: existing } = values;
  if (existing) return { allocationId: derivedFrom(args.elasticIpAllocationId, existing) };
  if (!elasticIp) return undefined;
  return new aws.ec2.Eip(childNames(name).address, { domain: "vpc", tags: tagsFor(host, "ec2") }, { parent });
}

export function associateElasticIp(
  { name, parent }: Host,
  { allocationId }: ElasticIp,
  instance: aws.ec2.Instance,
): aws.ec2.EipAssociation {
  return new aws.ec2.EipAssociation(
    childNames(name).addressAssociation,
    // The provider drops a `false` here, so `addressCheck` does its work. Removing it would replace the association.
    { allocationId, instanceId: instance.id, allowReassociation: false },
    { parent, deleteBeforeReplace: true },
  );
}

/** EC2 would take the address from whatever has it. */
export async function addressCheck(host: Host, { record, launches }: InstancePlan): Promise<CheckResult> {
  const { elasticIpAllocationId: name } = host.values;
  if (!name) return { refusals: [], warnings: [] };
  const read = (id: string) => aws.ec2.getElasticIp({ id }, { parent: host.parent });
  const { found, refusals } = await lookUpNamed(host, {
    argument: "elasticIpAllocationId",
    kind: "Elastic IP",
    name,
    read,
  });
  const { associationId, instanceId, networkInterfaceId, publicIp } = known(found) ?? {};
  if (!associationId) return { refusals, warnings: [] };
  if (record && instanceId && [record.id, ...(record.predecessors ?? [])].includes(instanceId)) {
    const cause = "elasticIpAllocationId is the address that the host allocated, and would release.";
    const fix = "Keep elasticIp: true instead.";
    return { refusals: refusalIf(record.ownsAddress, "address-would-be-released", `${cause} ${fix}`), warnings: [] };
  }
  const holder = instanceId || networkInterfaceId;
  const fact = `elasticIpAllocationId is ${publicIp}, which ${holder} is using.`;
  if (!launches && record && (!record.given || record.elasticIpAllocationId === name)) {
    const risk = `An update after a refresh gives it to this host. If ${holder} is to keep it, remove the argument.`;
    return { refusals: [], warnings: [`${fact} ${risk}`] };
  }
  const inUse = refusal(
    "address-in-use",
    `${fact} Give this host another address.`,
    `If ${holder} really is to lose it, first remove it from the program that manages ${holder}, or run:`,
    `  aws ec2 disassociate-address --association-id ${associationId}`,
  );
  return { refusals: [inUse], warnings: [] };
}
