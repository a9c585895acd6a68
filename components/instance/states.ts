// What to say about an instance that is not running.
import { type Refusal, refusal } from "../refusal";

export function startCommand(id: string, region: string): string {
  return `aws ec2 start-instances --region ${region} --instance-ids ${id}`;
}

export function terminated(id: string): Refusal {
  return refusal("instance-terminated", `${id} has been terminated. Run pulumi up --refresh to launch a new instance.`);
}

export function stoppedByUpdate(id: string, region: string): Refusal {
  return refusal(
    "instance-stopped",
    `${id} is stopped: an update stopped it to change its type, and did not get it started again.`,
    "Start it, and then run pulumi up --refresh. If EC2 has no capacity for its type, choose another instanceType.",
    `  ${startCommand(id, region)}`,
  );
}

export function stoppedWarning(id: string, hasAgent: boolean): string {
  return `${id} is stopped, and this update does not start it.${hasAgent ? " It will apply its settings when it is started." : ""}`;
}
