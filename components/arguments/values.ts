import type { Ec2HostArgs } from "../args";
import { IMAGES } from "../image";
import { DEVICE, VOLUME_KEY } from "../volumes/devices";
import { VOLUME_TYPES } from "../volumes/limits";
import { anyObject, anyText, early, fields, flag, listOf, mapOf, oneOf, type Shape, text, whole } from "./shape";
import type { Unknown } from "./unknown";

const NAME = { pattern: /^\w[\w.-]{0,39}$/, fix: "Use up to 40 letters, digits and _.-" };

const id = (prefix: string): ReturnType<typeof text> =>
  text(`an id that starts with ${prefix}-`, new RegExp(`^${prefix}-\\w+$`));
const arn = text("an ARN", /^arn:\S+$/);
const kmsKey = text("the id, ARN or alias of a KMS key", /^\S+$/);
const texts = mapOf(anyText);
const switched = early(flag);

const part = fields(
  {
    file: text("a path"),
    files: listOf(text("a path")),
    content: text("text", /^/),
    config: anyObject,
    vars: texts,
    env: texts,
    verbatim: switched,
    base64: switched,
  },
  [],
  'an object such as { file: "setup.sh" } or { content: "#!/bin/sh ..." }',
);

const disk = {
  sizeGiB: whole(1),
  type: oneOf(VOLUME_TYPES),
  iops: whole(1),
  throughputMiBps: whole(1),
  encrypted: switched,
  kmsKeyId: kmsKey,
  tags: texts,
};

const volume = fields({
  ...disk,
  snapshotId: id("snap"),
  volumeId: id("vol"),
  deviceName: early(text("a device from /dev/sdb to /dev/sdz, or one such as xvdf, with no partition number", DEVICE)),
  mountPath: early(text("an absolute path")),
  fileSystem: early(oneOf(["ext4", "xfs"])),
  onDelete: early(oneOf(["protect", "retain", "snapshot", "delete"])),
  backups: early(
    fields({ everyHours: oneOf([1, 2, 3, 4, 6, 8, 12, 24]), keep: whole(1, 1000) }, ["everyHours", "keep"]),
  ),
});

const rule = fields({
  port: whole(0, 65535),
  toPort: whole(0, 65535),
  protocol: early(oneOf(["tcp", "udp", "icmp", "icmpv6", "all"])),
  cidr: text("a range such as 10.0.0.0/16 or ::/0", /^[\da-f.:]+\/\d{1,3}$/i),
  securityGroupId: id("sg"),
  prefixListId: id("pl"),
  description: text("up to 255 ASCII characters, without quotes, < or >", /^[\w .:/()#,@[\]+=&;{}!$*-]{1,255}$/),
});
const rules = early(mapOf(early(rule), NAME));

const shapes = {
  subnetId: id("subnet"),
  instanceType: text("an instance type such as t4g.small", /^[\w-]+\.[\w-]+$/),
  image: oneOf(IMAGES),
  amiId: id("ami"),
  userData: listOf(part, 'a list of parts, such as [{ file: "setup.sh" }]'),
  allowSecretsInUserData: switched,
  secrets: early(mapOf(text("text", /^/))),
  volumes: early(mapOf(early(volume), VOLUME_KEY)),
  rootVolume: early(fields({ ...disk, deleteOnTermination: switched })),
  logs: early(fields({ retentionDays: whole(0), kmsKeyId: kmsKey, journal: flag, files: mapOf(text("a path")) })),
  waitForBoot: switched,
  bootTimeoutMinutes: early(whole(1, 1440)),
  agent: switched,
  ingress: rules,
  egress: rules,
  securityGroupIds: listOf(id("sg")),
  role: early(
    fields({
      policyArns: early(listOf(arn, "a list of ARNs")),
      policies: early(mapOf(text("a policy document as JSON text", /^\s*\{/), NAME)),
      permissionsBoundary: arn,
      sessionManager: switched,
    }),
  ),
  instanceProfile: text("the name of an instance profile, not its ARN", /^[\w+=,.@-]+$/),
  createRole: switched,
  keyName: text("the name of a key pair"),
  privateIp: text("an IPv4 address", /^\d{1,3}(?:\.\d{1,3}){3}$/),
  associatePublicIp: switched,
  ipv6: switched,
  elasticIp: switched,
  elasticIpAllocationId: id("eipalloc"),
  sourceDestCheck: switched,
  spot: early(fields({ maxPrice: text('a price as text, such as "0.05"', /^\d+(?:\.\d+)?$/) }, [], "an object: {}")),
  cpuCredits: oneOf(["standard", "unlimited"]),
  terminationProtection: switched,
  detailedMonitoring: switched,
  placement: early(
    fields({
      group: text("the name of a placement group"),
      partition: whole(1, 7),
      tenancy: oneOf(["default", "dedicated", "host"]),
      hostId: id("h"),
    }),
  ),
  recoveryAlarm: early(fields({ topicArns: listOf(arn) }, [], "an object: {}")),
  metadata: early(fields({ requireTokens: switched, hopLimit: whole(1, 64) })),
  tags: texts,
  adoptInstanceId: early(id("i")),
  adoptResourceName: early(text("the name or URN of a resource")),
} satisfies Record<keyof Ec2HostArgs, Shape<unknown>>;

const host = fields(shapes, ["subnetId", "instanceType"]);

type Checked<S extends Shape<unknown>> = Exclude<ReturnType<S>, Unknown>;

/** The arguments as plain values, each of the right shape or UNKNOWN. */
export type Values = Checked<typeof host>;
export type VolumeValues = Checked<typeof volume>;
export type PartValues = Checked<typeof part>;
export type RuleValues = Checked<typeof rule>;

export function readValues(args: object, problems: string[]): Values {
  return host(args, "", problems) as Values;
}
