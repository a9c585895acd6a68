"""Reads the systemd journal from where it left off."""

from __future__ import annotations

import fcntl
import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from .follow import CHUNK_BYTES
from .masking import Masker
from .system import CommandError

F_SETPIPE_SZ = 1031
MAX_ENTRY_BYTES = 1024 * 1024
RESTART_SECONDS = 10


class Journal:
    def __init__(self, cursor: str, on_error: Callable[[Exception], None]) -> None:
        self.cursor = cursor
        self.behind = False
        self._on_error = on_error
        self._process: subprocess.Popen[bytes] | None = None
        self._next_start = 0.0
        self._unfinished = b""
        self._skipping = False

    def read(self, masker: Masker) -> list[tuple[int, str]]:
        """Some of the new entries, each with its time in milliseconds."""
        data = self._receive()
        self.behind = len(data) == CHUNK_BYTES
        *records, self._unfinished = (self._unfinished + data).split(b"\n")
        events = []
        if self._skipping and records:
            self._skipping = False
            records.pop(0)
            events.append((int(time.time() * 1000), "ec2-host: left out a journal entry of over 1 MiB"))
        if self._skipping or len(self._unfinished) > MAX_ENTRY_BYTES:
            self._skipping, self._unfinished = True, b""
        for record in records:
            with suppress(ValueError, KeyError):
                entry = json.loads(record)
                if entry["__CURSOR"] != self.cursor:
                    self.cursor = entry["__CURSOR"]
                    events.append((int(entry["__REALTIME_TIMESTAMP"]) // 1000, _text(entry, masker)))
        return events

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
        self._process, self._unfinished, self._skipping, self.behind = None, b"", False, False

    def _receive(self) -> bytes:
        if not self._process and time.monotonic() >= self._next_start:
            self._start()
        if not self._process or not self._process.stdout:
            return b""
        try:
            data = os.read(self._process.stdout.fileno(), CHUNK_BYTES)
        except BlockingIOError:
            return b""
        if not data:
            if exit_code := self._process.wait():
                self._on_error(CommandError(f"`journalctl` exited with code {exit_code}"))
            if exit_code == 1:  # it may have refused the cursor, and repeated lines beat lost ones
                self.cursor = ""
            self.close()
        return data

    def _start(self) -> None:
        self._next_start = time.monotonic() + RESTART_SECONDS
        # --after-cursor would skip an entry if the cursor's own is gone. --merge reaches back into earlier boots.
        start = ["--merge", f"--cursor={self.cursor}"] if self.cursor else ["--boot"]
        fields = "--output-fields=MESSAGE,SYSLOG_IDENTIFIER,_COMM,_PID"
        command = ["journalctl", "--follow", "--no-tail", "--all", "--quiet", "--output=json", fields, *start]
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        if self._process.stdout:
            os.set_blocking(self._process.stdout.fileno(), False)
            fcntl.fcntl(self._process.stdout, F_SETPIPE_SZ, 2 * CHUNK_BYTES)


def _text(entry: dict[str, object], masker: Masker) -> str:
    name = _field(entry.get("SYSLOG_IDENTIFIER") or entry.get("_COMM") or "unknown")
    process = b"[%s]" % _field(entry["_PID"]) if entry.get("_PID") else b""
    return masker.mask(b"%s%s: %s" % (name, process, _field(entry.get("MESSAGE")))).decode(errors="replace")


def _field(value: object) -> bytes:
    """journalctl gives text as a string, other data as a list of bytes, and a repeated field as a list of those."""
    if isinstance(value, list):
        return bytes(value) if value and isinstance(value[0], int) else b" ".join(map(_field, value))
    return str(value or "").encode(errors="replace")
