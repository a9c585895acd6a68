"""The rights that a call needs, after AWS's Service Authorization Reference."""

from typing import Any, NamedTuple

from moto.core import DEFAULT_ACCOUNT_ID
from moto.ec2.models import ec2_backends
from moto.kms.models import kms_backends
from moto.logs.models import logs_backends
from moto.utilities.utils import get_partition

from .calls import Call

# What AWS's managed policy CloudWatchLogsAPIKeyAccess grants beside PutLogEvents.
LOG_KEY_ACTIONS = ("kms:GenerateDataKey", "kms:Decrypt", "kms:DescribeKey")
DISK_KEY_ACTIONS = ("kms:CreateGrant", "kms:Decrypt")


class Need(NamedTuple):
    action: str
    resource: str
    context: dict[str, list[str]]


def needs_of(call: Call) -> list[Need]:
    grant = {
        "kms:GranteePrincipal": [call.params.get("GranteePrincipal", "")],
        "kms:GrantOperations": call.params.get("Operations", []),
    }
    own = [Need(f"{call.service}:{call.action}", resource, grant) for resource in _resources(call)]
    via = {"kms:ViaService": [f"{call.service}.{call.region}.amazonaws.com"]}
    return own + [Need(action, key, via) for action, key in _keys(call)]


def arn_of(call: Call, service: str, resource: str, account: str = DEFAULT_ACCOUNT_ID) -> str:
    return f"arn:{get_partition(call.region)}:{service}:{call.region}:{account}:{resource}"


def _resources(call: Call) -> list[str]:
    """What the call acts on. Where that is not worked out here, only a statement about "*" allows it."""

    def arns(*resources: str) -> list[str]:
        return [arn_of(call, call.service, resource) for resource in resources]

    match call.service, call.params:
        case "ssm", {"Name": name}:
            return arns(f"{'document' if 'Document' in call.action else 'parameter'}/{name.removeprefix('/')}")
        case "logs", {"logGroupName": group}:
            return arns(f"log-group:{group}:log-stream:{call.params.get('logStreamName', '')}")
        case ("secretsmanager", {"SecretId": arn}) | ("kms", {"KeyId": arn}):
            return [arn]
        case "ec2", {"VolumeId": volume, "InstanceId": instance}:
            return arns(f"volume/{volume}", f"instance/{instance}")
        case "ec2", {"VolumeId": volume} if call.action == "CreateSnapshot":
            return [*arns(f"volume/{volume}"), arn_of(call, "ec2", "snapshot/*", "")]
        case "ec2", {"AllocationId": address, "InstanceId": instance}:
            interface = _ec2(call).get_instance(instance).nics[0].id
            return arns(f"elastic-ip/{address}", f"instance/{instance}", f"network-interface/{interface}")
        case "ec2", {"InstanceId.1": instance} if not call.action.startswith("Describe"):
            return arns(f"instance/{instance}")
    return ["*"]


def _keys(call: Call) -> list[tuple[str, str]]:
    """CloudWatch Logs and EBS use a key in the name of their caller. A dry run does not get that far."""
    if call.action == "PutLogEvents":
        group = logs_backends[DEFAULT_ACCOUNT_ID][call.region].groups.get(call.params.get("logGroupName"))
        return [(action, group.kms_key_id) for action in LOG_KEY_ACTIONS] if group and group.kms_key_id else []
    if call.is_dry_run() or call.action not in ("AttachVolume", "StartInstances"):
        return []
    volume_ids = [call.params.get("VolumeId")]
    if call.action == "StartInstances":
        disks = _ec2(call).get_instance(call.params["InstanceId.1"]).block_device_mapping
        volume_ids = [disk.volume_id for disk in disks.values()]
    used = {_ec2(call).get_volume(volume_id).kms_key_id for volume_id in volume_ids}
    keys = kms_backends[DEFAULT_ACCOUNT_ID][call.region].keys.values()
    return [
        (action, key.arn) for key in keys if key.arn in used and key.key_manager != "AWS" for action in DISK_KEY_ACTIONS
    ]


def _ec2(call: Call) -> Any:
    return ec2_backends[DEFAULT_ACCOUNT_ID][call.region]
