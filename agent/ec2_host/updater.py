"""Replaces the agent with the one in its document, but never with one that could not replace itself in turn."""

from __future__ import annotations

import os
import time
import zlib

from . import paths, system, units
from .protocol import decode_agent
from .system import CommandError

RETRY_SECONDS = 300
PROVEN_SECONDS = 60


class Updater:
    def __init__(self, archive: str) -> None:
        self.warnings: list[str] = []
        self._archive = archive
        self._checksum = zlib.crc32(system.read(archive))
        self._proven_at = time.monotonic() + PROVEN_SECONDS
        self._considered = 0
        self._consider_again = 0.0

    def update(self, code: str) -> bool:
        """Says whether the service must be restarted."""
        if hash(code) == self._considered and time.monotonic() < self._consider_again:
            return False
        self._considered, self._consider_again, self.warnings = hash(code), time.monotonic() + RETRY_SECONDS, []
        try:
            return self._install(decode_agent(code))
        except (CommandError, OSError, ValueError, zlib.error) as error:
            system.log_error("cannot update", error)
            self.warnings = [f"The host keeps its old agent, as the new one did not work: {error}"]
            return False

    def keep_as_fallback(self) -> None:
        """Once this agent has run for a while, it is the one that the service turns to if a later one crashes."""
        if time.monotonic() >= self._proven_at:
            self._proven_at = float("inf")
            if zlib.crc32(code := system.read(self._archive)) == self._checksum:
                system.write(paths.FALLBACK, code)

    def _install(self, archive: bytes) -> bool:
        # Compared with the file rather than with this process: a fallback mends a damaged agent, but does not go on
        # restarting one that is intact and crashes.
        if archive == system.read(paths.AGENT):
            return False
        system.write(paths.CANDIDATE, archive)
        system.run(*units.python(), paths.CANDIDATE, "check", timeout=120)
        os.replace(paths.CANDIDATE, paths.AGENT)
        return True
