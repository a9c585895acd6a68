"""The newest lines of the boot's output, counted so that `pulumi up` can tell which it has not yet shown."""

from __future__ import annotations

import os
from contextlib import closing, suppress

from . import paths, system
from .evidence import LINE_CHARACTERS
from .follow import Cursor, Follower
from .instance import Instance
from .masking import Masker
from .protocol import cut

KEPT_LINES = 400
CHUNKS_AT_ONCE = 40


class Console:
    def __init__(self, instance: Instance, masker: Masker) -> None:
        self._masker = masker
        self._path = instance.path("console.json")
        saved = system.load(self._path)
        self.lines: list[str] = saved.get("lines", [])
        self.count: int = saved.get("count", 0)
        self._cursor = Cursor(*saved["cursor"]) if saved else None
        self._first_offset = instance.start().output_offset
        self._size = 0

    def read(self) -> tuple[list[str], int]:
        """The last of the new lines, and how many new ones there are. They are not kept until they are added."""
        size, size_before = system.size_of(paths.OUTPUT_LOG), self._size
        self._size = size
        if not self._masker.ready or not size or (self._cursor and self._cursor.offset == size):
            return [], 0
        lines: list[str] = []
        count = 0
        with closing(Follower(paths.OUTPUT_LOG)) as follower:
            if not self._cursor:
                follower.skip_to(min(self._first_offset, os.fstat(follower.descriptor).st_size))
            elif self._cursor.fits(follower.descriptor):
                follower.cursor = self._cursor
            for _ in range(CHUNKS_AT_ONCE):
                new = follower.read(self._masker, hurry=size == size_before)
                lines, count = (lines + new)[-KEPT_LINES:], count + len(new)
                if not follower.behind:
                    break
            self._cursor = follower.cursor
        # A terminal would show only what a progress bar drew last.
        return [cut(line.rstrip("\r").rpartition("\r")[2], LINE_CHARACTERS) for line in lines], count

    def add(self, lines: list[str], count: int) -> None:
        self.lines = (self.lines + lines)[-KEPT_LINES:]
        self.count += count

    def save(self) -> None:
        if self._cursor:
            with suppress(OSError):
                system.save(self._path, {"lines": self.lines, "count": self.count, "cursor": self._cursor})
