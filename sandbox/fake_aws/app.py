"""Routes each request to moto, to the sandbox's controls or to the pretend Vault."""

import base64
import io
import json
import time
import traceback
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from botocore.exceptions import ClientError
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug import Request, Response

from . import (  # noqa: F401 (each changes moto)
    attachments,
    cbor,
    cloudwatch,
    delays,
    dlm,
    iam,
    images,
    instances,
    launch,
    network,
    placement,
    roles,
    speed,
    ssm,
    tags,
    volumes,
)
from .calls import Call, Refusal, error_response, read_call
from .control import OWN_AGENT, Control

DRY_RUN_CODES = {"ec2": "DryRunOperation", "kms": "DryRunOperationException"}
FREE_POLLS = 20
POLL_SECONDS = 0.25


class App:
    def __init__(self) -> None:
        self.control = Control()
        self._moto = DomainDispatcherApplication(create_backend_app)
        self._polls: dict[int, tuple[float, int]] = {}

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        yield from self._route(Request(environ))(environ, start_response)

    def _route(self, request: Request) -> Response:
        if not request.environ["RAW_URI"].startswith("/"):
            return Response("The sandbox reaches nothing outside itself.", 403)
        if request.path.startswith("/sandbox/"):
            return self._command(request)
        if request.path.startswith("/v1/transit/"):
            # The stacks' secrets provider. Their keys guard nothing, so both directions leave them as they are.
            [key] = json.loads(request.get_data()).values()
            return _json({"data": {"plaintext": key, "ciphertext": key}})
        with self.control.lock:
            if cbor.is_spoken_by(request):
                return cbor.from_json(request, self._aws(cbor.to_json(request)))
            response = self._aws(request)
        time.sleep(self._pause(request))
        return response

    def _pause(self, request: Request) -> float:
        """A resource polls with no pause of its own, so a question that keeps coming back is slowed down."""
        if "sandbox-stack/" not in request.user_agent.string:
            return 0
        key = hash((request.user_agent.string, request.get_data()))
        last, repeats = self._polls.get(key, (0.0, 0))
        repeats = repeats + 1 if time.monotonic() - last < 2 * POLL_SECONDS else 0
        self._polls[key] = (time.monotonic(), repeats)
        return POLL_SECONDS if repeats > FREE_POLLS else 0

    def _command(self, request: Request) -> Response:
        try:
            return _json(getattr(self.control, request.path.rpartition("/")[2])(**json.loads(request.get_data())))
        except Exception as error:
            code = error.response["Error"]["Code"] if isinstance(error, ClientError) else type(error).__name__
            return _json({"code": code, "message": str(error)}, 400)

    def _aws(self, request: Request) -> Response:
        call = read_call(request)
        delays.catch_up()
        delays.apply = not request.user_agent.string.startswith(OWN_AGENT)
        if not delays.apply:
            return self._answer(request, call)
        session = roles.session_of(request, call)
        call.caller = session and session.session_name
        fault = self.control.take_fault(call)
        if fault:
            if fault.after_effect:
                self._answer(request, call)
            response = error_response(request, call.service, fault.code, "A fault injected by the sandbox.")
        else:
            response = self._answer(request, call)
        call.status = response.status_code
        self.control.log.append(call)
        return response

    def _answer(self, request: Request, call: Call) -> Response:
        try:
            roles.authorise(request, call)
            if call.is_dry_run() and call.service in DRY_RUN_CODES:
                raise Refusal(DRY_RUN_CODES[call.service], "Request would have succeeded, but DryRun flag is set.")
            tags.check(call)
            if call.service == "cloudcontrolapi":
                return _json(placement.answer_cloud_control(call))
            if call.service == "dlm":
                return _json(dlm.answer(request, call))
            environ = {**request.environ, "wsgi.input": io.BytesIO(request.get_data())}
            return Response.from_app(self._moto, environ, buffered=True)
        except Refusal as refusal:
            return error_response(request, call.service, refusal.code, str(refusal))
        except Exception:
            # Clients would retry a status of 500 for minutes.
            return error_response(request, call.service, "SandboxError", traceback.format_exc(limit=-3))


def _json(value: Any, status: int = 200) -> Response:
    def plain(other: datetime | bytes) -> str:
        return other.isoformat() if isinstance(other, datetime) else base64.b64encode(other).decode()

    return Response(json.dumps(value, default=plain), status, mimetype="application/json")
