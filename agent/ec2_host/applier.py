"""Brings the host into line with its settings, a pass at a time."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from . import cloud_init, paths, system
from .aws import Client
from .early_parts import EarlyParts
from .ec2 import Ec2
from .hand_over import HandOver
from .hand_over_journal import RETIRING, HandOverJournal
from .instance import Instance
from .masking import Masker
from .mounts import Mounts
from .protocol import Problem, Progress, PublishedSettings
from .release import Release
from .root_disk import grow_root
from .secret_files import SecretFiles
from .system import ProblemError
from .take_back import TakeBack
from .volumes import Volumes


class Applier:
    def __init__(
        self, instance: Instance, client: Client, masker: Masker, mounts: Mounts, journal: HandOverJournal
    ) -> None:
        self._instance = instance
        self._mounts = mounts
        self._journal = journal
        self._secrets = SecretFiles(client, masker)
        self._early_parts = EarlyParts(instance, masker, mounts)
        self._hand_over = HandOver(instance.id, Ec2(client), journal)
        self._take_back = TakeBack(instance.id, Ec2(client), journal, mounts)
        self._release = Release(instance, client, mounts)
        self._volumes = Volumes(instance, mounts)
        self._hash = ""
        self._since = 0.0
        self._is_applied = False
        self._warnings: list[str] = []
        self._printed: set[str] = set()

    def apply(self, published: PublishedSettings) -> Progress:
        if published.hash != self._hash:
            self._hash, self._since, self._is_applied = published.hash, time.monotonic(), False
            self._warnings, self._printed = [], set()
        try:
            stage = self._before_mounting(published)
        except ProblemError as problem:
            return self._progress(published, [problem])
        if stage:
            # These stages have time limits of their own, and the wait for the volumes begins after them.
            self._since = time.monotonic()
            return self._progress(published, [], stage)
        # Once applied, mounts are left alone: an administrator may unmount a volume to check it.
        obstacles = [] if self._is_applied else self._change(published)
        self._is_applied = not obstacles
        return self._progress(published, obstacles + self._volumes.grow(published.settings["volumes"]))

    def _before_mounting(self, published: PublishedSettings) -> str:
        """Gives what the host is waiting for, while it must not mount its volumes."""
        settings = published.settings
        if self._journal.stage in RETIRING:
            waiting_for = self._take_back.step(settings)
            _attempt(lambda: self._secrets.apply(settings["secret"]))  # the last logs wait for what to mask
            return waiting_for
        is_early = self._early_parts.is_due(settings)
        is_taking = self._hand_over.is_due(settings)
        if not is_early and not is_taking:
            return ""
        self._secrets.apply(settings["secret"])
        system.write(paths.SECRETS_GATE)
        waiting_for = self._early_parts.step(settings) if is_early else ""
        return waiting_for or (self._hand_over.step(published) if is_taking else "")

    def _progress(self, published: PublishedSettings, obstacles: list[ProblemError], stage: str = "") -> Progress:
        is_late = time.monotonic() - self._since > published.settings["patienceSeconds"]
        problems = [Problem(code=o.code, message=str(o)) for o in obstacles if is_late or not o.waiting_for]
        waiting_for = [obstacle.waiting_for for obstacle in obstacles if obstacle.waiting_for and not is_late]
        waiting_for += [stage] if stage else []
        for news in [f"waiting for {what}" for what in waiting_for] + [problem["message"] for problem in problems]:
            if news not in self._printed:
                self._printed.add(news)
                system.say(news)
        if not cloud_init.may_go_on():
            if problems:
                system.write(paths.BLOCKED)
        elif os.path.exists(paths.HELD):
            cloud_init.resume()
        return Progress(published, waiting_for, problems, self._warnings)

    def _change(self, published: PublishedSettings) -> list[ProblemError]:
        settings = published.settings
        secrets = _attempt(lambda: self._secrets.apply(settings["secret"]))
        if not secrets:
            system.write(paths.SECRETS_GATE)
        for volume in settings["volumes"]:
            self._mounts.track(volume)
        release = _attempt(lambda: self._release.apply(published))
        mounts = self._volumes.mount(settings["volumes"])
        if not secrets and not mounts and not os.path.exists(paths.READY):
            # The parts should find a volume that was restored from a smaller snapshot at its full size.
            self._volumes.grow(settings["volumes"])
            self._early_parts.restart_services()
            system.write(paths.READY)
        root = _attempt(lambda: self._warnings.extend(grow_root(self._instance, settings["rootSizeGiB"])))
        return secrets + release + mounts + root


def _attempt(action: Callable[[], None]) -> list[ProblemError]:
    try:
        action()
    except ProblemError as problem:
        return [problem]
    return []
