"""Unmounts and detaches the volumes that the settings no longer list."""

from __future__ import annotations

import time

from . import disks, system
from .aws import AwsError, Client
from .instance import Instance
from .mounts import Mounts, VolumeRecord, describe, device_of, is_below
from .protocol import PublishedSettings
from .system import ProblemError

RETRY_SECONDS = 10


class Release:
    def __init__(self, instance: Instance, client: Client, mounts: Mounts) -> None:
        self._instance = instance
        self._client = client
        self._mounts = mounts
        self._requested_at: dict[str, float] = {}

    def apply(self, published: PublishedSettings) -> None:
        """
        A refusal stands until the next `up` sends new settings. Trying on would snatch the volume at some later moment,
        such as while its service restarts, when the user may have decided to keep it.
        """
        path = self._instance.path("refusal.json")
        if (refusal := system.load(path)).get("settings") == published.hash:
            raise ProblemError("volume-busy", refusal["reason"])
        wanted = {volume["volumeId"]: volume["mountPath"] for volume in published.settings["volumes"]}
        leaving = [record for record in self._mounts.records.values() if record["volumeId"] not in wanted]
        try:
            self._unmount(wanted, leaving)
        except ProblemError as problem:
            system.save(path, {"settings": published.hash, "reason": str(problem)})
            raise
        self._requested_at = {record["volumeId"]: self._requested_at.get(record["volumeId"], 0) for record in leaving}
        problems = [problem for problem in map(self._detach, leaving) if problem]
        if problems:
            raise problems[0]

    def _unmount(self, wanted: dict[str, str | None], leaving: list[VolumeRecord]) -> None:
        mounted = self._mounts.mounted()
        moving = [record["mountedAt"] for record in mounted if record["mountedAt"] != wanted.get(record["volumeId"])]
        affected = [r for r in mounted if any(is_below(f"{r['mountedAt']}/", path) for path in moving)]
        self._mounts.unmount(
            affected, then=lambda: _refuse_if_in_use([r for r in leaving if not self._is_detaching(r)])
        )

    def _is_detaching(self, record: VolumeRecord) -> bool:
        return bool(self._requested_at.get(record["volumeId"]))

    def _detach(self, record: VolumeRecord) -> ProblemError | None:
        volume_id = record["volumeId"]
        try:
            is_gone = not device_of(record) or self._request_detach(record)
            reason = "EC2 has not finished detaching it."
        except AwsError as error:
            is_gone = False
            reason = (
                f"{error}. The host needs a route to EC2, or its VPC endpoint. "
                f"It is not mounted, so you can also run: aws ec2 detach-volume --volume-id {volume_id}"
            )
        if not is_gone:
            return ProblemError(
                "volume-not-detached",
                f"The {describe(record)} is still attached: {reason}",
                f"{describe(record)} to be detached",
            )
        system.say(f"released {describe(record)}")
        del self._mounts.records[volume_id]
        self._mounts.save()
        return None

    def _request_detach(self, record: VolumeRecord) -> bool:
        """True if EC2 says that the volume has gone. On Xen the disk by its name may already be its successor."""
        if self._is_detaching(record) and time.monotonic() - self._requested_at[record["volumeId"]] < RETRY_SECONDS:
            return False
        try:
            self._client.call_ec2("DetachVolume", VolumeId=record["volumeId"], InstanceId=self._instance.id)
        except AwsError as error:
            if error.code.endswith(".NotFound") or (error.code == "IncorrectState" and "available" in str(error)):
                return True
            if error.code != "IncorrectState":
                raise
        self._requested_at[record["volumeId"]] = time.monotonic()
        return False


def _refuse_if_in_use(leaving: list[VolumeRecord]) -> None:
    for record in leaving:
        device = device_of(record)
        if device and disks.stays_in_use(device):
            users = ", ".join(disks.users_of(device)[:5]) or "another mount, a container, swap, LVM or RAID"
            raise ProblemError(
                "volume-busy",
                f"The {describe(record)} stays attached: {device} is busy, in use by {users}. Free it first.",
            )
