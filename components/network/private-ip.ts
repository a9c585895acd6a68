import * as aws from "@pulumi/aws";
import type { CheckedHost } from "../arguments/check";
import { findInstances } from "../lookups/instances";
import { lookUp } from "../lookups/lookup";
import { type Refusal, refusalIf } from "../refusal";
import { known } from "../sdk/unknown";

/** Which instances may hold the address, since the update deletes or keeps them. */
export type OwnInstances = Readonly<Record<string, readonly string[]>>;

export async function privateIpRefusals(host: CheckedHost, own: OwnInstances): Promise<Refusal[]> {
  const [address, subnet] = [known(host.values.privateIp), known(host.lookups.subnet)];
  if (!address || !subnet) return [];
  const outside = rangeRefusals(address, subnet.cidrBlock);
  if (outside.length > 0) return outside;

  const filters = [
    { name: "subnet-id", values: [subnet.id] },
    { name: "addresses.private-ip-address", values: [address] },
  ];
  const [holder] = (
    await lookUp(host, "what has privateIp", aws.ec2.getNetworkInterfaces({ filters }, { parent: host.parent }))
  ).ids;
  if (!holder) return [];
  const ours = await findInstances(host, { ...own, "subnet-id": [subnet.id], "private-ip-address": [address] });
  return refusalIf(
    ours.length === 0,
    "private-ip-unavailable",
    `privateIp ${address} is in use by the network interface ${holder}. Choose another.`,
  );
}

/** AWS reserves the first four addresses of a subnet, and the last. */
export function rangeRefusals(address: string, cidr: string): Refusal[] {
  const [network = "", bits] = cidr.split("/");
  const [first, last] = [toNumber(network) + 4, toNumber(network) + 2 ** (32 - Number(bits)) - 2];
  return refusalIf(
    toNumber(address) < first || toNumber(address) > last,
    "private-ip-unavailable",
    `privateIp is ${address}, but the subnet has ${toAddress(first)} to ${toAddress(last)} to give. Choose one of those.`,
  );
}

function toNumber(address: string): number {
  return address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
}

function toAddress(number: number): string {
  return [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join(".");
}
