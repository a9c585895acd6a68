"""Sends events to CloudWatch Logs in order, and keeps them on disk while it cannot."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Iterable, Iterator

from . import system
from .aws import AwsError, Client
from .log_health import LogHealth

Event = tuple[int, str]

BATCH_BYTES = 1024 * 1024
BATCH_EVENTS = 10000
EVENT_OVERHEAD_BYTES = 26
EVENT_CHARACTERS = 60000  # at four bytes each, under the 256 KB that every region accepts
BATCH_SPAN_MILLISECONDS = 23 * 3600 * 1000
SPOOL_BYTES = 1024**3
SPOOL_FILE_OVERHEAD_BYTES = 4096
KEEP_FREE_SHARE = 0.15
# Such a batch would block all later ones for ever.
NOT_WORTH_RETRYING = ("InvalidParameterException", "RejectedEvents")


class Outbox:
    def __init__(self, client: Client, spool: str, health: LogHealth) -> None:
        self.group = ""
        self._client = client
        self._spool = spool
        self._health = health
        os.makedirs(spool, exist_ok=True)
        numbers = [int(name) for name in os.listdir(spool) if name.isdigit()]
        self._first, self._next = min(numbers, default=0), max(numbers, default=-1) + 1
        self._spooled_bytes = sum(self._cost(number) for number in numbers)
        self._in_memory: list[tuple[str, list[Event]]] = []  # what neither CloudWatch nor the disk would take
        self._retry_at = 0.0
        self._retry_seconds = 0.0

    @property
    def is_safe(self) -> bool:
        """Whether all that was put has been sent or is on disk. If not, put no more: the logs themselves keep it."""
        return not self._in_memory

    @property
    def behind(self) -> bool:
        return (self._first < self._next or not self.is_safe) and time.monotonic() >= self._retry_at

    def put(self, stream: str, events: Iterable[Event]) -> None:
        for batch in batches(events):
            has_backlog = self._first < self._next or self._in_memory
            if has_backlog or not self._send(stream, batch):
                self._in_memory.append((stream, batch))
                self._store()

    def catch_up(self) -> None:
        """Works on the backlog for up to a second."""
        until = time.monotonic() + 1
        while self._first < self._next and time.monotonic() < until:
            batch = system.load(self._path(self._first))
            if batch and not self._send(batch["stream"], batch["events"]):
                break
            self._spooled_bytes -= self._cost(self._first)
            system.remove(self._path(self._first))
            self._first += 1
        while self._first == self._next and self._in_memory and self._send(*self._in_memory[0]):
            self._in_memory.pop(0)
        self._store()

    def _store(self) -> None:
        try:
            while self._in_memory and self._has_room():
                stream, events = self._in_memory[0]
                system.save(self._path(self._next), {"stream": stream, "events": events})
                self._spooled_bytes += self._cost(self._next)
                self._next += 1
                self._in_memory.pop(0)
        except OSError as error:
            system.log_error("cannot keep logs on disk", error.strerror)

    def _has_room(self) -> bool:
        disk = os.statvfs(self._spool)
        return self._spooled_bytes < SPOOL_BYTES and disk.f_bavail > disk.f_blocks * KEEP_FREE_SHARE

    def _send(self, stream: str, events: list[Event]) -> bool:
        if time.monotonic() < self._retry_at:
            return False
        try:
            with self._health.calling():
                self._put_events(stream, events)
        except AwsError as error:
            system.log_error("cannot send logs", error)
            if error.code not in NOT_WORTH_RETRYING:
                self._health.not_sent(error)
                self._retry_seconds = min(30, self._retry_seconds * 2 or 0.5)
                self._retry_at = time.monotonic() + self._retry_seconds * random.uniform(0.5, 1)
                return False
            self._health.dropped(stream, error)
        else:
            self._health.sent(stream)
        self._retry_seconds = 0
        return True

    def _put_events(self, stream: str, events: list[Event]) -> None:
        names = {"logGroupName": self.group, "logStreamName": stream}
        log_events = [{"timestamp": timestamp, "message": message} for timestamp, message in events]
        try:
            reply = self._client.call("logs", "PutLogEvents", **names, logEvents=log_events)
        except AwsError as error:
            if error.code != "ResourceNotFoundException":
                raise
            self._client.call("logs", "CreateLogStream", **names)
            reply = self._client.call("logs", "PutLogEvents", **names, logEvents=log_events)
        if rejected := reply.get("rejectedLogEventsInfo"):
            raise AwsError("RejectedEvents", ", ".join(sorted(rejected)))

    def _path(self, number: int) -> str:
        return f"{self._spool}/{number}"

    def _cost(self, number: int) -> int:
        size = system.size_of(self._path(number))
        return size and size + SPOOL_FILE_OVERHEAD_BYTES


def batches(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Groups events as CloudWatch demands: none empty or too long, times in order, and within one day."""
    now = int(time.time() * 1000)
    latest = now - BATCH_SPAN_MILLISECONDS
    batch: list[Event] = []
    size = 0
    for timestamp, message in events:
        if timestamp > latest:
            latest = min(timestamp, now)
        for start in range(0, len(message) or 1, EVENT_CHARACTERS):
            piece = message[start : start + EVENT_CHARACTERS] or " "
            cost = (len(piece) if piece.isascii() else len(piece.encode(errors="replace"))) + EVENT_OVERHEAD_BYTES
            if size + cost > BATCH_BYTES or len(batch) == BATCH_EVENTS:
                yield batch
                batch, size = [], 0
            batch.append((latest, piece))
            size += cost
    if batch:
        yield batch
