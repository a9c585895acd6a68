"""Reads one growing file as masked lines, a bounded piece at a time."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from .masking import Masker

CHUNK_BYTES = 256 * 1024
CHUNK_LINES = 5000
HEAD_BYTES = 1024
UNFINISHED_LINE_SECONDS = 3


class Cursor(NamedTuple):
    """A place in a file, which is recognised by its first bytes: names and inode numbers get reused."""

    offset: int = 0
    head: int = 0

    def fits(self, descriptor: int) -> bool:
        return os.fstat(descriptor).st_size >= self.offset and cursor_at(descriptor, self.offset) == self


def cursor_at(descriptor: int, offset: int) -> Cursor:
    return Cursor(offset, zlib.crc32(os.pread(descriptor, min(offset, HEAD_BYTES), 0)))


class Follower:
    """Holds its file open, so that it can finish one that is renamed or deleted."""

    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self.cursor = Cursor()
        self.behind = False
        self._seen = (0, 0)
        self._changed = time.monotonic()

    def close(self) -> None:
        os.close(self.descriptor)

    def skip_to(self, offset: int) -> None:
        self.cursor = cursor_at(self.descriptor, offset)

    def quiet_seconds(self) -> float:
        return time.monotonic() - self._changed

    def was_truncated(self) -> bool:
        """Call before each read. True also if the file has since grown past the cursor again."""
        status = os.fstat(self.descriptor)
        if (status.st_size, status.st_mtime_ns) == self._seen:
            return False
        self._seen, self._changed = (status.st_size, status.st_mtime_ns), time.monotonic()
        return not self.cursor.fits(self.descriptor)

    def has_unread(self) -> bool:
        return self._seen[0] > self.cursor.offset

    def read(self, masker: Masker, *, hurry: bool = False) -> list[str]:
        """An unfinished line is given once the file has been quiet for a while, or at once if in a `hurry`."""
        data = os.pread(self.descriptor, CHUNK_BYTES, self.cursor.offset)
        is_full = len(data) == CHUNK_BYTES
        end = data.rfind(b"\n") + 1
        if data.count(b"\n") > CHUNK_LINES:
            end, is_full = len(data) - len(data.split(b"\n", CHUNK_LINES)[-1]), True
        elif not end and is_full:
            end = _character_start(data, masker.safe_end(data[:-4])) or len(data)
        elif not end and (hurry or self.quiet_seconds() >= UNFINISHED_LINE_SECONDS):
            end = masker.safe_end(data)
        self.behind = is_full or (hurry and 0 < end < len(data))
        if not end:
            return []
        self.skip_to(self.cursor.offset + end)
        # A file that is truncated under a writer that keeps its place starts with NULs.
        text = masker.mask(data[:end].replace(b"\0", b"")).decode(errors="replace")
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def lines_from(path: str, offset: int, masker: Masker) -> Iterator[str]:
    """The lines from `offset` to the present end, or from the start if the file has become shorter than that."""
    if not os.path.exists(path):
        return
    follower = Follower(path)
    try:
        size = os.fstat(follower.descriptor).st_size
        follower.skip_to(offset if offset <= size else 0)
        yield from follower.read(masker, hurry=True)
        while follower.behind and follower.cursor.offset < size:
            yield from follower.read(masker, hurry=True)
    finally:
        follower.close()


def _character_start(data: bytes, end: int) -> int:
    """Steps back over the continuation bytes of a UTF-8 character."""
    return next((index for index in range(end, max(end - 4, -1), -1) if data[index] & 0xC0 != 0x80), end)
