"""Systems Manager's limits on parameters and documents."""

import json
import re
from typing import Any

from moto.core.exceptions import JsonRESTError
from moto.ssm.models import SimpleSystemManagerBackend
from moto.ssm.responses import SimpleSystemManagerResponse

from .patching import wrap

MAX_PARAMETER_BYTES = {"Standard": 4096, "Advanced": 8192, "Intelligent-Tiering": 8192}
MAX_DOCUMENT_BYTES = 65536
MAX_DOCUMENT_VERSIONS = 1000


@wrap(SimpleSystemManagerResponse)
def put_parameter(self: Any, original: Any) -> Any:
    value, tier = self._get_param("Value", ""), self._get_param("Tier") or "Standard"
    if len(value.encode()) > MAX_PARAMETER_BYTES[tier]:
        message = f"{tier} tier parameters support a maximum parameter value of {MAX_PARAMETER_BYTES[tier]} characters."
        raise JsonRESTError("ValidationException", message)
    if re.search(r"\{\{.*\}\}", value, re.DOTALL):
        raise JsonRESTError("ValidationException", "Parameter value can't nest another parameter. Do not use {{}}.")
    return original()


def _check_document(content: str) -> None:
    if len(content.encode()) > MAX_DOCUMENT_BYTES:
        raise JsonRESTError("MaxDocumentSizeExceeded", "The size of the document exceeds 64 KB.")
    for name in re.findall(r"\{\{\s*(\w+)\s*\}\}", content):
        if content.lstrip().startswith("{") and name not in json.loads(content).get("parameters", {}):
            raise JsonRESTError("InvalidDocumentContent", f'Parameter "{name}" is not declared.')


@wrap(SimpleSystemManagerResponse)
def create_document(self: Any, original: Any) -> Any:
    _check_document(self._get_param("Content"))
    return original()


@wrap(SimpleSystemManagerResponse)
def update_document(self: Any, original: Any) -> Any:
    """Only the latest version's content is a duplicate; moto would not let a document go back to an earlier one."""
    _check_document(self._get_param("Content"))
    documents = self.ssm_backend._get_documents(self._get_param("Name"))
    if len(documents.versions) >= MAX_DOCUMENT_VERSIONS:
        raise JsonRESTError("DocumentVersionLimitExceeded", "The document has too many versions.")
    earlier = [(old, old.content) for number, old in documents.versions.items() if number != documents.latest_version]
    for old, _ in earlier:
        old.content = None
    try:
        return original()
    finally:
        for old, content in earlier:
            old.content = content


@wrap(SimpleSystemManagerBackend)
def get_document(self: Any, original: Any, name: str, document_version: str | None, **more: Any) -> Any:
    version = None if document_version == "$DEFAULT" else document_version
    if not self._get_documents(name).exists(version):
        raise JsonRESTError("InvalidDocumentVersion", "The document version is not valid or does not exist.")
    return original(name=name, document_version=version, **more)
