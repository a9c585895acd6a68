import { ATTACHMENT, ENCRYPTED, resource, ruleCases, UNKNOWN, VOLUME } from "./cases";

const deleteFirst = { deleteBeforeReplace: true };
const createFirst = { deleteBeforeReplace: false };
const EC2_HOST = "ec2-host:index:Ec2Host$";

function stack({ host: hostArgs, volume: volumeArgs = {}, attachment: attachmentArgs = {}, zoneFrom = "", count = 1 }) {
  const host = resource(hostArgs);
  const other = resource({ name: "other" });
  const availabilityZone = { host: [host.urn], other: [other.urn] }[zoneFrom] ?? null;
  const disks = Array.from({ length: count }, (_, i) => {
    const volume = resource({
      type: VOLUME,
      name: `data${i}`,
      propertyDependencies: { availabilityZone },
      ...volumeArgs,
    });
    const propertyDependencies = { instanceId: [host.urn], volumeId: [volume.urn] };
    return [volume, resource({ type: ATTACHMENT, name: `data${i}`, propertyDependencies, ...attachmentArgs })];
  });
  return { resources: [host, other, ...disks.flat()] };
}

ruleCases("safe-volume-attachment", {
  valid: [
    { why: "a host that is deleted first", ...stack({ host: { options: deleteFirst } }) },
    { why: "a host with no volume", ...stack({ host: { options: createFirst }, count: 0 }) },
    { why: "a zone from another instance", ...stack({ host: { options: deleteFirst }, zoneFrom: "other" }) },
    { why: "an attachment to an instance outside the stack", type: ATTACHMENT, props: { instanceId: "i-1" } },
    {
      why: "a multi-attach volume",
      ...stack({ host: { options: createFirst }, volume: { props: { multiAttachEnabled: true } } }),
    },
    {
      why: "an attachment that stops the old host and goes first",
      ...stack({
        host: { options: createFirst },
        attachment: { options: deleteFirst, props: { stopInstanceBeforeDetaching: true } },
      }),
    },
    { why: "an Ec2Host in stack state", ...stack({ host: { parent: EC2_HOST }, attachment: { parent: EC2_HOST } }) },
  ],
  invalid: [
    {
      why: "a zone from the instance",
      ...stack({ host: { options: deleteFirst }, zoneFrom: "host" }),
      path: "availabilityZone",
      says: /"web".*subnet/,
    },
    {
      why: "a host that is created first, once",
      ...stack({ host: { options: createFirst }, count: 3 }),
      path: "deleteBeforeReplace",
    },
    {
      why: "both, whatever is hidden",
      ...stack({
        host: { options: createFirst },
        zoneFrom: "host",
        volume: { props: { availabilityZone: UNKNOWN, multiAttachEnabled: ENCRYPTED } },
      }),
      path: ["availabilityZone", "deleteBeforeReplace"],
    },
    {
      why: "one's own attachment to an Ec2Host with no volumes",
      ...stack({ host: { parent: EC2_HOST, options: createFirst } }),
      path: "deleteBeforeReplace",
    },
  ],
  unchecked: [
    {
      why: "the order of replacement in stack state",
      ...stack({ host: {} }),
      path: "deleteBeforeReplace",
      cause: "invisible",
    },
  ],
});
