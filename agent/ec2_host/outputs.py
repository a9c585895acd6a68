"""Reads the `name=value` lines that the user's parts appended to $EC2_HOST_OUTPUTS."""

from __future__ import annotations

import os
import re

from . import system
from .masking import Masker

# However badly they compress, outputs of this size fit in a parameter beside the rest of a report.
MAX_BYTES = 2500
MAX_FILE_BYTES = 1024 * 1024
LINE = re.compile(r"([A-Za-z_][A-Za-z0-9_.-]*)=(.*)", re.DOTALL)


class OutputsError(Exception):
    """The file is malformed or too large."""


def read_outputs(path: str, masker: Masker) -> dict[str, str]:
    """The last line for a name wins."""
    if system.size_of(path) > MAX_FILE_BYTES:
        raise _too_much(os.path.getsize(path), "")
    outputs = {}
    for number, data in enumerate(system.read(path).removeprefix(b"\xef\xbb\xbf").split(b"\n"), 1):
        try:
            line = data.removesuffix(b"\r").decode()
        except UnicodeDecodeError:
            raise OutputsError(f"Line {number} of $EC2_HOST_OUTPUTS is not UTF-8. Encode it with base64 -w0") from None
        found = LINE.fullmatch(line)
        # A secret in base64 can look like a name and a value.
        if found and masker.mask_text(line) == "=".join(map(masker.mask_text, found.groups())):
            outputs[found[1]] = found[2]
        elif line.strip():
            raise OutputsError(
                f"Line {number} of $EC2_HOST_OUTPUTS is not name=value, with a name of letters, digits, _ . and -. "
                "Encode a value of several lines with base64 -w0"
            )
    masked = {name: masker.mask_text(value) for name, value in outputs.items()}
    for name in (name for name in outputs if masked[name] != outputs[name]):
        system.say(f"masked a secret in the output {name}, as bootOutputs is not secret")
    sizes = {name: len(f"{name}={value}\n".encode()) for name, value in masked.items()}
    if sum(sizes.values()) > MAX_BYTES:
        largest = max(sizes, key=lambda name: sizes[name])
        raise _too_much(sum(sizes.values()), f" (the largest is {largest[:100]}, with {sizes[largest]})")
    return masked


def _too_much(size: int, detail: str) -> OutputsError:
    return OutputsError(
        f"$EC2_HOST_OUTPUTS holds {size} bytes{detail}, but the limit is {MAX_BYTES}. "
        "Put large values in S3 or a parameter, and output where they are"
    )
