"""Hooks into cloud-init: watches the user's scripts, and holds the boot back while the host is not ready for them."""

from __future__ import annotations

import os
from shlex import quote

from . import paths, system
from .instance import Instance

# cloud-init runs the files of its scripts folder in order of name. The user's start with digits or are "runcmd" or
# "then-…". It lists the folder first, so the first script can put a runner in the place of each of the others.
FIRST_SCRIPT, LAST_SCRIPT = "-ec2-host", "zzzz-ec2-host"

PRELUDE = """#!/bin/sh
# Written by ec2-host.
export EC2_HOST_OUTPUTS={outputs}
home={home} name=${{0##*/}}
note() {{ echo "$(cat {boot_id}) $*" >>"$home/scripts.log"; sync "$home/scripts.log"; }}
stopping() {{ [ "$(systemctl is-system-running)" = stopping ]; }}
may_run() {{
  if [ -e "$home/early-scripts" ] && ! grep -qxF -e "$name" "$home/early-scripts"; then
    : >{at_gate}
    until [ -e {ready} ] || [ -e {abandoned} ]; do sleep 0.3; done
  fi
  [ ! -e {abandoned} ]
}}
"""

WRAP = """note begun
mkdir -p "$home/scripts"
for script in "${0%/*}"/*; do
  if [ -f "$script" ] && [ -x "$script" ] && ! head -n 2 "$script" | grep -q '^# Written by ec2-host'; then
    mv "$script" "$home/scripts/" && cp "$home/runner" "$script"
  fi
done
"""

RUN = """if ! may_run; then note skipped; echo "ec2-host: part $name was skipped"; exit; fi
if stopping; then note cut; exit; fi
note started "$name"
echo "ec2-host: part $name started"
"$home/scripts/$name"
code=$?
if stopping; then note cut; exit; fi
[ $code = 0 ] || echo "ec2-host: part $name exited with code $code"
note ended "$name" $code
exit $code
"""

FINISH = "may_run || note skipped\nif stopping; then note cut; else note finished; fi\n"

# bootcmd runs in the very process that runs the loader, so no child can set its environment. But cloud-init looks for
# each module in its handlers folder first.
BOOTCMD = """import os
from cloudinit.config import cc_bootcmd

os.environ["EC2_HOST_OUTPUTS"] = {outputs!r}
globals().update((name, value) for name, value in vars(cc_bootcmd).items() if not name.startswith("__"))
"""

# Just what logging in needs. The two later stages are held by a condition on their units.
HOLD = b"cloud_init_modules: [seed_random, growpart, resizefs, set_hostname, users-groups, ssh] # ec2-host\n"


def install_hooks(instance: Instance) -> None:
    outputs = instance.path("outputs")
    markers = {"at_gate": paths.AT_GATE, "ready": paths.READY, "abandoned": paths.ABANDONED}
    places = {"outputs": outputs, "home": instance.path("")[:-1], "boot_id": paths.BOOT_ID, **markers}
    prelude = PRELUDE.format(**{name: quote(path) for name, path in places.items()})
    system.write(instance.path("runner"), (prelude + RUN).encode(), 0o700)
    system.write(f"{paths.CLOUD_INSTANCE}/scripts/{FIRST_SCRIPT}", (prelude + WRAP).encode(), 0o700)
    system.write(f"{paths.CLOUD_INSTANCE}/scripts/{LAST_SCRIPT}", (prelude + FINISH).encode(), 0o700)
    system.write(f"{paths.CLOUD_INSTANCE}/handlers/cc_bootcmd/__init__.py", BOOTCMD.format(outputs=outputs).encode())


def may_go_on() -> bool:
    """Whether the host is ready for its user data, or for those parts that need no volume."""
    return os.path.exists(paths.READY) or os.path.exists(paths.EARLY)


def hold() -> None:
    """The stage that is running reads its configuration again once the boothooks have run."""
    system.write(paths.HELD)
    system.write(paths.CLOUD_CONFIG, _config_without_hold() + HOLD, 0o644)


def lift_hold() -> None:
    if os.path.exists(paths.HELD):
        system.write(paths.CLOUD_CONFIG, _config_without_hold(), 0o644)
        system.remove(paths.HELD)


def resume() -> None:
    """Runs the held stages. The first runs the loader again, which lifts the hold."""
    system.run(
        *("systemd-run", "--no-block", "--collect", "--unit=ec2-host-resume"),
        *("-p", "After=cloud-final.service", "-p", f"EnvironmentFile={paths.ENVIRONMENT}", "-p", "KillMode=process"),
        *("/bin/sh", "-c", "cloud-init init; systemctl start --no-block cloud-config.service cloud-final.service"),
        ok=(0, 1),  # 1 if it is already under way
    )


def _config_without_hold() -> bytes:
    config = system.read(paths.CLOUD_CONFIG).replace(HOLD, b"")
    return config + b"\n" if config and not config.endswith(b"\n") else config
