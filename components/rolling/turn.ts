import { setImmediate } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { isServing } from "../hand-over/holdings";
import { failureOf } from "../hand-over/retry";
import type { Declaration, Host } from "../host";
import type { Plan } from "../plan";
import type { LastUpdate } from "../records/last-update";
import { refusal, refuse } from "../refusal";
import { perRun } from "../sdk/per-run";
import { resolved } from "../sdk/unknown";
import { type Membership, RollingGroup } from "./group";

const groups = perRun(() => new Map<string, RollingGroup>());

/** Joins before the arguments are checked, so that a host with a mistake in them holds its group back too. */
export async function joinRollingGroup({ name, parent, args }: Declaration): Promise<Membership | undefined> {
  const [plain] = await Promise.all([resolved(args), resolved(parent.urn)]).catch(() => []);
  const { rollingGroup: key } = (plain ?? {}) as { rollingGroup?: unknown };
  if (typeof key !== "string") return undefined;
  const group = groups().get(key) ?? new RollingGroup();
  groups().set(key, group);
  return group.join(name);
}

/** Whether the update takes a host out of service. One that has not been good since its last change is out already. */
export function interrupts(
  { instance, replacement }: Pick<Plan, "instance" | "replacement">,
  last: LastUpdate,
): boolean {
  const { record, state, causes, resizing } = instance;
  const { pending, holdings } = replacement;
  if (pending && holdings) return isServing(holdings) && (causes.length > 0 || !failureOf(pending, state));
  const serves = state === "running" && record?.id === last.instanceId && resizing !== "retry";
  return serves && (causes.length > 0 || resizing !== undefined || Boolean(instance.isToldToReplace));
}

/** Resolves when the host's instance may change. */
export async function takeTurn(
  host: Host,
  membership: Membership | undefined,
  isInterrupted: boolean,
  launchAfter: pulumi.Resource[],
): Promise<void> {
  if (!membership || host.operation !== "update") return;
  // Members that take this host's role or security group as an argument have joined by then.
  await Promise.all(launchAfter.map((child) => resolved(child.urn)));
  await setImmediate();
  const onWait = (name: string): void =>
    void pulumi.log.info(`waiting for ${name} to be ready`, host.parent, undefined, true);
  const failed = await membership.waitForTurn(isInterrupted ? "interrupts" : "none", onWait);
  if (!failed) return;
  const cause = `Its instance was left as it is, because ${JSON.stringify(failed)} of the same rollingGroup is not ready.`;
  refuse(host, refusal("rolling-group-stopped", `${cause} Mend that host, and run pulumi up again.`));
}
