"""The tags that services other than EC2 refuse. EC2 takes any character."""

import re
import unicodedata
from typing import Any

from .calls import Call, Refusal

# Keyed by the name that calls are signed with. The API models of Secrets Manager and CloudWatch ("monitoring") give no
# pattern, so they are held to the one that the others share.
CODES = {
    "dlm": "InvalidRequestException",
    "iam": "ValidationError",
    "logs": "InvalidParameterException",
    "monitoring": "InvalidParameterValue",
    "secretsmanager": "InvalidRequestException",
    "ssm": "ValidationException",
}
USUAL_PATTERN = r"[\p{L}\p{Z}\p{N}_.:/=+\-@]*"
DLM_KEY_PATTERN = r"(?!aws:)[a-zA-Z+-=._:/]+"


def check(call: Call) -> None:
    if call.service not in CODES or call.action.startswith("Untag"):
        return
    tags = _tags(call.params)
    for key, value in tags:
        if call.service == "dlm":
            pattern, matches = DLM_KEY_PATTERN, bool(re.fullmatch(DLM_KEY_PATTERN, key))
        else:
            pattern, matches = USUAL_PATTERN, all(map(_is_usual, key + value))
        if not matches:
            raise Refusal(CODES[call.service], f"The tag '{key}' must satisfy regular expression pattern: {pattern}")
        if not 1 <= len(key) <= 128 or len(value) > 256:
            raise Refusal(CODES[call.service], "A tag's key must have 1 to 128 characters, and its value at most 256.")
    if call.service == "iam" and len({key.lower() for key, _ in tags}) < len(tags):
        raise Refusal("InvalidInput", "Duplicate tag keys found. Please note that Tag keys are case insensitive.")


def _is_usual(character: str) -> bool:
    return unicodedata.category(character)[0] in "LZN" or character in "_.:/=+-@"


def _tags(params: dict[str, Any]) -> list[tuple[str, str]]:
    given = params.get("Tags") or params.get("tags") or []
    if isinstance(given, dict):
        return list(given.items())
    flat = [name.removesuffix("Key") for name in params if re.fullmatch(r"Tags\.member\.\d+\.Key", name)]
    listed = [(tag.get("Key", ""), tag.get("Value", "")) for tag in given]
    return listed + [(params[f"{member}Key"], params.get(f"{member}Value", "")) for member in flat]
