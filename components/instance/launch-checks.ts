// An instance may be deleted before its successor is launched, so what EC2 would refuse then is refused now.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { CheckedHost } from "../arguments/check";
import { instanceProfile } from "../lookups/arguments";
import { isDenied, reasonOf } from "../lookups/lookup";
import { lookUpNamed, type Named } from "../lookups/named";
import { type OwnInstances, privateIpRefusals } from "../network/private-ip";
import type { Identity } from "../records/identity";
import { type Refusal, refusal, refusalIf } from "../refusal";
import { known } from "../sdk/unknown";
import type { InstancePlan } from "./plan";
import { instanceTags } from "./tags";

export async function launchRefusals(host: CheckedHost, identity: Identity, plan: InstancePlan): Promise<Refusal[]> {
  const checks = [
    imageRefusals(host, plan),
    ...(plan.launches || plan.resizing ? [offeringRefusals(host)] : []),
    ...(plan.launches
      ? [
          privateIpRefusals(host, ownInstances(host, identity, plan)),
          ipv6Refusals(host),
          ...namedThings(host).map((named) => existenceRefusals(host, named)),
        ]
      : []),
  ];
  return (await Promise.all(checks)).flat();
}

/** An update that was killed may have launched one that is not recorded. Then only its name tells. */
function ownInstances(
  { name, values }: CheckedHost,
  identity: Identity,
  { record, state }: InstancePlan,
): OwnInstances {
  if (record && state !== "terminated") return { "instance-id": [record.id] };
  if (identity.isNew) return { "instance-id": [] };
  const tag = known(known(instanceTags(name, values))?.Name);
  return tag ? { "tag:Name": [tag] } : {};
}

function namedThings(host: CheckedHost): Named<{ id: string }>[] {
  const { parent, values, lookups } = host;
  const { keyName, placement, securityGroupIds } = values;
  const vpcId = known(lookups.subnet)?.vpcId;
  const readGroup = async (id: string) => {
    const filters = [{ name: "group-id", values: [id] }, ...(vpcId ? [{ name: "vpc-id", values: [vpcId] }] : [])];
    const found = await aws.ec2.getSecurityGroups({ filters }, { parent });
    return found.ids?.length === 0 ? undefined : found;
  };
  const all: (Named<{ id: string }> | undefined | "" | false)[] = [
    keyName && {
      argument: "keyName",
      kind: "key pair",
      name: keyName,
      read: (keyName) => aws.ec2.getKeyPair({ keyName }, { parent }),
    },
    // With the agent, it has been looked up for its role.
    !values.agent && values.instanceProfile && instanceProfile(host, values.instanceProfile),
    placement.group && {
      argument: "placement",
      kind: "placement group",
      name: placement.group,
      // The provider has no lookup of its own for these.
      read: (identifier) =>
        aws.cloudcontrol.getResource({ typeName: "AWS::EC2::PlacementGroup", identifier }, { parent }),
      missing: "placement.group names no placement group in this region. Correct it.",
    },
    ...(known(securityGroupIds) ?? []).map((name, index) => ({
      argument: "securityGroupIds" as const,
      kind: `security group in ${vpcId}`,
      name,
      read: readGroup,
      missing: `securityGroupIds[${index}] names no security group in the subnet's VPC. Correct it.`,
    })),
  ];
  return all.filter((named) => typeof named === "object");
}

/** Deploying does not need the right to look these up, so a deployer without it is told, and goes on. */
async function existenceRefusals(host: CheckedHost, named: Named<{ id: string }>): Promise<Refusal[]> {
  const { refusals, error } = await lookUpNamed(host, named);
  if (!error || !isDenied(error)) return refusals;
  void pulumi.log.warn(
    `Could not check ${named.argument} before the launch. AWS said: ${reasonOf(error)}`,
    host.parent,
  );
  return [];
}

async function offeringRefusals(host: CheckedHost): Promise<Refusal[]> {
  const { parent, values, lookups } = host;
  const zone = known(lookups.zone);
  // An Outpost has types of its own.
  if (!zone || known(lookups.subnet)?.outpostArn) return [];
  const read = (type: string) =>
    aws.ec2.getInstanceTypeOfferings(
      { locationType: "availability-zone", filters: [{ name: "instance-type", values: [type] }] },
      { parent },
    );
  const { found, refusals } = await lookUpNamed(host, {
    argument: "instanceType",
    kind: "zones",
    name: values.instanceType,
    read,
  });
  const zones = known(found)?.locations;
  if (!zones || zones.includes(zone)) return refusals;
  const others = zones.length > 0 ? `, or a subnet in ${zones.toSorted().join(", ")}` : "";
  return [
    refusal(
      "type-not-offered",
      `instanceType ${values.instanceType} is not offered in ${zone}. Choose another type${others}.`,
    ),
  ];
}

function ipv6Refusals({ values, lookups }: CheckedHost): Refusal[] {
  return refusalIf(
    values.ipv6 === false && known(lookups.subnet)?.assignIpv6AddressOnCreation,
    "ipv6-assigned",
    "ipv6 is false, but the subnet assigns IPv6 addresses, and the AWS provider cannot decline one at launch. " +
      "Remove ipv6, or turn off the subnet's assignIpv6AddressOnCreation first.",
  );
}

async function imageRefusals(host: CheckedHost, { launches }: InstancePlan): Promise<Refusal[]> {
  const { parent, values, lookups } = host;
  const rootSize = launches ? known(values.rootVolume.sizeGiB) : undefined;
  if (values.adoptInstanceId || (!values.amiId && !rootSize)) return [];
  const missing = `amiId ${lookups.amiId} is not available in this region, so no new instance can be launched from it.`;
  const read = (id: string) =>
    aws.ec2.getAmi({ filters: [{ name: "image-id", values: [id] }], includeDeprecated: true }, { parent });
  const named = {
    argument: "amiId",
    kind: "image",
    name: lookups.amiId,
    read,
    missing: `${missing} Give another image.`,
  } as const;
  const { found, refusals, error } = await lookUpNamed(host, named);
  const image = known(found);
  if (!image) {
    if (launches || error || refusals.length === 0) return refusals;
    void pulumi.log.warn(`${missing} Give another image before the host is next replaced.`, parent);
    return [];
  }
  const least = Number(
    image.blockDeviceMappings.find(({ deviceName }) => deviceName === image.rootDeviceName)?.ebs?.volume_size,
  );
  return [
    ...refusalIf(
      known(lookups.instanceType)?.supportedArchitectures.includes(image.architecture) === false,
      "wrong-architecture",
      `amiId is an ${image.architecture} image, which instanceType cannot run. Change one.`,
    ),
    ...refusalIf(
      rootSize && rootSize < least,
      "root-volume-too-small",
      `rootVolume.sizeGiB is ${rootSize}, but the image has ${least} GiB. Set ${least} or more.`,
    ),
  ];
}
