// What an earlier instance that Pulumi has yet to delete means for an update.
import type * as pulumi from "@pulumi/pulumi";
import type { Host } from "../host";
import { startCommand } from "../instance/states";
import { findInstances, stateOf } from "../lookups/instances";
import { type Component, type Refusal, refusal, refusalIf, refuse, refuseIfAny } from "../refusal";
import { knownValue } from "../sdk/unknown";
import { type CreatedVolume, idsOf } from "../volumes/create";
import { addressHolder } from "./holdings";

interface Belongings {
  readonly volumeIds: readonly string[];
  readonly allocationId?: string;
}

interface Obstacle {
  readonly reason?: string;
  readonly region: string;
}

/** Without a hand-over nothing makes a predecessor let go, and Pulumi deletes it only after the rest has succeeded. */
export async function predecessorRefusals(
  host: Component,
  predecessors: readonly string[],
  { volumeIds, allocationId }: Belongings,
  { reason, region }: Obstacle,
): Promise<Refusal[]> {
  if (predecessors.length === 0) return [];
  const [withVolumes, withAddress] = await Promise.all([
    findInstances(host, { "instance-id": predecessors, "block-device-mapping.volume-id": volumeIds }),
    addressHolder(host, allocationId),
  ]);
  const holders = predecessors.filter((id) => withVolumes.includes(id) || id === withAddress).join(" ");
  return refusalIf(
    holders,
    "predecessor-has-volumes",
    `A replacement that did not finish has left the host's volumes or Elastic IP with ${holders}, and they cannot be handed over${reason ? `, as ${reason}` : ""}.`,
    "To go on without a hand-over, terminate that instance and run pulumi up again. The volumes stay, and the host is down until the new instance has booted:",
    `  aws ec2 terminate-instances --region ${region} --instance-ids ${holders}`,
    `  aws ec2 wait instance-terminated --region ${region} --instance-ids ${holders}`,
  );
}

/** The same after a launch, as an update that was killed may have left a predecessor that no record had. */
export async function confirmLetGo(
  host: Host,
  predecessors: readonly string[],
  things: { readonly volumes: readonly CreatedVolume[]; readonly allocationId?: pulumi.Output<string> },
  obstacle: Obstacle,
): Promise<void> {
  if (host.operation !== "update" || predecessors.length === 0) return;
  const belongings = { volumeIds: await idsOf(things.volumes), allocationId: await knownValue(things.allocationId) };
  refuseIfAny(host, await predecessorRefusals(host, predecessors, belongings, obstacle));
}

export function noVerdict(consequence: string): Refusal {
  const cause = `This update has not heard of a good boot from the new instance, so ${consequence}.`;
  return refusal("no-verdict", `${cause} Fix any other error, and run pulumi up again without --target.`);
}

/** Pulumi deletes a replaced instance at the end of any program that does not throw, whatever else has failed. */
export async function keepPredecessors(
  host: Host,
  { id, predecessors }: { readonly id?: string; readonly predecessors: readonly string[] },
  isReady: boolean,
  region: string,
): Promise<void> {
  if (host.operation !== "update" || predecessors.length === 0) return;
  const stays = `${predecessors.join(" and ")} must stay`;
  if (!isReady || !id) refuse(host, noVerdict(stays));
  if ((await stateOf(host, id)) === "running") return;
  const cause = `The new instance ${id} is not running, so ${stays}.`;
  refuse(host, refusal("no-verdict", `${cause} Start it, and run pulumi up again:`, `  ${startCommand(id, region)}`));
}
