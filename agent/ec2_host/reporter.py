"""Tells `pulumi up` how the boot and the settings are coming along."""

from __future__ import annotations

from typing import NamedTuple

from .aws import Client
from .console import Console
from .instance import Instance
from .masking import Masker
from .protocol import Progress, Verdict, encode_report
from .publisher import Publisher
from .verdict import FirstBoot

BUSY_SECONDS = 0.5
IDLE_SECONDS = 1


class Standing(NamedTuple):
    progress: Progress
    verdict: Verdict | None

    def is_settled(self) -> bool:
        return bool(self.progress.problems or (self.verdict and not self.progress.waiting_for))

    def headline(self) -> object:
        """What `pulumi up` is waiting to hear. Anything else is mere progress."""
        orders = self.progress.orders
        return orders.channel, orders.hash, bool(self.progress.problems), self.is_settled(), bool(self.verdict)


class Reporter:
    def __init__(self, instance: Instance, client: Client, masker: Masker) -> None:
        self.progress: Progress | None = None
        self._first_boot = FirstBoot(instance, masker)
        self._console = Console(instance, masker)
        self._publisher = Publisher(client)
        self._told: Standing | None = None
        self._told_lines = 0

    def step(self) -> float:
        """Gives the seconds until there may be more to tell."""
        if not self.progress:
            return BUSY_SECONDS
        # The standing is taken first, so that a verdict comes with all the lines that led to it.
        standing = Standing(self.progress, self._first_boot.verdict())
        lines, count = self._console.read()
        if standing == self._told and standing.is_settled() and self.progress == standing.progress:
            # Nobody is listening, and the next `up` has no use for these lines.
            if self._publisher.was_overwritten():
                self._told = None
            return IDLE_SECONDS
        self._console.add(lines, count)
        is_urgent = not self._told or standing.headline() != self._told.headline()
        has_news = standing != self._told or self._console.count != self._told_lines
        if has_news and self._publisher.is_due(urgent=is_urgent):
            self._tell(standing)
        return BUSY_SECONDS

    def _tell(self, standing: Standing) -> None:
        self._console.save()
        value = encode_report(standing.progress, standing.verdict, self._console.lines, self._console.count)
        if self._publisher.publish(standing.progress.orders.channel, value):
            self._told, self._told_lines = standing, self._console.count
