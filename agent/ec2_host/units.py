"""The agent's systemd units."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from . import paths, system
from .instance import Instance

SERVICE = "ec2-host.service"
SECRETS_GATE = "ec2-host-secrets.service"
NOT_OUR_INSTANCE = 78

# Without DefaultDependencies=no these would wait for cloud-init, which waits for them.
EARLY = "DefaultDependencies=no\nConflicts=shutdown.target\nBefore=shutdown.target"

AGENT_UNIT = """[Unit]
Description=ec2-host agent
{early}
After=local-fs.target systemd-journald.socket
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh -c '{python} {agent} serve || exec {python} {fallback} serve'
EnvironmentFile=-{environment}
Environment=MALLOC_ARENA_MAX=1
Restart=always
RestartSec=2
RestartPreventExitStatus={not_ours}
TimeoutStopSec=30
LimitNOFILE=65536
OOMScoreAdjust=-500
SyslogIdentifier=ec2-host
"""

# Holds back the units that come after it until the agent has written a file, but not for ever.
GATE_UNIT = """[Unit]
Description=Wait for ec2-host's {what}
{early}
After=ec2-host.service {after}
Before={before}

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=-/usr/bin/timeout 90 /bin/sh -c 'until [ -e {marker} ]; do sleep 0.5; done'
"""

# Units stop in reverse order, so this leaves the network up while the agent sends what the services said last.
STOP_DELAY = "ExecStop=/bin/sleep 2\n"

STAGE_DROP_IN = """[Unit]
ConditionPathExists=!{held}

[Service]
Environment=EC2_HOST_OUTPUTS={outputs}
"""


def python() -> list[str]:
    return [sys.executable, "-I", "-S", "-X", "utf8"]


def install(instance: Instance) -> None:
    networks = "systemd-networkd.service systemd-resolved.service NetworkManager.service networking.service"
    units = {
        SERVICE: AGENT_UNIT.format(
            early=EARLY,
            python=" ".join(python()),
            agent=paths.AGENT,
            fallback=paths.FALLBACK,
            environment=paths.ENVIRONMENT,
            not_ours=NOT_OUR_INSTANCE,
        ),
        "ec2-host-volumes.service": _gate("volumes", paths.VOLUMES_GATE, "", "sysinit.target"),
        SECRETS_GATE: _gate("secrets", paths.SECRETS_GATE, networks, "network.target") + STOP_DELAY,
    }
    drop_in = STAGE_DROP_IN.format(held=paths.HELD, outputs=instance.path("outputs"))
    files = {**units, **{f"cloud-{stage}.service.d/ec2-host.conf": drop_in for stage in ("config", "final")}}
    changed = [system.write(f"{paths.UNITS}/{name}", text.encode(), 0o644) for name, text in files.items()]
    os.makedirs(f"{paths.UNITS}/sysinit.target.wants", exist_ok=True)
    for name in units:
        with suppress(FileExistsError):
            os.symlink(f"../{name}", f"{paths.UNITS}/sysinit.target.wants/{name}")
    if any(changed):
        system.run("systemctl", "daemon-reload")


def start(*, afresh: bool) -> None:
    if afresh:
        restart()
    system.run("systemctl", "--no-block", "start", SERVICE, SECRETS_GATE)


def restart() -> None:
    system.run("systemctl", "--no-block", "restart", SERVICE)


def _gate(what: str, marker: str, after: str, before: str) -> str:
    return GATE_UNIT.format(what=what, early=EARLY, marker=marker, after=after, before=before)
