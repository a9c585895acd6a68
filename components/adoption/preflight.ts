import { isUtf8 } from "node:buffer";
import { userDataOf } from "../lookups/instances";
import { type Refusal, refusal, refusalIf } from "../refusal";
import { type Asked, differences, type Existing, SAVED_USER_DATA } from "./differences";

/** Why the instance cannot be adopted yet, each with the commands to run or the arguments to paste. */
export function preflight(asked: Asked, existing: Existing): Refusal[] {
  const { id } = existing.instance;
  const obstacle = obstacleTo(asked, existing);
  if (obstacle) {
    const fix = "Give its volumes to a new host by volumeId instead, once it has let go of them.";
    return [refusal("cannot-adopt", `${id} ${obstacle}. ${fix}`)];
  }
  const wrong = differences(asked, existing);
  return [
    ...dangers(existing),
    // The text itself is not printed, since it may hold secrets.
    ...refusalIf(
      wrong.userData,
      "adoption-differs",
      `userData is not what ${id} was launched with. Save that to a file:`,
      `  aws ec2 describe-instance-attribute --instance-id ${id} --attribute userData --query UserData.Value --output text | base64 --decode > ${SAVED_USER_DATA}`,
    ),
    ...refusalIf(Object.keys(wrong).length > 0, "adoption-differs", ...toPaste(id, wrong)),
  ];
}

function obstacleTo({ values }: Asked, { instance, isSpot }: Existing): string | false {
  if (isSpot) return "is a spot instance, which cannot have the termination protection that makes an adoption safe";
  return (
    !isUtf8(userDataOf(instance)) &&
    !values.adoptResourceName &&
    "has compressed user data, which the AWS provider cannot import"
  );
}

function dangers({ instance, defaultTags }: Existing): Refusal[] {
  const { id, ebsBlockDevices = [], disableApiTermination, tags } = instance;
  const modify = `  aws ec2 modify-instance-attribute --instance-id ${id}`;
  const missing = Object.keys(defaultTags).filter((key) => tags?.[key] === undefined);
  return [
    ...ebsBlockDevices.flatMap(({ volumeId, deviceName, deleteOnTermination }) =>
      refusalIf(
        deleteOnTermination,
        "adoption-unsafe",
        `EC2 would delete ${volumeId} when the host is first replaced. Run:`,
        `${modify} --block-device-mappings "DeviceName=${deviceName},Ebs={DeleteOnTermination=false}"`,
      ),
    ),
    ...refusalIf(
      !disableApiTermination,
      "adoption-unsafe",
      `${id} would be terminated if whatever manages it now let go of it the wrong way. Run:`,
      `${modify} --disable-api-termination`,
    ),
    ...refusalIf(
      missing.length > 0,
      "adoption-differs",
      `The provider would add its default tags ${missing.join(", ")}. Put them on ${id} and its disks first.`,
    ),
  ];
}

function toPaste(id: string, wrong: Record<string, unknown>): string[] {
  const entries = Object.entries(wrong);
  const set = entries.filter(([, value]) => value !== undefined);
  const remove = entries.filter(([, value]) => value === undefined).map(([name]) => name);
  return [
    `Adopting must not change ${id}, and these arguments would.`,
    ...(remove.length > 0 ? [`Remove until it is adopted: ${remove.join(", ")}.`] : []),
    ...(set.length > 0 ? ["Set:", ...set.map(([name, value]) => `  ${name}: ${JSON.stringify(value)},`)] : []),
  ];
}
