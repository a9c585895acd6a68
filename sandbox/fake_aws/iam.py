"""AWS's managed policies, loaded when one is first named: loading all of them takes seconds."""

import functools
import json
from typing import Any

from moto.iam.aws_managed_policies import aws_managed_policies_data
from moto.iam.models import AWSManagedPolicy, IAMBackend
from moto.iam.responses import IamResponse

from .patching import wrap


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
