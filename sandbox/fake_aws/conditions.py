"""The conditions of IAM statements, for the keys that a host's role uses. Any other is taken to hold."""

from fnmatch import fnmatchcase
from typing import Any

KEYS = ("aws:CurrentTime", "ec2:SourceInstanceARN", "kms:ViaService", "kms:GranteePrincipal", "kms:GrantOperations")


def hold(statement: dict[str, Any], context: dict[str, list[str]]) -> bool:
    return all(
        _holds(operator, context.get(key, []), listed(wanted))
        for operator, tests in statement.get("Condition", {}).items()
        for key, wanted in tests.items()
        if key in KEYS
    )


def _holds(operator: str, values: list[str], wanted: list[str]) -> bool:
    def matches(value: str) -> bool:
        return any(value < each if operator == "DateLessThan" else fnmatchcase(value, each) for each in wanted)

    if operator.startswith("ForAllValues:"):
        return all(map(matches, values))
    return any(map(matches, values)) != ("Not" in operator)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
