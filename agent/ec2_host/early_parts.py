"""Lets the `beforeVolumes` parts run while no volume is mounted, and says when they have ended well."""

from __future__ import annotations

import os
import time

from . import disks, evidence, paths, system, users
from .follow import lines_from
from .instance import Instance
from .masking import Masker
from .mounts import Mounts
from .protocol import Settings
from .system import CommandError, ProblemError

END_SECONDS = 10


class EarlyParts:
    def __init__(self, instance: Instance, masker: Masker, mounts: Mounts) -> None:
        self._instance = instance
        self._masker = masker
        self._mounts = mounts
        self._list = instance.path("early-scripts")  # the script runner reads it
        self._ended = instance.path("early-ended.json")

    def is_due(self, settings: Settings) -> bool:
        """The flag means nothing to a boot that has got past its volumes."""
        has_mounted = os.path.exists(paths.READY) or self._mounts.mounted()
        if "beforeVolumes" in settings and not (has_mounted or self._instance.has_run_scripts()):
            system.write(self._list, "".join(f"{name}\n" for name in settings["beforeVolumes"]).encode())
        return os.path.exists(self._list) and not os.path.exists(self._ended)

    def step(self, settings: Settings) -> str:
        """Gives what it is waiting for, if anything."""
        system.write(paths.EARLY)
        if os.path.exists(paths.AT_GATE) and not os.path.exists(paths.ABANDONED):
            if not self._has_failed():
                places = [volume["mountPath"] for volume in settings["volumes"] if volume["mountPath"]]
                self._mounts.may_cover(places)
                system.save(self._ended, {"stopped": _vacate([place for place in places if os.path.isdir(place)])})
                return ""
            system.write(paths.ABANDONED)
        return "the beforeVolumes parts"

    def restart_services(self) -> None:
        """Once the volumes are mounted, the services that were stopped for them start on the volumes' own data."""
        if units := system.load(self._ended).get("stopped"):
            system.save(self._ended, {})
            system.run("systemctl", "--no-block", "start", "--", *units, ok=(0, 1, 5))

    def _has_failed(self) -> bool:
        scripts = evidence.read_scripts_log(system.read_text(self._instance.path("scripts.log")))
        offset = self._instance.start().log_offset
        # cloud-init's status has a module's error only when its stage ends, and the last stage is still running.
        return (
            any(scripts.exit_codes.values())
            or any(map(evidence.FAILED_STEP.search, lines_from(paths.CLOUD_LOG, offset, self._masker)))
            or bool(evidence.unreported_failures(lines_from(paths.CLOUD_LOG, offset, self._masker)))
        )


def _vacate(places: list[str]) -> list[str]:
    """A package may have started a service on the root disk, which would go on writing beneath the volume."""
    try:
        units = users.stop(places)
    except CommandError as error:
        raise ProblemError("mount-failed", f"A service that uses a mount path did not stop: {error}") from error
    until = time.monotonic() + END_SECONDS
    while left := [place for place in places if disks.processes_using(place) - {os.getpid()}]:
        if time.monotonic() > until:
            who = ", ".join(disks.users_of(left[0])[:5])
            raise ProblemError("mount-failed", f"{left[0]} is in use by {who}. Start that in a later part.")
        time.sleep(0.5)
    return units
