"""RunInstances: what EC2 refuses, and the settings and disks that moto drops."""

import base64
import ipaddress
from typing import Any

from moto.ec2.models.instance_types import INSTANCE_TYPES
from moto.ec2.models.instances import Instance
from moto.ec2.responses import EC2Response
from moto.ec2.utils import random_private_ip
from moto.iam.models import iam_backends

from .network import ADDRESS_FILTER
from .offerings import check_offered
from .patching import refuse_if, replace, wrap
from .placement import find_group
from .spot import keep_request

MAX_USER_DATA_BYTES = 16384
INVALID = "InvalidParameterValue"


@wrap(EC2Response)
def run_instances(self: Any, original: Any) -> Any:
    ec2, get = self.ec2_backend, self._get_param
    # A retry with the same token launches nothing new.
    launches = vars(ec2).setdefault("launches", {})
    if get("ClientToken") in launches:
        return launches[get("ClientToken")]
    image = ec2.amis.get(get("ImageId"))
    primary: dict[str, Any] = next((nic for nic in get("NetworkInterfaces", []) if nic.get("DeviceIndex") == 0), {})
    check_user_data(get("UserData"))
    check_architecture(get("InstanceType"), image and image.architecture)
    subnet = _subnet(ec2, primary, get)
    zone = subnet.availability_zone if subnet else get("Placement.AvailabilityZone") or f"{self.region}a"
    check_offered(ec2, zone, get("InstanceType", "m1.small"))
    _check_address(ec2, subnet, get("PrivateIpAddress") or primary.get("PrivateIpAddress"))
    _check_groups(ec2, subnet, get("SecurityGroupIds") or primary.get("Groups", []))
    key = get("KeyName")
    refuse_if(key and key not in ec2.key_pairs, "InvalidKeyPair.NotFound", f"The key pair '{key}' does not exist")
    if get("Placement.GroupName"):
        find_group(self.region, get("Placement.GroupName"))
    _check_profile(self, get("IamInstanceProfile.Name"))
    disks = _disks(image, get("BlockDeviceMappings", []))

    result = original()
    for instance in result.result.instances:
        _create_disks(instance, disks, self._parse_tag_specification().get("volume", {}))
        _keep_settings(instance, get)
        _keep_network_settings(instance, primary, get)
        keep_request(instance, self)
    if get("ClientToken"):
        launches[get("ClientToken")] = result
    return result


@replace(EC2Response)
def _parse_block_device_mapping(self: Any) -> list[Any]:
    return []  # see _create_disks


@replace(Instance)
def setup_defaults(self: Any) -> None:
    """See _create_disks."""


def check_user_data(encoded: Any) -> None:
    size = len(base64.b64decode(encoded or ""))
    refuse_if(size > MAX_USER_DATA_BYTES, INVALID, f"User data is limited to {MAX_USER_DATA_BYTES} bytes")


def check_architecture(instance_type: str, architecture: str | None) -> None:
    if architecture and instance_type in INSTANCE_TYPES:
        refuse_if(
            architecture not in INSTANCE_TYPES[instance_type]["ProcessorInfo"]["SupportedArchitectures"],
            INVALID,
            f"The architecture of the instance type does not match the architecture '{architecture}' of the AMI.",
        )


def _subnet(ec2: Any, primary: dict[str, Any], get: Any) -> Any:
    if "NetworkInterfaceId" in primary:
        return ec2.get_network_interface(primary["NetworkInterfaceId"]).subnet
    subnet_id = get("SubnetId") or primary.get("SubnetId")
    return subnet_id and ec2.get_subnet(subnet_id)


def _check_address(ec2: Any, subnet: Any, address: str | None) -> None:
    if subnet and address:
        parsed, block = ipaddress.ip_address(address), subnet.cidr
        refuse_if(parsed not in block, INVALID, f"Address {address} does not fall within the subnet's address range")
        reserved = parsed < block[4] or parsed == block[-1]
        refuse_if(reserved, INVALID, f"Address {address} is in subnet's reserved address range")
        holders = ec2.get_all_network_interfaces(filters={"subnet-id": [subnet.id], ADDRESS_FILTER: [address]})
        refuse_if(holders or address in subnet._subnet_ips, "InvalidIPAddress.InUse", f"Address {address} is in use.")


