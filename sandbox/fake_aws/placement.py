"""Placement groups, which moto lacks, through EC2 and through the Cloud Control API."""

import json
import secrets
from collections import defaultdict
from typing import Any

from moto.core.responses import ActionResult, EmptyResult
from moto.ec2.responses import EC2Response

from .calls import Call, Refusal
from .patching import refuse_if, replace

CLOUD_CONTROL_TYPE = "AWS::EC2::PlacementGroup"
FILTERS = {"group-name": "GroupName", "group-arn": "GroupArn", "state": "State", "strategy": "Strategy"}
_groups: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)


def find_group(region: str, name: str) -> dict[str, Any]:
    refuse_if(name not in _groups[region], "InvalidPlacementGroup.Unknown", f"The placement group '{name}' is unknown.")
    return _groups[region][name]


@replace(EC2Response)
def create_placement_group(self: Any) -> ActionResult:
    name, strategy = self._get_param("GroupName"), self._get_param("Strategy")
    groups = _groups[self.region]
    refuse_if(name in groups, "InvalidPlacementGroup.Duplicate", f"The placement group '{name}' already exists.")
    tags = self._parse_tag_specification().get("placement-group", {})
    groups[name] = {
        "GroupName": name,
        "GroupId": f"pg-{secrets.token_hex(9)[:17]}",
        "GroupArn": f"arn:{self.partition}:ec2:{self.region}:{self.current_account}:placement-group/{name}",
        "State": "available",
        "Strategy": strategy,
        "PartitionCount": self._get_param("PartitionCount", 2) if strategy == "partition" else None,
        "SpreadLevel": self._get_param("SpreadLevel", "rack") if strategy == "spread" else None,
        "Tags": [{"Key": key, "Value": value} for key, value in tags.items()],
    }
    return ActionResult({"PlacementGroup": groups[name]})


@replace(EC2Response)
def describe_placement_groups(self: Any) -> ActionResult:
    groups = [find_group(self.region, name) for name in self._get_param("GroupNames") or _groups[self.region]]
    wanted = {FILTERS[name]: values for name, values in self._filters_from_querystring().items()}
    if self._get_param("GroupIds"):
        wanted["GroupId"] = self._get_param("GroupIds")
    return ActionResult(
        {"PlacementGroups": [each for each in groups if all(each[key] in wanted[key] for key in wanted)]}
    )


@replace(EC2Response)
def delete_placement_group(self: Any) -> ActionResult:
    name = find_group(self.region, self._get_param("GroupName"))["GroupName"]
    live = (instance for instance in self.ec2_backend.all_instances() if instance.state != "terminated")
    in_use = any(instance.placement.group_name == name for instance in live)
    refuse_if(in_use, "InvalidPlacementGroup.InUse", f"The placement group '{name}' is in use and may not be deleted.")
    del _groups[self.region][name]
    return EmptyResult()


def answer_cloud_control(call: Call) -> Any:
    if (call.action, call.params.get("TypeName")) != ("GetResource", CLOUD_CONTROL_TYPE):
        raise Refusal("UnsupportedActionException", f"The sandbox has only GetResource for {CLOUD_CONTROL_TYPE}.")
    name = call.params["Identifier"]
    group = _groups[call.region].get(name)
    if not group:
        message = f"Resource of type '{CLOUD_CONTROL_TYPE}' with identifier '{name}' was not found."
        raise Refusal("ResourceNotFoundException", message)
    keys = ("GroupName", "Strategy", "PartitionCount", "SpreadLevel", "Tags")
    properties = json.dumps({key: group[key] for key in keys if group[key] is not None})
    return {"TypeName": CLOUD_CONTROL_TYPE, "ResourceDescription": {"Identifier": name, "Properties": properties}}
