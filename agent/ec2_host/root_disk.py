"""Grows the root file system while the host runs. At boot, cloud-init does that."""

from __future__ import annotations

import os

from . import disks, paths, system
from .instance import Instance
from .system import CommandError, ProblemError


def grow_root(instance: Instance, size_gib: int) -> list[str]:
    """Acts only on a size that has gone up, so a root disk that was left small on purpose stays so. Gives warnings."""
    record = instance.path("root.json")
    warnings = []
    if size_gib > (system.load(record).get("sizeGiB") or size_gib):
        try:
            _grow(size_gib)
        except (CommandError, ProblemError) as error:
            if isinstance(error, ProblemError) and error.waiting_for:
                raise
            warnings.append(f"The root volume has {size_gib} GiB, but its file system did not grow: {error}")
    system.save(record, {"sizeGiB": size_gib})
    return warnings


def _grow(size_gib: int) -> None:
    number = os.stat("/").st_dev
    folder = os.path.realpath(f"{paths.DEVICE_NUMBERS}/{os.major(number)}:{os.minor(number)}")
    partition = system.read_text(f"{folder}/partition")
    if not partition:
        raise ProblemError("volume-did-not-grow", "it is not on a plain partition.")
    disk, device = (f"{paths.DEVICES}/{name}" for name in folder.split("/")[-2:])
    if disks.size(disk) < size_gib * disks.GIB:
        disks.rescan(disk)
        raise ProblemError(
            "volume-did-not-grow",
            f"The root volume still does not have {size_gib} GiB. See `aws ec2 describe-volumes-modifications`.",
            waiting_for="the root volume to grow",
        )
    # growpart exits with 1 when the partition already fills the disk. It needs scratch space, and /tmp may be full.
    system.run("env", "TMPDIR=/run", "growpart", disk, partition, ok=(0, 1))
    disks.grow(device, disks.contents(device) or "", "/")
    system.say(f"grew the root file system to {size_gib} GiB")
