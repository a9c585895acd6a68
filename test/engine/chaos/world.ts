import { leniency } from "../../support/engine";
import { hostStack } from "../host/harness";

export const IMAGE_PARAMETERS = {
  "amazon-linux-2023": "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64",
  "debian-13": "/aws/service/debian/release/13/latest/amd64",
};

const BY_HAND = "taken by hand";

/** One stack, and what EC2 says about it. Nothing here asks the component or reads the stack's state. */
export async function createWorld(sandbox) {
  const { aws } = sandbox;
  const { stack, run, subnetId, sameZone, otherZone } = await hostStack(sandbox);
  const newKey = async () => (await aws("kms", "create_key")).KeyMetadata.Arn;
  const tags = { chaos: subnetId };
  const Filters = [{ Name: "tag:chaos", Values: [tags.chaos] }];
  const zones = { [subnetId]: "us-east-1a", [sameZone]: "us-east-1a", [otherZone]: "us-east-1b" };

  return {
    sandbox,
    stack,
    tags,
    zones,
    subnets: Object.keys(zones),
    kmsKeys: [await newKey(), await newKey()],
    run: (command, program, { args = [], ...options } = {}) =>
      run(command, program, { ...options, args: [...args, ...leniency(sandbox)] }),

    /** The data volumes, each in the words of its entry in `volumes`. */
    async volumes() {
      const { Volumes } = await aws("ec2", "describe_volumes", { Filters });
      return Volumes.flatMap((volume) => {
        const key = /^db-(\w+)/.exec(volume.Tags.find(({ Key }) => Key === "Name")?.Value)?.[1];
        const entry = {
          sizeGiB: volume.Size,
          type: volume.VolumeType,
          kmsKeyId: volume.KmsKeyId,
          snapshotId: volume.SnapshotId || undefined,
        };
        const instanceId = volume.Attachments?.[0]?.InstanceId;
        const place = volume.Tags.find(({ Key }) => Key === "place")?.Value;
        return key ? { id: volume.VolumeId, key, place, entry, zone: volume.AvailabilityZone, instanceId } : [];
      });
    },

    /** Those that are not terminated. A killed run can leave one behind that Pulumi never heard of. */
    async instances() {
      const { Reservations } = await aws("ec2", "describe_instances", { Filters });
      return Reservations.flatMap(({ Instances }) => Instances).filter(({ State }) => State.Name !== "terminated");
    },

    async takeSnapshot(VolumeId) {
      return (await aws("ec2", "create_snapshot", { VolumeId, Description: BY_HAND })).SnapshotId;
    },

    async sourceOf(snapshotId) {
      return (await aws("ec2", "describe_snapshots", { SnapshotIds: [snapshotId] })).Snapshots[0].VolumeId;
    },

    async hasFinalSnapshot(id) {
      const { Snapshots } = await aws("ec2", "describe_snapshots", { Filters: [{ Name: "volume-id", Values: [id] }] });
      return Snapshots.some(({ Description = "" }) => Description !== BY_HAND && !Description.endsWith("took over"));
    },

    /** The ids of the volumes that an instance's SSM document lists, if it has one. */
    async listedFor(instanceId) {
      const [created] = await sandbox.calls({ action: "CreateDocument", stack: stack.name, containing: instanceId });
      const document = created && (await aws("ssm", "get_document", { Name: created.params.Name }).catch(() => {}));
      if (!document) return undefined;
      const settings = JSON.parse(JSON.parse(document.Content).mainSteps[0].inputs.runCommand[1].slice(1));
      return settings.volumes.map(({ volumeId }) => volumeId).sort();
    },
  };
}
