"""Follows every file that some globs match, through rotation, truncation and restarts."""

from __future__ import annotations

import glob
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from . import paths
from .follow import Cursor, Follower
from .masking import Masker

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip", ".lz4")
# A program writes on to its renamed log until it is told to reopen it.
ROTATED_GRACE_SECONDS = 60
MAX_DORMANT = 1000


class Source(NamedTuple):
    """The glob that found a file, the path that it then had, and so the stream that it goes to."""

    pattern: str
    path: str
    stream: str


class Bookmark(NamedTuple):
    source: Source
    inode: int
    cursor: Cursor


class LogFiles:
    def __init__(self, saved: list[Any], born: float) -> None:
        """Files untouched since before `born` are another host's history, on the image or on a volume."""
        self._born = born
        self._followed: dict[tuple[int, int], tuple[Source, Follower]] = {}
        self._matched: set[tuple[int, int]] = set()
        self._next_scan = 0.0
        self._dormant: list[Bookmark] = []  # files that are out of reach, such as on a volume that is not mounted
        for source, inode, cursor in saved:
            bookmark = Bookmark(Source(*source), inode, Cursor(*cursor))
            if not self._resume(bookmark):
                self._dormant.append(bookmark)

    @property
    def behind(self) -> bool:
        return any(follower.behind for _, follower in self._followed.values())

    def bookmarks(self) -> list[Bookmark]:
        followed = [Bookmark(source, inode, f.cursor) for (_, inode), (source, f) in self._followed.items()]
        return self._dormant[-MAX_DORMANT:] + followed

    def read(self, patterns: dict[str, str], masker: Masker) -> Iterator[tuple[str, list[str]]]:
        """One piece of each file that has news, with the name of its stream."""
        self._restart_truncated()
        if (started := time.monotonic()) >= self._next_scan:
            cost = time.thread_time()
            self._scan(patterns)
            # Globs over large trees are tried less often, so that they take a thousandth of a core.
            self._next_scan = started + min(30, (time.thread_time() - cost) * 1000) - 1
        for source, follower in list(self._followed.values()):
            follower.behind = False
            if follower.has_unread() and (lines := follower.read(masker)):
                yield source.stream, lines

    def close_below(self, folder: str) -> None:
        """Lets go of a volume. If it comes back, its files go on from where they were."""
        device = os.stat(folder).st_dev
        for key in [key for key in self._followed if key[0] == device]:
            source, follower = self._followed.pop(key)
            self._dormant.append(Bookmark(source, key[1], follower.cursor))
            follower.close()

    def _restart_truncated(self) -> None:
        for (_, inode), (source, follower) in list(self._followed.items()):
            if follower.was_truncated():
                # logrotate's copytruncate leaves the lines that were not yet read in a copy.
                self._resume(Bookmark(source, inode, follower.cursor))
                follower.cursor = Cursor()

    def _scan(self, patterns: dict[str, str]) -> None:
        sources = [Source(paths.OUTPUT_LOG, paths.OUTPUT_LOG, "cloud-init")]
        for name, pattern in patterns.items():
            found = [path for path in sorted(glob.glob(pattern, recursive=True)) if not path.endswith(COMPRESSED)]
            sources += [Source(pattern, path, _stream_name(name, path)) for path in found]
        matched = set()
        for source in sources:
            with suppress(OSError):
                status = os.stat(source.path)
                matched.add((status.st_dev, status.st_ino))
                if stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in self._followed:
                    self._start(source, status)
        wanted = {paths.OUTPUT_LOG, *patterns.values()}
        for key, (source, follower) in list(self._followed.items()):
            is_done = not follower.behind and follower.quiet_seconds() > ROTATED_GRACE_SECONDS
            # A file is read once more after it has gone, however long it had been quiet.
            if key not in matched and (source.pattern not in wanted or (is_done and key not in self._matched)):
                follower.close()
                del self._followed[key]
        self._matched = matched

    def _start(self, source: Source, status: os.stat_result) -> None:
        follower = Follower(source.path)
        known = [b for b in self._dormant if b.source.path == source.path or b.inode == status.st_ino]
        bookmark = next((b for b in reversed(known) if b.cursor.fits(follower.descriptor)), None)
        if bookmark:
            follower.cursor = bookmark.cursor
            self._dormant.remove(bookmark)
        elif status.st_mtime < self._born:
            follower.skip_to(status.st_size)
        self._follow(source, follower)

    def _resume(self, bookmark: Bookmark) -> bool:
        """Goes on in whichever file of the same folder now has the bookmark's contents."""
        for path in _candidates(bookmark):
            with suppress(OSError):
                follower = Follower(path)
                if bookmark.cursor.fits(follower.descriptor):
                    follower.cursor = bookmark.cursor
                    return self._follow(bookmark.source, follower)
                follower.close()
        return False

    def _follow(self, source: Source, follower: Follower) -> bool:
        status = os.fstat(follower.descriptor)
        if (status.st_dev, status.st_ino) in self._followed:
            follower.close()
            return False
        follower.was_truncated()
        self._followed[status.st_dev, status.st_ino] = (source, follower)
        return True


def _candidates(bookmark: Bookmark) -> Iterator[str]:
    """The file itself, wherever it was moved, and then possible copies, newest first."""
    with suppress(OSError):
        if os.stat(bookmark.source.path).st_ino == bookmark.inode:
            yield bookmark.source.path
    files = []
    with suppress(OSError), os.scandir(os.path.dirname(bookmark.source.path)) as entries:
        for entry in entries:
            with suppress(OSError):
                is_same = entry.inode() == bookmark.inode
                if entry.is_file() and (is_same or bookmark.cursor.offset):
                    files.append((is_same, entry.stat().st_mtime, entry.path))
    yield from (path for _, _, path in sorted(files, reverse=True))


def _stream_name(name: str, path: str) -> str:
    return re.sub(r"[:*\ud800-\udfff]", "_", f"{name}{path}")[:480]
