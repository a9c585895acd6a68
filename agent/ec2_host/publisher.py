"""Writes reports to the parameter, sharing the account's three writes a second with every other host."""

from __future__ import annotations

import random
import time

from . import system
from .aws import AwsError, Client

FASTEST_SECONDS = 1.5
SLOWEST_SECONDS = 120
URGENT_RETRY_SECONDS = 6
TRUST_SECONDS = 30


class Publisher:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._interval = FASTEST_SECONDS
        self._failures = 0
        self._next_urgent = self._next_routine = 0.0
        self._seen_at = float("-inf")

    def is_due(self, *, urgent: bool) -> bool:
        """Mere progress backs off far and recovers slowly, which leaves the writes to first reports and verdicts."""
        return time.monotonic() >= (self._next_urgent if urgent else self._next_routine)

    def forget_failures(self) -> None:
        self._failures, self._next_urgent = 0, 0.0

    def publish(self, name: str, value: str) -> bool:
        try:
            # Writing would bring back a parameter that Pulumi has deleted, and nothing would delete it again.
            if time.monotonic() - self._seen_at > TRUST_SECONDS:
                self._client.call("ssm", "GetParameter", Name=name)
                self._seen_at = time.monotonic()
            self._client.call("ssm", "PutParameter", Name=name, Value=value, Type="String", Overwrite=True)
        except AwsError as error:
            system.log_error("cannot report", error)
            self._failures += 1
            self._interval = min(SLOWEST_SECONDS, self._interval * 3)
            longest = SLOWEST_SECONDS if self._failures > 100 else min(URGENT_RETRY_SECONDS, self._failures)
            self._next_urgent = time.monotonic() + longest * random.uniform(0.3, 1)
        else:
            self._seen_at, self._failures = time.monotonic(), 0
            self._interval = max(FASTEST_SECONDS, self._interval * 0.7)
        self._next_routine = time.monotonic() + self._interval * random.uniform(0.75, 1.25)
        return self._failures == 0
