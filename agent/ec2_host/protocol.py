"""The document that comes in and the report that goes out. `components/agent/protocol.ts` has the other end."""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from typing import NamedTuple, TypedDict

from .aws import Client
from .codes import BootFailureCode, ProblemCode

PARAMETER_CHARACTERS = 4096


class VolumeSettings(TypedDict):
    key: str
    volumeId: str
    deviceName: str
    sizeGiB: int
    mountPath: str | None
    fileSystem: str | None
    mayFormat: bool


class SecretSettings(TypedDict):
    arn: str
    versionId: str


class LogSettings(TypedDict):
    group: str
    journal: bool
    files: dict[str, str]


class ServedSettings(TypedDict):
    id: str
    devices: dict[str, str]
    hadAddress: bool
    mustStart: bool


class HandOverSettings(TypedDict):
    predecessors: list[str]
    served: ServedSettings
    allocationId: str | None
    keys: list[str]
    grantee: str
    snapshots: list[str]
    rollback: bool


class _OptionalSettings(TypedDict, total=False):
    readyWhen: str
    beforeVolumes: list[str]
    handOver: HandOverSettings


class Settings(_OptionalSettings):
    attempt: int
    patienceSeconds: int
    rootSizeGiB: int
    volumes: list[VolumeSettings]
    secret: SecretSettings | None
    logs: LogSettings


class PublishedSettings(NamedTuple):
    """Settings as a document gave them. A report echoes the hash, and goes to the parameter of the same name."""

    document_name: str
    hash: str
    settings: Settings


class _MayHaveCode(TypedDict, total=False):
    code: BootFailureCode  # a verdict that an earlier release saved has none


class BootFailure(_MayHaveCode):
    part: str
    what: str
    lines: list[str]


class BootVerdict(TypedDict):
    failures: list[BootFailure]
    outputs: dict[str, str]


class Problem(TypedDict):
    code: ProblemCode
    message: str


class HandOverReport(TypedDict):
    stage: str
    stoppedAt: float
    snapshots: dict[str, str]
    obstacle: str


class Progress(NamedTuple):
    """How far the agent has come with its settings."""

    published: PublishedSettings
    waiting_for: list[str]
    problems: list[Problem]
    warnings: list[str]
    ready_at: float = 0
    hand_over: HandOverReport | None = None


class Document:
    """Fetches the whole document, which is large, only when its short description has changed."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._last: tuple[object, str, PublishedSettings] | None = None

    def fetch(self) -> tuple[str, PublishedSettings]:
        """Gives the agent's code, still encoded, and its settings: the same object until the document changes."""
        metadata = self._client.metadata
        document_name = f"ec2-host-{_short_hash(metadata.role().name)}-{metadata.constant('instance-id')}"
        about = self._client.call("ssm", "DescribeDocument", Name=document_name)["Document"]
        version = (document_name, about.get("CreatedDate"), about["DocumentVersion"], about.get("Hash"))
        if not self._last or self._last[0] != version:
            reply = self._client.call(
                "ssm", "GetDocument", Name=document_name, DocumentVersion=about["DocumentVersion"]
            )
            code, settings = json.loads(reply["Content"])["mainSteps"][0]["inputs"]["runCommand"][:2]
            self._last = (
                version,
                code,
                PublishedSettings(document_name, _short_hash(settings), json.loads(settings[1:])),
            )
        return self._last[1:]


def decode_agent(code: str) -> bytes:
    return zlib.decompress(base64.b64decode(code))


def encode_report(progress: Progress, verdict: BootVerdict | None, lines: list[str], line_count: int) -> str:
    """Fits a report into a parameter. Outputs always fit; then come the reasons for a failure, and last the lines."""

    def encode(detail: int, kept: int) -> str:
        report: dict[str, object] = {
            "settings": progress.published.hash,
            "attempt": progress.published.settings["attempt"],
            "waitingFor": _shorten(progress.waiting_for, detail),
            "problems": _shorten_problems(progress.problems, detail),
            "warnings": _shorten(progress.warnings, detail),
            "boot": verdict and _shorten_verdict(verdict, detail),
            "lines": lines[len(lines) - kept :],
            "lineCount": line_count,
        }
        if progress.ready_at:
            report["readyAt"] = progress.ready_at
        if hand_over := progress.hand_over:
            report["handOver"] = {**hand_over, "snapshots": hand_over["snapshots"] if detail else {}}
        text = json.dumps(report, ensure_ascii=False, separators=(",", ":"))
        return base64.b64encode(zlib.compress(text.encode(errors="replace"), 9)).decode()

    detail = next((n for n in (20, 10, 5, 3, 2, 1) if len(encode(n, 0)) <= PARAMETER_CHARACTERS), 0)
    kept = len(lines)
    while len(value := encode(detail, kept)) > PARAMETER_CHARACTERS and kept:
        kept = kept * 7 // 8
    return value


def _shorten(messages: list[str], detail: int) -> list[str]:
    """Keeps at least the start of the first message, and says how many it left out."""
    kept = [cut(message, 80 + 60 * detail) for message in messages[: max(detail, 1)]]
    return kept + [f"{len(messages) - len(kept)} more"] * (len(messages) > len(kept))


def _shorten_problems(problems: list[Problem], detail: int) -> list[Problem]:
    """The entry that counts those left out has the code of the first of them."""
    messages = _shorten([problem["message"] for problem in problems], detail)
    return [{"code": problem["code"], "message": message} for problem, message in zip(problems, messages)]


def _shorten_verdict(verdict: BootVerdict, detail: int) -> BootVerdict:
    most = max(detail, 1)
    failures: list[BootFailure] = [
        {**f, "part": cut(f["part"], 150), "what": cut(f["what"], 80 + 60 * detail), "lines": f["lines"][-most:]}
        for f in verdict["failures"][:most]
    ]
    if left_out := verdict["failures"][most:]:
        failures.append({**left_out[0], "part": "", "what": f"{len(left_out)} more failed", "lines": []})
    return {"failures": failures, "outputs": verdict["outputs"]}


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
