import type { Input } from "@pulumi/pulumi";

/** The arguments of a host. Only `subnetId` and `instanceType` are required. */
export interface Ec2HostArgs {
  /** Where the host runs. Its volumes take their zone from the subnet. A change replaces the host. */
  readonly subnetId: Input<string>;
  /** Such as `m7g.large`. A change stops and starts the host, or replaces it if the architecture changes. */
  readonly instanceType: Input<string>;
  /**
   * `amazon-linux-2023`, `ubuntu-22.04`, `ubuntu-24.04`, `debian-12` or `debian-13`. A new host gets the newest
   * release for its architecture, and a running host is not replaced when a newer one appears.
   * @default "amazon-linux-2023"
   */
  readonly image?: Input<string>;
  /** An image of your own choice, instead of `image`. @default the newest release of `image` */
  readonly amiId?: Input<string>;
  /** Scripts and cloud-configs, in the order that they run. A change replaces the host. @default none */
  readonly userData?: Input<Input<UserDataPartArgs>[]>;
  /** Lets Pulumi secrets into `userData`, where anyone who may describe the instance can read them. @default false */
  readonly allowSecretsInUserData?: Input<boolean>;
  /** Values that become the root-only files `/run/ec2-host/secrets/NAME`, through Secrets Manager. @default none */
  readonly secrets?: Input<Record<string, Input<string>>>;
  /** EBS volumes that outlive the instance, by a name or by a device such as `/dev/sdf`. @default none */
  readonly volumes?: Input<Record<string, Input<VolumeArgs>>>;
  /** The disk that the image is on. It goes when the host is replaced. @default encrypted gp3 of the image's size */
  readonly rootVolume?: Input<RootVolumeArgs>;
  /** What is forwarded to CloudWatch Logs. @default cloud-init's output and the journal, kept for 30 days */
  readonly logs?: Input<LogsArgs>;
  /** Whether `pulumi up` waits for the boot, prints it, and fails if it fails. @default true */
  readonly waitForBoot?: Input<boolean>;
  /** How long to wait for the boot, or for the host to apply a change. @default 15 */
  readonly bootTimeoutMinutes?: Input<number>;
  /**
   * A shell command, such as `pg_isready`, that the host runs as root until it passes. A boot, and a change to a
   * running host, are good only then.
   * @default none
   */
  readonly readyWhen?: Input<string>;
  /**
   * Whether a new instance boots while the old one serves, and then takes over its volumes and Elastic IP. `false`
   * deletes the old instance first, for a quota or a Dedicated Host that has no room for two.
   * @default true
   */
  readonly handOver?: Input<boolean>;
  /**
   * Whether the old instance gets its volumes back, and starts again, if the new one fails after the hand-over. Turn
   * it off for an upgrade of the data that the old software must not follow.
   * @default true
   */
  readonly rollback?: Input<boolean>;
  /**
   * Among running hosts of this stack with the same name here, one is replaced or resized only when all the others
   * are ready. A failure spares the rest.
   * @default none
   */
  readonly rollingGroup?: Input<string>;
  /**
   * Whether the host runs the agent that reports the boot, mounts volumes, writes secrets and forwards logs. Turn it
   * off for Windows, Bottlerocket, isolated subnets and adopted hosts. A change replaces the host.
   * @default true
   */
  readonly agent?: Input<boolean>;
  /** Who may connect to the host, by a name for each rule. @default nobody */
  readonly ingress?: Input<Record<string, Input<FirewallRuleArgs>>>;
  /** Where the host may connect to. @default anywhere, unless `securityGroupIds` is given */
  readonly egress?: Input<Record<string, Input<FirewallRuleArgs>>>;
  /** Your own security groups. The host then has its own only if `ingress` or `egress` is given. @default none */
  readonly securityGroupIds?: Input<Input<string>[]>;
  /** Extra rights for the role that the host gets. @default only what the agent and Session Manager need */
  readonly role?: Input<RoleArgs>;
  /** The name of an existing instance profile. The agent's policy is added to its role. @default a new role */
  readonly instanceProfile?: Input<string>;
  /** `false` gives a host without `instanceProfile` no role at all, which needs `agent: false`. @default true */
  readonly createRole?: Input<boolean>;
  /** The EC2 key pair for SSH. Changing or removing it replaces the host. @default none */
  readonly keyName?: Input<string>;
  /** A fixed private IPv4 address. A change replaces the host. @default one that the subnet picks */
  readonly privateIp?: Input<string>;
  /** Whether the host gets a public IPv4 address at launch. A change replaces the host. @default the subnet's setting */
  readonly associatePublicIp?: Input<boolean>;
  /** Whether the host gets an IPv6 address. `false` needs a subnet that assigns none by itself. @default the subnet's setting */
  readonly ipv6?: Input<boolean>;
  /** Allocates a public address that stays the same when the host is stopped or replaced. @default false */
  readonly elasticIp?: Input<boolean>;
  /** An Elastic IP that you already have. It is never released. @default none */
  readonly elasticIpAllocationId?: Input<string>;
  /** `false` lets the host route for others, as a NAT or VPN host does. @default true */
  readonly sourceDestCheck?: Input<boolean>;
  /** Runs the host on spot capacity. A change replaces the host. @default on demand */
  readonly spot?: Input<SpotArgs>;
  /** `standard` or `unlimited`, for burstable types such as `t4g`. @default the account's setting */
  readonly cpuCredits?: Input<string>;
  /** Stops everyone from deleting or replacing the instance. Turn it off in an update of its own. @default false */
  readonly terminationProtection?: Input<boolean>;
  /** Sends EC2's metrics every minute instead of every five, at a charge. @default false */
  readonly detailedMonitoring?: Input<boolean>;
  /** Which hardware the host may run on. Changing or removing it replaces the host. @default shared hardware, in no placement group */
  readonly placement?: Input<PlacementArgs>;
  /** Adds an alarm that moves the host to other hardware when EC2's system check fails. @default no alarm */
  readonly recoveryAlarm?: Input<RecoveryAlarmArgs>;
  /** How the instance metadata service answers. @default IMDSv2 only, and not to containers */
  readonly metadata?: Input<MetadataArgs>;
  /** Tags for every child whose service allows their characters. An empty value leaves that tag out. @default only `Name` */
  readonly tags?: Input<Record<string, Input<string>>>;
  /** Takes over this instance and its volumes without changing them. Delete it afterwards. @default a new instance */
  readonly adoptInstanceId?: Input<string>;
  /** The name or URN of the `aws.ec2.Instance` as which this stack manages `adoptInstanceId`. @default none */
  readonly adoptResourceName?: Input<string>;
}

