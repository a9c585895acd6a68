import * as pulumi from "@pulumi/pulumi";
import type { Ec2HostArgs } from "./args";
import { HOST_TYPE } from "./child-names";
import { deployHost } from "./deploy";
import { inheritAliases } from "./sdk/aliases";

// Outside the class, where Pulumi's schema inference would take it for an output.
const boots = new WeakMap<pulumi.Resource, Promise<unknown>>();

/** An EC2 instance that shows its boot in `pulumi up`, runs edited user data, and keeps its volumes. */
export class Ec2Host extends pulumi.ComponentResource {
  /** The instance's id. Known once the host has booted well. */
  readonly instanceId: pulumi.Output<string>;
  /** The image that the instance runs. Known once the host has booted well. */
  readonly amiId: pulumi.Output<string>;
  /** The private IPv4 address. Known once the host has booted well. */
  readonly privateIp: pulumi.Output<string>;
  /** The public IPv4 address, or an empty string. Known once the host has booted well. */
  readonly publicIp: pulumi.Output<string>;
  /** The `name=value` lines that the boot appended to `$EC2_HOST_OUTPUTS`. They are not secret. */
  readonly bootOutputs: pulumi.Output<Record<string, string>>;
  /** The id of each volume, by its key in `volumes`. */
  readonly volumeIds: pulumi.Output<Record<string, string>>;
  /** The CloudWatch log group, which outlives replacements. An empty string without the agent. */
  readonly logGroupName: pulumi.Output<string>;
  /** The role that the host runs as. An empty string if it has none, or brings its own and has no agent. */
  readonly roleName: pulumi.Output<string>;
  /** The host's own security group. An empty string if it has only those in `securityGroupIds`. */
  readonly securityGroupId: pulumi.Output<string>;

  constructor(name: string, args: Ec2HostArgs, opts?: pulumi.ComponentResourceOptions) {
    // The arguments are not handed on: they would be saved in the state, plain secrets included.
    super(HOST_TYPE, name, {}, { ...opts, transformations: [inheritAliases, ...(opts?.transformations ?? [])] });
    const launching = deployHost({ name, parent: this, args: args ?? {}, options: opts ?? {} });
    const booted = launching.then((host) => host.afterBoot);
    boots.set(this, booted);

    this.volumeIds = pulumi.output(launching.then((host) => host.volumeIds));
    this.logGroupName = pulumi.output(launching.then((host) => host.logGroupName ?? ""));
    this.roleName = pulumi.output(launching.then((host) => host.roleName ?? ""));
    this.securityGroupId = pulumi.output(launching.then((host) => host.securityGroupId ?? ""));
    this.instanceId = pulumi.output(booted.then((host) => host.instanceId));
    this.amiId = pulumi.output(booted.then((host) => host.amiId));
    this.privateIp = pulumi.output(booted.then((host) => host.privateIp));
    this.publicIp = pulumi.output(booted.then((host) => host.publicIp));
    this.bootOutputs = pulumi.output(booted.then((host) => host.bootOutputs));

    const { instanceId, amiId, privateIp, publicIp, bootOutputs, volumeIds, logGroupName, roleName, securityGroupId } =
      this;
    this.registerOutputs({
      instanceId,
      amiId,
      privateIp,
      publicIp,
      bootOutputs,
      volumeIds,
      logGroupName,
      roleName,
      securityGroupId,
      // For the host's next update.
      provider: launching.then((host) => host.provider),
      deployedAs: this.urn,
    });
  }

  /** What `dependsOn` waits for. The SDK calls it before the constructor above has set anything. */
  protected override async initialize(): Promise<void> {
    await Promise.resolve();
    await boots.get(this);
  }
}
