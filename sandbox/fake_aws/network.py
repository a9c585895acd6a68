"""Subnets with an IPv6 block, finding an interface by its address, and edits to security group rules."""

from typing import Any

from moto.ec2.models.elastic_network_interfaces import NetworkInterface
from moto.ec2.models.security_groups import SecurityGroupBackend, SecurityGroupRule
from moto.ec2.models.subnets import Subnet
from moto.ec2.responses import EC2Response

from .patching import replace, wrap

ADDRESS_FILTER = "addresses.private-ip-address"


@replace(Subnet)
def ipv6_cidr_block_association_set(self: Any) -> list[Any]:
    return list(self.ipv6_cidr_block_associations.values())


@wrap(EC2Response)
def create_subnet(self: Any, original: Any) -> Any:
    """moto picks a zone at random, and not every zone offers every instance type."""
    if not self._get_param("AvailabilityZoneId"):
        self.params.setdefault("AvailabilityZone", self.ec2_backend.describe_availability_zones()[0].name)
    return original()


@wrap(Subnet)
def get_filter_value(self: Any, original: Any, name: str, *more: Any) -> Any:
    if name == "ipv6-cidr-block-association.association-id":
        return list(self.ipv6_cidr_block_associations)
    return original(name, *more)


@wrap(NetworkInterface, "get_filter_value")
def _interface_filter_value(self: Any, original: Any, name: str, *more: Any) -> Any:
    if name == "attachment.delete-on-termination":
        return str(bool(self.delete_on_termination)).lower()
    if name == ADDRESS_FILTER:
        return [self.private_ip_address, *(entry["PrivateIpAddress"] for entry in self.private_ip_addresses)]
    return original(name, *more)


@replace(SecurityGroupRule)
def description(self: Any) -> Any:
    """moto shows it for ranges only."""
    return self.ip_range.get("Description") or self.source_group.get("Description")


@wrap(SecurityGroupBackend)
def modify_security_group_rules(self: Any, original: Any, group_id: str, rules: dict[str, dict[str, Any]]) -> None:
    """moto demands ports of a rule for every protocol, and changes no source but an IPv4 one."""
    original(group_id, {rule_id: {"FromPort": -1, "ToPort": -1, **rule} for rule_id, rule in rules.items()})
    for rule_id, wanted in rules.items():
        rule = self.get_security_group_from_id(group_id).get_rule(rule_id)
        sources = {"CidrIp": "CidrIpv4", "CidrIpv6": "CidrIpv6", "Description": "Description"}
        rule.ip_range = {ours: wanted[theirs] for ours, theirs in sources.items() if theirs in wanted}
        rule.from_port, rule.to_port = wanted.get("FromPort"), wanted.get("ToPort")
        rule.prefix_list_id = wanted.get("PrefixListId")
        if "ReferencedGroupId" in wanted:
            rule.source_group = {**rule.source_group, "GroupId": wanted["ReferencedGroupId"]}
