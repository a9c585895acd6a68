import { settingsHash } from "../../../components/agent/protocol";
import { encodeReport, report } from "../../unit/agent/reports";

export const GOOD_BOOT = { boot: { failures: [], outputs: { token: "abc" } } };
export const BAD_BOOT = {
  boot: {
    failures: [{ code: "script-failed", part: "runcmd", what: "exited with code 3", lines: ["no such package"] }],
    outputs: {},
  },
};

/**
 * Plays the agent of one instance, for tests without guests. Its calls to EC2 use the instance's role, so the sandbox
 * judges the rights that the component grants.
 */
export class PlayedInstance {
  stage = "";
  stoppedAt = 0;
  snapshots = {};
  obstacle = "";
  /** Awaited before each step of a hand-over. It may throw to cut the hand-over short. */
  beforeStep = async (_step) => {};
  said = {};

  constructor(sandbox, instanceId, region = sandbox.region) {
    Object.assign(this, { sandbox, instanceId, region });
  }

  /** Takes its settings from a document. */
  read(name, content) {
    const settings = JSON.parse(JSON.parse(content).mainSteps[0].inputs.runCommand[1].slice(1));
    Object.assign(this, { name, settings, hash: settingsHash(content), plan: settings.handOver ?? this.plan });
    if (this.mayBegin || !this.stage) this.stage = settings.handOver ? "preparing" : "";
  }

  get mayBegin() {
    return this.stage === "preparing" || this.stage === "checking";
  }

  async say(fields = this.said, stage = this.stage) {
    Object.assign(this, { said: fields, stage });
    const { stoppedAt, snapshots, obstacle } = this;
    const handOver = stage ? { stage, stoppedAt, snapshots, obstacle } : undefined;
    const Value = encodeReport(report({ settings: this.hash, attempt: this.settings.attempt, handOver, ...fields }));
    await this.sandbox.aws("ssm", "put_parameter", { Name: this.name, Value, Overwrite: true }, this.region);
  }

  /** Asks for its rights, and says whether it has all that a hand-over needs in both directions. */
  async rehearse() {
    await this.say({}, "checking");
    const { served, keys, grantee, snapshots } = this.plan;
    const moves = [...(await this.movesTo(this.instanceId, this.devices(), true))];
    if (await this.stateOf(served.id)) moves.push(["start_instances", { InstanceIds: [served.id] }]);
    const calls = [
      ...[...moves, ...snapshots.map((VolumeId) => ["create_snapshot", { VolumeId }])].map((move) => ["ec2", ...move]),
      ...keys.map((KeyId) => [
        "kms",
        "create_grant",
        { KeyId, GranteePrincipal: grantee, Operations: ["DescribeKey"] },
      ]),
    ];
    for (const [service, action, request] of calls) {
      const { code } = await this.call(service, action, { ...request, DryRun: true }).catch((error) => error);
      if (!code?.startsWith("DryRunOperation")) return false;
    }
    return true;
  }

  async takeOver() {
    const moves = await this.movesTo(this.instanceId, this.devices(), true);
    const stopsServed = moves.some(([, { InstanceIds }]) => InstanceIds?.[0] === this.plan.served.id);
    this.stoppedAt = stopsServed || this.plan.served.mustStart ? Date.now() / 1000 : 0;
    await this.say({}, "taking");
    await this.make(moves);
    for (const VolumeId of this.plan.snapshots) {
      this.snapshots[VolumeId] = (await this.call("ec2", "create_snapshot", { VolumeId })).SnapshotId;
    }
    await this.say({}, "starting");
    await this.beforeStep("verdict");
  }

  /** `failure` is what it reports of the boot. */
  async giveBack(failure) {
    const { served } = this.plan;
    await this.say(failure, "returning");
    const added = await this.holders(Object.keys(this.devices()).filter((id) => !served.devices[id]));
    const own = Object.keys(added).filter((id) => added[id] === this.instanceId);
    await this.make([
      ...own.map((VolumeId) => ["detach_volume", { VolumeId, InstanceId: this.instanceId }]),
      ...(await this.movesTo(served.id, served.devices, served.hadAddress)),
      ...(this.stoppedAt ? [["start_instances", { InstanceIds: [served.id] }]] : []),
    ]);
    await this.say(failure, "failed");
    await this.sandbox.aws("ec2", "stop_instances", { InstanceIds: [this.instanceId] });
  }

  devices() {
    return Object.fromEntries(this.settings.volumes.map(({ volumeId, deviceName }) => [volumeId, deviceName]));
  }

  async movesTo(InstanceId, devices, withAddress) {
    const holders = await this.holders(Object.keys(devices));
    const AllocationId = withAddress && this.plan.allocationId;
    const { Addresses } = AllocationId
      ? await this.sandbox.aws("ec2", "describe_addresses", { AllocationIds: [AllocationId] })
      : {};
    const addressHolder = Addresses?.[0].InstanceId;
    const away = Object.keys(devices).filter((id) => holders[id] !== InstanceId);
    const others = new Set([...away.map((id) => holders[id]), addressHolder]);
    const stops = [];
    for (const id of others) {
      const isOther = id && id !== InstanceId && id !== this.instanceId;
      if (isOther && (await this.stateOf(id)) === "running") stops.push(["stop_instances", { InstanceIds: [id] }]);
    }
    return [
      ...stops,
      ...away.flatMap((VolumeId) =>
        holders[VolumeId] ? [["detach_volume", { VolumeId, InstanceId: holders[VolumeId] }]] : [],
      ),
      ...away.map((VolumeId) => ["attach_volume", { VolumeId, InstanceId, Device: devices[VolumeId] }]),
      ...(AllocationId && addressHolder !== InstanceId
        ? [["associate_address", { AllocationId, InstanceId, AllowReassociation: true }]]
        : []),
    ];
  }

  async make(moves) {
    for (const [action, request] of moves) {
      await this.beforeStep(action);
      await this.call("ec2", action, request);
    }
  }

  async holders(VolumeIds) {
    const { Volumes = [] } =
      VolumeIds.length > 0 ? await this.sandbox.aws("ec2", "describe_volumes", { VolumeIds }) : {};
    return Object.fromEntries(Volumes.map(({ VolumeId, Attachments }) => [VolumeId, Attachments?.[0]?.InstanceId]));
  }

  /** Gives nothing for one that is terminated. */
  async stateOf(id) {
    const { Reservations } = await this.sandbox.aws("ec2", "describe_instances", { InstanceIds: [id] });
    const { Name } = Reservations[0].Instances[0].State;
    return Name === "terminated" ? undefined : Name;
  }

  async call(service, action, request) {
    this.credentials ??= await credentialsOf(this.sandbox, this.instanceId);
    return this.sandbox.awsAs(this.credentials, service, action, request);
  }
}

export async function roleOf({ aws }, instanceId) {
  const { Reservations } = await aws("ec2", "describe_instances", { InstanceIds: [instanceId] });
  const InstanceProfileName = Reservations[0].Instances[0].IamInstanceProfile.Arn.split("/").at(-1);
  return (await aws("iam", "get_instance_profile", { InstanceProfileName })).InstanceProfile.Roles[0];
}

export async function credentialsOf(sandbox, instanceId) {
  const { Arn } = await roleOf(sandbox, instanceId);
  return (await sandbox.aws("sts", "assume_role", { RoleArn: Arn, RoleSessionName: instanceId })).Credentials;
}
