"""How far this instance has come with its one hand-over. Each stage is on disk before it begins."""

from __future__ import annotations

import threading
import time
from typing import Any

from . import paths, system
from .instance import Instance
from .protocol import BootVerdict, HandOverReport, Problem, Progress

UNDER_WAY = ("preparing", "checking", "taking", "starting")
RETIRING = ("returning", "failed")


class HandOverJournal:
    """The applier moves it forward, and the reporter ends it. So no good verdict is ever followed by a take-back."""

    def __init__(self, instance: Instance) -> None:
        self._path = instance.path("hand-over.json")
        self._lock = threading.RLock()
        self.notes: dict[str, Any] = system.load(self._path)
        self.reported_stage = ""
        self._is_saved = True

    @property
    def stage(self) -> str:
        return str(self.notes.get("stage", ""))

    @property
    def is_new_boot(self) -> bool:
        return self.notes.get("boot") != system.read_text(paths.BOOT_ID)

    def note(self, **notes: object) -> None:
        with self._lock:
            self.notes = {**self.notes, **notes}
            self._is_saved = False
            try:
                system.save(self._path, self.notes)
                self._is_saved = True
            except OSError as error:  # a script that fills the disk must not keep the volumes from going back
                system.log_error("cannot note the hand-over", error.strerror)

    def advance(self, before: str, stage: str, **notes: object) -> bool:
        with self._lock:
            if self.stage != before:
                return False
            self.note(stage=stage, since=time.time(), boot=system.read_text(paths.BOOT_ID), **notes)
            return True

    def note_state(self, states: dict[str, str]) -> None:
        if not self.notes.get("wasDown") and states.get(self.notes["plan"]["served"]["id"]) != "running":
            self.note(wasDown=True)

    def note_reboot(self, *, has_volumes: bool) -> None:
        """While this instance was down, someone may have given the volumes back by hand."""
        if self.is_new_boot and (self.stage == "taking" or (self.stage == "starting" and not has_volumes)):
            problem = Problem(code="hand-over-failed", message="The instance went down during the hand-over.")
            self.note(stage="returning", since=time.time(), problem=problem)

    def judge(self, progress: Progress, verdict: BootVerdict | None) -> tuple[Progress, BootVerdict | None]:
        """Ends the hand-over if the boot has gone well or badly, and gives what may be reported."""
        with self._lock:
            if not self._is_saved:
                self.note()
            if self.stage in UNDER_WAY:
                self._decide(progress, verdict)
            if self.stage in RETIRING:
                problem = self.notes.get("problem")
                progress = progress._replace(problems=[problem] if problem else [])
                verdict = None if problem else verdict  # the take-back itself may have cut the scripts short
            if verdict and not verdict["failures"] and self.stage not in ("", "done"):
                verdict = None
            return progress._replace(hand_over=self._report()), verdict

    def _decide(self, progress: Progress, verdict: BootVerdict | None) -> None:
        settings = progress.published.settings
        has_failed = bool(verdict and verdict["failures"])
        problem = next(iter(progress.problems), None)
        if self.stage in ("preparing", "checking"):
            if problem and self.notes.get("refused") != progress.published.hash:
                self.note(refused=progress.published.hash, problem=problem)
            return
        if self.stage == "starting":
            if verdict and not (has_failed or problem or progress.waiting_for):
                self.advance("starting", "done")
                return
            if not settings.get("handOver", self.notes["plan"])["rollback"] or not self.notes["mayReturn"]:
                return
        seconds = 3 * settings["patienceSeconds"]
        if not problem and time.time() - self.notes["since"] > seconds:
            what = " and ".join(progress.waiting_for) or "the user data to end"
            message = f"The instance was still waiting for {what} after {seconds} seconds."
            problem = Problem(code="hand-over-failed" if self.stage == "taking" else "not-ready", message=message)
        if has_failed or problem:
            self.advance(self.stage, "returning", problem=None if has_failed else problem)

    def _report(self) -> HandOverReport | None:
        if not self.stage:
            return None
        notes = self.notes
        return {
            "stage": self.stage,
            "stoppedAt": notes.get("stoppedAt", 0),
            "snapshots": notes.get("snapshots", {}),
            "obstacle": notes.get("obstacle", ""),
        }
