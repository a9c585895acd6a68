import { isUtf8 } from "node:buffer";
import { known, type Maybe } from "../arguments/unknown";
import type { RenderedUserData } from "../user-data";
import { type Asked, type Corrections, differences, type Machine } from "./differences";

const SAVED_AS = "adopted-user-data";

/** Why the machine cannot be adopted yet, each with the commands to run or the arguments to paste. */
export function preflight(asked: Asked, userData: Maybe<RenderedUserData>, machine: Machine): string[] {
  const { id, userDataBase64 } = machine.instance;
  const live = Buffer.from(userDataBase64 ?? "", "base64");
  if (!isUtf8(live) && !asked.values.adoptResourceName) {
    return [
      `${id} has compressed user data, which the AWS provider cannot import. Move its disks to a new host with volumeId instead.`,
    ];
  }
  const wrong = differences(asked, machine);
  const problems = dangers(machine);
  if (!known(userData)?.bytes.equals(live)) {
    wrong.userData = live.length > 0 ? [{ file: SAVED_AS, verbatim: true }] : undefined;
    // The text itself is not printed, since it may hold secrets.
    const save = `aws ec2 describe-instance-attribute --instance-id ${id} --attribute userData --query UserData.Value --output text | base64 --decode > ${SAVED_AS}`;
    if (live.length > 0) problems.push(`userData is not what ${id} was launched with. Save that to a file:\n  ${save}`);
  }
  return Object.keys(wrong).length === 0 ? problems : [...problems, toPaste(id, wrong)];
}

function dangers({ instance, defaultTags }: Machine): string[] {
  const { id, ebsBlockDevices = [], disableApiTermination, tags } = instance;
  const modify = `aws ec2 modify-instance-attribute --instance-id ${id}`;
  const problems = ebsBlockDevices
    .filter((disk) => disk.deleteOnTermination)
    .map(({ volumeId, deviceName }) => {
      const mapping = `DeviceName=${deviceName},Ebs={DeleteOnTermination=false}`;
      return `EC2 would delete ${volumeId} when the host is first replaced. Run:\n  ${modify} --block-device-mappings "${mapping}"`;
    });
  if (!disableApiTermination) {
    const danger = `${id} would be terminated if whatever manages it now let go of it the wrong way.`;
    problems.push(`${danger} Run:\n  ${modify} --disable-api-termination`);
  }
  const missing = Object.keys(defaultTags).filter((key) => tags?.[key] === undefined);
  if (missing.length > 0) {
    problems.push(
      `The provider would add its default tags ${missing.join(", ")}. Put them on ${id} and its disks first.`,
    );
  }
  return problems;
}

function toPaste(id: string, wrong: Corrections): string {
  const entries = Object.entries(wrong);
  const set = entries.filter(([, value]) => value !== undefined);
  const remove = entries.filter(([, value]) => value === undefined).map(([name]) => name);
  return [
    `Adopting must not change ${id}, and these arguments would.`,
    ...(remove.length > 0 ? [`Remove until it is adopted: ${remove.join(", ")}.`] : []),
    ...(set.length > 0 ? ["Set:", ...set.map(([name, value]) => `  ${name}: ${JSON.stringify(value)},`)] : []),
  ].join("\n");
}
