import { isIP } from "node:net";
import type { RuleValues } from "../arguments/nested";
import { pathTo } from "../arguments/shape";
import type { Values } from "../arguments/values";
import { type Refusal, refusalIf } from "../refusal";
import { known } from "../sdk/unknown";

export interface Rule extends RuleValues {
  readonly direction: "ingress" | "egress";
  readonly key: string;
  readonly protocol: NonNullable<RuleValues["protocol"]>;
}

const PEERS = ["cidr", "securityGroupId", "prefixListId"] as const;
const ANYWHERE: Record<string, RuleValues> = {
  all: { protocol: "all", cidr: "0.0.0.0/0" },
  "all-ipv6": { protocol: "all", cidr: "::/0" },
};

export function hasOwnGroup(values: Values): boolean {
  return !hasOtherGroups(values) || Boolean(values.ingress ?? values.egress);
}

function hasOtherGroups({ securityGroupIds }: Values): boolean {
  return known(securityGroupIds)?.length !== 0;
}

/** Sorted, since programs in some languages give the keys in a new order on each run. */
export function wantedRules(values: Values): Rule[] {
  const wanted = { ingress: values.ingress ?? {}, egress: values.egress ?? (hasOtherGroups(values) ? {} : ANYWHERE) };
  return (["ingress", "egress"] as const).flatMap((direction) =>
    Object.entries(wanted[direction])
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, rule]): Rule => ({ protocol: "tcp", ...rule, direction, key })),
  );
}

export function ruleProblems(values: Values): Refusal[] {
  return wantedRules(values).flatMap((rule) => {
    const path = pathTo(rule.direction, rule.key);
    const [port, toPort, cidr] = [known(rule.port), known(rule.toPort), known(rule.cidr)];
    const hasPorts = rule.protocol === "tcp" || rule.protocol === "udp";
    const peers = PEERS.filter((key) => rule[key]).length;
    return [
      refusalIf(
        peers !== 1,
        peers ? "conflicting-arguments" : "missing-argument",
        `${path} needs exactly one of ${PEERS.join(", ")}.`,
      ),
      refusalIf(cidr && !isRange(cidr), "bad-argument", `${path}.cidr must be a range such as 10.0.0.0/16 or ::/0.`),
      refusalIf(
        hasPorts && rule.port === undefined,
        "missing-argument",
        `${path}.port is missing. Set it, or protocol: "all".`,
      ),
      refusalIf(
        !hasPorts && (rule.port ?? rule.toPort) !== undefined,
        "conflicting-arguments",
        `${path} has a port, and the protocol ${rule.protocol} has none. Remove the port.`,
      ),
      refusalIf(
        port !== undefined && toPort !== undefined && toPort < port,
        "out-of-range",
        `${path}.toPort is ${toPort}, which is below port. Swap them.`,
      ),
    ].flat();
  });
}

function isRange(cidr: string): boolean {
  const [address = "", bits] = cidr.split("/");
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}
