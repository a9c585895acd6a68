"""Block devices and mount points. `volumes` decides what to do with them."""

from __future__ import annotations

import errno
import fcntl
import glob
import os
import re
import struct
import time
import zlib
from contextlib import suppress

from . import paths, system
from .system import CommandError, ProblemError

GIB = 1024**3
BLOCK_BYTES = 4096
SAMPLE_BYTES = 4 * 1024 * 1024
FS_IOC_GETFLAGS, FS_IOC_SETFLAGS, FS_IMMUTABLE_FL = 0x80086601, 0x40086602, 0x10


def find(volume_id: str, device_name: str) -> str | None:
    """On Nitro the serial is the volume's id, and device names mean nothing. Xen has only the name."""
    names = [
        name
        for name in sorted(os.listdir(paths.BLOCK_DEVICES))
        if system.read_text(f"{paths.BLOCK_DEVICES}/{name}/device/serial") == volume_id.replace("-", "")
    ]
    names.append(re.sub(r"^(/dev/)?(sd|xvd)", "xvd", device_name))
    # A multipath kernel lists a hidden twin with the same serial, and udev links /dev/xvdf to NVMe disks.
    found = (name for name in names if size(name) and os.path.exists(f"{paths.DEVICES}/{name}"))
    return next((f"{paths.DEVICES}/{name}" for name in found), None)


def size(device: str) -> int:
    return int(system.read_text(f"{paths.BLOCK_DEVICES}/{os.path.basename(device)}/size") or 0) * 512


def rescan(device: str) -> None:
    """Asks an NVMe disk for its size, in case its notice of a change was missed."""
    control = f"{paths.BLOCK_DEVICES}/{os.path.basename(device)}/device/rescan_controller"
    with suppress(OSError), open(control, "w") as file:
        file.write("1")


def contents(device: str) -> str | None:
    """What is on a disk, such as "ext4" or "LVM2_member". Only a blank one gives None."""
    # blkid exits with 2 when it finds nothing, and with 8 when it finds too much.
    report = system.run("blkid", "--probe", "--output", "export", device, ok=(0, 2, 8))
    found = dict(line.split("=", 1) for line in report.splitlines() if "=" in line)
    if "TYPE" in found:
        return found["TYPE"]
    if "PTTYPE" in found:
        return f"a {found['PTTYPE']} partition table"
    return None if _looks_unwritten(device) else "data of an unknown kind"


def _looks_unwritten(device: str) -> bool:
    """EBS promises that a new volume reads as zeros or as noise. Anything else, or a mix, was put there."""
    kinds = set()
    with open(device, "rb") as disk:
        end = disk.seek(0, os.SEEK_END)
        for start in (0, end // 2 // BLOCK_BYTES * BLOCK_BYTES, max(0, end - SAMPLE_BYTES)):
            disk.seek(start)
            for _ in range(min(SAMPLE_BYTES, end - start) // BLOCK_BYTES):
                block = disk.read(BLOCK_BYTES)
                if block == bytes(BLOCK_BYTES):
                    kinds.add("zeros")
                elif len(zlib.compress(block, 1)) >= BLOCK_BYTES:
                    kinds.add("noise")
                else:
                    return False
    return len(kinds) == 1


def make_file_system(device: str, file_system: str, like: str) -> None:
    """The new file system starts as a copy of the folder `like`, whose owner and files it is about to cover."""
    if file_system == "xfs":
        _ensure_xfs_tools()
        system.run("mkfs.xfs", "-q", "-K", device)
    else:
        system.run("mkfs.ext4", "-q", "-E", "nodiscard", device)
    status = os.stat(like)
    if os.listdir(like) or (status.st_uid, status.st_gid, status.st_mode & 0o7777) != (0, 0, 0o755):
        os.makedirs(paths.NEW_VOLUME, exist_ok=True)
        mount(device, file_system, paths.NEW_VOLUME)
        try:
            system.run("cp", "-a", f"{like}/.", paths.NEW_VOLUME)
        finally:
            unmount(paths.NEW_VOLUME)


def mount(device: str, file_system: str, path: str) -> None:
    # A volume restored from a snapshot has the UUID of the original, which may be mounted too.
    system.run("mount", "-t", file_system, "-o", "nouuid" if file_system == "xfs" else "defaults", device, path)


def unmount(path: str) -> None:
    system.run("umount", path)


def grow(device: str, file_system: str, path: str) -> None:
    if file_system == "xfs":
        _ensure_xfs_tools()
        system.run("xfs_growfs", "-d", path)
    else:
        system.run("resize2fs", device)


def is_mount_point(path: str) -> bool:
    return os.path.ismount(os.path.realpath(path))


def is_mounted(device: str, path: str) -> bool:
    return is_mount_point(path) and os.stat(path).st_dev == os.stat(device).st_rdev


def is_in_use(device: str) -> bool:
    """Mounted anywhere, even in a container; part of swap, LVM or RAID; or open in some process."""
    try:
        os.close(os.open(device, os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        return error.errno == errno.EBUSY
    return bool(users_of(device))


def stays_in_use(device: str) -> bool:
    """udev opens a disk for a moment after it is unmounted."""
    for seconds in (0, 1, 2):
        time.sleep(seconds)
        if not is_in_use(device):
            return False
    return True


def processes_using(path: str) -> set[int]:
    """The processes that have this device or one of its partitions open, or something below this folder."""
    pattern = re.compile(re.escape(os.path.realpath(path)) + (r"(/|$)" if os.path.isdir(path) else r"(p?\d+)?$"))
    pids = set()
    for process in glob.glob(f"{paths.PROCESSES}/[0-9]*"):
        for link in [f"{process}/cwd", f"{process}/exe", *glob.glob(f"{process}/fd/*")]:
            with suppress(OSError):
                if pattern.match(os.readlink(link)):
                    pids.add(int(os.path.basename(process)))
    return pids


def users_of(path: str) -> list[str]:
    return sorted(f"{system.read_text(f'{paths.PROCESSES}/{pid}/comm')} (pid {pid})" for pid in processes_using(path))


def set_locked(folder: str, locked: bool) -> None:
    """Nobody, root included, can write to a locked mount point while its volume is missing."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            (flags,) = struct.unpack("i", fcntl.ioctl(descriptor, FS_IOC_GETFLAGS, bytes(4)))
            flags = flags | FS_IMMUTABLE_FL if locked else flags & ~FS_IMMUTABLE_FL
            fcntl.ioctl(descriptor, FS_IOC_SETFLAGS, struct.pack("i", flags))
        finally:
            os.close(descriptor)


def _ensure_xfs_tools() -> None:
    """Debian's images lack them."""
    if any(os.path.exists(f"{folder}/mkfs.xfs") for folder in os.get_exec_path()):
        return
    system.say("installing xfsprogs")
    # Early in the boot, a package that starts a unit would wait for the boot, which waits for it.
    apt = ["env", "SYSTEMD_OFFLINE=1", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qy", "-oDPkg::Lock::Timeout=120"]
    try:
        system.run(*apt, "update", ok=(0, 100))
        system.run(*apt, "install", "--no-install-recommends", "xfsprogs")
    except CommandError as error:
        message = f"the image has no xfsprogs, and installing it failed. Use ext4, or an image that has it. {error}"
        raise ProblemError("mount-failed", message, waiting_for="xfsprogs") from error
