import { firewallProblems } from "../firewall";
import { diskProblems } from "../volumes/limits";
import { known } from "./unknown";
import type { Values } from "./values";

type Rule = readonly [isBroken: unknown, message: string];

const NEED_AGENT = ["secrets", "logs", "bootTimeoutMinutes"] as const;

export function needsAgent(argument: string): string {
  return `${argument} needs the agent. Remove it, or remove agent: false.`;
}

/** What is wrong between arguments that each have the right shape. */
export function conflicts(name: string, values: Values): string[] {
  const { agent = true, createRole = true, instanceProfile, rootVolume } = values;
  const rootType = known(rootVolume?.type);
  const instanceType = known(values.instanceType);
  const rules: Rule[] = [
    [!/^[\w.-]{1,48}$/.test(name), "The host's name goes into AWS names. Use up to 48 letters, digits and _.-"],
    [values.image && values.amiId, "image and amiId both choose the image. Remove one."],
    ...NEED_AGENT.map((key): Rule => [!agent && values[key], needsAgent(key)]),
    [!agent && values.waitForBoot, needsAgent("waitForBoot")],
    [
      values.role && instanceProfile,
      "role changes a role that the host makes, and instanceProfile brings its own. Remove one.",
    ],
    [values.role && !createRole, "role needs a role, and createRole is false. Remove one."],
    [
      agent && !createRole && !instanceProfile,
      "createRole is false, and the agent needs a role. Give instanceProfile, or set agent: false.",
    ],
    [
      values.elasticIp === false && values.elasticIpAllocationId,
      "elasticIp is false, and elasticIpAllocationId gives the host one. Remove one.",
    ],
    [
      values.cpuCredits && instanceType && !/^t\d/.test(instanceType),
      "cpuCredits is for burstable types such as t3 and t4g. Remove it.",
    ],
    [values.spot && values.terminationProtection, "terminationProtection is not available with spot. Remove one."],
    [values.placement?.partition && !values.placement.group, "placement.partition needs placement.group. Add it."],
    [rootType === "st1" || rootType === "sc1", `rootVolume.type is ${rootType}, which cannot boot. Use gp3.`],
    [
      values.adoptInstanceId && agent,
      "adoptInstanceId needs agent: false, because adding the agent replaces the host. Turn it on after the adoption.",
    ],
    [values.adoptResourceName && !values.adoptInstanceId, "adoptResourceName needs adoptInstanceId. Add it."],
  ];
  return [
    ...rules.filter(([isBroken]) => isBroken).map(([, message]) => message),
    ...(rootVolume ? diskProblems("rootVolume", rootVolume) : []),
    ...firewallProblems(values),
  ];
}
