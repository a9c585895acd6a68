"""The spot requests that RunInstances makes; moto knows only those of RequestSpotInstances."""

import copy
from typing import Any

from moto.core.responses import ActionResult
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.responses import EC2Response
from moto.ec2.utils import filter_dict_attribute_mapping, random_spot_request_id

from .patching import wrap

filter_dict_attribute_mapping.update(
    {"instance-lifecycle": "instance_lifecycle", "spot-instance-request-id": "spot_instance_request_id"}
)


def keep_request(instance: Any, launch: Any) -> None:
    """`launch` is moto's handler of the RunInstances call, which is kept so that the call can be made again."""
    instance.instance_lifecycle = instance.spot_instance_request_id = None
    if launch._get_param("InstanceMarketOptions.MarketType") != "spot":
        return
    options = launch._get_param("InstanceMarketOptions.SpotOptions", {})
    request = vars(launch).get("spot_request") or {
        "SpotInstanceRequestId": random_spot_request_id(),
        "Type": options.get("SpotInstanceType", "one-time"),
        "InstanceInterruptionBehavior": options.get("InstanceInterruptionBehavior", "terminate"),
        "SpotPrice": f"{float(options.get('MaxPrice', 0.1)):.6f}",
        "ValidUntil": options.get("ValidUntil"),
    }
    request.update(InstanceId=instance.id, State="active", Status={"Code": "fulfilled"})
    instance.instance_lifecycle, instance.spot_instance_request_id = "spot", request["SpotInstanceRequestId"]
    instance.spot_request, instance.spot_launch = request, launch


def after_termination(instance: Any) -> None:
    """A persistent request gets another instance, and stays open if that cannot be launched."""
    request = getattr(instance, "spot_request", None)
    if not request or request["State"] != "active":
        return
    is_persistent = request["Type"] == "persistent"
    request.update(State="open" if is_persistent else "closed", Status={"Code": "instance-terminated-by-user"})
    if is_persistent:
        again = copy.copy(instance.spot_launch)
        again.params = {**again.params, "MinCount": 1, "MaxCount": 1, "ClientToken": None, "TagSpecifications": []}
        again.spot_request = request
        try:
            again.run_instances()
        except EC2ClientError:
            request["Status"] = {"Code": "bad-parameters"}


def _requests(response: Any) -> list[dict[str, Any]]:
    instances = (instance for instance in response.ec2_backend.all_instances() if hasattr(instance, "spot_request"))
    known = {instance.spot_instance_request_id: instance.spot_request for instance in instances}
    return [known[wanted] for wanted in response._get_param("SpotInstanceRequestIds", []) if wanted in known]


@wrap(EC2Response)
def describe_spot_instance_requests(self: Any, original: Any) -> Any:
    requests = _requests(self)
    return ActionResult({"SpotInstanceRequests": requests}) if requests else original()


@wrap(EC2Response)
def cancel_spot_instance_requests(self: Any, original: Any) -> Any:
    requests = _requests(self)
    for request in requests:
        request["State"] = "cancelled"
    return ActionResult({"CancelledSpotInstanceRequests": requests}) if requests else original()
