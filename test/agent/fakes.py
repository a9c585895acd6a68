"""A host in a temporary folder, with a clock, commands and disks that a test controls."""

import base64
import hashlib
import json
import os
import random
import tempfile
import time
import unittest
import zlib
from contextlib import suppress
from functools import cache
from unittest import mock

from ec2_host import disks, outbox, paths, service, system
from ec2_host.aws import AwsError, Role
from ec2_host.instance import Instance
from ec2_host.masking import Masker
from ec2_host.mounts import Mounts
from ec2_host.protocol import PublishedSettings
from mock_aws import INSTANCE_ID, Account, MockAws, Refusal

GIB = 1024**3
server = cache(MockAws)


class DirectClient:
    """Skips HTTP, which test_aws covers."""

    def __init__(self, account):
        self.account = account
        self.metadata = mock.Mock(
            role=lambda: Role(account.role, "", "", ""), constant={"instance-id": INSTANCE_ID}.get
        )

    def call(self, service, action, **request):
        try:
            return self.account.handle(service, action, request)
        except Refusal as refusal:
            raise AwsError(refusal.args[0], "".join(refusal.args[1:])) from None

    def call_ec2(self, action, **request):
        self.call("ec2", action, **request)


class HostCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = os.path.realpath(folder.name)
        places = {name: self.root + path for name, path in vars(paths).items() if name.isupper()}
        self.patch(mock.patch.multiple(paths, **places))
        self.aws = server().account = Account()
        server().hangs_up = False
        urls = dict.fromkeys(("AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"), server().url)
        self.patch(mock.patch.dict(os.environ, urls))
        self.client = DirectClient(self.aws)

        self.now = 1000.0
        self.patch(mock.patch.multiple(time, monotonic=lambda: self.now, sleep=self.wait))
        self.commands, self.stopping = [], False
        self.real_run = system.run
        self.patch(mock.patch.object(system, "run", self.fake_run))

        self.instance = Instance(INSTANCE_ID)
        self.masker = masker_of()
        append(paths.OUTPUT_LOG, "")
        append(paths.BOOT_ID, "boot-1\n")

    def patch(self, patcher):
        self.addCleanup(patcher.stop)
        return patcher.start()

    def wait(self, seconds):
        self.now += seconds

    def fake_run(self, *command, **_):
        self.commands.append(command)
        return "stopping\n" if self.stopping else ""

    def said(self):
        return system.read_text(paths.OUTPUT_LOG)


class AgentCase(HostCase):
    """Takes turns at the steps of the agent's three jobs, by the fake clock and with no thread or process."""

    def setUp(self):
        super().setUp()
        random.seed(1)
        self.patch(mock.patch.object(service, "Client", lambda _: self.client))
        self.patch(mock.patch.object(outbox, "KEEP_FREE_SHARE", 0))
        self.patch(mock.patch.object(os, "fsync"))
        self.disks = FakeDisks(self)
        self.name = f"ec2-host-{hashlib.sha256(self.aws.role.encode()).hexdigest()[:16]}-{INSTANCE_ID}"
        self.aws.parameters[self.name] = "no report yet"
        system.write(paths.AGENT, b"code")
        append(paths.OUTPUT_LOG, "booting\n")
        self.restart()

    def restart(self):
        agent = service.Agent(self.instance, None, Mounts(self.instance), paths.AGENT)
        self.due = dict.fromkeys((agent.step, agent.reporter.step, agent.shipper.step), self.now)
        self.may_crash = agent.shipper.step

    def publish(self, **changes):
        lines = [encode_agent(b"code"), "#" + json.dumps(published(**changes).settings)]
        content = json.dumps({"mainSteps": [{"inputs": {"runCommand": lines}}]})
        self.aws.documents.setdefault(self.name, []).append(content)

    def end_boot(self):
        append(self.instance.path("scripts.log"), "boot-1 finished\n")
        append(paths.CLOUD_RESULT, "{}")

    def after(self, seconds):
        """Gives the report. A mock that calls this blocks its caller's job while the others go on."""
        until = self.now + seconds
        while min(self.due.values()) < until:
            step = min(self.due, key=self.due.get)
            self.now, self.due[step], pause = max(self.now, self.due[step]), float("inf"), 2
            with suppress(Exception if step == self.may_crash else ()):
                pause = step()
            self.due[step] = self.now + pause
        self.now = max(self.now, until)
        value = self.aws.parameters.get(self.name, "no report yet")
        return None if value == "no report yet" else decode_report(value)


class Disk:
    def __init__(self, name, holds, gib):
        self.device, self.holds, self.gib = f"/dev/{name}", holds, gib
        self.file_system_gib = gib
        self.in_use = False


class FakeDisks:
    """Takes the place of the `disks` module's calls to the kernel."""

    def __init__(self, case):
        self.attached, self.mounted = {}, {}
        self.busy, self.locked, self.formatted = set(), set(), []
        fakes = {
            "find": lambda volume_id, _: volume_id in self.attached and self.attached[volume_id].device,
            "size": lambda device: self.at(device).gib * GIB,
            "contents": lambda device: self.at(device).holds,
            "is_mount_point": lambda path: path in self.mounted,
            "is_mounted": lambda device, path: self.mounted.get(path) == device,
            "is_in_use": lambda device: self.at(device).in_use or device in self.mounted.values(),
            "users_of": lambda path: ["postgres (pid 7)"] if path in self.busy else [],
            "set_locked": lambda path, locked: (self.locked.add if locked else self.locked.discard)(path),
            "rescan": lambda device: None,
            **{name: getattr(self, name) for name in ("make_file_system", "mount", "unmount", "grow")},
        }
        case.patch(mock.patch.multiple(disks, **fakes))
        case.aws.on_detach = self.attached.pop

    def attach(self, key, holds=None, gib=10):
        disk = self.attached[f"vol-{key}"] = Disk(key, holds, gib)
        return disk

    def at(self, device):
        return next(disk for disk in self.attached.values() if disk.device == device)

    def make_file_system(self, device, file_system, like):
        self.formatted.append(device)
        self.at(device).holds = file_system

    def mount(self, device, file_system, path):
        assert self.at(device).holds == file_system and not any(f"{p}/".startswith(f"{path}/") for p in self.mounted)
        self.mounted[path] = device

    def unmount(self, path):
        if path in self.busy or any(other.startswith(f"{path}/") for other in self.mounted):
            raise system.CommandError("target is busy")
        del self.mounted[path]

    def grow(self, device, file_system, path):
        self.at(device).file_system_gib = self.at(device).gib


def masker_of(*secrets):
    masker = Masker()
    masker.learn(secrets)
    return masker


def append(path, data):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as file:
        file.write(data.encode() if isinstance(data, str) else data)


def published(**changes):
    logs = {"group": "/group", "journal": False, "files": {}}
    settings = {"attempt": 0, "patienceSeconds": 300, "rootSizeGiB": 8, "volumes": [], "secret": None, "logs": logs}
    settings.update(changes)
    return PublishedSettings("document", f"{zlib.crc32(json.dumps(settings).encode()):016x}", settings)


def encode_agent(archive):
    return "#" + base64.b64encode(zlib.compress(archive)).decode()


def decode_report(value):
    return json.loads(zlib.decompress(base64.b64decode(value)))
