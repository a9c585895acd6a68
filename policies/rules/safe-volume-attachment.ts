import { Field } from "./support/field";
import { hostTypesWith, isPartOfEc2Host } from "./support/host-types";
import type { Resource, StackProblem, StackRule } from "./support/rule";

const HOSTS = hostTypesWith((host) => host.single);
const VOLUMES = ["aws:ebs/volume:Volume", "aws-native:ec2:Volume"];
const ATTACHMENTS = ["aws:ec2/volumeAttachment:VolumeAttachment", "aws-native:ec2:VolumeAttachment"];

interface Link {
  readonly attachment: Resource;
  readonly host: Resource;
  readonly volumes: Resource[];
}

export const safeVolumeAttachment: StackRule = {
  name: "safe-volume-attachment",
  description: "An attached volume must survive the replacement of its host.",
  defaultLevel: "advisory",
  types: new Set([...HOSTS, ...VOLUMES, ...ATTACHMENTS]),
  checkStack(resources) {
    const problems = linksAmong(resources).flatMap((link) => [...checkZone(link), ...checkOrder(link)]);
    // A host with several volumes has one fault, not one for each.
    return [...new Map(problems.map((problem) => [problem.resource, problem])).values()];
  },
};

function linksAmong(resources: readonly Resource[]): Link[] {
  const byUrn = new Map(resources.map((resource) => [resource.urn, resource]));
  const sources = (resource: Resource, input: string, types: string[]) =>
    dependenciesOf(resource, input)
      .flatMap((urn) => byUrn.get(urn) ?? [])
      .filter(({ type }) => types.includes(type));
  return resources
    .filter(({ type }) => ATTACHMENTS.includes(type))
    .flatMap((attachment) => {
      const volumes = sources(attachment, "volumeId", VOLUMES);
      return sources(attachment, "instanceId", HOSTS).map((host) => ({ attachment, host, volumes }));
    });
}

function dependenciesOf(resource: Resource, input: string): readonly string[] {
  return resource.propertyDependencies?.[input] ?? [];
}

function checkZone({ host, volumes }: Link): StackProblem[] {
  const message =
    `availabilityZone comes from the instance ${JSON.stringify(host.name)}, so replacing the instance can replace this volume with an empty one. ` +
    "Take the zone from the subnet instead; the value stays the same, so nothing changes now.";
  return volumes
    .filter((volume) => dependenciesOf(volume, "availabilityZone").includes(host.urn))
    .map((resource) => ({ resource, path: "availabilityZone", message }));
}

function checkOrder(link: Link): StackProblem[] {
  const { deleteBeforeReplace } = link.host.options;
  if (deleteBeforeReplace || isSafeAnyway(link)) return [];
  const problem = { resource: link.host, path: "deleteBeforeReplace" };
  if (deleteBeforeReplace === undefined) {
    const message =
      "This instance has an attached volume, so it needs the option deleteBeforeReplace: true. " +
      "Stack state does not record that option, so it is unchecked. A preview with the pack checks it.";
    return [{ ...problem, message, unchecked: "invisible" }];
  }
  const message =
    "This instance has an attached volume, but a replacement would be created first, and fail because the old instance still holds the volume. " +
    "Give the instance the option deleteBeforeReplace: true.";
  return [{ ...problem, message }];
}

function isSafeAnyway({ attachment, host, volumes }: Link): boolean {
  const isTrue = (resource: Resource, input: string) => Field.inputsOf(resource).get(input).isTrue;
  return (
    // Ec2Host sets the option whenever it attaches a volume, so it passes even where the option cannot be seen.
    (isPartOfEc2Host(host) && isPartOfEc2Host(attachment)) ||
    (attachment.options.deleteBeforeReplace === true && isTrue(attachment, "stopInstanceBeforeDetaching")) ||
    (volumes.length > 0 && volumes.every((volume) => isTrue(volume, "multiAttachEnabled")))
  );
}
