"""Alarms that recover an instance, and the keys of log groups."""

from typing import Any

from moto.cloudwatch.exceptions import ValidationError
from moto.cloudwatch.responses import CloudWatchResponse
from moto.ec2.models import ec2_backends
from moto.ec2.models.instance_types import INSTANCE_TYPES
from moto.logs.responses import LogsResponse

from .patching import replace, wrap


@wrap(CloudWatchResponse)
def put_metric_alarm(self: Any, original: Any) -> Any:
    if any(action.endswith(":ec2:recover") for action in self._get_param("AlarmActions") or []):
        ids = [each["Value"] for each in self._get_param("Dimensions") or [] if each["Name"] == "InstanceId"]
        for instance in ec2_backends[self.current_account][self.region].all_instances():
            if instance.id in ids and not INSTANCE_TYPES[instance.instance_type]["AutoRecoverySupported"]:
                raise ValidationError("The EC2 'Recover' Action is not valid for the associated instance.")
    return original()


def _set_key(response: Any, key: str | None) -> str:
    response.logs_backend._find_log_group(log_group_name=response._get_param("logGroupName")).kms_key_id = key
    return "{}"


@replace(LogsResponse)
def associate_kms_key(self: Any) -> str:
    return _set_key(self, self._get_param("kmsKeyId"))


@replace(LogsResponse)
def disassociate_kms_key(self: Any) -> str:
    return _set_key(self, None)
