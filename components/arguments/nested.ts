// The shapes of the arguments that are objects or hold them.
import { DEVICE, VOLUME_KEY } from "../volumes/devices";
import { VOLUME_TYPES } from "../volumes/limits";
import {
  anyObject,
  arn,
  type Checked,
  early,
  fields,
  flag,
  id,
  listOf,
  mapOf,
  oneOf,
  switched,
  text,
  texts,
  whole,
} from "./shape";

const NAME = { pattern: /^\w[\w.-]{0,39}$/, fix: "Use up to 40 letters, digits and _.-" };
const kmsKey = text("the id, ARN or alias of a KMS key", /^\S+$/);

const part = fields(
  {
    file: text("a path"),
    files: listOf(text("a path")),
    content: text("text", /^/),
    config: anyObject,
    vars: texts,
    env: texts,
    beforeVolumes: switched,
    verbatim: switched,
    base64: switched,
  },
  [],
  'an object such as { file: "setup.sh" } or { content: "#!/bin/sh ..." }',
);
export const parts = listOf(part, 'a list of parts, such as [{ file: "setup.sh" }]');

const disk = {
  sizeGiB: whole(1),
  type: oneOf(VOLUME_TYPES),
  iops: whole(1),
  throughputMiBps: whole(1),
  encrypted: switched,
  kmsKeyId: kmsKey,
  tags: texts,
};
export const rootVolume = early(fields({ ...disk, deleteOnTermination: switched }));

const volume = fields({
  ...disk,
  previousKey: early(text("the key that the volume had", VOLUME_KEY.pattern)),
  snapshotId: id("snap"),
  volumeId: id("vol"),
  deviceName: early(text("a device from /dev/sdb to /dev/sdz, or one such as xvdf, with no partition number", DEVICE)),
  mountPath: early(text("an absolute path")),
  fileSystem: early(oneOf(["ext4", "xfs"])),
  onDelete: early(oneOf(["protect", "retain", "snapshot", "delete"])),
  snapshotBeforeReplace: switched,
  backups: early(
    fields({ everyHours: oneOf([1, 2, 3, 4, 6, 8, 12, 24]), keep: whole(1, 1000) }, ["everyHours", "keep"]),
  ),
});
export const volumes = early(mapOf(early(volume), VOLUME_KEY));

const rule = fields({
  port: whole(0, 65535),
  toPort: whole(0, 65535),
  protocol: early(oneOf(["tcp", "udp", "icmp", "icmpv6", "all"])),
  cidr: text("a range such as 10.0.0.0/16 or ::/0", /^[\da-f.:]+\/\d{1,3}$/i),
  securityGroupId: id("sg"),
  prefixListId: id("pl"),
  description: text("up to 255 ASCII characters, without quotes, < or >", /^[\w .:/()#,@[\]+=&;{}!$*-]{1,255}$/),
});
export const rules = early(mapOf(early(rule), NAME));

export const logs = early(
  fields({ retentionDays: whole(0), kmsKeyId: kmsKey, journal: flag, files: mapOf(text("a path")) }),
);

export const role = early(
  fields({
    policyArns: early(listOf(arn, "a list of ARNs")),
    policies: early(mapOf(text("a policy document as JSON text", /^\s*\{/), NAME)),
    permissionsBoundary: arn,
    sessionManager: switched,
  }),
);

export const spot = early(
  fields({ maxPrice: text('a price as text, such as "0.05"', /^\d+(?:\.\d+)?$/) }, [], "an object: {}"),
);

export const placement = early(
  fields({
    group: text("the name of a placement group"),
    partition: whole(1, 7),
    tenancy: oneOf(["default", "dedicated", "host"]),
    hostId: id("h"),
  }),
);

export const recoveryAlarm = early(fields({ topicArns: listOf(arn) }, [], "an object: {}"));

export const metadata = early(fields({ requireTokens: switched, hopLimit: whole(1, 64) }));

export type PartValues = Checked<typeof part>;
export type VolumeValues = Checked<typeof volume>;
export type RuleValues = Checked<typeof rule>;
