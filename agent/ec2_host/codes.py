"""What a report calls each failure and problem. People search for these and look them up, so none is ever renamed."""

from typing import Literal

BootFailureCode = Literal[
    "script-failed",
    "module-failed",
    "part-dropped",
    "cut-short",
    "bad-outputs",
    "scripts-never-ran",
]

ProblemCode = Literal[
    "volume-never-arrived",
    "volume-busy",
    "volume-not-detached",
    "volume-unknown-contents",
    "volume-did-not-grow",
    "wrong-file-system",
    "mount-would-hide-files",
    "mount-failed",
    "secrets-unavailable",
    "not-ready",
    "hand-over-refused",
    "hand-over-failed",
    "agent-failed",
]