def _check_groups(ec2: Any, subnet: Any, group_ids: list[str]) -> None:
    for group_id in group_ids:
        group = ec2.get_security_group_from_id(group_id)
        refuse_if(not group, "InvalidGroup.NotFound", f"The security group '{group_id}' does not exist")
        if subnet:
            message = f"Security group {group_id} and subnet {subnet.id} belong to different networks."
            refuse_if(group.vpc_id != subnet.vpc_id, "InvalidParameter", message)


def _check_profile(response: Any, name: str | None) -> None:
    profiles = iam_backends[response.current_account][response.partition].instance_profiles
    refuse_if(name and name not in profiles, INVALID, f"Value ({name}) is invalid. Invalid IAM Instance Profile name")


def _disks(image: Any, mappings: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The image's root disk with the request's changes laid over it, then the other inline disks."""
    root = image.root_device_name if image else "/dev/sda1"
    least = image.ebs_snapshot.volume.size if image else 8
    disks = {root: {"VolumeSize": least, "VolumeType": "gp3", "SnapshotId": image and image.ebs_snapshot.id}}
    for mapping in mappings:
        if "Ebs" in mapping:
            disk = disks[mapping["DeviceName"]] = {**disks.get(mapping["DeviceName"], {}), **mapping["Ebs"]}
            sized = disk.get("VolumeSize") or disk.get("SnapshotId")
            refuse_if(not sized, "MissingParameter", "The request must contain the parameter size or snapshotId")
    message = f"The root volume is smaller than its snapshot, expect size >= {least}GB"
    refuse_if(disks[root]["VolumeSize"] < least, "InvalidBlockDeviceMapping", message)
    return disks


def _create_disks(instance: Any, disks: dict[str, dict[str, Any]], tags: dict[str, str]) -> None:
    for device, disk in disks.items():
        volume = instance.ec2_backend.create_volume(
            disk.get("VolumeSize"),
            instance.placement.zone,
            snapshot_id=disk.get("SnapshotId"),
            encrypted=disk.get("Encrypted", False),
            kms_key_id=disk.get("KmsKeyId"),
            volume_type=disk.get("VolumeType"),
            iops=disk.get("Iops"),
            throughput=disk.get("Throughput"),
        )
        volume.add_tags(tags)
        instance.ec2_backend.attach_volume(volume.id, instance.id, device, disk.get("DeleteOnTermination", True))


def _keep_settings(instance: Any, get: Any) -> None:
    instance.disable_api_termination = get("DisableApiTermination", False)
    instance.cpu_credits = get("CreditSpecification.CpuCredits")
    instance.cpu_options = get("CpuOptions")
    instance.enclave_options = {"Enabled": get("EnclaveOptions.Enabled", False)}
    instance.hibernation_options = {"Configured": get("HibernationOptions.Configured", False)}
    instance.maintenance_options = {"AutoRecovery": get("MaintenanceOptions.AutoRecovery", "default")}
    instance.placement.tenancy = get("Placement.Tenancy", "default")
    instance.placement.group_name = get("Placement.GroupName", "")
    instance.placement.partition_number = get("Placement.PartitionNumber")


def _keep_network_settings(instance: Any, primary: dict[str, Any], get: Any) -> None:
    nic = instance.nics[0]
    instance.security_groups = list(nic._group_set)
    if "NetworkInterfaceId" in primary:
        return
    nic.delete_on_termination = primary.get("DeleteOnTermination", True)
    given = [entry["Ipv6Address"] for entry in primary.get("Ipv6Addresses") or get("Ipv6Addresses", [])]
    by_default = 1 if nic.subnet.assign_ipv6_address_on_creation else 0
    count = primary.get("Ipv6AddressCount", get("Ipv6AddressCount", by_default))
    blocks = [block["ipv6CidrBlock"] for block in nic.subnet.ipv6_cidr_block_associations.values()]
    refuse_if((given or count) and not blocks, INVALID, "The subnet has no IPv6 CIDR block.")
    nic.ipv6_addresses = given or [random_private_ip(blocks[0], ipv6=True) for _ in range(count)]
