import { isIP } from "node:net";
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { pathTo } from "./arguments/shape";
import { derivedFrom, ifKnown, known, type Maybe } from "./arguments/unknown";
import type { RuleValues, Values } from "./arguments/values";
import { contentName } from "./child-name";
import type { Host } from "./host";

const DIRECTIONS = ["ingress", "egress"] as const;
const PEERS = ["cidr", "securityGroupId", "prefixListId"] as const;
const ANYWHERE: Record<string, RuleValues> = {
  all: { protocol: "all", cidr: "0.0.0.0/0" },
  "all-ipv6": { protocol: "all", cidr: "::/0" },
};

export function firewallProblems(values: Values): string[] {
  return DIRECTIONS.flatMap((direction) =>
    Object.entries(values[direction] ?? {}).flatMap(([key, rule]) => ruleProblems(pathTo(direction, key), rule)),
  );
}

function hasPorts({ protocol = "tcp" }: RuleValues): boolean {
  return protocol === "tcp" || protocol === "udp";
}

function isRange(cidr: string): boolean {
  const [address = "", bits] = cidr.split("/");
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

function ruleProblems(path: string, rule: RuleValues): string[] {
  const problems: string[] = [];
  const [port, toPort, cidr] = [known(rule.port), known(rule.toPort), known(rule.cidr)];
  if (PEERS.filter((key) => rule[key]).length !== 1) problems.push(`${path} needs exactly one of ${PEERS.join(", ")}.`);
  if (cidr && !isRange(cidr)) problems.push(`${path}.cidr must be a range such as 10.0.0.0/16 or ::/0.`);
  if (hasPorts(rule) && rule.port === undefined) problems.push(`${path}.port is missing. Set it, or protocol: "all".`);
  if (!hasPorts(rule) && (rule.port ?? rule.toPort) !== undefined) {
    problems.push(`${path} has a port, and the protocol ${rule.protocol} has none. Remove the port.`);
  }
  if (port !== undefined && toPort !== undefined && toPort < port) {
    problems.push(`${path}.toPort is ${toPort}, which is below port. Swap them.`);
  }
  return problems;
}

function hasOwnGroup({ securityGroupIds, ingress, egress }: Values): boolean {
  return !securityGroupIds || known(securityGroupIds)?.length === 0 || Boolean(ingress ?? egress);
}

export interface Firewall {
  readonly group?: aws.ec2.SecurityGroup;
  readonly rules: pulumi.Resource[];
}

/** Each rule is a resource of its own, so that a program can add more to the group. */
export function createFirewall({ name, parent, tags, args, values }: Host, vpcId: Maybe<string>): Firewall {
  if (!hasOwnGroup(values)) return { rules: [] };
  const group = new aws.ec2.SecurityGroup(
    `${name}-security-group`,
    { description: "Managed by ec2-host", vpcId: derivedFrom(args.subnetId, vpcId), tags },
    { parent },
  );
  const hasOtherGroups = values.securityGroupIds && known(values.securityGroupIds)?.length !== 0;
  const wanted = { ingress: values.ingress ?? {}, egress: values.egress ?? (hasOtherGroups ? {} : ANYWHERE) };
  const rules = DIRECTIONS.flatMap((direction) =>
    Array.from(byContent(wanted[direction]), ([id, [key, rule]]) => {
      const Rule = direction === "ingress" ? aws.vpc.SecurityGroupIngressRule : aws.vpc.SecurityGroupEgressRule;
      const inputs = ruleInputs(key, rule, (value) => value && derivedFrom(args[direction], value));
      return new Rule(`${name}-${direction}-${id}`, { ...inputs, securityGroupId: group.id, tags }, { parent });
    }),
  );
  return { group, rules };
}

/** Equal rules count once. */
function byContent(rules: Record<string, RuleValues>): Map<string, [key: string, rule: RuleValues]> {
  const sorted = Object.entries(rules).sort(([a], [b]) => (a < b ? -1 : 1));
  return new Map(
    sorted.map(([key, rule]) => {
      const { protocol = "tcp", port, toPort = port, cidr, securityGroupId, prefixListId } = rule;
      const id = contentName([toPort, cidr ?? securityGroupId ?? prefixListId, port], key);
      return [[protocol, known(port), id].filter((piece) => piece !== undefined).join("-"), [key, rule]];
    }),
  );
}

function ruleInputs(
  key: string,
  rule: RuleValues,
  derived: (value: Maybe<string> | undefined) => pulumi.Input<string> | undefined,
): Omit<aws.vpc.SecurityGroupIngressRuleArgs, "securityGroupId"> {
  const { protocol = "tcp", cidr } = rule;
  const isIpv6 = cidr && known(ifKnown(cidr, (range) => range.includes(":")));
  // To EC2, -1 means every protocol, and for ICMP every type and code.
  const ports = protocol.startsWith("icmp") ? [-1, -1] : [rule.port, rule.toPort ?? rule.port];
  return {
    description: rule.description ?? key,
    ipProtocol: protocol === "all" ? "-1" : protocol,
    fromPort: ports[0],
    toPort: ports[1],
    [isIpv6 ? "cidrIpv6" : "cidrIpv4"]: derived(cidr),
    referencedSecurityGroupId: derived(rule.securityGroupId),
    prefixListId: derived(rule.prefixListId),
  };
}
