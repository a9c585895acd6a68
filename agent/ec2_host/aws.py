"""The instance metadata service, and signed calls to AWS."""

from __future__ import annotations

import hashlib
import hmac
import json
import os
import re
import ssl
import time
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

TARGETS = {"ssm": "AmazonSSM", "logs": "Logs_20140328", "secretsmanager": "secretsmanager", "kms": "TrentService"}
TIMEOUT_SECONDS = 15
# The host's role can be changed while it runs, and the names of its document and parameter with it.
ROLE_CHECK_SECONDS = 8


class AwsError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}" if message else code)
        self.code, self.message = code, message


class Role(NamedTuple):
    name: str
    key_id: str
    secret_key: str
    token: str


class Metadata:
    def __init__(self) -> None:
        self._url = os.environ.get("AWS_EC2_METADATA_SERVICE_ENDPOINT") or "http://169.254.169.254"
        self._constants: dict[str, str] = {}
        self._role: Role | None = None
        self._role_checked = 0.0

    def constant(self, path: str) -> str:
        if path not in self._constants:
            self._constants[path] = self._get(path, self._token())
        return self._constants[path]

    def role(self) -> Role:
        if self._role is None or time.monotonic() - self._role_checked > ROLE_CHECK_SECONDS:
            self._role_checked = time.monotonic()
            try:
                self._role = self._fetch_role()
            except AwsError:
                # The last credentials are good for a while yet.
                if self._role is None:
                    raise
        return self._role

    def _fetch_role(self) -> Role:
        token = self._token()
        name = self._get("iam/security-credentials/", token)
        try:
            keys = json.loads(self._get(f"iam/security-credentials/{name}", token))
            return Role(name, keys["AccessKeyId"], keys["SecretAccessKey"], keys["Token"])
        except (KeyError, ValueError):
            raise AwsError("NoCredentials", f"EC2 could not assume the role {name}") from None

    def _token(self) -> str:
        return self._request("PUT", "api/token", {"X-aws-ec2-metadata-token-ttl-seconds": "60"})

    def _get(self, path: str, token: str) -> str:
        return self._request("GET", f"meta-data/{path}", {"X-aws-ec2-metadata-token": token})

    def _request(self, method: str, path: str, headers: dict[str, str]) -> str:
        connection = _connect(self._url)
        status, body = _exchange(connection, method, f"/latest/{path}", headers, None)
        connection.close()
        if status != 200:
            raise AwsError("NoMetadata", f"the metadata service answered {status} for {path}")
        return body.decode().strip()


class Client:
    """Keeps its connections open, so each thread needs its own."""

    def __init__(self, metadata: Metadata) -> None:
        self.metadata = metadata
        self._connections: dict[str, HTTPConnection] = {}

    def call(self, service: str, action: str, **request: object) -> dict[str, Any]:
        headers = {"content-type": "application/x-amz-json-1.1", "x-amz-target": f"{TARGETS[service]}.{action}"}
        body = json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        status, data = self._post(service, headers, body)
        try:
            reply: dict[str, Any] = json.loads(data or b"{}")
        except ValueError:
            raise _xml_error(status, data) from None
        if status != 200:
            code = reply.get("__type", f"HTTP {status}").rpartition("#")[2]
            # An error about a signature goes on to quote the request, session token and all.
            raise AwsError(code, (reply.get("message") or reply.get("Message") or "").partition("\n")[0])
        return reply

    def call_ec2(self, action: str, **request: str) -> bytes:
        body = urlencode({"Action": action, "Version": "2016-11-15", **request}).encode()
        status, data = self._post("ec2", {"content-type": "application/x-www-form-urlencoded; charset=utf-8"}, body)
        if status != 200:
            raise _xml_error(status, data)
        return data

    def disconnect(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def _post(self, service: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
        region = self.metadata.constant("placement/region")
        url = os.environ.get("AWS_ENDPOINT_URL")
        url = url or f"https://{service}.{region}.{self.metadata.constant('services/domain')}"
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = {**headers, "host": urlsplit(url).netloc, "x-amz-date": now}
        headers = sign(self.metadata.role(), region, service, headers, body)
        if service not in self._connections:
            self._connections[service] = _connect(url)
        connection = self._connections[service]
        if connection.sock is not None:
            try:
                return _exchange(connection, "POST", "/", headers, body)
            except AwsError as error:
                # AWS closes idle connections. Anything but a timeout is worth a new one.
                if not isinstance(error.__cause__, (ConnectionError, HTTPException, ssl.SSLError)):
                    raise
        return _exchange(connection, "POST", "/", headers, body)


def sign(role: Role, region: str, service: str, headers: dict[str, str], body: bytes) -> dict[str, str]:
    """Signature Version 4 for a POST to `/`. The headers are in lower case, and include `host` and `x-amz-date`."""
    signed = dict(sorted({**headers, "x-amz-security-token": role.token}.items()))
    names = ";".join(signed)
    lines = "".join(f"{name}:{value}\n" for name, value in signed.items())
    request = f"POST\n/\n\n{lines}\n{names}\n{hashlib.sha256(body).hexdigest()}"
    now = signed["x-amz-date"]
    scope = f"{now[:8]}/{region}/{service}/aws4_request"
    statement = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    key = f"AWS4{role.secret_key}".encode()
    for text in [*scope.split("/"), statement]:
        key = hmac.digest(key, text.encode(), "sha256")
    authorization = f"AWS4-HMAC-SHA256 Credential={role.key_id}/{scope}, SignedHeaders={names}, Signature={key.hex()}"
    return {**signed, "authorization": authorization}


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _connect(url: str) -> HTTPConnection:
    parts = urlsplit(url)
    if parts.scheme == "https":
        return HTTPSConnection(parts.netloc, timeout=TIMEOUT_SECONDS, context=_tls())
    return HTTPConnection(parts.netloc, timeout=TIMEOUT_SECONDS)


def _exchange(
    connection: HTTPConnection, method: str, path: str, headers: dict[str, str], body: bytes | None
) -> tuple[int, bytes]:
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()
    except (OSError, HTTPException) as error:
        connection.close()
        raise AwsError("Unreachable", f"{connection.host}: {error}") from error


def _xml_error(status: int, data: bytes) -> AwsError:
    found = re.search(r"<Code>(.*?)</Code>\s*<Message>(.*?)</Message>", data.decode(errors="replace"), re.DOTALL)
    return AwsError(found[1], found[2][:200]) if found else AwsError(f"HTTP {status}", "")
