"""EBS volumes: what EC2 refuses to create or modify, and what it reports."""

import copy
from datetime import UTC, datetime, timedelta
from typing import Any

from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.responses import ActionResult
from moto.ec2.models import ec2_backends
from moto.ec2.models.elastic_block_store import EBSBackend
from moto.ec2.responses import EC2Response
from moto.kms.models import kms_backends

from .patching import refuse_if, replace, wrap

SIZES = {
    "gp2": (1, 16384),
    "gp3": (1, 65536),
    "io1": (4, 16384),
    "io2": (4, 65536),
    "st1": (125, 16384),
    "sc1": (125, 16384),
    "standard": (1, 1024),
}
MODIFICATIONS_PER_DAY = 4
INVALID = "InvalidParameterValue"


def _check_size(kind: str, size: int) -> None:
    least, most = SIZES[kind]
    refuse_if(not least <= size <= most, INVALID, f"Volume of {size} GiB is outside {least}-{most} GiB for {kind}.")


def _set_performance(volume: Any, iops: int | None, throughput: int | None) -> None:
    kind = volume.volume_type
    baseline = min(max(100, 3 * volume.size), 16000)
    volume.iops = {"gp2": baseline, "gp3": iops or 3000, "io1": iops, "io2": iops}.get(kind)
    volume.throughput = (throughput or 125) if kind == "gp3" else None


def _key_arn(ec2: Any, key: str) -> str:
    """EC2 takes a key's id, ARN or alias, and always reports its ARN."""
    kms = kms_backends[ec2.account_id][ec2.region_name]
    for candidate in kms.keys.values():
        if key.rpartition(":")[2] in (candidate.id, *candidate.aliases):
            return str(candidate.arn)
    return key


@wrap(EBSBackend)
def create_volume(self: Any, original: Any, size: int | None, zone_name: str, **options: Any) -> Any:
    if options.get("snapshot_id"):
        source = self.get_snapshot(options["snapshot_id"]).volume
        size = size or source.size
        refuse_if(size < source.size, INVALID, f"Volume of {size} GiB is smaller than its {source.size} GiB snapshot.")
        if source.encrypted:
            options.update(encrypted=True, kms_key_id=options.get("kms_key_id") or source.kms_key_id)
    if size is not None:
        _check_size(options.get("volume_type") or "gp2", size)
    volume = original(size, zone_name, **options)
    volume.kms_key_id = volume.kms_key_id and _key_arn(self, volume.kms_key_id)
    volume.held = False
    _set_performance(volume, volume.iops, volume.throughput)
    return volume


@wrap(EBSBackend)
def create_snapshot(self: Any, original: Any, *args: Any, **kwargs: Any) -> Any:
    snapshot = original(*args, **kwargs)
    snapshot.volume = copy.copy(snapshot.volume)  # or it would grow with the volume
    snapshot.description = snapshot.description or ""
    snapshot.kms_key_id = snapshot.volume.kms_key_id
    return snapshot


@replace(EC2Response)
def modify_volume(self: Any) -> ActionResult:
    volume = self.ec2_backend.get_volume(self._get_param("VolumeId"))
    size, kind, iops, throughput = (self._get_param(name) for name in ("Size", "VolumeType", "Iops", "Throughput"))
    refuse_if(not (size or kind or iops or throughput), INVALID, "Must specify at least one of size, type or iops.")
    size, kind = size or volume.size, kind or volume.volume_type
    refuse_if(size < volume.size, INVALID, "New size cannot be smaller than existing size")
    refuse_if(volume.volume_type == "standard", INVALID, "Volume type EBS Magnetic is not supported.")
    _check_size(kind, size)
    mismatch = "InvalidParameterCombination"
    refuse_if(iops and kind not in ("gp3", "io1", "io2"), mismatch, f"Iops is not supported for {kind} volumes.")
    refuse_if(throughput and kind != "gp3", mismatch, f"Throughput is not supported for {kind} volumes.")
    now = datetime.now(UTC)
    recent = [earlier for earlier in volume.modifications if now - earlier["StartTime"] < timedelta(days=1)]
    refuse_if(
        len(recent) >= MODIFICATIONS_PER_DAY,
        "VolumeModificationRateExceeded",
        "You've reached the maximum modification rate per volume limit.",
    )
    before = _shape(volume, "Original")
    kept_iops = volume.iops if kind != "gp3" else max(volume.iops or 0, 3000)
    volume.size, volume.volume_type = size, kind
    _set_performance(volume, iops or kept_iops, throughput or volume.throughput)
    progress = {"ModificationState": "completed", "Progress": 100, "StartTime": now, "EndTime": now}
    volume.modifications.append({"VolumeId": volume.id, **before, **_shape(volume, "Target"), **progress})
    return ActionResult({"VolumeModification": volume.modifications[-1]})


def pass_day(volume_id: str, region: str) -> None:
    for modification in ec2_backends[DEFAULT_ACCOUNT_ID][region].get_volume(volume_id).modifications:
        modification["StartTime"] -= timedelta(days=1)


def _shape(volume: Any, prefix: str = "") -> dict[str, Any]:
    shape = {"Size": volume.size, "VolumeType": volume.volume_type, "Iops": volume.iops}
    return {prefix + name: value for name, value in {**shape, "Throughput": volume.throughput}.items()}


@replace(EC2Response)
def describe_volumes_modifications(self: Any) -> ActionResult:
    volumes = self.ec2_backend.describe_volumes(self._get_param("VolumeIds"), self._filters_from_querystring())
    latest = [volume.modifications[-1] for volume in volumes if volume.modifications]
    return ActionResult({"VolumesModifications": latest})


@replace(EC2Response)
def describe_volumes(self: Any) -> ActionResult:
    volumes = self.ec2_backend.describe_volumes(self._get_param("VolumeIds"), self._filters_from_querystring())
    return ActionResult({"Volumes": [_describe(volume) for volume in volumes]})


def _describe(volume: Any) -> dict[str, Any]:
    return {
        "VolumeId": volume.id,
        **_shape(volume),
        "SnapshotId": volume.snapshot_id or "",
        "Encrypted": bool(volume.encrypted),
        "KmsKeyId": volume.kms_key_id,
        "AvailabilityZone": volume.zone and volume.zone.name,
        "State": volume.status,
        "CreateTime": volume.create_time,
        "MultiAttachEnabled": bool(volume.multi_attach_enabled),
        "Attachments": [_describe_attachment(volume.attachment)] if volume.attachment else [],
        "Tags": volume.get_tags() or None,
    }


def _describe_attachment(attachment: Any) -> dict[str, Any]:
    return {
        "VolumeId": attachment.volume.id,
        "InstanceId": attachment.instance.id,
        "Device": attachment.device,
        "State": attachment.status,
        "AttachTime": attachment.attach_time,
        "DeleteOnTermination": attachment.instance.block_device_mapping[attachment.device].delete_on_termination,
    }


@wrap(EBSBackend)
def _create_default_encryption_key(self: Any, original: Any) -> Any:
    """moto makes it a customer managed key."""
    arn = original()
    kms_backends[self.account_id][self.region_name].describe_key(arn).key_manager = "AWS"
    return arn
