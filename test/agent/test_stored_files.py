"""
What the first release keeps on a host. Every later one must read these files, and write them so that the first can:
the service may turn to `fallback.pyz` at any time. Add samples for a new format, and never edit these.
"""

import os
import zlib

from ec2_host import paths, saved_settings, system
from ec2_host.applier import Applier
from ec2_host.hand_over_journal import HandOverJournal
from ec2_host.mounts import Mounts
from ec2_host.protocol import PublishedSettings
from ec2_host.reporter import Reporter
from ec2_host.shipping import Shipper
from fakes import FakeDisks, HostCase, append, decode_report

SETTINGS = {
    "attempt": 1,
    "patienceSeconds": 300,
    "rootSizeGiB": 8,
    "volumes": [],
    "secret": {"arn": "arn", "versionId": "v1"},
    "logs": {"group": "/group", "journal": False, "files": {}},
}
OUTPUT = b"ec2-host: part a started\nboom\n"
FAILURE = {"part": "a", "what": "exited with code 3", "lines": ["boom"]}


def first_release_files(root):
    log, cursor = paths.OUTPUT_LOG, [len(OUTPUT), zlib.crc32(OUTPUT)]
    volume = {"key": "a", "volumeId": "vol-a", "deviceName": "/dev/sdf", "mountedAt": f"{root}/a", "fileSystem": "ext4"}
    busy = f"{root}/a is busy, in use by postgres (pid 7). Stop what uses it."
    return {
        "orders.json": {"channel": "document", "hash": "h1", "settings": SETTINGS},
        "verdict.json": {"verdict": {"failures": [FAILURE], "outputs": {}}},
        "volumes.json": {"known": {"vol-a": volume}, "claimed": [f"{root}/a"]},
        "refusal.json": {"settings": "h1", "reason": f"The volume a (vol-a) stays mounted and attached: {busy}"},
        "root.json": {"sizeGiB": 8},
        "console.json": {"lines": ["ec2-host: part a started", "boom"], "count": 2, "cursor": cursor},
        "bookmarks.json": {"files": [[[log, log, "cloud-init"], os.stat(log).st_ino, cursor]], "journal": ""},
    }


def like(value, sample):
    """Leaves out the keys that the sample lacks, as the first release ignores them."""
    if isinstance(value, dict) and isinstance(sample, dict):
        return {key: like(value[key], sample[key]) for key in sample if key in value}
    if isinstance(value, list) and isinstance(sample, list) and len(value) == len(sample):
        return list(map(like, value, sample))
    return value


class StoredFiles(HostCase):
    def setUp(self):
        super().setUp()
        self.disks = FakeDisks(self)
        self.disks.attach("a", "ext4")
        self.aws.secrets["v1"] = {"db": "hunter2"}
        self.aws.parameters["document"] = "no report yet"
        self.files = first_release_files(self.root)
        self.masks = {"values": ["hunter2"], "written": SETTINGS["secret"]}

    def ship_and_report(self, progress):
        shipper = Shipper(self.instance, self.client, self.masker)
        shipper.settings = SETTINGS["logs"]
        shipper.finish()
        reporter = Reporter(self.instance, self.client, self.masker, HandOverJournal(self.instance))
        reporter.progress = progress
        reporter.step()
        return decode_report(self.aws.parameters["document"])

    def test_reads_what_the_first_release_wrote(self):
        append(paths.OUTPUT_LOG, OUTPUT)
        spooled = {"stream": f"{self.instance.id}/journal", "events": [[1, "unsent"]]}
        for name, value in {**self.files, "spool/0": spooled}.items():
            system.save(self.instance.path(name), value)
        system.save(paths.MASKS, self.masks)

        mounts = Mounts(self.instance)
        self.assertEqual((mounts.restore(), self.disks.mounted), (True, {f"{self.root}/a": "/dev/a"}))
        published = saved_settings.load(self.instance)
        self.assertEqual(published, PublishedSettings(document_name="document", hash="h1", settings=SETTINGS))
        report = self.ship_and_report(
            Applier(self.instance, self.client, self.masker, mounts, HandOverJournal(self.instance)).apply(published)
        )
        self.assertEqual(report["boot"], {"failures": [FAILURE], "outputs": {}})
        self.assertEqual(report["problems"], [{"code": "volume-busy", "message": self.files["refusal.json"]["reason"]}])
        self.assertEqual((report["lineCount"], len(self.aws.lines("cloud-init"))), (3, 1))
        self.assertEqual((self.aws.lines("journal"), self.aws.count("GetSecretValue")), (["unsent"], 0))

    def test_writes_what_the_first_release_reads(self):
        applier = Applier(
            self.instance, self.client, self.masker, Mounts(self.instance), HandOverJournal(self.instance)
        )
        volume = {"key": "a", "volumeId": "vol-a", "deviceName": "/dev/sdf", "sizeGiB": 10}
        volume.update(mountPath=f"{self.root}/a", fileSystem=None, mayFormat=False)
        applier.apply(PublishedSettings("document", "h0", {**SETTINGS, "volumes": [volume]}))
        self.disks.busy.add(f"{self.root}/a")
        saved_settings.save(self.instance, published := PublishedSettings("document", "h1", SETTINGS))
        progress = applier.apply(published)
        os.truncate(paths.OUTPUT_LOG, 0)
        append(paths.OUTPUT_LOG, OUTPUT)
        append(self.instance.path("scripts.log"), "boot-1 started a\nboot-1 ended a 3\nboot-1 finished\n")
        append(paths.CLOUD_RESULT, "{}")
        self.aws.failing["PutLogEvents"] = "Unreachable"
        self.ship_and_report(progress)
        self.instance.note_start()

        for name, sample in self.files.items():
            self.assertEqual(like(system.load(self.instance.path(name)), sample), sample, name)
        self.assertEqual(like(system.load(paths.MASKS), self.masks), self.masks)
        self.assertLessEqual(
            {"time", "output_offset", "log_offset"}, set(system.load(self.instance.path("start.json")))
        )
        spooled = system.load(self.instance.path("spool/0"))
        self.assertEqual(spooled["stream"], f"{self.instance.id}/cloud-init")
        self.assertEqual([text for _, text in spooled["events"]], OUTPUT.decode().splitlines())
