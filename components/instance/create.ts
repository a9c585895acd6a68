import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { Ec2HostArgs } from "../args";
import type { CheckedHost } from "../arguments/check";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { derivedFrom, ifKnown, isUnknown, type Maybe, sourcesOf, UNKNOWN } from "../sdk/unknown";
import { performanceOf } from "../volumes/limits";
import { diffOptions } from "./options";
import type { InstancePlan } from "./plan";
import { instanceTags, rootVolumeTags } from "./tags";

export interface Wiring {
  readonly group?: aws.ec2.SecurityGroup;
  readonly profile?: aws.iam.InstanceProfile;
  /** All that must be there when the host boots. */
  readonly launchAfter: pulumi.Resource[];
  readonly deleteFirst: boolean;
}

export async function createInstance(host: CheckedHost, plan: InstancePlan, wiring: Wiring): Promise<aws.ec2.Instance> {
  const { name, parent, args, values, lookups } = host;
  return new aws.ec2.Instance(
    childNames(name).instance,
    {
      ...machineInputs(host),
      ...networkInputs(host, wiring),
      ...userDataInputs(host),
      rootBlockDevice: rootInputs(host),
      iamInstanceProfile: wiring.profile?.name ?? from(host, "instanceProfile", values.instanceProfile),
      tags: from(host, "tags", instanceTags(name, values, plan.forcedReplacementOf)),
    },
    {
      parent,
      ...diffOptions(values, lookups.image, plan),
      dependsOn: [...wiring.launchAfter, ...(await sourcesOf(args.userData))],
      deleteBeforeReplace: wiring.deleteFirst,
      // For a replacement that the plan cannot foresee, which would take other children apart before EC2 refused.
      protect: values.terminationProtection || undefined,
      hideDiffs: ["userDataBase64"],
      import: values.adoptInstanceId,
      aliases: adoptedAliases(host),
    },
  );
}

/** A bare name is that of a resource beside the host. */
function adoptedAliases({ values: { adoptResourceName: name }, options }: Host): (string | pulumi.Alias)[] {
  if (!name) return [];
  return [name.startsWith("urn:") ? name : { name, parent: options.parent ?? pulumi.rootStackResource }];
}

function from<T>(
  { args }: Host,
  argument: keyof Ec2HostArgs,
  value: Maybe<T> | undefined,
): pulumi.Output<T> | undefined {
  return value === undefined ? undefined : derivedFrom<T>(args[argument], value);
}

function machineInputs(host: CheckedHost): aws.ec2.InstanceArgs {
  const { instanceType, keyName, spot, cpuCredits, placement, metadata, ...values } = host.values;
  return {
    ami: from(host, "amiId", host.lookups.amiId),
    instanceType: from(host, "instanceType", instanceType),
    keyName: from(host, "keyName", keyName),
    instanceMarketOptions: spot && {
      marketType: "spot",
      spotOptions: {
        spotInstanceType: "persistent",
        instanceInterruptionBehavior: "stop",
        maxPrice: from(host, "spot", spot.maxPrice),
      },
    },
    creditSpecification: cpuCredits && { cpuCredits },
    disableApiTermination: values.terminationProtection,
    monitoring: values.detailedMonitoring,
    placementGroup: from(host, "placement", placement.group),
    placementPartitionNumber: placement.partition,
    tenancy: placement.tenancy,
    hostId: from(host, "placement", placement.hostId),
    metadataOptions: {
      httpEndpoint: "enabled",
      httpTokens: metadata.requireTokens ? "required" : "optional",
      httpPutResponseHopLimit: metadata.hopLimit,
    },
  };
}

function networkInputs(host: Host, { group }: Wiring): aws.ec2.InstanceArgs {
  const { subnetId, securityGroupIds, privateIp, associatePublicIp, ipv6, sourceDestCheck } = host.values;
  const groupIds = ifKnown(securityGroupIds, (ids) => [...(group ? [group.id] : []), ...ids]);
  return {
    subnetId: from(host, "subnetId", subnetId),
    vpcSecurityGroupIds: from<pulumi.Input<string>[]>(host, "securityGroupIds", groupIds),
    privateIp: from(host, "privateIp", privateIp),
    associatePublicIpAddress: associatePublicIp,
    ipv6AddressCount: ipv6 === undefined ? undefined : Number(ipv6),
    sourceDestCheck,
  };
}

/**
 * The text carries no dependencies of its own. With them, the engine would delete this host ahead of any
 * delete-first replacement of a resource that it mentions, before knowing whether the text will change.
 */
function userDataInputs({ userData, userDataIsSecret }: CheckedHost): aws.ec2.InstanceArgs {
  if (isUnknown(userData)) return { userData: UNKNOWN, userDataReplaceOnChange: true };
  const text = userData.bytes.toString(userData.base64 ? "base64" : "utf8") || undefined;
  const value = text && userDataIsSecret ? pulumi.secret(text) : text;
  return { [userData.base64 ? "userDataBase64" : "userData"]: value, userDataReplaceOnChange: true };
}

function rootInputs({ name, args, values, lookups }: CheckedHost): aws.types.input.ec2.InstanceRootBlockDevice {
  const { sizeGiB, encrypted, deleteOnTermination, tags } = values.rootVolume;
  const { type, iops, throughputMiBps } = performanceOf(values.rootVolume);
  return {
    volumeSize: sizeGiB,
    volumeType: type,
    iops,
    throughput: throughputMiBps,
    // An account that encrypts by default would turn false into a difference on every run.
    encrypted: encrypted || undefined,
    kmsKeyId: lookups.rootKeyArn,
    deleteOnTermination,
    tags: derivedFrom([args.tags, args.rootVolume], rootVolumeTags(name, values.tags, tags)),
  };
}
