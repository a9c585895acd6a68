import { type Refusal, refusal, refusalIf } from "../refusal";
import { known } from "../sdk/unknown";
import { diskProblems } from "../volumes/limits";
import { EVERY_ARGUMENT, type Given, type Values } from "./values";

const NEED_AGENT = EVERY_ARGUMENT.flatMap(([name, argument]) => (argument.needsAgent ? name : []));

export function needsAgent(argument: string): Refusal {
  return refusal("needs-agent", `${argument} needs the agent. Remove it, or remove agent: false.`);
}

/** What is wrong between arguments that each have the right shape. */
export function conflicts(name: string, given: Given, values: Values): Refusal[] {
  const { agent, createRole, instanceProfile, rootVolume } = values;
  const instanceType = known(values.instanceType);
  const conflict = (condition: unknown, message: string) => refusalIf(condition, "conflicting-arguments", message);
  const missing = (condition: unknown, message: string) => refusalIf(condition, "missing-argument", message);
  return [
    refusalIf(
      !/^[\w.-]{1,48}$/.test(name),
      "bad-argument",
      "The host's name goes into AWS names. Use up to 48 letters, digits and _.-",
    ),
    conflict(given.image && given.amiId, "image and amiId both choose the image. Remove one."),
    NEED_AGENT.filter((key) => !agent && given[key]).map(needsAgent),
    (known(values.userData) ?? []).flatMap((part, index) =>
      !agent && known(part)?.beforeVolumes ? needsAgent(`userData[${index}].beforeVolumes`) : [],
    ),
    conflict(
      given.role && instanceProfile,
      "role changes a role that the host makes, and instanceProfile brings its own. Remove one.",
    ),
    conflict(given.role && !createRole, "role needs a role, and createRole is false. Remove one."),
    conflict(
      agent && !createRole && !instanceProfile,
      "createRole is false, and the agent needs a role. Give instanceProfile, or set agent: false.",
    ),
    conflict(
      given.elasticIp === false && values.elasticIpAllocationId,
      "elasticIp is false, and elasticIpAllocationId gives the host one. Remove one.",
    ),
    conflict(
      values.cpuCredits && instanceType && !/^t\d/.test(instanceType),
      "cpuCredits is for burstable types such as t3 and t4g. Remove it.",
    ),
    conflict(
      values.spot && values.terminationProtection,
      "terminationProtection is not available with spot. Remove one.",
    ),
    conflict(
      agent && values.rollingGroup && !values.waitForBoot,
      "rollingGroup waits for each host to be ready, and waitForBoot is false. Remove one.",
    ),
    missing(
      values.placement.partition && !values.placement.group,
      "placement.partition needs placement.group. Add it.",
    ),
    refusalIf(
      rootVolume.type === "st1" || rootVolume.type === "sc1",
      "bad-argument",
      `rootVolume.type is ${rootVolume.type}, which cannot boot. Use gp3.`,
    ),
    conflict(
      values.adoptInstanceId && agent,
      "adoptInstanceId needs agent: false, because adding the agent replaces the host. Turn it on after the adoption.",
    ),
    missing(values.adoptResourceName && !values.adoptInstanceId, "adoptResourceName needs adoptInstanceId. Add it."),
    diskProblems("rootVolume", rootVolume),
  ].flat();
}
