"""Unmounts and detaches the volumes that the settings no longer list."""

from __future__ import annotations

import time

from . import disks, system
from .aws import AwsError, Client
from .instance import Instance
from .mounts import Known, Mounts, describe, device_of, is_below
from .protocol import Orders
from .system import Problem

ASK_AGAIN_SECONDS = 10


class Release:
    def __init__(self, instance: Instance, client: Client, mounts: Mounts) -> None:
        self._instance = instance
        self._client = client
        self._mounts = mounts
        self._asked: dict[str, float] = {}

    def apply(self, orders: Orders) -> None:
        """
        A refusal stands until the next `up` sends new orders. Trying on would snatch the volume at some later moment,
        such as while its service restarts, when the user may have decided to keep it.
        """
        record = self._instance.path("refusal.json")
        if (refusal := system.load(record)).get("settings") == orders.hash:
            raise Problem(refusal["reason"])
        wanted = {volume["volumeId"]: volume["mountPath"] for volume in orders.settings["volumes"]}
        leaving = [known for known in self._mounts.known.values() if known["volumeId"] not in wanted]
        try:
            self._unmount(wanted, leaving)
        except Problem as problem:
            system.save(record, {"settings": orders.hash, "reason": str(problem)})
            raise
        self._asked = {known["volumeId"]: self._asked.get(known["volumeId"], 0) for known in leaving}
        problems = [problem for problem in map(self._detach, leaving) if problem]
        if problems:
            raise problems[0]

    def _unmount(self, wanted: dict[str, str | None], leaving: list[Known]) -> None:
        mounted = self._mounts.mounted()
        moving = [known["mountedAt"] for known in mounted if known["mountedAt"] != wanted.get(known["volumeId"])]
        affected = [k for k in mounted if any(is_below(f"{k['mountedAt']}/", path) for path in moving)]
        self._mounts.unmount(affected, then=lambda: _refuse_if_in_use([k for k in leaving if not self._is_going(k)]))

    def _is_going(self, known: Known) -> bool:
        return bool(self._asked.get(known["volumeId"]))

    def _detach(self, known: Known) -> Problem | None:
        volume_id = known["volumeId"]
        try:
            is_gone = not device_of(known) or self._ask(known)
            reason = "EC2 has not finished detaching it."
        except AwsError as error:
            is_gone = False
            reason = (
                f"{error}. The host needs a route to EC2, or its VPC endpoint. "
                f"It is not mounted, so you can also run: aws ec2 detach-volume --volume-id {volume_id}"
            )
        if not is_gone:
            return Problem(f"The {describe(known)} is still attached: {reason}", f"{describe(known)} to be detached")
        system.say(f"released {describe(known)}")
        del self._mounts.known[volume_id]
        self._mounts.save()
        return None

    def _ask(self, known: Known) -> bool:
        """True if EC2 says that the volume has gone. On Xen the disk by its name may already be its successor."""
        if self._is_going(known) and time.monotonic() - self._asked[known["volumeId"]] < ASK_AGAIN_SECONDS:
            return False
        try:
            self._client.call_ec2("DetachVolume", VolumeId=known["volumeId"], InstanceId=self._instance.id)
        except AwsError as error:
            if error.code.endswith(".NotFound") or (error.code == "IncorrectState" and "available" in str(error)):
                return True
            if error.code != "IncorrectState":
                raise
        self._asked[known["volumeId"]] = time.monotonic()
        return False


def _refuse_if_in_use(leaving: list[Known]) -> None:
    for known in leaving:
        device = device_of(known)
        # udev opens a disk for a moment after it is unmounted.
        if device and all(_is_in_use_after(seconds, device) for seconds in (0, 1, 2)):
            users = ", ".join(disks.users_of(device)[:5]) or "another mount, a container, swap, LVM or RAID"
            raise Problem(f"The {describe(known)} stays attached: {device} is busy, in use by {users}. Free it first.")


def _is_in_use_after(seconds: float, device: str) -> bool:
    time.sleep(seconds)
    return disks.is_in_use(device)
