"""A few public images, and the SSM parameters under which their makers publish them."""

import itertools
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from moto.core import DEFAULT_ACCOUNT_ID
from moto.ec2.models import ec2_backends
from moto.ec2.models.amis import Ami, AmiBackend
from moto.ssm.models import Parameter, ParameterDict, ssm_backends

from .patching import replace, wrap


@dataclass(frozen=True)
class Family:
    name: str
    owner: str
    architecture: str
    root_device: str
    size: int = 8
    platform: str | None = None


def _families() -> dict[str, Family]:
    amazon, canonical, debian = "137112412989", "099720109477", "136693071363"
    windows = "Windows_Server-2022-English-Full-Base"
    found = {f"ami-windows-latest/{windows}": Family(windows, "801119661308", "x86_64", "/dev/sda1", 30, "windows")}
    for cpu, deb in (("x86_64", "amd64"), ("arm64", "arm64")):
        parameter = f"ami-amazon-linux-latest/al2023-ami-kernel-default-{cpu}"
        found[parameter] = Family(f"al2023-ami-2023-kernel-6.1-{cpu}", amazon, cpu, "/dev/xvda")
        for release, codename, disk in (("22.04", "jammy", "gp2"), ("24.04", "noble", "gp3")):
            parameter = f"canonical/ubuntu/server/{release}/stable/current/{deb}/hvm/ebs-{disk}/ami-id"
            name = f"ubuntu/images/hvm-ssd/ubuntu-{codename}-{release}-{deb}-server"
            found[parameter] = Family(name, canonical, cpu, "/dev/sda1")
        for release in ("12", "13"):
            parameter = f"debian/release/{release}/latest/{deb}"
            found[parameter] = Family(f"debian-{release}-{deb}", debian, cpu, "/dev/xvda")
    return {f"/aws/service/{parameter}": family for parameter, family in found.items()}


FAMILIES = _families()
_serials = itertools.count(1)


def _register(ec2: Any, parameter: str) -> str:
    family, serial = FAMILIES[parameter], next(_serials)
    published = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=serial)
    image = Ami(
        ec2,
        f"ami-{serial:017x}",
        name=f"{family.name}-{published:%Y%m%d}",
        owner_id=family.owner,
        owner_alias="amazon",
        public=True,
        virtualization_type="hvm",
        architecture=family.architecture,
        platform=family.platform,
        creation_date=f"{published:%Y-%m-%dT%H:%M:%S.000Z}",
        root_device_type="ebs",
        root_device_name=family.root_device,
    )
    image.ebs_snapshot.volume.size = family.size
    ec2.amis[image.id] = image
    ec2.latest_images[parameter] = image.id
    return str(image.id)


def publish(parameter: str, region: str) -> str:
    """Publishes a newer image under a public parameter, and returns its id."""
    image_id = _register(ec2_backends[DEFAULT_ACCOUNT_ID][region], parameter)
    ssm_backends[DEFAULT_ACCOUNT_ID][region]._parameters.pop(parameter, None)
    return image_id


@replace(Ami)
def block_device_mappings(self: Any) -> list[dict[str, Any]]:
    disk = {"SnapshotId": self.ebs_snapshot.id, "VolumeSize": self.ebs_snapshot.volume.size, "VolumeType": "gp3"}
    return [{"DeviceName": self.root_device_name, "Ebs": {**disk, "DeleteOnTermination": True, "Encrypted": False}}]


@replace(AmiBackend)
def _load_amis(self: Any) -> None:
    self.latest_images = {}
    for parameter in FAMILIES:
        _register(self, parameter)


@wrap(ParameterDict)
def _check_loading_status(self: Any, original: Any, key: str) -> None:
    self.latest_amis_loaded = True  # moto's own list names images that are not here
    if key in FAMILIES and key not in self.keys():
        parameter = Parameter(
            account_id=self.account_id,
            name=key,
            value=ec2_backends[self.account_id][self.region_name].latest_images[key],
            parameter_type="String",
            description=None,
            allowed_pattern=None,
            keyid=None,
            last_modified_date=datetime.now(UTC),
            version=1,
            data_type="text",
        )
        self[key] = [parameter]
    original(key)
