"""Instances after their launch: changes of state, of settings and of address."""

from typing import Any

from moto.core.responses import ActionResult, EmptyResult
from moto.ec2.models.elastic_ip_addresses import ElasticAddressBackend
from moto.ec2.models.elastic_network_interfaces import NetworkInterfaceBackend
from moto.ec2.models.iam_instance_profile import IamInstanceProfileAssociationBackend
from moto.ec2.models.instances import Instance, InstanceBackend
from moto.ec2.responses import EC2Response

from . import delays
from .attachments import finish_detaching
from .launch import check_architecture, check_user_data
from .offerings import check_offered
from .patching import refuse_if, replace, wrap
from .spot import after_termination

WRONG_STATE = "IncorrectInstanceState"
GONE = ("shutting-down", "terminated")


def _elastic_ips(nic: Any) -> list[Any]:
    return [address for address in nic.ec2_backend.addresses if address.eni is nic]


def _keeping_elastic_ips(instance: Any, change_state: Any) -> Any:
    """An automatic public address goes with a stop, but an Elastic IP stays."""
    previous = change_state()
    for nic in instance.nics.values():
        for address in _elastic_ips(nic):
            nic.public_ip = address.public_ip
    return previous


@wrap(Instance)
def start(self: Any, original: Any) -> Any:
    if self.state in ("pending", "running"):
        return self.instance_state
    refuse_if(self.state != "stopped", WRONG_STATE, f"The instance '{self.id}' cannot be started.")
    return delays.through_state(self, "start", ("pending", 0), lambda: _keeping_elastic_ips(self, original))


@wrap(Instance)
def stop(self: Any, original: Any) -> Any:
    refuse_if(self.state in GONE, WRONG_STATE, f"The instance '{self.id}' cannot be stopped.")
    one_time = getattr(self, "spot_request", {}).get("Type") == "one-time"
    refuse_if(one_time, "UnsupportedOperation", f"You can't stop the one-time Spot Instance '{self.id}'.")
    if self.state == "stopped":
        return self.instance_state
    return delays.through_state(self, "stop", ("stopping", 64), lambda: _stop(self, original))


def _stop(self: Any, original: Any) -> Any:
    for device in list(self.block_device_mapping.values()):
        finish_detaching(self.ec2_backend.get_volume(device.volume_id))
    return _keeping_elastic_ips(self, original)


@wrap(Instance)
def terminate(self: Any, original: Any) -> Any:
    if self.state == "terminated":
        return self.instance_state
    return delays.through_state(self, "stop", ("shutting-down", 32), lambda: _terminate(self, original))


def _terminate(self: Any, original: Any) -> Any:
    for nic in self.nics.values():
        for address in _elastic_ips(nic):
            self.ec2_backend.disassociate_address(address=address.public_ip)
        nic.public_ip = None
        if nic.delete_on_termination:
            nic.subnet.del_subnet_ip(nic.private_ip_address)
    self._private_ips.clear()
    previous = original()
    after_termination(self)
    return previous


@wrap(EC2Response)
def associate_address(self: Any, original: Any) -> Any:
    """Unless told not to, EC2 takes the address from its holder. It also frees the one that the target had."""
    ec2, get = self.ec2_backend, self._get_param
    [address] = (
        ec2.address_by_ip([get("PublicIp")]) if get("PublicIp") else ec2.address_by_allocation([get("AllocationId")])
    )
    nic = _instance(self).nics[0] if get("InstanceId") else ec2.get_network_interface(get("NetworkInterfaceId"))
    is_gone = nic.instance and nic.instance.state == "terminated"
    refuse_if(is_gone, "InvalidInstanceID", "The instance is not in a valid state for this operation.")
    if address.eni is not nic:
        taken = address.eni and get("AllowReassociation") is False
        refuse_if(taken, "Resource.AlreadyAssociated", f"resource {address.allocation_id} is already associated")
        for displaced in (address, *_elastic_ips(nic)):
            if displaced.eni:
                ec2.disassociate_address(address=displaced.public_ip)
    return original()


