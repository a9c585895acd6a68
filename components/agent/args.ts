import type * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";

/** What the host sends to its CloudWatch log group. cloud-init's output is always sent. */
export interface LogsArgs {
  /**
   * How long CloudWatch keeps the logs: one of the periods that it offers (1, 3, 5, 7, 14, 30, 60, 90, …), or 0 for ever.
   * @default 30
   */
  readonly retentionDays?: pulumi.Input<number>;
  /**
   * The KMS key that encrypts the log group. Its key policy must admit CloudWatch Logs.
   * @default CloudWatch's own encryption
   */
  readonly kmsKeyId?: pulumi.Input<string>;
  /**
   * Whether to send the systemd journal.
   * @default true
   */
  readonly journal?: pulumi.Input<boolean>;
  /**
   * Files to follow: a name for each absolute path or glob, as in `{ postgres: "/var/log/postgresql/*.log" }`.
   * @default none
   */
  readonly files?: pulumi.Input<Record<string, pulumi.Input<string>>>;
}

export interface PrepareArgs {
  /** The host's own role, or that of an existing instance profile. */
  readonly roleName: pulumi.Output<string>;
  readonly logs: LogsArgs | undefined;
  readonly secrets: Record<string, pulumi.Input<string>> | undefined;
}

export interface AgentVolume {
  readonly key: string;
  readonly volumeId: pulumi.Input<string>;
  readonly deviceName: pulumi.Input<string>;
  readonly sizeGiB: pulumi.Input<number>;
  readonly mountPath?: pulumi.Input<string | undefined>;
  /** Only if the user named one: a disk that holds another is then refused. A blank disk gets ext4 by default. */
  readonly fileSystem?: pulumi.Input<"ext4" | "xfs" | undefined>;
  readonly mayFormat: pulumi.Input<boolean>;
}

export interface ConnectArgs {
  readonly instance: aws.ec2.Instance;
  readonly volumes: readonly AgentVolume[];
  /** The author's own name for each MIME filename. */
  readonly partLabels: pulumi.Input<Record<string, string>>;
  readonly waitForBoot: boolean;
  readonly bootTimeoutMinutes: number;
}
