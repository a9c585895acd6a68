"""Calls made with an instance's role must be signed correctly, and allowed by the role's policies."""

import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from moto.core import DEFAULT_ACCOUNT_ID
from moto.iam.models import iam_backends
from moto.logs.models import logs_backends
from moto.sts.models import sts_backends
from moto.utilities.utils import get_partition
from werkzeug import Request

from .calls import Call, Refusal

# What AWS's managed policy CloudWatchLogsAPIKeyAccess grants beside PutLogEvents.
LOG_KEY_ACTIONS = ("kms:GenerateDataKey", "kms:Decrypt", "kms:DescribeKey")


def authorise(request: Request, call: Call) -> None:
    """Passes every call but those of a session named after an instance, as EC2 names its own."""
    header = dict(re.findall(r"(\w+)=([^,\s]+)", request.headers.get("Authorization", "")))
    key = header.get("Credential", "").partition("/")[0]
    if not key.startswith("ASIA"):
        return
    partition = get_partition(call.region)
    session = sts_backends[DEFAULT_ACCOUNT_ID][partition].get_assumed_role_from_access_key(key)
    if not session or not session.session_name.startswith("i-"):
        return
    if request.headers.get("X-Amz-Security-Token") != session.session_token:
        raise Refusal("UnrecognizedClientException", "The security token included in the request is invalid.")
    if header.get("Signature") != _signature(request, call, session, header.get("SignedHeaders", "").split(";")):
        raise Refusal("InvalidSignatureException", "The request signature does not match.")

    prefix = f"arn:{partition}:{call.service}:{call.region}:{DEFAULT_ACCOUNT_ID}"
    needs = [(f"{call.service}:{call.action}", resource) for resource in _resources(call, prefix)]
    statements = list(_statements(partition, session.role_arn))
    for action, resource in (*needs, *_key_needs(call)):
        if {statement["Effect"] for statement in statements if _covers(statement, action, resource)} != {"Allow"}:
            code = "UnauthorizedOperation" if call.service == "ec2" else "AccessDeniedException"
            raise Refusal(code, f"User: {session.arn} is not authorized to perform: {action} on resource: {resource}")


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
            for document in (*role.policies.values(), *(each.document for each in versions if each.is_default)):
                yield from _listed((json.loads(document) if isinstance(document, str) else document)["Statement"])


def _resources(call: Call, prefix: str) -> list[str]:
    """What the call acts on. Where that is not worked out here, only a statement about "*" allows it."""
    match call.service, call.params:
        case "ssm", {"Name": name}:
            return [f"{prefix}:{'document' if 'Document' in call.action else 'parameter'}/{name.removeprefix('/')}"]
        case "logs", {"logGroupName": group}:
            return [f"{prefix}:log-group:{group}:log-stream:{call.params.get('logStreamName', '')}"]
        case "secretsmanager", {"SecretId": arn}:
            return [arn]
        case "ec2", {"VolumeId": volume, "InstanceId": instance}:
            return [f"{prefix}:volume/{volume}", f"{prefix}:instance/{instance}"]
    return ["*"]


def _key_needs(call: Call) -> list[tuple[str, str]]:
    """CloudWatch Logs uses a group's key in the name of whoever writes to the group."""
    if call.action != "PutLogEvents":
        return []
    group = logs_backends[DEFAULT_ACCOUNT_ID][call.region].groups.get(call.params.get("logGroupName"))
    return [(action, group.kms_key_id) for action in LOG_KEY_ACTIONS] if group and group.kms_key_id else []


def _covers(statement: dict[str, Any], action: str, resource: str) -> bool:
    """Conditions are taken to hold."""
    is_action = any(fnmatchcase(action.lower(), pattern.lower()) for pattern in _listed(statement.get("Action", [])))
    return is_action and any(fnmatchcase(resource, pattern) for pattern in _listed(statement.get("Resource", [])))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
