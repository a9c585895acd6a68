import type * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { LogsArgs } from "../args";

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
