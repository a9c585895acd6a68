"""Finds, formats, mounts and grows the volumes that the settings list."""

from __future__ import annotations

import os

from . import disks, system
from .codes import ProblemCode
from .instance import Instance
from .mounts import Mounts, describe, device_of, is_below
from .protocol import VolumeSettings
from .system import CommandError, ProblemError

FILE_SYSTEMS = ("ext4", "xfs", "ext3")


class Volumes:
    def __init__(self, instance: Instance, mounts: Mounts) -> None:
        self._instance = instance
        self._mounts = mounts
        self._grown_to: dict[str, int] = {}

    def mount(self, volumes: list[VolumeSettings]) -> list[ProblemError]:
        """Does what can be done now, parents first, and gives what stands in the way of the rest."""
        problems = []
        missing: list[str] = []
        wanted = {volume["volumeId"] for volume in volumes}
        for volume in sorted(volumes, key=lambda v: v["mountPath"] or ""):
            path = volume["mountPath"] or ""
            try:
                if not any(is_below(path, other) for other in missing):
                    self._mount(volume, path, wanted)
            except (ProblemError, CommandError, OSError) as error:
                problems.append(_about(volume, error, "mount-failed"))
                missing += [path] if path else []
        self._mounts.keep_claims([volume["mountPath"] or "" for volume in volumes])
        return problems

    def grow(self, volumes: list[VolumeSettings]) -> list[ProblemError]:
        """Fills each disk as it is now, so a volume that someone else resizes grows too."""
        problems = []
        for volume in volumes:
            try:
                self._grow(volume)
            except (ProblemError, CommandError, OSError) as error:
                problems.append(_about(volume, error, "volume-did-not-grow"))
        return problems

    def _mount(self, volume: VolumeSettings, path: str, wanted: set[str]) -> None:
        record = self._mounts.records[volume["volumeId"]]
        is_blocked = record["mountedAt"] not in ("", path) or any(
            other["deviceName"] == volume["deviceName"] or (path and other["mountedAt"] == path)
            for other in self._mounts.records.values()
            if other["volumeId"] not in wanted
        )
        if is_blocked:
            raise ProblemError(
                "volume-not-detached", "its device or mount point was not released.", f"a place for {describe(volume)}"
            )
        device = device_of(volume)
        if path and not disks.is_mount_point(path):
            self._claim(path)
        if not device:
            raise ProblemError(
                "volume-never-arrived",
                f"it never arrived as {volume['deviceName']}. If it was detached outside Pulumi, or by an update "
                "that then failed, run `pulumi up --refresh`.",
                waiting_for=describe(volume),
            )
        if not path:
            return
        if not disks.is_mount_point(path):
            self._mounts.unmount([other for other in self._mounts.mounted() if is_below(other["mountedAt"], path)])
            self._mounts.mount(record, device, _file_system(volume, device, path), path)
            system.say(f"mounted {describe(volume)} at {path}")
        elif not disks.is_mounted(device, path):
            raise ProblemError(
                "mount-failed", f"something else is mounted at {path}. Unmount it, or choose another mountPath."
            )
        elif not record["mountedAt"]:
            record["mountedAt"], record["fileSystem"] = path, disks.contents(device) or ""
        _check_file_system(volume, record["fileSystem"])

    def _claim(self, path: str) -> None:
        if path not in self._mounts.claimed and self._instance.has_run_scripts() and _has_files(path):
            raise ProblemError(
                "mount-would-hide-files",
                f"mounting it would hide the files in {path}. Move them away, or choose another mountPath.",
            )
        self._mounts.claim(path)

    def _grow(self, volume: VolumeSettings) -> None:
        record, device = self._mounts.records[volume["volumeId"]], device_of(volume)
        if not device:
            return
        size, before = disks.size(device), self._grown_to.get(volume["volumeId"])
        if size != before and record["mountedAt"] and disks.is_mounted(device, record["mountedAt"]):
            disks.grow(device, record["fileSystem"], record["mountedAt"])
            self._grown_to[volume["volumeId"]] = size
            if before:
                system.say(f"grew {record['mountedAt']} to {size // disks.GIB} GiB")
        if size < volume["sizeGiB"] * disks.GIB:
            disks.rescan(device)
            raise ProblemError(
                "volume-did-not-grow",
                f"it still has {size // disks.GIB} GiB, not {volume['sizeGiB']}. "
                f"See `aws ec2 describe-volumes-modifications --volume-ids {volume['volumeId']}`.",
                waiting_for=f"{describe(volume)} to grow",
            )


def _file_system(volume: VolumeSettings, device: str, path: str) -> str:
    """The disk's file system, after making one if that can lose nothing."""
    found = disks.contents(device)
    if found is None:
        if not volume["mayFormat"]:
            raise ProblemError(
                "wrong-file-system",
                "it has no file system, and a volume given by snapshotId or volumeId is never formatted. "
                f"Run mkfs on {device} yourself, or remove its mountPath.",
            )
        found = volume["fileSystem"] or "ext4"
        system.say(f"formatting the blank {describe(volume)} as {found}")
        disks.make_file_system(device, found, like=path)
    _check_file_system(volume, found)
    return found


def _check_file_system(volume: VolumeSettings, found: str) -> None:
    if found not in FILE_SYSTEMS:
        raise ProblemError(
            "volume-unknown-contents",
            f"it holds {found}, so it was neither formatted nor mounted. Only ext4 or xfs on the whole disk can be "
            "mounted for you: remove its mountPath, and mount it in user data.",
        )
    if volume["fileSystem"] not in (None, found):
        raise ProblemError(
            "wrong-file-system",
            f'it holds {found}, and is never formatted again. Set its fileSystem to "{found}", or omit it.',
        )


def _has_files(folder: str) -> bool:
    """Not counting empty folders, or what is mounted below."""
    for parent, folders, files in os.walk(folder):
        if files:
            return True
        folders[:] = [name for name in folders if not disks.is_mount_point(f"{parent}/{name}")]
    return False


def _about(volume: VolumeSettings, error: Exception, default_code: ProblemCode) -> ProblemError:
    code, waiting_for = (error.code, error.waiting_for) if isinstance(error, ProblemError) else (default_code, "")
    return ProblemError(code, f"The {describe(volume)} is not ready: {error}", waiting_for)
