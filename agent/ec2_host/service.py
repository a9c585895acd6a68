"""The long-running agent. One thread applies the settings, one reports, and one ships logs."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable

from . import paths, saved_settings, system, units
from .applier import Applier
from .aws import AwsError, Client, Metadata
from .hand_over_journal import RETIRING, HandOverJournal
from .instance import Instance
from .masking import Masker
from .mounts import Mounts, forget_other_instances
from .polling import POLL_SECONDS, PollSchedule
from .protocol import Document, Progress
from .reporter import Reporter
from .shipping import Shipper
from .updater import Updater

EARLY_MOUNT_SECONDS = 30


def check() -> int:
    """Shows that this agent loads, and can fetch its successor."""
    Document(Client(Metadata())).fetch()
    return 0


def serve(archive: str) -> int:
    instance = Instance(system.read_text(paths.INSTANCE_ID))
    mounts, metadata = Mounts(instance), Metadata()
    _start_without_network(instance, mounts)
    actual_id = _instance_id(metadata)
    forget_other_instances(actual_id)
    if actual_id != instance.id:
        # This is an image made from another host. If the new one is an Ec2Host, its loader starts the agent again.
        system.write(paths.VOLUMES_GATE)
        system.write(paths.SECRETS_GATE)
        return units.NOT_OUR_INSTANCE
    units.install(instance)

    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    agent = Agent(instance, metadata, mounts, archive)
    helpers = [
        threading.Thread(target=_repeat, args=(stop, "reporting", agent.reporter.step, agent.reporter.step)),
        threading.Thread(target=_repeat, args=(stop, "shipping logs", agent.shipper.step, agent.shipper.finish)),
    ]
    for helper in helpers:
        helper.start()
    _repeat(stop, "applying settings", agent.step, lambda: None)
    for helper in helpers:
        helper.join()
    return 0


class Agent:
    def __init__(self, instance: Instance, metadata: Metadata, mounts: Mounts, archive: str) -> None:
        self._masker = Masker()
        client = Client(metadata)
        self._document = Document(client)
        self._hand_over = HandOverJournal(instance)
        self._applier = Applier(instance, client, self._masker, mounts, self._hand_over)
        self.shipper = Shipper(instance, Client(metadata), self._masker)
        self.reporter = Reporter(instance, Client(metadata), self._masker, self._hand_over, self.shipper.health)
        mounts.away_from = self.shipper.away_from
        self._updater = Updater(archive)
        self._instance = instance
        self._published = saved_settings.load(instance)
        self._schedule = PollSchedule()

    def step(self) -> float:
        if not self._schedule.seconds_left() and self._poll():
            units.restart()
            return POLL_SECONDS
        if not self._published:
            return min(POLL_SECONDS, self._schedule.seconds_left())
        published, before = self._published, self.reporter.progress
        self.shipper.settings = published.settings["logs"]
        if not before or before.published != published:
            # Formatting can take minutes, and `pulumi up` must know that its settings have arrived.
            self.reporter.progress = Progress(published, ["its volumes and secrets"], [], [])
        try:
            progress = self._applier.apply(published)
        except Exception as error:
            message = self._masker.mask_text(f"The agent failed: {error!r}")
            progress = Progress(published, [], [{"code": "agent-failed", "message": message}], [])
        self.reporter.progress = progress._replace(warnings=progress.warnings + self._updater.warnings)
        is_busy = progress.waiting_for or self._hand_over.stage in ("taking", "starting", *RETIRING)
        return min(1 if is_busy else POLL_SECONDS, self._schedule.seconds_left())

    def _poll(self) -> bool:
        """Says whether a new agent was installed. When SSM cannot be reached, the last settings stand."""
        try:
            code, published = self._document.fetch()
        except Exception as error:
            system.log_error("cannot fetch settings", error)
            self._schedule.failed(error, has_settings=bool(self._published))
            return False
        self._schedule.succeeded()
        if self._updater.update(code):
            return True
        self._published = published
        saved_settings.save(self._instance, published)
        self._updater.keep_as_fallback()
        return False


def _start_without_network(instance: Instance, mounts: Mounts) -> None:
    """On a later boot, mounts the volumes before any service starts."""
    published = saved_settings.load(instance)
    if published and not published.settings["secret"]:
        system.write(paths.SECRETS_GATE)
    hand_over = HandOverJournal(instance)
    until = time.monotonic() + EARLY_MOUNT_SECONDS
    has_volumes = os.path.exists(paths.VOLUMES_GATE)
    while hand_over.stage not in RETIRING and not has_volumes and time.monotonic() < until:
        has_volumes = mounts.restore()
        time.sleep(0 if has_volumes else 0.5)
    hand_over.note_reboot(has_volumes=has_volumes)
    # A host whose hand-over failed starts no service.
    if hand_over.stage not in RETIRING:
        system.write(paths.VOLUMES_GATE)


def _instance_id(metadata: Metadata) -> str:
    while True:
        try:
            return metadata.constant("instance-id")
        except AwsError as error:
            system.log_error("waiting for the network", error)
            time.sleep(0.5)


def _repeat(stop: threading.Event, job: str, step: Callable[[], float], finish: Callable[[], object]) -> None:
    """A fault in one job never ends the others, so an update that mends it can always arrive."""
    pause = 0.0
    while not stop.wait(pause):
        try:
            pause = step()
        except Exception as error:
            system.log_error(f"{job} failed", repr(error))
            pause = 2
    finish()
