"""Takes secrets out of what leaves the host."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable
from urllib.parse import quote

MASK = b"***"


class Masker:
    def __init__(self) -> None:
        self._patterns: list[bytes] = []
        self.ready = False  # until the secrets are known, nothing that the host printed may leave it

    def learn(self, secrets: Iterable[str]) -> None:
        patterns = {*self._patterns, *(pattern for secret in secrets for pattern in _spellings(secret))}
        self._patterns = sorted(patterns, key=len, reverse=True)
        self.ready = True

    def mask(self, data: bytes) -> bytes:
        for pattern in self._patterns:
            data = data.replace(pattern, MASK)
        return data

    def mask_text(self, text: str) -> str:
        return self.mask(text.encode(errors="replace")).decode(errors="replace")

    def safe_end(self, data: bytes) -> int:
        """The last place where an unfinished line can be cut, so that no secret is split whatever follows."""
        end = len(data)
        while (start := min((_start_across(pattern, data, end) for pattern in self._patterns), default=end)) < end:
            end = start
        return end


def _start_across(pattern: bytes, data: bytes, end: int) -> int:
    """Where the pattern starts, if it may lie across `end`. Otherwise `end`."""
    start = data.find(pattern[:1], max(0, end - len(pattern) + 1), end)
    while start >= 0 and not pattern.startswith(data[start : start + len(pattern)]):
        start = data.find(pattern[:1], start + 1, end)
    return end if start < 0 else start


def _spellings(secret: str) -> set[bytes]:
    """The ways in which a secret commonly turns up in a log. None spans lines."""
    lines = [line.strip() for line in secret.split("\n") if line.strip()]
    # Masking the lone braces of a JSON secret would hide nothing and spoil every log.
    lines = [line for line in lines if len(line) >= 4] or lines
    shell_traced = [line.replace("'", "'\\''") for line in lines]
    in_json = [json.dumps(line, ensure_ascii=only_ascii)[1:-1] for line in lines for only_ascii in (True, False)]
    in_url = [quote(line, safe="", errors="replace") for line in lines]
    data = secret.encode(errors="replace")
    in_base64 = [line for end in (b"", b"\n") for line in base64.encodebytes(data + end).split() if len(line) >= 8]
    return {*(text.encode(errors="replace") for text in lines + shell_traced + in_json + in_url), *in_base64}
