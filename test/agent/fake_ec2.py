"""The part of EC2 that a hand-over uses. Changes take time, by the fake clock, and an unsafe one fails the test."""

from mock_aws import INSTANCE_ID, Refusal

SECONDS = 3


class FakeEc2:
    def __init__(self, case):
        self.case = case
        self.states = {INSTANCE_ID: "running", "i-old": "running"}
        self.attachments = {"vol-a": ("i-old", "/dev/sda", "attached")}
        self.address = "i-old"
        self.done, self.rehearsed, self.refused, self.ignored = [], [], {}, set()
        self._due = []
        case.client.call_ec2 = self.call
        case.aws.CreateGrant = self.create_grant

    def call(self, action, DryRun=None, **request):
        for entry in [entry for entry in self._due if entry[0] <= self.case.now]:
            self._due.remove(entry)
            entry[1]()
        step = " ".join([action, *(value for value in request.values() if value.startswith(("i-", "vol-")))])
        step = step.replace(INSTANCE_ID, "i-new")
        if code := self.refused.get((step, bool(DryRun))):
            raise self.case.aws_error(code)
        if DryRun:
            self.rehearsed.append(step)
            raise self.case.aws_error("DryRunOperation")
        if not action.startswith("Describe"):
            self.done.append(step)
        body = "" if step in self.ignored else getattr(self, action)(**request)
        return f'<Response xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">{body or ""}</Response>'.encode()

    def create_grant(self, KeyId, GranteePrincipal, Operations, DryRun):
        assert DryRun
        raise Refusal("DryRunOperationException")

    def later(self, change):
        self._due.append((self.case.now + SECONDS, change))

    def DescribeInstances(self, **filters):
        items = [
            f"<instanceId>{name}</instanceId><instanceState><name>{state}</name></instanceState>"
            for name, state in self.states.items()
            if name in filters.values()
        ]
        return _set("reservationSet", [_set("instancesSet", items)])

    def DescribeVolumes(self, **filters):
        def attachment(volume_id):
            fields = "<instanceId>{}</instanceId><device>{}</device><status>{}</status>"
            return [fields.format(*self.attachments[volume_id])] if volume_id in self.attachments else []

        ids = [value for value in filters.values() if value.startswith("vol-")]
        return _set("volumeSet", [f"<volumeId>{i}</volumeId>{_set('attachmentSet', attachment(i))}" for i in ids])

    def DescribeAddresses(self, **_):
        return _set("addressesSet", [f"<instanceId>{self.address}</instanceId>"])

    def StopInstances(self, **request):
        self._change_state(request["InstanceId.1"], "stopping", "stopped")

    def StartInstances(self, **request):
        self._change_state(request["InstanceId.1"], "pending", "running")

    def _change_state(self, name, passing, state):
        self.states[name] = passing
        self.later(lambda: self.states.update({name: state}))

    def DetachVolume(self, VolumeId, InstanceId):
        disks = self.case.disks
        if InstanceId == INSTANCE_ID:
            assert disks.attached[VolumeId].device not in disks.mounted.values(), "detached while mounted"
        else:
            assert self.states[InstanceId] == "stopped", "detached from a running instance"
        self.attachments[VolumeId] = (InstanceId, self.attachments[VolumeId][1], "detaching")
        self.later(lambda: (self.attachments.pop(VolumeId, None), disks.attached.pop(VolumeId, None)))

    def AttachVolume(self, VolumeId, InstanceId, Device):
        assert VolumeId not in self.attachments, "attached twice"
        self.attachments[VolumeId] = (InstanceId, Device, "attaching")

        def finish():
            self.attachments[VolumeId] = (InstanceId, Device, "attached")
            if InstanceId == INSTANCE_ID:
                self.case.disks.attach(VolumeId[4:], "ext4")

        self.later(finish)

    def AssociateAddress(self, AllocationId, InstanceId, AllowReassociation):
        self.address = InstanceId

    def CreateSnapshot(self, VolumeId, Description):
        assert not self.case.disks.mounted, "the new instance may have written"
        return "<snapshotId>snap-1</snapshotId>"


def _set(name, items):
    return f"<{name}>{''.join(f'<item>{item}</item>' for item in items)}</{name}>"
