"""The volumes that this instance has been given, and where the agent has mounted them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TypedDict

from . import disks, paths, system
from .instance import Instance
from .protocol import VolumeSettings
from .system import CommandError, ProblemError

UNMOUNT_TRIES = 5


class VolumeRecord(TypedDict):
    key: str
    volumeId: str
    deviceName: str
    mountedAt: str
    fileSystem: str


class Mounts:
    def __init__(self, instance: Instance) -> None:
        self.away_from: Callable[[str], AbstractContextManager[object]] = nullcontext
        self._path = instance.path("volumes.json")
        saved = system.load(self._path)
        self.records: dict[str, VolumeRecord] = saved.get("known", {})
        self.claimed: list[str] = saved.get("claimed", [])  # mount points, whose own files are meant to be covered

    def save(self) -> None:
        system.save(self._path, {"known": self.records, "claimed": self.claimed})

    def track(self, volume: VolumeSettings) -> None:
        new = VolumeRecord(key="", volumeId=volume["volumeId"], deviceName="", mountedAt="", fileSystem="")
        record = self.records.setdefault(volume["volumeId"], new)
        record["key"], record["deviceName"] = volume["key"], volume["deviceName"]

    def mounted(self) -> list[VolumeRecord]:
        """Parents first."""
        return sorted((record for record in self.records.values() if record["mountedAt"]), key=lambda r: r["mountedAt"])

    def restore(self) -> bool:
        """Mounts what was mounted before, with no need of the network. Says whether all of it was there."""
        missing: list[str] = []
        for record in self.mounted():
            path, device = record["mountedAt"], device_of(record)
            if device and not disks.is_mount_point(path) and not any(is_below(path, other) for other in missing):
                with suppress(CommandError, OSError):  # applying the settings meets it again, and reports it
                    self.claim(path)
                    disks.mount(device, record["fileSystem"], path)
            if not disks.is_mount_point(path):
                missing.append(path)
        return not missing

    def may_cover(self, folders: list[str]) -> None:
        if new := [folder for folder in folders if folder not in self.claimed]:
            self.claimed += new
            self.save()

    def claim(self, path: str) -> None:
        self.may_cover([path])
        os.makedirs(path, exist_ok=True)
        # While the boot is held, logging in needs a home.
        disks.set_locked(path, path != "/home")

    def keep_claims(self, kept: list[str]) -> None:
        """Unlocks every other mount point."""
        for path in [path for path in self.claimed if path not in kept and not disks.is_mount_point(path)]:
            disks.set_locked(path, False)
            self.claimed.remove(path)
        self.save()

    def mount(self, record: VolumeRecord, device: str, file_system: str, path: str) -> None:
        record["mountedAt"], record["fileSystem"] = path, file_system
        self.save()
        disks.mount(device, file_system, path)

    def unmount(self, volumes: list[VolumeRecord], then: Callable[[], None] = lambda: None) -> None:
        """Unmounts all of these volumes and runs the check `then`, or else leaves them all mounted."""
        try:
            for record in sorted(volumes, key=lambda r: r["mountedAt"], reverse=True):
                self._unmount(record)
            then()
        except ProblemError:
            self.restore()
            raise
        for record in volumes:
            system.say(f"unmounted {describe(record)} from {record['mountedAt']}")
            record["mountedAt"] = ""
        self.save()

    def _unmount(self, record: VolumeRecord) -> None:
        path, device = record["mountedAt"], device_of(record)
        if not disks.is_mount_point(path) or (device and not disks.is_mounted(device, path)):
            return
        for tries_left in reversed(range(UNMOUNT_TRIES)):
            try:
                with self.away_from(path):
                    disks.unmount(path)
                break
            except CommandError as error:
                if not tries_left:
                    users = ", ".join(disks.users_of(path)[:5])
                    reason = f"{path} is busy, in use by {users}. Stop what uses it." if users else error
                    message = f"The {describe(record)} stays mounted and attached: {reason}"
                    raise ProblemError("volume-busy", message) from error
                time.sleep(1)
        disks.set_locked(path, False)


def forget_other_instances(instance_id: str) -> None:
    """An image made from a host has that host's mount points still locked, and would wait for its volumes."""
    for other in set(os.listdir(paths.INSTANCES)) - {instance_id}:
        mounts = Mounts(Instance(other))
        mounts.records.clear()
        mounts.keep_claims([])


def device_of(volume: VolumeRecord | VolumeSettings) -> str | None:
    return disks.find(volume["volumeId"], volume["deviceName"])


def describe(volume: VolumeRecord | VolumeSettings) -> str:
    return f"volume {volume['key']} ({volume['volumeId']})"


def is_below(path: str, folder: str) -> bool:
    return path.startswith(f"{folder}/")
