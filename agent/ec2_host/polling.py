"""When to look at the document again. It is an idle host's only call, and CloudTrail and GuardDuty count each one."""

from __future__ import annotations

import random
import time

from .aws import AwsError

POLL_SECONDS = 10
FIRST_CONTACT_SECONDS = 2
SLOWEST_SECONDS = 90
# A document that is being replaced, or a right that is on its way, is back well within this. It is also longer than
# `pulumi up` waits for a first report.
GRACE_SECONDS = 300

THROTTLED = ("ThrottlingException", "Throttling", "TooManyRequestsException", "RequestLimitExceeded", "HTTP 429")
NEVER_SENT = ("Unreachable", "NoMetadata", "NoCredentials")


class PollSchedule:
    def __init__(self) -> None:
        self._due = 0.0
        self._backoff = POLL_SECONDS
        self._failing_since: float | None = None

    def seconds_left(self) -> float:
        return max(0, self._due - time.monotonic())

    def succeeded(self) -> None:
        self._backoff, self._failing_since = POLL_SECONDS, None
        self._wait(POLL_SECONDS, 0.8, 1.2)

    def failed(self, error: Exception, *, has_settings: bool) -> None:
        code = error.code if isinstance(error, AwsError) else ""
        if self._failing_since is None:
            self._failing_since = time.monotonic()
        has_lasted = time.monotonic() - self._failing_since > GRACE_SECONDS
        if code not in NEVER_SENT and (has_lasted or (has_settings and code in THROTTLED)):
            self._backoff = min(SLOWEST_SECONDS, self._backoff * 2)
            self._wait(self._backoff, 0.6, 1)
        elif has_settings:
            self._wait(POLL_SECONDS, 0.8, 1.2)
        else:
            self._wait(FIRST_CONTACT_SECONDS, 0.8, 1)

    def _wait(self, seconds: float, least: float, most: float) -> None:
        self._due = time.monotonic() + seconds * random.uniform(least, most)
