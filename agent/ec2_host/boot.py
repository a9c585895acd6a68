"""What the loader runs on every boot: starts the service, and keeps cloud-init waiting until the host is ready."""

from __future__ import annotations

import os
import time

from . import cloud_init, paths, system, units
from .hand_over_journal import RETIRING, HandOverJournal
from .instance import Instance

# Nobody can log in during the wait. After it the boot is held instead, and goes on by itself once the host is ready.
FIRST_BOOT_SECONDS = 330
LATER_BOOT_SECONDS = 90
PASSED_ON = ("AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT")


def boot(archive: str) -> int:
    """Anything but 0 makes the loader fetch the agent and try again."""
    instance = Instance(os.path.basename(os.path.realpath(paths.CLOUD_INSTANCE)))
    try:
        _install(instance, system.read(archive))
    except Exception as error:
        system.say(f"cannot start the agent: {error}")  # older cloud-init swallows what a boothook prints
        raise
    is_first = not instance.has_run_scripts()
    until = time.monotonic() + (FIRST_BOOT_SECONDS if is_first else LATER_BOOT_SECONDS)
    while HandOverJournal(instance).stage in RETIRING and not is_first:
        time.sleep(1)  # no service may start, and the agent is about to power the instance off
    while not cloud_init.may_go_on() and not os.path.exists(paths.BLOCKED) and time.monotonic() < until:
        time.sleep(0.1)
    if cloud_init.may_go_on():
        cloud_init.lift_hold()
    elif is_first and not os.path.exists(instance.settings_path):
        return 1  # the service does not work, so it would never end a hold
    else:
        system.say("holding back the user data until the volumes and secrets are ready")
        cloud_init.hold()
    return 0


def _install(instance: Instance, code: bytes) -> None:
    instance.note_start()
    environment = "".join(f"{name}={os.environ[name]}\n" for name in PASSED_ON if name in os.environ)
    changes = [
        system.write(paths.AGENT, code),
        system.write(paths.INSTANCE_ID, instance.id.encode()),
        system.write(paths.ENVIRONMENT, environment.encode()),
    ]
    if not os.path.exists(paths.FALLBACK):
        system.write(paths.FALLBACK, code)
    cloud_init.install_hooks(instance)
    units.install(instance)
    units.start(afresh=any(changes))
