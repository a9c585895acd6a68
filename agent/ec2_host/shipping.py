"""Moves cloud-init's output, the journal and the user's files to the outbox, and remembers how far it got."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from . import system
from .aws import Client
from .instance import Instance
from .journal import Journal
from .log_files import LogFiles
from .log_health import LogHealth
from .masking import Masker
from .outbox import Outbox
from .protocol import LogSettings

IDLE_SECONDS = 1
SAVE_SECONDS = 5
DRAIN_SECONDS = 5


class Shipper:
    def __init__(self, instance: Instance, client: Client, masker: Masker) -> None:
        self.settings: LogSettings | None = None
        self._instance = instance
        self._masker = masker
        self.health = LogHealth(instance, masker)
        self._outbox = Outbox(client, instance.path("spool"), self.health)
        saved = system.load(instance.path("bookmarks.json"))
        self._files = LogFiles(saved.get("files", []), instance.start().time)
        self._journal = Journal(saved.get("journal", ""), self.health.crashed)
        self._lock = threading.Lock()
        self._next_save = 0.0

    def step(self) -> float:
        """Ships a piece of each log. Gives the seconds until there may be more."""
        with self._lock:
            try:
                is_behind = self._ship()
                if time.monotonic() >= self._next_save:
                    self._save()
            except Exception as error:
                self.health.crashed(error)
                raise
        # Even when behind, pause long enough for another thread to take the lock.
        return 0.001 if is_behind else IDLE_SECONDS

    def finish(self) -> None:
        with self._lock:
            self._drain()
            self._journal.close()

    @contextmanager
    def away_from(self, mount_path: str) -> Iterator[None]:
        """Keeps no file open on a volume, so that it can be unmounted."""
        with self._lock:
            self._drain()
            self._files.close_below(mount_path)
            yield

    def _drain(self) -> None:
        until = time.monotonic() + DRAIN_SECONDS
        while self._ship() and time.monotonic() < until:
            pass
        self._save()

    def _ship(self) -> bool:
        settings, outbox = self.settings, self._outbox
        if not settings:
            return False
        outbox.group = self.health.group = settings["group"]
        outbox.catch_up()
        if not self._masker.ready or not outbox.is_safe:
            return outbox.behind
        for stream, lines in self._files.read(settings["files"], self._masker):
            now = int(time.time() * 1000)
            outbox.put(f"{self._instance.id}/{stream}", ((now, line) for line in lines))
            if not outbox.is_safe:
                return False
        if settings["journal"]:
            outbox.put(f"{self._instance.id}/journal", self._journal.read(self._masker))
        else:
            self._journal.close()
        self.health.finished_pass()
        return self._files.behind or self._journal.behind or outbox.behind

    def _save(self) -> None:
        """A crash repeats the lines since the last save, and loses none."""
        self._next_save = time.monotonic() + SAVE_SECONDS
        if self._outbox.is_safe:
            bookmarks = {"files": self._files.bookmarks(), "journal": self._journal.cursor}
            try:
                system.save(self._instance.path("bookmarks.json"), bookmarks)
            except OSError as error:
                system.log_error("cannot note how far the logs were sent", error.strerror)