/** One script or cloud-config. Give exactly one of `file`, `files`, `content` and `config`. */
export interface UserDataPartArgs {
  /** A file, by its path from the program's folder. @default none */
  readonly file?: Input<string>;
  /** Files that are joined into one part, so that they share shell functions. @default none */
  readonly files?: Input<Input<string>[]>;
  /** The text itself. Leading blank lines and shared indentation are removed. @default none */
  readonly content?: Input<string>;
  /** A cloud-config as an object. @default none */
  // biome-ignore lint/suspicious/noExplicitAny: Pulumi's schema inference rejects `unknown`.
  readonly config?: Input<Record<string, any>>;
  /** Fills `${name}` for these names only, so shell variables stay. `$${` is then a literal `${`. @default none */
  readonly vars?: Input<Record<string, Input<string>>>;
  /** Environment variables for a script. Any text is safe here. @default none */
  readonly env?: Input<Record<string, Input<string>>>;
  /**
   * The part needs no volume, so it runs while the old instance still serves. It may install software, but must not
   * join a cluster or start workers. Such parts come first, and then every cloud-config and boothook must be one.
   * @default false
   */
  readonly beforeVolumes?: Input<boolean>;
  /** Sends `file` byte for byte, as an adopted host has it. Needs `agent: false` and no other part. @default false */
  readonly verbatim?: Input<boolean>;
  /** Keeps a `verbatim` file in `userDataBase64`, as the adopted `aws.ec2.Instance` did. @default false */
  readonly base64?: Input<boolean>;
}

/** An EBS volume that is separate from the instance. */
export interface VolumeArgs {
  /** The key that this volume had, which keeps it through a rename. Delete it after one update. @default none */
  readonly previousKey?: Input<string>;
  /** It can be raised while the host runs, and never lowered. @default the size of `snapshotId` */
  readonly sizeGiB?: Input<number>;
  /** `gp3`, `gp2`, `io1`, `io2`, `st1`, `sc1` or `standard`. @default "gp3" */
  readonly type?: Input<string>;
  /** For gp3, io1 and io2. The last two require it. @default 3000 on gp3 */
  readonly iops?: Input<number>;
  /** For gp3 only. @default 125 */
  readonly throughputMiBps?: Input<number>;
  /** Whether a new volume is encrypted. @default true */
  readonly encrypted?: Input<boolean>;
  /** The key's id, ARN or alias. @default the account's default key for EBS */
  readonly kmsKeyId?: Input<string>;
  /** Starts from this snapshot. The volume is then never formatted. @default an empty volume */
  readonly snapshotId?: Input<string>;
  /** Attaches a volume that is managed elsewhere. It is never formatted, changed or deleted. @default a new volume */
  readonly volumeId?: Input<string>;
  /** Such as `/dev/sdf`. @default the key if it is a device, else a free device, which the volume then keeps */
  readonly deviceName?: Input<string>;
  /** Where the agent mounts it, before any part of `userData` runs that lacks `beforeVolumes`. @default not mounted */
  readonly mountPath?: Input<string>;
  /** `ext4` or `xfs`: what a blank volume is formatted with. @default "ext4" */
  readonly fileSystem?: Input<string>;
  /** Tags on top of the host's. @default the host's tags, with a `Name` of its own */
  readonly tags?: Input<Record<string, Input<string>>>;
  /**
   * What removing the volume or destroying the host does: `protect` refuses, `retain` leaves the volume in the
   * account, `snapshot` deletes it after a snapshot, and `delete` deletes it.
   * @default "protect"
   */
  readonly onDelete?: Input<string>;
  /** Takes a snapshot in each replacement, after the old instance has let go of the volume. It is never deleted. @default false */
  readonly snapshotBeforeReplace?: Input<boolean>;
  /** Regular snapshots, through Data Lifecycle Manager. @default none */
  readonly backups?: Input<BackupsArgs>;
}