@wrap(ElasticAddressBackend)
def disassociate_address(self: Any, original: Any, address: Any = None, association_id: Any = None) -> Any:
    [elastic_ip] = self.address_by_ip([address]) if address else self.address_by_association([association_id])
    nic = elastic_ip.eni
    result = original(address=address, association_id=association_id)
    if nic and nic.instance and nic.instance.is_running():
        nic.start()  # gives it an automatic address again, if it had one
    return result


@wrap(InstanceBackend)
def modify_instance_attribute(self: Any, original: Any, instance_id: str, key: str, value: Any) -> Any:
    instance = self.get_instance(instance_id)
    if key in ("instance_type", "user_data", "ebs_optimized"):
        refuse_if(instance.state != "stopped", WRONG_STATE, f"The instance '{instance_id}' is not stopped.")
    if key == "instance_type":
        refuse_if(instance.lifecycle == "spot", "UnsupportedOperation", "A Spot Instance's type cannot be changed.")
        check_offered(self, instance.placement.zone, value)
        check_architecture(value, instance.architecture if instance.image_id in self.amis else None)
    elif key == "user_data":
        check_user_data(value)
    elif key == "source_dest_check":
        instance.nics[0].source_dest_check = value
    elif key.startswith("disable_api_"):
        value = value in (True, "true")
    return original(instance_id, key, value)


@wrap(InstanceBackend)
def modify_instance_security_groups(self: Any, original: Any, *args: Any) -> Any:
    instance = original(*args)
    instance.nics[0]._group_set = list(instance.security_groups)
    return instance


@wrap(NetworkInterfaceBackend)
def modify_network_interface_attribute(self: Any, original: Any, eni_id: str, group_ids: list[str], *more: Any) -> Any:
    nic = self.get_network_interface(eni_id)
    original(eni_id, group_ids, *more)
    if group_ids and nic.instance and nic.device_index == 0:
        self.modify_instance_security_groups(nic.instance.id, group_ids)


@wrap(IamInstanceProfileAssociationBackend)
def replace_iam_instance_profile_association(self: Any, original: Any, *args: Any, **kwargs: Any) -> Any:
    association = original(*args, **kwargs)
    association.instance.iam_instance_profile["Arn"] = association.iam_instance_profile.arn
    return association


def _instance(response: Any) -> Any:
    return response.ec2_backend.get_instance(response._get_param("InstanceId"))


def _instances(response: Any) -> Any:
    return response.ec2_backend.get_multi_instances_by_id(response._get_param("InstanceIds", []))


@wrap(EC2Response)
def modify_instance_metadata_options(self: Any, original: Any) -> Any:
    """moto forgets the options that a call leaves out."""
    before = vars(_instance(self).metadata_options)
    self.params.setdefault("HttpPutResponseHopLimit", before["http_put_response_hop_limit"])
    result = original()
    after = vars(_instance(self).metadata_options)
    after.update({name: before[name] for name, value in after.items() if value is None})
    return result


@replace(EC2Response)
def modify_instance_maintenance_options(self: Any) -> ActionResult:
    _instance(self).maintenance_options = {"AutoRecovery": self._get_param("AutoRecovery")}
    return EmptyResult()


def _set_monitoring(response: Any, state: str) -> ActionResult:
    for instance in _instances(response):
        instance.monitoring_state = state
    return ActionResult({"InstanceMonitorings": _instances(response)})


@replace(EC2Response)
def monitor_instances(self: Any) -> ActionResult:
    return _set_monitoring(self, "enabled")


@replace(EC2Response)
def unmonitor_instances(self: Any) -> ActionResult:
    return _set_monitoring(self, "disabled")


@replace(EC2Response)
def describe_instance_credit_specifications(self: Any) -> ActionResult:
    def credits(instance: Any) -> str:
        return instance.cpu_credits or ("unlimited" if instance.instance_type.startswith(("t3", "t4")) else "standard")

    specifications = [{"InstanceId": instance.id, "CpuCredits": credits(instance)} for instance in _instances(self)]
    return ActionResult({"InstanceCreditSpecifications": specifications})


@replace(EC2Response)
def modify_instance_credit_specification(self: Any) -> ActionResult:
    specifications = self._get_param("InstanceCreditSpecifications")
    for specification in specifications:
        self.ec2_backend.get_instance(specification["InstanceId"]).cpu_credits = specification["CpuCredits"]
    return ActionResult({"SuccessfulInstanceCreditSpecifications": specifications})
