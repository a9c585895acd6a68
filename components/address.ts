import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { derivedFrom } from "./arguments/unknown";
import type { Host } from "./host";

export interface ElasticIp {
  readonly publicIp: pulumi.Output<string>;
  readonly association: pulumi.Resource;
}

/** The address is apart from its association, so it outlives the instance. */
export function createElasticIp(host: Host, instance: aws.ec2.Instance): ElasticIp | undefined {
  const { name, parent, tags, args, values } = host;
  const existing =
    values.elasticIpAllocationId && derivedFrom(args.elasticIpAllocationId, values.elasticIpAllocationId);
  const address =
    !existing && values.elasticIp ? new aws.ec2.Eip(`${name}-address`, { domain: "vpc", tags }, { parent }) : undefined;
  const allocationId = existing || address?.allocationId;
  if (!allocationId) return undefined;
  const association = new aws.ec2.EipAssociation(
    `${name}-address-association`,
    // Never takes an address away from another machine.
    { allocationId, instanceId: instance.id, allowReassociation: false },
    { parent, deleteBeforeReplace: true },
  );
  return { association, publicIp: address?.publicIp ?? association.publicIp };
}
