"""Routes each request to moto, to the sandbox's controls or to the pretend Vault."""

import base64
import io
import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from botocore.exceptions import ClientError
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug import Request, Response

from .calls import error_response, read_call
from .control import OWN_AGENT, Control


class App:
    def __init__(self) -> None:
        self.control = Control()
        self._moto = DomainDispatcherApplication(create_backend_app)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        return self._route(Request(environ))(environ, start_response)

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
            return self._aws(request)

    def _command(self, request: Request) -> Response:
        try:
            return _json(getattr(self.control, request.path.rpartition("/")[2])(**json.loads(request.get_data())))
        except Exception as error:
            code = error.response["Error"]["Code"] if isinstance(error, ClientError) else type(error).__name__
            return _json({"code": code, "message": str(error)}, 400)

    def _aws(self, request: Request) -> Response:
        call = read_call(request)
        if request.user_agent.string.startswith(OWN_AGENT):
            return self._ask_moto(request)
        fault = self.control.take_fault(call)
        if fault:
            if fault.after_effect:
                self._ask_moto(request)
            response = error_response(request, call.service, fault.code, "A fault injected by the sandbox.")
        else:
            response = self._ask_moto(request)
        call.status = response.status_code
        self.control.log.append(call)
        return response

    def _ask_moto(self, request: Request) -> Response:
        environ = {**request.environ, "wsgi.input": io.BytesIO(request.get_data())}
        return Response.from_app(self._moto, environ, buffered=True)


def _json(value: Any, status: int = 200) -> Response:
    def plain(other: datetime | bytes) -> str:
        return other.isoformat() if isinstance(other, datetime) else base64.b64encode(other).decode()

    return Response(json.dumps(value, default=plain), status, mimetype="application/json")
