import type { CheckedHost } from "../arguments/check";
import { type Refusal, refusal } from "../refusal";
import { known } from "../sdk/unknown";
import type { VolumePlan } from "../volumes/plan";
import type { Surroundings } from "./surroundings";

/** How an instance is replaced. A host with nothing to move launches first, and is never stopped. */
export type Mode =
  | { readonly kind: "hand over" | "launch first"; readonly reason?: undefined }
  /** The reason continues a sentence that ends in "as". */
  | { readonly kind: "delete first"; readonly reason: string };

type Asked = Pick<CheckedHost, "values"> & { readonly lookups: Pick<CheckedHost["lookups"], "subnet" | "zone"> };

export interface Circumstances extends Surroundings {
  /** The zone of the old instance. */
  readonly zone?: string;
  readonly hasFixedNames: boolean;
}

export function hasElasticIp({ values }: Pick<CheckedHost, "values">): boolean {
  return Boolean(values.elasticIp || values.elasticIpAllocationId);
}

export function chooseMode(host: Asked, plan: Pick<VolumePlan, "volumes" | "leaving">, around: Circumstances): Mode {
  const { values } = host;
  const moves = plan.volumes.length > 0 || hasElasticIp(host);
  const holds = moves || plan.leaving.length > 0;
  const swapped = plan.volumes.filter(({ isSwapped }) => isSwapped);
  const zone = known(host.lookups.zone);
  const reason = [
    !values.handOver && "handOver is false",
    values.privateIp && "two instances cannot have the same privateIp",
    around.unmanaged[0] && `${around.unmanaged[0]} is attached to it, and Ec2Host does not manage that attachment`,
    holds && !values.agent && "only the agent can hand over volumes and addresses, and agent is false",
    holds && !values.waitForBoot && "a hand-over has to wait for the boot, and waitForBoot is false",
    holds && around.hasFixedNames && "pulumi:autonaming makes Pulumi delete each resource before it replaces it",
    swapped.length > 0 && zone && around.zone && zone !== around.zone && "volumes cannot be moved to another zone",
    swapped.some(({ kept }) => kept) && "an earlier update has begun to swap one of its volumes",
    moves && networkObstacle(host, around),
  ].find(Boolean);
  return reason ? { kind: "delete first", reason } : { kind: moves ? "hand over" : "launch first" };
}

function networkObstacle(host: Asked, { route, endpoints = [] }: Surroundings): string | false {
  if (route === "other gateway" || endpoints.includes("ec2")) return false;
  const getsPublicIp = host.values.associatePublicIp ?? known(host.lookups.subnet)?.mapPublicIpOnLaunch;
  if (getsPublicIp === false && hasElasticIp(host)) {
    return "the Elastic IP is the host's only route out. Set associatePublicIp: true to give a new instance its own";
  }
  // With no endpoint for SSM either, the host gets out in some way that its route table does not show.
  const isCutOff = route === "none" || (route && getsPublicIp === false);
  return (
    Boolean(isCutOff) && endpoints.includes("ssm") && "the subnet has no route to EC2's API, and no VPC endpoint for it"
  );
}

/** The old instance would go back to the volume that it had, without what the new one has written since. */
export function swapRefusals({ volumes }: Pick<VolumePlan, "volumes">): Refusal[] {
  return volumes
    .filter(({ isSwapped }) => isSwapped)
    .map(({ path }) =>
      refusal(
        "swap-with-replacement",
        `${path} gets another volume while the instance is replaced, so going back to the old instance would abandon what the new one wrote.`,
        `Make two updates: undo the change to ${path}, run pulumi up until it succeeds, and then make that change again.`,
        "If they have to happen together, set rollback: false for this update.",
      ),
    );
}
