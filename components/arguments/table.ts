// All that is decided about an argument: its shape, its default, whether a change of it replaces the instance, and
// how adoption compares it with the instance.
import { isUtf8 } from "node:buffer";
import { isIPv4 } from "node:net";
import { isDeepStrictEqual } from "node:util";
import type { Ec2HostArgs } from "../args";
import { type LiveInstance, userDataOf } from "../lookups/instances";
import { ifKnown, known, type Maybe } from "../sdk/unknown";
import { DISK_DEFAULTS } from "../volumes/limits";
import {
  anyOf,
  type Change,
  type Correction,
  correctFields,
  correctTo,
  differs,
  differsOrRemoved,
  mustBeLeftOut,
  mustEqual,
  mustEqualIfGiven,
  type Replaces,
} from "./compare";
import { IMAGES } from "./image";
import * as nested from "./nested";
import { early, id, listOf, mapOf, oneOf, type Shape, switched, text, texts, whole } from "./shape";

export interface Rules<Given, Value> {
  readonly needsAgent?: true;
  readonly replaces: false | ((value: Value, change: Change) => Replaces);
  /** `adoption/` itself compares those that depend on other arguments or on the volumes. */
  readonly adoption: "no effect" | "in adoption/" | ((value: Value, live: LiveInstance, given?: Given) => Correction);
}

export interface Argument<Given, Value> extends Rules<Given, Value> {
  readonly shape: Shape<Given | undefined>;
  readonly withDefault: (given?: Given) => Value;
}

function argument<Given, Value>(
  shape: Shape<Given | undefined>,
  withDefault: (given?: Given) => Value,
  rules: Rules<Given, Value>,
): Argument<Given, Value> {
  return { shape, withDefault, ...rules };
}

const required = <T>(given?: T): T => given as T;
const optional = <T>(given?: T): T | undefined => given;
const onByDefault = (given = true): boolean => given;
const offByDefault = (given = false): boolean => given;

const NO_EFFECT = { replaces: false, adoption: "no effect" } as const;
const FOR_AGENT = { ...NO_EFFECT, needsAgent: true } as const;
/** It would give an adopted instance something new. */
const ADDS_TO_INSTANCE = {
  replaces: false,
  adoption: (_: unknown, __: unknown, given: unknown) => mustBeLeftOut(given),
} as const;

const imageName = (image?: Maybe<string>) => known(image)?.split("/")[0];
const imageArchitecture = (image?: Maybe<string>) => known(image)?.split("/")[1];

