"""Attaching and detaching volumes."""

from typing import Any

from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.responses import ActionResult
from moto.ec2.models import ec2_backends
from moto.ec2.models.elastic_block_store import EBSBackend
from moto.ec2.models.instances import Instance
from moto.ec2.responses import EC2Response
from moto.ec2.utils import filter_dict_attribute_mapping

from . import delays
from .patching import refuse_if, replace, wrap

filter_dict_attribute_mapping["block-device-mapping.volume-id"] = "volume_ids"
Instance.volume_ids = property(lambda self: [disk.volume_id for disk in self.block_device_mapping.values()])


def _slot(device: str) -> str:
    """/dev/sdf and /dev/xvdf are one place."""
    return device.removeprefix("/dev/").removeprefix("sd").removeprefix("xvd")


@wrap(EBSBackend)
def attach_volume(self: Any, original: Any, volume_id: str, instance_id: str, device: str, *more: Any) -> Any:
    volume, instance = self.get_volume(volume_id), self.get_instance(instance_id)
    refuse_if(volume.attachment, "VolumeInUse", f"{volume_id} is already attached to an instance")
    refuse_if(
        instance.state not in ("running", "stopped"), "IncorrectState", f"Instance '{instance_id}' is not 'running'."
    )
    refuse_if(
        volume.zone and volume.zone.name != instance.placement.zone,
        "InvalidVolume.ZoneMismatch",
        f"The volume '{volume_id}' is not in the same availability zone as instance '{instance_id}'",
    )
    refuse_if(
        _slot(device) in map(_slot, instance.block_device_mapping),
        "InvalidParameterValue",
        f"Invalid value '{device}' for unixDevice. Attachment point {device} is already in use",
    )
    attachment = original(volume_id, instance_id, device, *more)
    attachment.status = "attaching"

    def finish() -> None:
        if attachment.status == "attaching":
            attachment.status = "attached"

    delays.later("attach", finish)
    return attachment


@replace(EC2Response)
def detach_volume(self: Any) -> ActionResult:
    volume = self.ec2_backend.get_volume(self._get_param("VolumeId"))
    attachment = volume.attachment
    refuse_if(not attachment, "IncorrectState", f"Volume '{volume.id}' is in the 'available' state.")
    instance, device = attachment.instance, attachment.device
    refuse_if(
        self._get_param("InstanceId", instance.id) != instance.id or self._get_param("Device", device) != device,
        "InvalidAttachment.NotFound",
        f"The volume {volume.id} is not attached there.",
    )
    is_running = instance.is_running()
    refuse_if(is_running and device == instance.root_device_name, "IncorrectState", "Unable to detach root volume.")
    attachment.status = instance.block_device_mapping[device].status = "detaching"
    is_forced = self._get_param("Force")
    delays.later(
        "detach",
        lambda: volume.attachment is attachment and finish_detaching(volume),
        lambda: volume.held and instance.state != "stopped" and volume.attachment is attachment and not is_forced,
    )
    return ActionResult({"VolumeId": volume.id, "InstanceId": instance.id, "Device": device, "State": "detaching"})


def finish_detaching(volume: Any) -> Any:
    attachment = volume.attachment
    if attachment and attachment.status == "detaching":
        volume.ec2_backend.detach_volume(volume.id, attachment.instance.id, attachment.device)


def hold(volume_id: str, held: bool, region: str) -> None:
    """A held volume is like a mounted one: it stays `detaching` for as long as its instance runs."""
    volume = ec2_backends[DEFAULT_ACCOUNT_ID][region].volumes.get(volume_id)
    if volume:
        volume.held = held
        delays.catch_up()
