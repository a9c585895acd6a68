"""Calls made with an instance's role must be signed correctly, and allowed by the role's policies."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from moto.core import DEFAULT_ACCOUNT_ID
from moto.iam.models import iam_backends
from moto.sts.models import sts_backends
from moto.utilities.utils import get_partition
from werkzeug import Request

from . import conditions
from .calls import Call, Refusal
from .conditions import listed
from .iam import policies_in_force
from .needs import Need, arn_of, needs_of


def session_of(request: Request, call: Call) -> Any:
    """The caller's session if it is named after an instance, as EC2 names its own."""
    key = _header(request).get("Credential", "").partition("/")[0]
    if not key.startswith("ASIA"):
        return None
    session = sts_backends[DEFAULT_ACCOUNT_ID][get_partition(call.region)].get_assumed_role_from_access_key(key)
    return session if session and session.session_name.startswith("i-") else None


def authorise(request: Request, call: Call) -> None:
    """Passes every call but those of an instance."""
    session = session_of(request, call)
    if not session:
        return
    header = _header(request)
    if request.headers.get("X-Amz-Security-Token") != session.session_token:
        raise Refusal("UnrecognizedClientException", "The security token included in the request is invalid.")
    if header.get("Signature") != _signature(request, call, session, header.get("SignedHeaders", "").split(";")):
        raise Refusal("InvalidSignatureException", "The request signature does not match.")

    context = {
        "aws:CurrentTime": [datetime.now(UTC).isoformat()],
        "ec2:SourceInstanceARN": [arn_of(call, "ec2", f"instance/{session.session_name}")],
    }
    statements = list(_statements(get_partition(call.region), session.role_arn))
    for action, resource, own in needs_of(call):
        need = Need(action, resource, {**context, **own})
        if {statement["Effect"] for statement in statements if _covers(statement, need)} != {"Allow"}:
            code = "UnauthorizedOperation" if call.service == "ec2" else "AccessDeniedException"
            raise Refusal(code, f"User: {session.arn} is not authorized to perform: {action} on resource: {resource}")


def _header(request: Request) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=([^,\s]+)", request.headers.get("Authorization", "")))


def _signature(request: Request, call: Call, session: Any, names: list[str]) -> str:
    headers = {name: request.headers.get(name, "") for name in names}
    signed = AWSRequest(request.method, request.url, headers, request.get_data())
    signed.context["timestamp"] = request.headers.get("X-Amz-Date", "")
    signer = SigV4Auth(Credentials(session.access_key_id, session.secret_access_key), call.service, call.region)
    return str(signer.signature(signer.string_to_sign(signed, signer.canonical_request(signed)), signed))


def _statements(partition: str, role_arn: str) -> Iterator[dict[str, Any]]:
    for role in iam_backends[DEFAULT_ACCOUNT_ID][partition].roles.values():
        if role.arn == role_arn:
            versions = (version for policy in role.managed_policies.values() for version in policy.versions)
            for document in (
                *policies_in_force(role).values(),
                *(each.document for each in versions if each.is_default),
            ):
                yield from listed((json.loads(document) if isinstance(document, str) else document)["Statement"])


def _covers(statement: dict[str, Any], need: Need) -> bool:
    return (
        any(fnmatchcase(need.action.lower(), pattern.lower()) for pattern in listed(statement.get("Action", [])))
        and any(fnmatchcase(need.resource, pattern) for pattern in listed(statement.get("Resource", [])))
        and conditions.hold(statement, need.context)
    )
