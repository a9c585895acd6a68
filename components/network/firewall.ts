import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { CheckedHost } from "../arguments/check";
import { childNames } from "../child-names";
import type { Host } from "../host";
import type { Child, ChildIds } from "../records/child-ids";
import { derivedFrom, ifKnown, known, type Maybe, sourcesAt } from "../sdk/unknown";
import { tagsFor } from "../tags";
import { hasOwnGroup, type Rule, wantedRules } from "./rules";

export interface Firewall {
  readonly group?: aws.ec2.SecurityGroup;
  readonly rules: pulumi.Resource[];
}

/** Each rule is a resource of its own, so that a program can add more to the group. */
export function createFirewall(host: CheckedHost, { ids }: ChildIds): Firewall {
  const { parent, args, values, lookups } = host;
  if (!hasOwnGroup(values)) return { rules: [] };
  const names = childNames(host.name);
  const tags = tagsFor(host, "ec2");
  const vpcId = derivedFrom(
    args.subnetId,
    ifKnown(lookups.subnet, (subnet) => subnet.vpcId),
  );
  const group = new aws.ec2.SecurityGroup(
    names.securityGroup,
    { description: "Managed by ec2-host", vpcId, tags },
    { parent },
  );
  // Equal rules count once.
  const byName = new Map(
    wantedRules(values).map((rule) => [names.rule(rule.direction, `${rule.protocol}-${ids.get(keyOf(rule))}`), rule]),
  );
  const rules = Array.from(byName, ([name, rule]) => {
    const Resource = rule.direction === "ingress" ? aws.vpc.SecurityGroupIngressRule : aws.vpc.SecurityGroupEgressRule;
    const inputs = ruleInputs(rule, (value) => value && derivedFrom(args[rule.direction], value));
    return new Resource(name, { ...inputs, securityGroupId: group.id, tags }, { parent });
  });
  return { group, rules };
}

export function ruleChildren({ args, values }: Host): Promise<Child[]> {
  return Promise.all(
    wantedRules(values).map(async (rule) => {
      const { direction, key, port, toPort = port, cidr, securityGroupId, prefixListId } = rule;
      return {
        key: keyOf(rule),
        kind: `${direction} ${rule.protocol}`,
        content: [toPort, cidr ?? securityGroupId ?? prefixListId, port],
        label: known(port) === undefined ? "" : `${port}-`,
        comesFromResource: (await sourcesAt(args[direction], [key])).length > 0,
      };
    }),
  );
}

function keyOf({ direction, key }: Rule): string {
  return `${direction} ${key}`;
}

function ruleInputs(
  rule: Rule,
  derived: (value: Maybe<string> | undefined) => pulumi.Input<string> | undefined,
): Omit<aws.vpc.SecurityGroupIngressRuleArgs, "securityGroupId"> {
  const { protocol, cidr } = rule;
  // To EC2, -1 means every protocol, and for ICMP every type and code.
  const ports = protocol.startsWith("icmp") ? [-1, -1] : [rule.port, rule.toPort ?? rule.port];
  // A range that is not known yet may turn out to be either, and a plan must allow both.
  const range = (isIpv6: boolean) =>
    cidr && ifKnown(cidr, (text) => (text.includes(":") === isIpv6 ? text : undefined));
  return {
    description: rule.description ?? rule.key,
    ipProtocol: protocol === "all" ? "-1" : protocol,
    fromPort: ports[0],
    toPort: ports[1],
    cidrIpv4: derived(range(false)),
    cidrIpv6: derived(range(true)),
    referencedSecurityGroupId: derived(rule.securityGroupId),
    prefixListId: derived(rule.prefixListId),
  };
}
