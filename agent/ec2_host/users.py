"""Stops the services that use a folder or a disk, so that a volume can be mounted there, or unmounted."""

from __future__ import annotations

import os
import re
import signal
from contextlib import suppress

from . import disks, paths, system

STOP_SECONDS = 300


def stop(places: list[str]) -> list[str]:
    """Gives the units that it stopped. A process that the user data left behind has no unit, and is asked to end."""
    units = set()
    for pid in {pid for place in places for pid in disks.processes_using(place)} - {os.getpid()}:
        if unit := _unit_of(pid):
            units.add(unit)
        elif pid != 1:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
    if units:
        system.say(f"stopping {', '.join(sorted(units))}")
        system.run("systemctl", "stop", "--", *sorted(units), timeout=STOP_SECONDS)
    return sorted(units)


def _unit_of(pid: int) -> str:
    group = system.read_text(f"{paths.PROCESSES}/{pid}/cgroup")
    found = re.search(r"/system\.slice/(?:[^/\n]+\.slice/)*([^/\n]+\.(?:service|scope))", group)
    return found[1] if found and not re.match(r"cloud-(?:init|config|final)|ec2-host", found[1]) else ""
