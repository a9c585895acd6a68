"""API calls as the sandbox records them, and the faults that tests inject into them."""

import functools
import json
import re
import time
from dataclasses import dataclass, field
from html import escape
from typing import Any
from urllib.parse import parse_qsl, unquote

import botocore.session
from botocore.exceptions import UnknownServiceError
from werkzeug import Request, Response


@dataclass
class Call:
    service: str
    action: str
    region: str
    stack: str | None
    params: dict[str, Any]
    status: int = 0
    caller: str | None = None
    time: float = field(default_factory=time.time)

    def is_dry_run(self) -> bool:
        return self.params.get("DryRun") in (True, "true")

    def matches(self, containing: str = "", **wanted: object) -> bool:
        own = {"action": self.action, "stack": self.stack, "caller": self.caller, "dryRun": self.is_dry_run()}
        return all(own[name] == value for name, value in wanted.items()) and containing in json.dumps(self.params)


def read_call(request: Request) -> Call:
    scope = re.search(r"Credential=[^/]*/[^/]*/([^/]*)/([^/]*)/", request.headers.get("Authorization", ""))
    region, service = scope.groups() if scope else ("", "")
    stack = re.search(r"sandbox-(?:stack|provider)/(\S+)", request.user_agent.string)
    body = request.get_data(as_text=True)
    params: dict[str, Any] = {}
    if "json" in request.mimetype:
        params = json.loads(body or "{}")
    elif request.mimetype == "application/x-www-form-urlencoded":
        params = dict(parse_qsl(body, keep_blank_values=True))
    action = request.headers.get("X-Amz-Target", "").rpartition(".")[2] or params.pop("Action", "")
    if not action:
        action, in_path = _rest_action(service, request)
        params = {**params, **in_path}
    return Call(service, action, region, stack and stack[1], params)


def _rest_action(service: str, request: Request) -> tuple[str, dict[str, str]]:
    """The action that a method and a path stand for, and the parameters in that path."""
    path = request.environ["RAW_URI"].partition("?")[0].rstrip("/")
    for action, method, pattern, query in _routes(service):
        if method == request.method and query <= set(request.args) and (found := re.fullmatch(pattern, path)):
            return action, {name: unquote(value) for name, value in found.groupdict().items()}
    return f"{request.method} {request.path}", {}


@functools.cache
def _routes(service: str) -> list[tuple[str, str, str, set[str]]]:
    """From botocore's model of the service, those that demand the most of the query first."""
    try:
        model = botocore.session.get_session().get_service_model(service)
    except UnknownServiceError:
        return []
    routes = []
    for action in model.operation_names:
        http = model.operation_model(action).http
        path, _, query = str(http["requestUri"]).partition("?")
        pattern = re.sub(r"\{(\w+)\+\}", r"(?P<\1>.+)", re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path.rstrip("/")))
        routes.append((action, http["method"], pattern, set(dict(parse_qsl(query, keep_blank_values=True)))))
    return sorted(routes, key=lambda route: -len(route[3]))


@dataclass
class Fault:
    filter: dict[str, str]
    code: str
    times: int
    after_effect: bool
    hits: int = 0


class Refusal(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def error_response(request: Request, service: str, code: str, message: str) -> Response:
    """An error in the protocol of the service that was called."""
    if service != "ec2" and request.mimetype != "application/x-www-form-urlencoded":
        return Response(json.dumps({"__type": code, "message": message}), 400, {"X-Amzn-ErrorType": code})
    error = f"<Error><Code>{code}</Code><Message>{escape(message)}</Message></Error>"
    if service == "ec2":
        return Response(f"<Response><Errors>{error}</Errors></Response>", 400)
    return Response(f"<ErrorResponse>{error}</ErrorResponse>", 400)
