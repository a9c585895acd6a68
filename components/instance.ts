import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { Ec2HostArgs } from "./args";
import { derivedFrom, ifKnown, isUnknown, type Maybe, UNKNOWN } from "./arguments/unknown";
import type { Values } from "./arguments/values";
import type { Host } from "./host";
import { replacementRules } from "./launch";
import type { Prepared } from "./prepare";
import { mergeTags, type Tags } from "./tags";
import { performanceOf } from "./volumes/limits";

export function instanceTags(name: string, { tags, spot }: Values): Tags {
  return mergeTags({ Name: name }, spot && { "ec2-host:market": "spot" }, tags);
}

export function rootVolumeTags(name: string, { tags, rootVolume }: Values): Tags {
  return mergeTags({ Name: name }, tags, rootVolume?.tags);
}

export interface Wiring {
  readonly group?: aws.ec2.SecurityGroup;
  readonly profile?: aws.iam.InstanceProfile;
  /** All that must be there when the host boots. */
  readonly launchAfter: pulumi.Resource[];
}

export function createInstance(host: Host, prepared: Prepared, wiring: Wiring): aws.ec2.Instance {
  const { name, parent, values } = host;
  const { plan, records, launch } = prepared;
  const isAdopted = Boolean(values.adoptInstanceId ?? records.instance?.adopted);
  // Two instances cannot share a volume or an address.
  const holdsWhatIsUnique =
    plan.volumes.length + plan.leaving.length > 0 ||
    values.privateIp ||
    values.elasticIp ||
    values.elasticIpAllocationId;
  return new aws.ec2.Instance(
    `${name}-instance`,
    {
      ...machineInputs(host, prepared),
      ...networkInputs(host, wiring),
      ...userDataInputs(prepared),
      rootBlockDevice: rootInputs(host, prepared.surroundings.rootKeyArn),
      iamInstanceProfile: wiring.profile?.name ?? from(host, "instanceProfile", values.instanceProfile),
      tags: from(host, "tags", instanceTags(name, values)),
    },
    {
      parent,
      ...replacementRules(records.instance, launch, isAdopted),
      dependsOn: [...wiring.launchAfter, ...prepared.userDataSources],
      deleteBeforeReplace: Boolean(holdsWhatIsUnique),
      // Without it, a replacement would take the host's other children apart before EC2 refused.
      protect: values.terminationProtection || undefined,
      import: values.adoptInstanceId,
      aliases: prepared.adoption?.aliases,
    },
  );
}

function from<T>(
  { args }: Host,
  argument: keyof Ec2HostArgs,
  value: Maybe<T> | undefined,
): pulumi.Output<T> | undefined {
  return value === undefined ? undefined : derivedFrom<T>(args[argument], value);
}

function machineInputs(host: Host, { surroundings }: Prepared): aws.ec2.InstanceArgs {
  const { instanceType, keyName, spot, cpuCredits, placement, metadata, ...values } = host.values;
  return {
    ami: from(host, "amiId", surroundings.amiId),
    instanceType: from(host, "instanceType", instanceType),
    keyName: from(host, "keyName", keyName),
    instanceMarketOptions: spot && {
      marketType: "spot",
      spotOptions: { spotInstanceType: "persistent", instanceInterruptionBehavior: "stop", maxPrice: spot.maxPrice },
    },
    creditSpecification: cpuCredits && { cpuCredits },
    disableApiTermination: values.terminationProtection ?? false,
    monitoring: values.detailedMonitoring ?? false,
    placementGroup: from(host, "placement", placement?.group),
    placementPartitionNumber: placement?.partition,
    tenancy: placement?.tenancy,
    hostId: from(host, "placement", placement?.hostId),
    metadataOptions: {
      httpEndpoint: "enabled",
      httpTokens: metadata?.requireTokens === false ? "optional" : "required",
      httpPutResponseHopLimit: metadata?.hopLimit ?? 1,
    },
  };
}

function networkInputs(host: Host, { group }: Wiring): aws.ec2.InstanceArgs {
  const { subnetId, securityGroupIds = [], privateIp, associatePublicIp, ipv6, sourceDestCheck } = host.values;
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
function userDataInputs({ userData, userDataIsSecret }: Prepared): aws.ec2.InstanceArgs {
  if (isUnknown(userData)) return { userData: UNKNOWN, userDataReplaceOnChange: true };
  const text = userData.bytes.toString(userData.base64 ? "base64" : "utf8") || undefined;
  const value = text && userDataIsSecret ? pulumi.secret(text) : text;
  return { [userData.base64 ? "userDataBase64" : "userData"]: value, userDataReplaceOnChange: true };
}

function rootInputs(host: Host, keyArn?: Maybe<string>): aws.types.input.ec2.InstanceRootBlockDevice {
  const { name, args, values } = host;
  const { sizeGiB, encrypted = true, deleteOnTermination = true } = values.rootVolume ?? {};
  const { type, iops, throughput } = performanceOf(values.rootVolume ?? {});
  return {
    volumeSize: sizeGiB,
    volumeType: type,
    iops,
    throughput,
    // An account that encrypts by default would turn false into a difference on every run.
    encrypted: encrypted || undefined,
    kmsKeyId: keyArn,
    deleteOnTermination,
    tags: derivedFrom([args.tags, args.rootVolume], rootVolumeTags(name, values)),
  };
}
