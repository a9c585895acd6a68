"""Who has the volumes and the address now, and the calls that move them. Nothing is ever forced."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from .aws import AwsError, Client

# EC2's answers lag behind its changes, so a request that it has accepted is not repeated at once.
REPEAT_SECONDS = 10
MOST_REPEATS = 6


class Request(NamedTuple):
    action: str
    parameters: tuple[tuple[str, str], ...]


class Attachment(NamedTuple):
    instance_id: str
    device: str
    status: str


class Holdings(NamedTuple):
    states: dict[str, str]  # of the instances that are not terminated
    attachments: dict[str, list[Attachment]]  # by volume
    address_holder: str

    def holders(self, volume_id: str) -> list[str]:
        return [attachment.instance_id for attachment in self.attachments.get(volume_id, [])]


def _request(action: str, **parameters: str) -> Request:
    return Request(action, tuple(parameters.items()))


def stop(instance_id: str) -> Request:
    return Request("StopInstances", (("InstanceId.1", instance_id),))


def start(instance_id: str) -> Request:
    return Request("StartInstances", (("InstanceId.1", instance_id),))


def detach(volume_id: str, instance_id: str) -> Request:
    return _request("DetachVolume", VolumeId=volume_id, InstanceId=instance_id)


def attach(volume_id: str, instance_id: str, device: str) -> Request:
    return _request("AttachVolume", VolumeId=volume_id, InstanceId=instance_id, Device=device)


def associate(allocation_id: str, instance_id: str) -> Request:
    return _request("AssociateAddress", AllocationId=allocation_id, InstanceId=instance_id, AllowReassociation="true")


def snapshot(volume_id: str, instance_id: str) -> Request:
    return _request("CreateSnapshot", VolumeId=volume_id, Description=f"Before {instance_id} took over")


class Ec2:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._accepted: dict[Request, list[float]] = {}

    def look(self, instance_ids: list[str], volume_ids: Iterable[str], allocation_id: str | None) -> Holdings:
        """Instances that are not among `instance_ids` count only where they keep a volume from being attached."""
        states = {
            _text(item, "instanceId"): _text(item, "instanceState/name")
            for item in self._describe("Instances", "instance-id", instance_ids, "reservationSet/item/instancesSet")
        }
        attachments = {
            _text(volume, "volumeId"): [
                Attachment(_text(item, "instanceId"), _text(item, "device"), _text(item, "status"))
                for item in volume.iterfind(_path("attachmentSet/item"))
                if _text(item, "status") != "detached"
                and (_text(item, "instanceId") in instance_ids or _text(volume, "multiAttachEnabled") != "true")
            ]
            for volume in self._describe("Volumes", "volume-id", list(volume_ids), "volumeSet")
        }
        found = self._describe("Addresses", "allocation-id", [allocation_id] if allocation_id else [], "addressesSet")
        return Holdings(
            {name: state for name, state in states.items() if state not in ("shutting-down", "terminated")},
            attachments,
            "".join(_text(item, "instanceId") or _text(item, "networkInterfaceId") for item in found),
        )

    def send(self, request: Request) -> str:
        """Gives the id of the snapshot, if the request made one."""
        times = self._accepted.setdefault(request, [])
        if times and time.monotonic() - times[-1] < REPEAT_SECONDS:
            return ""
        if len(times) >= MOST_REPEATS:
            times.clear()
            # This is how a KMS key that may not be used shows.
            raise AwsError("NoEffect", f"EC2 accepted {request.action} {MOST_REPEATS} times, and did not carry it out")
        answer = self._call(request)
        times.append(time.monotonic())
        if request.action == "AssociateAddress":
            self._client.disconnect()  # the host's own public address has changed
        return _text(answer, "snapshotId")

    def forget_requests(self) -> None:
        self._accepted.clear()

    def rehearse(self, request: Request) -> None:
        """Raises unless the host may make the request."""
        try:
            self._call(request._replace(parameters=(*request.parameters, ("DryRun", "true"))))
        except AwsError as error:
            # A volume or an instance is not yet in the state that the real request will find it in.
            if not error.code.startswith(("DryRunOperation", "Incorrect", "VolumeInUse", "InvalidAttachment")):
                raise

    def rehearse_grant(self, key_arn: str, grantee: str) -> None:
        """EC2's dry runs leave out KMS, where EC2 makes a grant in the caller's name to attach a disk or to start."""
        try:
            request = {"KeyId": key_arn, "GranteePrincipal": grantee, "Operations": ["DescribeKey"], "DryRun": True}
            self._client.call("kms", "CreateGrant", **request)
        except AwsError as error:
            if error.code != "DryRunOperationException":
                raise AwsError(error.code, f"kms:CreateGrant on {key_arn}") from error

    def _describe(self, kind: str, name: str, values: list[str], path: str) -> list[Element]:
        if not values:
            return []
        filters = [("Filter.1.Name", name), *((f"Filter.1.Value.{n}", value) for n, value in enumerate(values, 1))]
        return self._call(Request(f"Describe{kind}", tuple(filters))).findall(_path(f"{path}/item"))

    def _call(self, request: Request) -> Element:
        try:
            return fromstring(self._client.call_ec2(request.action, **dict(request.parameters)))
        except AwsError as error:
            raise AwsError(error.code, f"{request.action}: {error.message}") from error


def _path(path: str) -> str:
    return "{*}" + path.replace("/", "/{*}")


def _text(element: Element, path: str) -> str:
    return element.findtext(_path(path)) or ""
