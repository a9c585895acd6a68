"""The last settings, kept on disk for when SSM cannot be reached."""

from __future__ import annotations

from . import system
from .instance import Instance
from .protocol import PublishedSettings

# The stored names of the fields, which earlier releases read too.
KEYS = ("channel", "hash", "settings")


def load(instance: Instance) -> PublishedSettings | None:
    saved = system.load(instance.settings_path)
    return PublishedSettings(*(saved[key] for key in KEYS)) if set(KEYS) <= set(saved) else None


def save(instance: Instance, published: PublishedSettings) -> None:
    system.save(instance.settings_path, dict(zip(KEYS, published)))
