"""Data Lifecycle Manager, which moto lacks. It keeps policies, and takes no snapshots."""

import secrets
from typing import Any

from moto.core import DEFAULT_ACCOUNT_ID
from moto.utilities.utils import get_partition
from werkzeug import Request

from .calls import Call, Refusal

INTERVAL_HOURS = (1, 2, 3, 4, 6, 8, 12, 24)
_policies: dict[str, dict[str, Any]] = {}


def answer(request: Request, call: Call) -> Any:
    if call.action == "CreateLifecyclePolicy":
        return _create(call.params, call.region)
    if call.action == "GetLifecyclePolicies":
        return {"Policies": [policy for policy in _policies.values() if f":{call.region}:" in policy["PolicyArn"]]}
    params = dict(call.params)
    key = params.pop("policyId", None) or params["resourceArn"].rpartition("/")[2]
    policy = _policies.get(key)
    if not policy:
        raise Refusal("ResourceNotFoundException", f"{key} was not found.")
    match call.action:
        case "GetLifecyclePolicy":
            return {"Policy": policy}
        case "UpdateLifecyclePolicy":
            policy.update(_checked(params))
        case "DeleteLifecyclePolicy":
            del _policies[key]
        case "ListTagsForResource":
            return {"Tags": policy["Tags"]}
        case "TagResource":
            policy["Tags"] = {**policy["Tags"], **params["Tags"]}
        case "UntagResource":
            gone = request.args.getlist("tagKeys")
            policy["Tags"] = {name: value for name, value in policy["Tags"].items() if name not in gone}
    return {}


def _create(params: dict[str, Any], region: str) -> Any:
    policy_id = f"policy-{secrets.token_hex(9)[:17]}"
    arn = f"arn:{get_partition(region)}:dlm:{region}:{DEFAULT_ACCOUNT_ID}:policy/{policy_id}"
    _policies[policy_id] = {"Tags": {}, **_checked(params), "PolicyId": policy_id, "PolicyArn": arn}
    return {"PolicyId": policy_id}


def _checked(params: dict[str, Any]) -> dict[str, Any]:
    for schedule in params.get("PolicyDetails", {}).get("Schedules", []):
        rule = schedule.get("CreateRule", {})
        if "Interval" in rule:
            if rule["Interval"] not in INTERVAL_HOURS:
                raise Refusal("InvalidRequestException", f"The interval must be one of {INTERVAL_HOURS} hours.")
            rule.setdefault("Times", ["09:00"])
    return params
