"""After a failed hand-over, gives the old instance what it had, starts it, and powers this one off."""

from __future__ import annotations

import time
from contextlib import suppress

from . import disks, ec2, paths, system, users
from .aws import AwsError
from .ec2 import Ec2, Holdings
from .hand_over_journal import HandOverJournal
from .mounts import Mounts, device_of
from .moves import Goal, Move, holders_of, next_move
from .protocol import Settings
from .system import CommandError, ProblemError

ERROR_SECONDS = 60
LAST_REPORT_SECONDS = 60


class TakeBack:
    def __init__(self, instance_id: str, api: Ec2, journal: HandOverJournal, mounts: Mounts) -> None:
        self._id = instance_id
        self._api = api
        self._journal = journal
        self._mounts = mounts
        self._has_let_go = False
        self._failing_since: float | None = None

    def step(self, settings: Settings) -> str:
        """Gives what it is waiting for. It tries for as long as it takes, and reports an obstacle that has lasted."""
        journal = self._journal
        if journal.stage == "failed":
            is_late = time.time() - journal.notes["since"] > LAST_REPORT_SECONDS
            if journal.reported_stage == "failed" or is_late:
                system.run("systemctl", "--no-block", "poweroff", ok=(0, 1))
            return "the instance to power off"
        system.write(paths.ABANDONED)
        try:
            waiting_for = self._give_back(settings)
        except AwsError as error:
            system.log_error("take-back", error)
            self._failing_since = self._failing_since or time.monotonic()
            is_late = time.monotonic() - self._failing_since > min(ERROR_SECONDS, settings["patienceSeconds"])
            if (is_late or error.code == "NoEffect") and not journal.notes.get("obstacle"):
                journal.note(obstacle=str(error))
            return "EC2 to accept a request"
        self._failing_since = None
        return waiting_for

    def _give_back(self, settings: Settings) -> str:
        notes = self._journal.notes
        back, ours = Goal(**notes["back"]), [self._id, *notes["plan"]["predecessors"]]
        own = [volume["volumeId"] for volume in settings["volumes"]]
        now = self._api.look(ours, sorted({*own, *back.devices}), back.allocation_id)
        if back.instance_id not in now.states:
            return self._end(f"{back.instance_id} has been terminated")
        self._journal.note_state(now.states)
        if strangers := set(holders_of(back, now)) - set(ours):
            return self._end(f"{', '.join(sorted(strangers))} has taken over")
        if not self._has_let_go and not self._let_go():
            return "the volumes to be unmounted"

        # A volume that came with the failed edit is left free for the next instance.
        extra = [volume_id for volume_id in own if volume_id not in back.devices and self._id in now.holders(volume_id)]
        for volume_id in extra:
            with suppress(AwsError):
                self._api.send(ec2.detach(volume_id, self._id))
        move = next_move(self._with_stops(back, now), now) or self._start(back.instance_id, now)
        if not move:
            system.say(f"gave {back.instance_id} back what it had")
            return self._end("")
        for request in move.requests:
            self._api.send(request)
        return move.waiting_for

    def _with_stops(self, back: Goal, now: Holdings) -> Goal:
        """An instance that was started without its volumes has to boot again with them."""
        lacks_volumes = any(back.instance_id not in now.holders(volume_id) for volume_id in back.devices)
        others = [name for name in holders_of(back._replace(allocation_id=None), now) if name != self._id]
        return back._replace(stopped_first=others + [back.instance_id] * lacks_volumes)

    def _start(self, instance_id: str, now: Holdings) -> Move | None:
        state = now.states[instance_id]
        if state == "running" or not self._journal.notes["stoppedAt"]:
            return None
        return Move(f"{instance_id} to start", [ec2.start(instance_id)] if state == "stopped" else [])

    def _let_go(self) -> bool:
        """Stops what uses the volumes, and unmounts them. If they stay busy, a reboot without mounts frees them."""
        self._api.forget_requests()
        mounted = self._mounts.mounted()
        devices = [device for device in map(device_of, self._mounts.records.values()) if device]
        with suppress(CommandError, ProblemError):
            users.stop([record["mountedAt"] for record in mounted] + devices)
            self._mounts.unmount(mounted)
        for path in self._mounts.claimed:
            if not disks.is_mount_point(path):
                disks.set_locked(path, True)
        for device in filter(disks.is_in_use, devices):
            with suppress(CommandError):  # the user data may have mounted it too
                system.run("umount", "--all-targets", device)
        self._has_let_go = not any(map(disks.stays_in_use, devices))
        if self._has_let_go:
            return True
        if self._journal.notes.get("rebooted") and self._journal.is_new_boot:
            self._end("a volume is still in use after a reboot")
        else:
            system.say("rebooting to let go of the volumes")
            self._journal.advance("returning", "returning", rebooted=True)
            system.run("systemctl", "--no-block", "reboot", ok=(0, 1))
        return False

    def _end(self, obstacle: str) -> str:
        notes = self._journal.notes
        stopped_at = notes["stoppedAt"] if notes.get("wasDown") else 0  # EC2 may have refused the stop
        self._journal.advance("returning", "failed", obstacle=obstacle, stoppedAt=stopped_at)
        return "the instance to power off"
