"""Decides when trouble with shipping logs deserves a warning. The shipper writes to it, and the reporter reads."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from . import system
from .aws import AwsError
from .instance import Instance
from .masking import Masker
from .protocol import cut

LASTING_SECONDS = 60
NO_ANSWER_SECONDS = 4
CRASH_OVER_SECONDS = 35  # longer than between two scans of the globs, or two starts of journalctl
STREAM_ENDED_SECONDS = 600
ERROR_CHARACTERS = 400

# What can fail, apart from single streams, whose names have no colon.
SENDING, READING = ":sending", ":reading"

ADVICE = {
    "Unreachable": "The host needs a route to CloudWatch Logs, or its VPC endpoint.",
    "AccessDeniedException": (
        "Check that no permissions boundary, SCP or VPC endpoint policy denies the host's role logs:CreateLogStream or "
        "logs:PutLogEvents. If the group has a KMS key, check that it is enabled, and the key's policy."
    ),
    "ResourceNotFoundException": "If the log group was deleted, run `pulumi up --refresh`.",
    "ThrottlingException": "Check the account's quotas for CloudWatch Logs.",
    "InvalidSignatureException": "Check the host's clock.",
    "RejectedEvents": "They were too old for the log group, or in the future. Check the host's clock.",
}
OTHER_ADVICE = "On the host, see `journalctl -u ec2-host`."


class Outage:
    """A run of errors. Its warning seldom changes, as each change costs a report."""

    def __init__(self, since: float) -> None:
        self.warning = ""
        self.latest = self._since = self._kind_since = since
        self._kind = self._warning_kind = ""
        self._kinds: set[str] = set()

    def add(self, kind: str, warning: str) -> None:
        self.latest = time.monotonic()
        if kind != self._kind:
            self._kind, self._kind_since = kind, self.latest
        has_taken_over = kind != self._warning_kind and self.latest - self._kind_since >= LASTING_SECONDS
        if kind not in self._kinds or has_taken_over:
            self._kinds.add(kind)
            self._warning_kind, self.warning = kind, warning

    def has_lasted(self) -> bool:
        return self.latest - self._since >= LASTING_SECONDS


class LogHealth:
    """Once shipping has worked, only errors that last count. Until then, any does."""

    def __init__(self, instance: Instance, masker: Masker) -> None:
        self.group = ""
        self._masker = masker
        # So that a restart neither forgets an outage nor takes a network that is still starting for one.
        self._marker = instance.path("logs-work")
        self._has_worked = self._is_marked = os.path.exists(self._marker)
        self._has_tried = False
        self._call_started: float | None = None
        self._outages: dict[str, Outage] = {}
        self._lock = threading.RLock()

    def is_untried(self) -> bool:
        with self._lock:
            self._notice_silence()
            return not (self._has_worked or self._has_tried or self._outages)

    def warnings(self) -> list[str]:
        """At most one, for the oldest outage."""
        with self._lock:
            self._notice_silence()
            return [o.warning for o in self._outages.values() if o.has_lasted() or not self._has_worked][:1]

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Without a route, a call takes minutes to fail: it times out on each of the endpoint's addresses."""
        self._call_started = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._call_started = None

    def sent(self, stream: str) -> None:
        with self._lock:
            self._has_worked = True
            for source, outage in list(self._outages.items()):
                if source in (SENDING, stream) or time.monotonic() - outage.latest > STREAM_ENDED_SECONDS:
                    del self._outages[source]
            self._update_marker()

    def not_sent(self, error: AwsError) -> None:
        self._add(SENDING, error.code, str(error))

    def dropped(self, stream: str, error: AwsError) -> None:
        """CloudWatch works, but will never take these events. Other streams' success says nothing about this one."""
        with self._lock:
            self._outages.pop(SENDING, None)
            self._add(stream, error.code, f"{error} (stream {stream})")

    def crashed(self, error: Exception) -> None:
        # Not its repr, which can hold the very data that was being read, in a spelling that is not masked.
        self._add(READING, type(error).__name__, f"the agent failed with {type(error).__name__}: {error}")

    def finished_pass(self) -> None:
        with self._lock:
            self._has_tried = True
            if READING in self._outages and time.monotonic() - self._outages[READING].latest > CRASH_OVER_SECONDS:
                del self._outages[READING]
                self._update_marker()

    def _notice_silence(self) -> None:
        started = self._call_started
        if started is not None and time.monotonic() - started >= NO_ANSWER_SECONDS:
            self._outages.setdefault(SENDING, Outage(started))
            self._add(SENDING, "Unreachable", "Unreachable: no answer")

    def _add(self, source: str, kind: str, error: str) -> None:
        error = cut(self._masker.mask_text(error), ERROR_CHARACTERS).rstrip(".")
        warning = f"Logs are not reaching CloudWatch: {error}. {ADVICE.get(kind, OTHER_ADVICE)} Log group: {self.group}"
        with self._lock:
            self._outages.setdefault(source, Outage(time.monotonic())).add(kind, warning)
            self._update_marker()

    def _update_marker(self) -> None:
        works = self._has_worked and not any(outage.has_lasted() for outage in self._outages.values())
        if works != self._is_marked:
            with suppress(OSError):
                (system.write if works else system.remove)(self._marker)
                self._is_marked = works
