"""Tells `pulumi up` how the boot and the settings are coming along."""

from __future__ import annotations

from typing import NamedTuple

from .aws import Client
from .console import Console
from .instance import Instance
from .masking import Masker
from .protocol import BootVerdict, Progress, encode_report
from .publisher import Publisher
from .verdict import FirstBoot

BUSY_SECONDS = 0.5
IDLE_SECONDS = 1


class Status(NamedTuple):
    progress: Progress
    verdict: BootVerdict | None

    def is_settled(self) -> bool:
        return bool(self.progress.problems or (self.verdict and not self.progress.waiting_for))

    def milestones(self) -> object:
        """What `pulumi up` is waiting to hear. Anything else is mere progress."""
        published = self.progress.published
        return (
            published.document_name,
            published.hash,
            bool(self.progress.problems),
            self.is_settled(),
            bool(self.verdict),
        )


class Reporter:
    def __init__(self, instance: Instance, client: Client, masker: Masker) -> None:
        self.progress: Progress | None = None
        self._first_boot = FirstBoot(instance, masker)
        self._console = Console(instance, masker)
        self._publisher = Publisher(client)
        self._reported: Status | None = None
        self._reported_lines = 0

    def step(self) -> float:
        """Gives the seconds until there may be more to report."""
        if not self.progress:
            return BUSY_SECONDS
        # The status is taken first, so that a verdict comes with all the lines that led to it.
        status = Status(self.progress, self._first_boot.verdict())
        lines, count = self._console.read()
        if status == self._reported and status.is_settled() and self.progress == status.progress:
            # Nobody is listening, and the next `up` has no use for these lines.
            if self._publisher.was_overwritten():
                self._reported = None
            return IDLE_SECONDS
        self._console.add(lines, count)
        is_urgent = not self._reported or status.milestones() != self._reported.milestones()
        has_news = status != self._reported or self._console.count != self._reported_lines
        if has_news and self._publisher.is_due(urgent=is_urgent):
            self._report(status)
        return BUSY_SECONDS

    def _report(self, status: Status) -> None:
        self._console.save()
        value = encode_report(status.progress, status.verdict, self._console.lines, self._console.count)
        if self._publisher.publish(status.progress.published.document_name, value):
            self._reported, self._reported_lines = status, self._console.count
