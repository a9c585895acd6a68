// What AWS can tell, before a launch, about whether a hand-over would work.
import * as aws from "@pulumi/aws";
import type { CheckedHost } from "../arguments/check";
import type { LiveInstance } from "../lookups/instances";
import { shared, unlessMissing } from "../lookups/lookup";
import { known } from "../sdk/unknown";

/** Whatever the deployer may not look up is left out. The new instance then finds it out, before it stops anything. */
export interface Surroundings {
  /** The volumes and network interfaces that others have attached to the old instance, and that outlive it. */
  readonly unmanaged: readonly string[];
  readonly route?: "internet gateway" | "other gateway" | "none";
  /** Those of `ssm` and `ec2` that the VPC has an endpoint for. */
  readonly endpoints?: readonly string[];
}

export async function readSurroundings(
  host: CheckedHost,
  old: LiveInstance,
  managed: readonly string[],
): Promise<Surroundings> {
  const subnet = known(host.lookups.subnet);
  const volumes = (old.ebsBlockDevices ?? [])
    .filter(({ volumeId, deleteOnTermination }) => !deleteOnTermination && !managed.includes(volumeId))
    .map(({ volumeId }) => volumeId);
  const [interfaces, network] = await Promise.all([
    lastingInterfaces(host, old).catch(() => []),
    subnet &&
      host.values.agent &&
      shared(host, `routes ${subnet.id}`, () => readNetwork(host, subnet).catch(() => ({}))),
  ]);
  return { unmanaged: [...volumes, ...interfaces], ...network };
}

async function lastingInterfaces({ parent }: CheckedHost, old: LiveInstance): Promise<string[]> {
  const filters = [
    { name: "attachment.instance-id", values: [old.id] },
    { name: "attachment.delete-on-termination", values: ["false"] },
  ];
  const { ids } = await aws.ec2.getNetworkInterfaces({ filters }, { parent });
  return ids.filter((id) => id !== old.networkInterfaceId);
}

async function readNetwork(
  { parent }: CheckedHost,
  { id: subnetId, vpcId, region }: aws.ec2.GetSubnetResult,
): Promise<Omit<Surroundings, "unmanaged">> {
  const main = [{ name: "association.main", values: ["true"] }];
  const { routes } =
    (await unlessMissing(aws.ec2.getRouteTable({ subnetId }, { parent }))) ??
    (await aws.ec2.getRouteTable({ vpcId, filters: main }, { parent }));
  const out = routes.find(({ cidrBlock }) => cidrBlock === "0.0.0.0/0");
  if (out && !out.gatewayId?.startsWith("igw-")) return { route: "other gateway" };
  const endpoints = ["ssm", "ec2"].map(async (service) => {
    const names = ["", "cn."].map((prefix) => `${prefix}com.amazonaws.${region}.${service}`);
    const filters = [{ name: "service-name", values: names }];
    return (await unlessMissing(aws.ec2.getVpcEndpoint({ vpcId, filters }, { parent }))) ? [service] : [];
  });
  return { route: out ? "internet gateway" : "none", endpoints: (await Promise.all(endpoints)).flat() };
}
