"""Tells `pulumi up` how the boot and the settings are coming along."""

from __future__ import annotations

import time
from typing import NamedTuple

from .aws import Client
from .console import Console
from .hand_over_journal import HandOverJournal
from .instance import Instance
from .log_health import LogHealth
from .masking import Masker
from .protocol import BootVerdict, Progress, PublishedSettings, encode_report
from .publisher import Publisher
from .readiness import Readiness
from .verdict import FirstBoot

BUSY_SECONDS = 0.5
IDLE_SECONDS = 1
FIRST_SHIPMENT_SECONDS = 6


class Status(NamedTuple):
    progress: Progress
    verdict: BootVerdict | None

    def is_settled(self) -> bool:
        return bool(self.progress.problems or (self.verdict and not self.progress.waiting_for))

    def milestones(self) -> object:
        """What `pulumi up` is waiting to hear. Anything else is mere progress."""
        progress = self.progress
        return bool(progress.problems), self.is_settled(), bool(self.verdict), progress.hand_over, progress.ready_at


class Reporter:
    def __init__(
        self,
        instance: Instance,
        client: Client,
        masker: Masker,
        hand_over: HandOverJournal,
        logs: LogHealth | None = None,
    ) -> None:
        self.progress: Progress | None = None
        self._hand_over = hand_over
        self._first_boot = FirstBoot(instance, masker)
        self._readiness = Readiness(instance, masker)
        self._console = Console(instance, masker)
        self._publisher = Publisher(client)
        self._logs = logs
        self._logs_awaited_until: float | None = None
        self._published: PublishedSettings | None = None
        self._reported: Status | None = None
        self._reported_lines = 0

    def step(self) -> float:
        """Gives the seconds until there may be more to report."""
        progress = self.progress
        if not progress:
            return BUSY_SECONDS
        if progress.published is not self._published:
            # The parameter may have been made anew along with the document, even if the settings are equal.
            self._published, self._reported = progress.published, None
            self._publisher.forget_failures()
        # The verdict is taken first, so that it comes with all the lines that led to it.
        verdict = self._first_boot.verdict()
        checked = progress
        if verdict and not verdict["failures"]:
            checked = self._readiness.check(progress)
            if self._awaits_first_shipment():
                return BUSY_SECONDS
            # A good verdict lets Pulumi delete the predecessor.
            verdict = verdict if self._readiness.has_been_ready else None
        checked, verdict = self._hand_over.judge(checked, verdict)
        log_warnings = self._logs.warnings() if self._logs else []
        status = Status(checked._replace(warnings=log_warnings + checked.warnings), verdict)
        lines, count = self._console.read()
        if status == self._reported and status.is_settled() and self.progress == progress:
            # Nobody is listening, and the next `up` has no use for these lines.
            return IDLE_SECONDS
        self._console.add(lines, count)
        is_urgent = not self._reported or status.milestones() != self._reported.milestones()
        has_news = status != self._reported or self._console.count != self._reported_lines
        if has_news and self._publisher.is_due(urgent=is_urgent):
            self._report(status)
        return BUSY_SECONDS

    def _awaits_first_shipment(self) -> bool:
        """`pulumi up` stops listening at a good verdict, so a warning about the logs must come with it."""
        if not self._logs or not self._logs.is_untried():
            return False
        self._logs_awaited_until = self._logs_awaited_until or time.monotonic() + FIRST_SHIPMENT_SECONDS
        return time.monotonic() < self._logs_awaited_until

    def _report(self, status: Status) -> None:
        self._console.save()
        value = encode_report(status.progress, status.verdict, self._console.lines, self._console.count)
        if self._publisher.publish(status.progress.published.document_name, value):
            self._reported, self._reported_lines = status, self._console.count
            self._hand_over.reported_stage = status.progress.hand_over["stage"] if status.progress.hand_over else ""
