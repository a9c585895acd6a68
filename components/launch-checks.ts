// A host with volumes is taken apart before its successor is launched, so what EC2 would refuse then is refused now.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { known } from "./arguments/unknown";
import { describeInstance } from "./live";
import type { Checked } from "./prepare";
import type { InstanceRecord } from "./records";
import { sharedLookup } from "./shared-lookup";

export async function launchRefusals(checked: Checked, record: InstanceRecord | undefined): Promise<string[]> {
  if (!record) return [];
  const checks = [imageRefusal, protectionRefusal, addressRefusal];
  const refusals = await Promise.all(checks.map((check) => check(checked, record)));
  return refusals.filter((refusal) => refusal !== undefined);
}

/** The live instance, if one of the usual causes of a replacement is there. */
async function toBeReplaced(
  { host, surroundings, userData }: Checked,
  record: InstanceRecord,
): Promise<aws.ec2.GetInstanceResult | undefined> {
  const live = await describeInstance(host.parent, record.id, { getUserData: true });
  if (!live) return undefined;
  const { subnetId, amiId } = host.values;
  const differs =
    subnetId !== live.subnetId ||
    (amiId ? amiId !== live.ami : surroundings.image !== record.image) ||
    (known(userData)?.bytes.toString("base64") ?? live.userDataBase64) !== (live.userDataBase64 ?? "");
  return differs ? live : undefined;
}

async function imageRefusal(checked: Checked, record: InstanceRecord): Promise<string | undefined> {
  const { parent, values } = checked.host;
  const amiId = known(values.amiId);
  if (!amiId) return undefined;
  const query = { filters: [{ name: "image-id", values: [amiId] }], includeDeprecated: true };
  const image = await sharedLookup(parent, amiId, () => aws.ec2.getAmi(query, { parent }).catch(() => undefined));
  if (image) {
    const fits = known(checked.surroundings.architectures)?.includes(image.architecture) ?? true;
    return fits ? undefined : `amiId is an ${image.architecture} image, which instanceType cannot run. Change one.`;
  }
  const fact = `amiId ${amiId} is not available in this region, so no new instance can be launched from it.`;
  if (await toBeReplaced(checked, record)) return `${fact} Give another image.`;
  void pulumi.log.warn(`${fact} Give another image before the host is next replaced.`, parent);
  return undefined;
}

/** Pulumi's protection lifts at once, and EC2's only once the old instance has been updated. */
async function protectionRefusal(checked: Checked, record: InstanceRecord): Promise<string | undefined> {
  if (!record.terminationProtection || checked.host.values.terminationProtection) return undefined;
  if (!(await toBeReplaced(checked, record))?.disableApiTermination) return undefined;
  const fix = "First set terminationProtection: false, with no other change, and run pulumi up.";
  return `This change replaces ${record.id}, which has termination protection. ${fix}`;
}

async function addressRefusal({ host }: Checked, record: InstanceRecord): Promise<string | undefined> {
  const id = known(host.values.elasticIpAllocationId);
  if (!id || !record.ownsAddress) return undefined;
  const { instanceId } = await aws.ec2.getElasticIp({ id }, { parent: host.parent });
  if (instanceId !== record.id) return undefined;
  return "elasticIpAllocationId is the address that the host allocated, and would release. Keep elasticIp: true instead.";
}