export const ARGUMENTS = {
  subnetId: argument(id("subnet"), required, {
    replaces: (value, { live }) => differs(value, live.subnetId),
    adoption: (value, live) => mustEqual(value, live.subnetId),
  }),
  instanceType: argument(text("an instance type such as t4g.small", /^[\w-]+\.[\w-]+$/), required, {
    replaces: (value, { live, record, image }) =>
      anyOf(
        // EC2 cannot change the type of a spot instance.
        Boolean(record.spot) && differs(value, live.instanceType),
        Boolean(record.image) && differs(imageArchitecture(image), imageArchitecture(record.image)),
      ),
    adoption: (value, live) => mustEqual(value, live.instanceType),
  }),
  image: argument(oneOf(IMAGES), (given = "amazon-linux-2023") => given, {
    // A newer release of the same image is no reason.
    replaces: (_, { live, record, image, amiId }) =>
      differs(imageName(image), imageName(record.image)) && differs(amiId, live.ami),
    adoption: (_, __, given) => mustBeLeftOut(given),
  }),
  amiId: argument(id("ami"), optional, {
    replaces: (value, { live }) => differs(value, live.ami),
    adoption: (value, live) => mustEqual(value, live.ami),
  }),
  userData: argument(nested.parts, (given = []) => given, {
    replaces: (_, { live, record, userData }) =>
      ifKnown(userData, (bytes) => {
        const before = userDataOf(live);
        if (bytes.length > 0 || isUtf8(before)) return !bytes.equals(before);
        // Gzip goes in `userDataBase64`, whose removal the provider does not see.
        return Boolean(record.given?.includes("userData")) && "forced";
      }),
    adoption: "in adoption/",
  }),
  allowSecretsInUserData: argument(switched, offByDefault, NO_EFFECT),
  secrets: argument(early(mapOf(text("text", /^/))), (given = {}) => given, FOR_AGENT),
  volumes: argument(nested.volumes, (given = {}) => given, { replaces: false, adoption: "in adoption/" }),
  rootVolume: argument(nested.rootVolume, (given) => ({ ...DISK_DEFAULTS, deleteOnTermination: true, ...given }), {
    replaces: ({ encrypted, kmsKeyId }, { live, record, rootKeyArn }) => {
      const [root] = live.rootBlockDevices;
      // An alias may be pointed at a new key, which is for new disks only.
      return anyOf(
        encrypted && root?.encrypted === false,
        kmsKeyId !== record.rootKey && differs(rootKeyArn, root?.kmsKeyId),
      );
    },
    adoption: "in adoption/",
  }),
  logs: argument(nested.logs, (given) => ({ retentionDays: 30, journal: true, files: {}, ...given }), FOR_AGENT),
  waitForBoot: argument(switched, onByDefault, FOR_AGENT),
  bootTimeoutMinutes: argument(early(whole(1, 1440)), (given = 15) => given, FOR_AGENT),
  readyWhen: argument(
    text("a command of up to 1,000 characters, with no NUL", /^(?=.*\S)[^\0]{1,1000}$/s),
    (given) => given && ifKnown(given, (command) => command.replaceAll("\r\n", "\n")),
    FOR_AGENT,
  ),
  handOver: argument(switched, onByDefault, FOR_AGENT),
  rollback: argument(switched, onByDefault, FOR_AGENT),
  rollingGroup: argument(early(text("a name")), optional, FOR_AGENT),
  agent: argument(switched, onByDefault, {
    replaces: (value, { record }) => value !== record.agent,
    // It must be off, which is checked before the instance is looked up.
    adoption: "no effect",
  }),
  ingress: argument(nested.rules, optional, ADDS_TO_INSTANCE),
  egress: argument(nested.rules, optional, ADDS_TO_INSTANCE),
  securityGroupIds: argument(listOf(id("sg")), (given = []) => given, {
    replaces: false,
    adoption: (value, live) => {
      const groups = live.vpcSecurityGroupIds.toSorted();
      return correctTo(groups, isDeepStrictEqual(known(value)?.toSorted(), groups));
    },
  }),
  role: argument(
    nested.role,
    (given) => ({ policyArns: [], policies: {}, sessionManager: true, ...given }),
    ADDS_TO_INSTANCE,
  ),
  instanceProfile: argument(text("the name of an instance profile, not its ARN", /^[\w+=,.@-]+$/), optional, {
    replaces: false,
    adoption: (value, live) => mustEqual(value, live.iamInstanceProfile || undefined),
  }),
  createRole: argument(switched, onByDefault, {
    replaces: false,
    adoption: (value, live) => correctTo(false, live.iamInstanceProfile || !value),
  }),
  keyName: argument(text("the name of a key pair"), optional, {
    replaces: (value, change) => differsOrRemoved("keyName", value, change.live.keyName, change),
    adoption: (value, live) => mustEqual(value, live.keyName || undefined),
  }),
  privateIp: argument(text("an IPv4 address such as 10.0.1.20", { test: isIPv4 }), optional, {
    replaces: (value, { live }) => differs(value, live.privateIp),
    adoption: (value, live) => mustEqualIfGiven(value, live.privateIp),
  }),
  associatePublicIp: argument(switched, optional, {
    // EC2 tells only whether the instance has a public address now, which a stop or an Elastic IP changes.
    replaces: (value, { live, record, subnetAssignsPublicIp }) => {
      if (value === record.publicIp) return false;
      const isTelling = live.instanceState === "running" && !record.ownsAddress;
      const before = record.publicIp ?? (isTelling ? live.associatePublicIpAddress : subnetAssignsPublicIp);
      return ifKnown(value ?? subnetAssignsPublicIp, (now) => ifKnown(before, () => now !== before && "forced"));
    },
    adoption: mustBeLeftOut,
  }),
  ipv6: argument(switched, optional, {
    replaces: false,
    adoption: (value, live) => mustEqualIfGiven(value, live.ipv6Addresses?.length > 0),
  }),
  elasticIp: argument(switched, offByDefault, { replaces: false, adoption: (value) => correctTo(undefined, !value) }),
  elasticIpAllocationId: argument(id("eipalloc"), optional, ADDS_TO_INSTANCE),
  sourceDestCheck: argument(switched, onByDefault, {
    replaces: false,
    adoption: (value, live) => mustEqual(value, live.sourceDestCheck),
  }),
  spot: argument(nested.spot, optional, {
    replaces: (value, change) => {
      const { spot, maxPrice, given } = change.record;
      if (!value || !spot) return value ? true : Boolean(spot) && "forced";
      const price = value.maxPrice && ifKnown(value.maxPrice, Number);
      // Format 1 did not record the price.
      return Boolean(given) && differsOrRemoved<unknown>("spot.maxPrice", price, Number(maxPrice), change);
    },
    adoption: mustBeLeftOut,
  }),
  cpuCredits: argument(oneOf(["standard", "unlimited"]), optional, {
    replaces: false,
    adoption: (value, live) => mustEqualIfGiven(value, live.creditSpecifications?.[0]?.cpuCredits),
  }),
  terminationProtection: argument(switched, offByDefault, {
    replaces: false,
    adoption: (value) => mustEqual(value, true),
  }),
  detailedMonitoring: argument(switched, offByDefault, {
    replaces: false,
    adoption: (value, live) => mustEqual(value, live.monitoring),
  }),
  placement: argument(nested.placement, (given = {}) => given, {
    replaces: ({ group, partition, tenancy, hostId }, change) =>
      anyOf(
        differsOrRemoved("placement.group", group, change.live.placementGroup, change),
        differs(partition, change.live.placementPartitionNumber),
        differsOrRemoved<string>("placement.tenancy", tenancy, change.live.tenancy, change),
        differsOrRemoved("placement.hostId", hostId, change.live.hostId, change),
      ),
    adoption: (value, live) =>
      correctFields(value, {
        group: mustEqual(value.group, live.placementGroup || undefined),
        partition: mustEqual(value.partition, live.placementPartitionNumber || undefined),
        tenancy: mustEqual(value.tenancy ?? "default", live.tenancy || "default"),
        hostId: mustEqual(value.hostId, live.hostId || undefined),
      }),
  }),
  recoveryAlarm: argument(nested.recoveryAlarm, (given) => given && { topicArns: [], ...given }, NO_EFFECT),
  metadata: argument(nested.metadata, (given) => ({ requireTokens: true, hopLimit: 1, ...given }), {
    replaces: false,
    adoption: (value, { metadataOptions: [live] }, given) =>
      correctFields(given, {
        requireTokens: mustEqual(value.requireTokens, live?.httpTokens === "required"),
        hopLimit: mustEqual(value.hopLimit, live?.httpPutResponseHopLimit ?? 1),
      }),
  }),
  tags: argument(texts, optional, { replaces: false, adoption: "in adoption/" }),
  adoptInstanceId: argument(early(id("i")), optional, NO_EFFECT),
  adoptResourceName: argument(early(text("the name or URN of a resource")), optional, NO_EFFECT),
} satisfies Record<keyof Ec2HostArgs, object>;
