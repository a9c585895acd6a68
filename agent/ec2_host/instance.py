"""The folder in which the agent keeps what it knows about one instance."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from . import paths, system


class Start(NamedTuple):
    """When the instance first booted, and how long cloud-init's two logs were when the agent first ran."""

    time: float = 0
    output_offset: int = 0
    log_offset: int = 0


class Instance:
    def __init__(self, instance_id: str) -> None:
        self.id = instance_id
        self.settings_path = self.path("orders.json")  # other releases look for it by this name

    def path(self, name: str) -> str:
        return f"{paths.INSTANCES}/{self.id}/{name}"

    def start(self) -> Start:
        saved = system.load(self.path("start.json"))
        return Start(*(saved.get(field, 0) for field in Start._fields))

    def note_start(self) -> None:
        if not os.path.exists(self.path("start.json")):
            booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
            start = Start(booted, system.size_of(paths.OUTPUT_LOG), system.size_of(paths.CLOUD_LOG))
            system.save(self.path("start.json"), start._asdict())

    def has_run_scripts(self) -> bool:
        return os.path.exists(self.path("scripts.log"))
