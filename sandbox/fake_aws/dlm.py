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
    collection, _, key = request.path.strip("/").partition("/")
    if not key:
        if request.method == "POST":
            return _create(call.params, call.region)
        return {"Policies": [policy for policy in _policies.values() if f":{call.region}:" in policy["PolicyArn"]]}
    policy = _policies.get(key.rpartition("/")[2])
    if not policy:
        raise Refusal("ResourceNotFoundException", f"{key} was not found.")
    match request.method, collection:
        case "GET", "policies":
            return {"Policy": policy}
        case "PATCH", "policies":
            policy.update(_checked(call.params))
        case "DELETE", "policies":
            del _policies[key]
        case "GET", "tags":
            return {"Tags": policy["Tags"]}
        case "POST", "tags":
            policy["Tags"].update(call.params["Tags"])
        case "DELETE", "tags":
            for name in request.args.getlist("tagKeys"):
                policy["Tags"].pop(name, None)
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