/** A schedule of snapshots. */
export interface BackupsArgs {
  /** 1, 2, 3, 4, 6, 8, 12 or 24. */
  readonly everyHours: Input<number>;
  /** How many snapshots to keep, from 1 to 1000. */
  readonly keep: Input<number>;
}

/** The disk that the image is on. */
export interface RootVolumeArgs {
  /** It can be raised while the host runs. @default the image's own size */
  readonly sizeGiB?: Input<number>;
  /** `gp3`, `gp2`, `io1`, `io2` or `standard`. @default "gp3" */
  readonly type?: Input<string>;
  /** For gp3, io1 and io2. The last two require it. @default 3000 on gp3 */
  readonly iops?: Input<number>;
  /** For gp3 only. @default 125 */
  readonly throughputMiBps?: Input<number>;
  /** Turning it on replaces the host. @default true */
  readonly encrypted?: Input<boolean>;
  /** The key's id, ARN or alias. Another key replaces the host. @default the account's default key for EBS */
  readonly kmsKeyId?: Input<string>;
  /** `false` leaves the disk in the account each time that the host is replaced or deleted. @default true */
  readonly deleteOnTermination?: Input<boolean>;
  /** Tags on top of the host's. @default the host's tags */
  readonly tags?: Input<Record<string, Input<string>>>;
}

/** What the host sends to its CloudWatch log group. cloud-init's output is always sent. */
export interface LogsArgs {
  /** One of the periods that CloudWatch offers (1, 3, 5, 7, 14, 30, 60, 90, …), or 0 for ever. @default 30 */
  readonly retentionDays?: Input<number>;
  /** The key's id, ARN or alias. Its policy must admit CloudWatch Logs. @default CloudWatch's own encryption */
  readonly kmsKeyId?: Input<string>;
  /** Whether to send the systemd journal. @default true */
  readonly journal?: Input<boolean>;
  /** A name for each absolute path or glob to follow, such as `{ app: "/var/log/app.log" }`. @default none */
  readonly files?: Input<Record<string, Input<string>>>;
}

/** Traffic to allow. Give exactly one of `cidr`, `securityGroupId` and `prefixListId`. */
export interface FirewallRuleArgs {
  /** The port, or the first of a range. Required for tcp and udp. @default none */
  readonly port?: Input<number>;
  /** The last port of a range. @default `port` */
  readonly toPort?: Input<number>;
  /** `tcp`, `udp`, `icmp`, `icmpv6` or `all`. @default "tcp" */
  readonly protocol?: Input<string>;
  /** The other side as an IPv4 or IPv6 range, such as `10.0.0.0/16`. @default none */
  readonly cidr?: Input<string>;
  /** The other side as the members of a security group. @default none */
  readonly securityGroupId?: Input<string>;
  /** The other side as a managed prefix list. @default none */
  readonly prefixListId?: Input<string>;
  /** What the console shows for the rule. @default the rule's name */
  readonly description?: Input<string>;
}

/** Extra rights for the host's role. */
export interface RoleArgs {
  /** ARNs of managed policies. @default none */
  readonly policyArns?: Input<Input<string>[]>;
  /** Policy documents as JSON, by a name for each. @default none */
  readonly policies?: Input<Record<string, Input<string>>>;
  /** The ARN of a policy that limits all of the host's roles. @default none */
  readonly permissionsBoundary?: Input<string>;
  /**
   * Whether Session Manager may open a shell, where the image has its agent. This opts the host out of Default Host
   * Management Configuration, so set it to `false` if your account uses that.
   * @default true
   */
  readonly sessionManager?: Input<boolean>;
}

/** Spot capacity. An interrupted host is stopped, and started again when there is capacity. */
export interface SpotArgs {
  /** The most to pay for an hour, in US dollars, such as `0.05`. @default the on-demand price */
  readonly maxPrice?: Input<string>;
}

/** Which hardware the host may run on. A change replaces the host. */
export interface PlacementArgs {
  /** The name of a placement group. @default none */
  readonly group?: Input<string>;
  /** The partition in a group of the partition kind. @default one that EC2 picks */
  readonly partition?: Input<number>;
  /** `default`, `dedicated` or `host`. @default the VPC's setting */
  readonly tenancy?: Input<string>;
  /** A Dedicated Host. @default none */
  readonly hostId?: Input<string>;
}

/** An alarm on EC2's system status check. */
export interface RecoveryAlarmArgs {
  /** SNS topics to tell when the alarm fires. @default none */
  readonly topicArns?: Input<Input<string>[]>;
}

/** How the instance metadata service answers. */
export interface MetadataArgs {
  /** `false` allows IMDSv1 too. @default true */
  readonly requireTokens?: Input<boolean>;
  /** 2 lets containers on a bridge network use the host's role, and so read its secrets. @default 1 */
  readonly hopLimit?: Input<number>;
}
