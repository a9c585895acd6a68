"""Tries `readyWhen` until it passes, after each boot and after each change of the settings."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from contextlib import suppress

from . import paths, system
from .evidence import LINE_CHARACTERS
from .follow import lines_from
from .instance import Instance
from .masking import Masker
from .protocol import Problem, Progress, cut

TRY_SECONDS = 30
PAUSE_SECONDS = 1
LATE_PAUSE_SECONDS = 30
OUTPUT_BYTES = 1024 * 1024
SHOWN_LINES = 3


class Readiness:
    """Never waits: each call looks at the try that is running, or starts the next."""

    def __init__(self, instance: Instance, masker: Masker) -> None:
        self._masker = masker
        self._path = instance.path("ready.json")
        saved = system.load(self._path)
        self._ready_with: str = saved.get("settings", "")
        self._boot_id = system.read_text(paths.BOOT_ID)
        self._ready_at: float = saved.get("at", 0)
        self._is_ready_in_this_boot = saved.get("boot") == self._boot_id
        self._process: subprocess.Popen[bytes] | None = None
        self._hash = ""
        self._since = self._started = self._next_try = 0.0
        self._last_failure = ""
        self._problem: Problem | None = None

    @property
    def has_been_ready(self) -> bool:
        return bool(self._ready_with)

    def check(self, progress: Progress) -> Progress:
        """For a host whose user data has run well. Adds to the progress what `readyWhen` has yet to show."""
        progress = self._check(progress)
        return progress._replace(ready_at=self._ready_at if progress.published.settings.get("readyWhen") else 0)

    def _check(self, progress: Progress) -> Progress:
        published = progress.published
        if published.hash != self._hash:
            self._end_try()
            self._hash, self._since, self._next_try = published.hash, 0, 0
            self._last_failure, self._problem = "", None
        command = published.settings.get("readyWhen")
        if command and (progress.waiting_for or progress.problems):
            return progress
        is_known = self._ready_with == published.hash and self._is_ready_in_this_boot
        if is_known or not command or self._passes(command):
            self._note_ready()
            return progress
        # Two thirds of the wait, so that the host's own account arrives before the wait ends.
        seconds = 2 * published.settings["patienceSeconds"]
        if not self._problem and self._last_failure and time.monotonic() - self._since > seconds:
            message = f"readyWhen has not passed in {seconds} seconds. Its last try {self._last_failure}"
            self._problem = Problem(code="not-ready", message=message)
        if self._ready_with == published.hash:
            return progress  # after a reboot it only tells a take-back that the host serves again, and blocks nothing
        if self._problem:
            return progress._replace(problems=[self._problem])
        return progress._replace(waiting_for=["readyWhen"])

    def _passes(self, command: str) -> bool:
        now = time.monotonic()
        if not self._process:
            if now >= self._next_try:
                self._start_try(command)
                self._since, self._started = self._since or now, now
            return False
        code = self._process.poll()
        is_hung = now - self._started > TRY_SECONDS or system.size_of(paths.READY_OUTPUT) > OUTPUT_BYTES
        if code is None and not is_hung:
            return False
        self._end_try()
        if code == 0:
            system.say("readyWhen passed")
            return True
        self._note_failure("did not end" if code is None else f"exited with code {code}")
        self._next_try = now + (LATE_PAUSE_SECONDS if self._problem else PAUSE_SECONDS)
        return False

    def _start_try(self, command: str) -> None:
        # In memory and for root only, as it may print a secret.
        system.write(paths.READY_OUTPUT)
        with open(paths.READY_OUTPUT, "ab") as output:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                env={"PATH": os.environ.get("PATH", os.defpath), "HOME": "/root"},
                start_new_session=True,
            )

    def _end_try(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None

    def _note_failure(self, outcome: str) -> None:
        lines = [line.strip() for line in lines_from(paths.READY_OUTPUT, 0, self._masker) if line.strip()]
        said = " / ".join(cut(line, LINE_CHARACTERS) for line in lines[-SHOWN_LINES:])
        failure = f"{outcome}: {said}" if said else f"{outcome}."
        if not self._last_failure:
            system.say(f"readyWhen {failure}")
        self._last_failure = failure

    def _note_ready(self) -> None:
        if self._ready_with != self._hash or not self._is_ready_in_this_boot:
            self._ready_with, self._ready_at, self._is_ready_in_this_boot = self._hash, time.time(), True
            with suppress(OSError):  # a full disk costs only another try after a restart
                system.save(self._path, {"settings": self._hash, "boot": self._boot_id, "at": self._ready_at})
