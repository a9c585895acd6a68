"""Which instance types each zone offers."""

import functools
from typing import Any

from moto.ec2.models.instance_types import INSTANCE_TYPE_OFFERINGS, InstanceTypeOfferingBackend

from .patching import refuse_if, wrap


@functools.cache
def _offered(ec2: Any) -> set[tuple[str, str]]:
    """Pairs of zone and type. moto has AWS's own lists for most zones; the others are given that of us-east-1a."""
    region, by_zone = ec2.region_name, INSTANCE_TYPE_OFFERINGS["availability-zone"]
    usual = [offering["InstanceType"] for offering in by_zone["us-east-1"] if offering["Location"] == "us-east-1a"]
    for zone in ec2.describe_availability_zones():
        for kind, place in (
            ("availability-zone", zone.name),
            ("availability-zone-id", zone.zone_id),
            ("region", region),
        ):
            offerings = INSTANCE_TYPE_OFFERINGS[kind].setdefault(region, [])
            if not any(offering["Location"] == place for offering in offerings):
                offerings.extend({"InstanceType": name, "Location": place, "LocationType": kind} for name in usual)
    return {(offering["Location"], offering["InstanceType"]) for offering in by_zone[region]}


def check_offered(ec2: Any, zone: str, instance_type: str) -> None:
    message = f"Your requested instance type ({instance_type}) is not supported in your requested Availability Zone"
    refuse_if((zone, instance_type) not in _offered(ec2), "Unsupported", f"{message} ({zone}).")


@wrap(InstanceTypeOfferingBackend)
def describe_instance_type_offerings(self: Any, original: Any, *args: Any) -> Any:
    _offered(self)
    return original(*args)
