"""Files, commands and messages."""

from __future__ import annotations

import json
import os
import subprocess
from contextlib import suppress
from typing import Any

from . import paths
from .codes import ProblemCode


class CommandError(Exception):
    """A command failed. Only the caller knows what that means for the user."""


class ProblemError(Exception):
    """Something for the user to fix. One with `waiting_for` may pass by itself, and counts only once it has lasted."""

    def __init__(self, code: ProblemCode, message: str, waiting_for: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.waiting_for = waiting_for


def run(*command: str, ok: tuple[int, ...] = (0,), timeout: float | None = None) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CommandError(f"`{command[0]}` could not run: {error}") from error
    if done.returncode not in ok:
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-300:]
        raise CommandError(f"`{' '.join(command)}` exited with code {done.returncode}: {said}")
    return done.stdout.decode(errors="replace")


def is_stopping() -> bool:
    return run("systemctl", "is-system-running", ok=(0, 1)).strip() == "stopping"


def read(path: str) -> bytes:
    """A file that is missing reads as empty."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def read_text(path: str) -> str:
    return read(path).decode(errors="replace").strip()


def size_of(path: str) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0


def write(path: str, data: bytes = b"", mode: int = 0o600) -> bool:
    """Replaces a file whole, and durably. Says whether that changed it."""
    if os.path.exists(path) and read(path) == data:
        return False
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    draft = f"{folder}/.{name}.{os.getpid()}"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        remove(draft)
    return True


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)


def load(path: str) -> dict[str, Any]:
    """A file that is missing or damaged loads as empty."""
    try:
        value = json.loads(read(path))
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def save(path: str, value: object) -> None:
    write(path, json.dumps(value).encode())


def say(text: str) -> None:
    """Adds a line to the boot's output, which is what `pulumi up` shows."""
    with suppress(OSError), open(paths.OUTPUT_LOG, "ab") as log:
        log.write(f"ec2-host: {text}\n".encode(errors="replace"))


_last_errors: dict[str, str] = {}


def log_error(topic: str, error: object) -> None:
    """Tells the journal, but not twice in a row: the journal is shipped too."""
    if _last_errors.get(topic) != str(error):
        _last_errors[topic] = str(error)
        print(f"{topic}: {error}", flush=True)
