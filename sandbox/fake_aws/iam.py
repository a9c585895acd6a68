"""The limit on inline policies, and AWS's managed policies, loaded when first named: loading all takes seconds."""

import functools
import json
from typing import Any

from moto.iam.aws_managed_policies import aws_managed_policies_data
from moto.iam.exceptions import LimitExceededException
from moto.iam.models import AWSManagedPolicy, IAMBackend
from moto.iam.responses import IamResponse

from . import delays
from .patching import wrap

MAX_INLINE_CHARACTERS = 10240


@functools.cache
def _catalogue() -> Any:
    return json.loads(aws_managed_policies_data)


def _load(iam: IAMBackend, arn: str) -> None:
    name = arn.rpartition("/")[2]
    if ":iam::aws:policy/" in arn and arn not in iam.managed_policies and name in _catalogue():
        policy = AWSManagedPolicy.from_data(name, iam.account_id, iam.region_name, _catalogue()[name])
        iam.managed_policies.setdefault(policy.arn, policy)


@wrap(IamResponse)
def call_action(self: Any, original: Any) -> Any:
    for name in ("PolicyArn", "PermissionsBoundary"):
        _load(self.backend, self._get_param(name) or "")
    return original()


@wrap(IAMBackend)
def put_role_policy(self: Any, original: Any, role_name: str, policy_name: str, policy_json: str) -> None:
    policies = {**self.get_role(role_name).policies, policy_name: policy_json}
    if sum(len("".join(policy.split())) for policy in policies.values()) > MAX_INLINE_CHARACTERS:
        message = f"Maximum policy size of {MAX_INLINE_CHARACTERS} bytes exceeded for role {role_name}"
        raise LimitExceededException(message)
    role = self.get_role(role_name)
    if delays.of("rights"):
        role.rights_in_force = policies_in_force(role)
    original(role_name, policy_name, policy_json)
    role.puts = put = getattr(role, "puts", 0) + 1
    delays.later("rights", lambda: setattr(role, "rights_in_force", None if role.puts == put else policies))


def policies_in_force(role: Any) -> dict[str, str]:
    """A role's inline policies, as the other services see them."""
    late = getattr(role, "rights_in_force", None)
    return dict(role.policies if late is None else late)
