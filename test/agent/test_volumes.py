import os
import random
import struct
from unittest import mock

from ec2_host import disks, paths, root_disk
from ec2_host.applier import Applier
from ec2_host.hand_over_journal import HandOverJournal
from ec2_host.mounts import Mounts, forget_other_instances
from ec2_host.system import CommandError
from fakes import FakeDisks, HostCase, append, published
from mock_aws import Refusal


class VolumeCase(HostCase):
    def setUp(self):
        super().setUp()
        self.disks = FakeDisks(self)
        self.restart()

    def restart(self):
        self.mounts = Mounts(self.instance)
        self.applier = Applier(self.instance, self.client, self.masker, self.mounts, HandOverJournal(self.instance))

    def volume(self, key, path, **changes):
        volume = {"key": key, "volumeId": f"vol-{key}", "deviceName": f"/dev/sd{key}", "sizeGiB": 10}
        return {**volume, "mountPath": path and self.root + path, "fileSystem": None, "mayFormat": True, **changes}

    def apply(self, *volumes, passes=2, **changes):
        for _ in range(passes):
            progress = self.applier.apply(published(volumes=list(volumes), **changes))
            self.wait(1)
        return progress

    def applied(self, *volumes, **changes):
        progress = self.apply(*volumes, **changes)
        self.assertEqual(progress.waiting_for + progress.problems, [])

    def assert_problem(self, progress, code, *details):
        """The details are what the user needs in order to act, such as an id or a command."""
        self.assertEqual([problem["code"] for problem in progress.problems], [code])
        for detail in details:
            self.assertIn(detail, progress.problems[0]["message"])

    def mounted(self):
        return {path.removeprefix(self.root): device[5:] for path, device in self.disks.mounted.items()}


class Mounting(VolumeCase):
    def test_formats_a_blank_disk_once(self):
        disk = self.disks.attach("a")
        self.applied(self.volume("a", "/data", fileSystem="xfs"))
        self.disks.mounted.clear()
        self.restart()
        self.applied(self.volume("a", "/data"))
        self.assertEqual((self.disks.formatted, disk.holds, self.mounted()), (["/dev/a"], "xfs", {"/data": "a"}))

    def test_never_formats_a_disk_that_holds_anything(self):
        for holds in ("a gpt partition table", "LVM2_member", "crypto_LUKS", "swap", "data of an unknown kind"):
            self.disks.attach("a", holds)
            self.assert_problem(self.apply(self.volume("a", "/data")), "volume-unknown-contents", holds)
        self.assertEqual((self.disks.formatted, self.mounted()), ([], {}))

    def test_never_formats_a_restored_or_borrowed_volume(self):
        self.disks.attach("a")
        self.assert_problem(self.apply(self.volume("a", "/data", mayFormat=False)), "wrong-file-system")
        self.assertEqual(self.disks.formatted, [])

    def test_refuses_another_file_system_than_the_one_named(self):
        self.disks.attach("a", "ext4")
        self.assert_problem(self.apply(self.volume("a", "/data", fileSystem="xfs")), "wrong-file-system", "ext4")

    def test_a_failed_mount_gives_the_commands_error(self):
        self.disks.attach("a", "ext4")
        self.patch(mock.patch.object(disks, "mount", side_effect=CommandError("bad superblock")))
        self.assert_problem(self.apply(self.volume("a", "/data")), "mount-failed", "bad superblock")

    def test_a_child_that_arrives_first_waits_for_its_parent(self):
        volumes = self.volume("a", "/data/wal"), self.volume("b", "/data"), self.volume("c", "/data-2")
        self.disks.attach("a")
        self.disks.attach("c")
        self.assertEqual(self.apply(*volumes).waiting_for, ["volume b (vol-b)"])
        self.assertEqual(self.mounted(), {"/data-2": "c"})
        self.assertFalse(os.path.exists(paths.READY))
        self.disks.attach("b")
        self.applied(*volumes)
        self.assertEqual(list(self.mounted()), ["/data-2", "/data", "/data/wal"])
        self.assertTrue(os.path.exists(paths.READY))

    def test_a_volume_that_never_arrives_blocks_the_boot_until_it_is_removed(self):
        self.assertEqual(self.apply(self.volume("a", "/data"), passes=300).problems, [])
        self.assert_problem(self.apply(self.volume("a", "/data")), "volume-never-arrived", "vol-a", "--refresh")
        self.assertEqual((os.path.exists(paths.BLOCKED), self.disks.locked), (True, {f"{self.root}/data"}))
        append(paths.HELD, "")
        self.applied()
        self.assertEqual((self.commands[0][0], self.disks.locked), ("systemd-run", set()))

    def test_missing_secrets_block_the_boot(self):
        self.aws.failing["*"] = "Unreachable"
        self.assertEqual(self.apply(secret={"arn": "a", "versionId": "v"}).waiting_for, ["its secrets"])
        self.assertFalse(os.path.exists(paths.READY))

    def test_will_not_hide_the_files_of_a_running_host(self):
        append(self.instance.path("scripts.log"), "")
        append(f"{self.root}/data/base/table", "rows")
        self.disks.attach("a")
        self.assert_problem(self.apply(self.volume("a", "/data")), "mount-would-hide-files")
        self.assertEqual((self.disks.locked, self.mounted()), (set(), {}))

    def test_adds_a_parent_above_a_mounted_child(self):
        self.disks.attach("a")
        self.applied(self.volume("a", "/data/wal"))
        self.disks.attach("b")
        self.applied(self.volume("a", "/data/wal"), self.volume("b", "/data"))
        self.assertEqual(list(self.mounted()), ["/data", "/data/wal"])

    def test_moves_a_mount_and_keeps_the_volume(self):
        self.disks.attach("a")
        for path, mounted in (("/old", {"/old": "a"}), ("/new", {"/new": "a"}), (None, {})):
            self.applied(self.volume("a", path))
            self.assertEqual(self.mounted(), mounted)
        self.assertEqual((self.aws.count("DetachVolume"), self.disks.locked), (0, set()))

    def test_leaves_alone_what_an_administrator_unmounted(self):
        self.disks.attach("a")
        self.applied(self.volume("a", "/data"))
        self.disks.mounted.clear()
        self.applied(self.volume("a", "/data"))
        self.assertEqual(self.mounted(), {})

    def test_mounts_again_after_a_reboot_with_no_settings_or_network(self):
        parent, _ = self.disks.attach("a"), self.disks.attach("b")
        self.applied(self.volume("a", "/data"), self.volume("b", "/data/wal"))
        self.disks.mounted.clear()
        del self.disks.attached["vol-a"]
        self.assertEqual((Mounts(self.instance).restore(), self.mounted()), (False, {}))
        self.disks.attached["vol-a"] = parent
        self.assertEqual((Mounts(self.instance).restore(), list(self.mounted())), (True, ["/data", "/data/wal"]))

    def test_a_new_instance_from_an_image_of_the_host_inherits_no_volumes(self):
        self.disks.attach("a")
        self.applied(self.volume("a", "/data"))
        self.disks.mounted.clear()
        forget_other_instances(self.instance.id)
        self.assertEqual(self.disks.locked, {f"{self.root}/data"})
        forget_other_instances("i-new")
        self.assertEqual((self.disks.locked, Mounts(self.instance).records), (set(), {}))


class Growing(VolumeCase):
    def test_is_applied_only_once_the_file_system_has_grown(self):
        disk = self.disks.attach("a")
        self.applied(self.volume("a", "/data"))
        self.assertEqual(self.apply(self.volume("a", "/data", sizeGiB=20)).waiting_for, ["volume a (vol-a) to grow"])
        disk.gib = 20
        self.applied(self.volume("a", "/data", sizeGiB=20))
        self.assertEqual(disk.file_system_gib, 20)

    def test_a_disk_that_stays_small_and_a_failed_resize_are_problems(self):
        disk, larger = self.disks.attach("a"), self.volume("a", "/data", sizeGiB=20)
        self.assert_problem(self.apply(larger, passes=302), "volume-did-not-grow", "vol-a")
        disk.gib = 20
        self.patch(mock.patch.object(disks, "grow", side_effect=CommandError("needs fsck")))
        self.assert_problem(self.apply(larger), "volume-did-not-grow", "needs fsck")

    def test_follows_a_resize_by_someone_else(self):
        disk = self.disks.attach("a")
        self.applied(self.volume("a", "/data"))
        disk.gib = 30
        self.applied(self.volume("a", "/data"))
        self.assertEqual(disk.file_system_gib, 30)

    def test_grows_the_root_only_when_its_size_goes_up(self):
        grow = self.patch(mock.patch.object(root_disk, "_grow"))
        for size in (8, 8, 20, 20):
            self.applied(rootSizeGiB=size)
        grow.assert_called_once_with(20)

    def test_a_root_that_cannot_grow_is_a_warning(self):
        self.patch(mock.patch.object(root_disk, "_grow", side_effect=CommandError("it is on LVM.")))
        self.applied()
        progress = self.apply(rootSizeGiB=20)
        self.assertEqual((progress.problems, len(progress.warnings)), ([], 1))


class Releasing(VolumeCase):
    def setUp(self):
        super().setUp()
        self.disks.attach("a")
        self.disks.attach("b")
        self.a, self.b = self.volume("a", "/a"), self.volume("b", "/b")
        self.applied(self.a, self.b)

    def test_unmounts_and_then_detaches(self):
        self.aws.on_detach = lambda volume_id: self.assertEqual(self.mounted(), {"/b": "b"})
        self.assertEqual(self.apply(self.b).waiting_for, ["volume a (vol-a) to be detached"])
        del self.disks.attached["vol-a"]
        self.applied(self.b)
        self.assertEqual((self.aws.count("DetachVolume"), self.disks.locked), (1, {f"{self.root}/b"}))

    def test_one_busy_volume_keeps_all_mounted_and_attached(self):
        self.disks.busy.add(f"{self.root}/a")
        self.assert_problem(self.apply(), "volume-busy", "vol-a", "postgres")
        self.assertEqual((self.mounted(), self.aws.count("DetachVolume")), ({"/a": "a", "/b": "b"}, 0))

    def test_tries_again_only_for_a_new_update(self):
        self.disks.busy.add(f"{self.root}/a")
        self.apply(self.b)
        self.disks.busy.clear()
        self.restart()
        self.assert_problem(self.apply(self.b), "volume-busy")
        self.applied(self.b, attempt=1)
        self.assertEqual(list(self.disks.attached), ["vol-b"])

    def test_putting_a_busy_volume_back_recovers(self):
        self.disks.busy.add(f"{self.root}/a")
        self.apply(self.b)
        self.applied(self.a, self.b, attempt=1)
        self.assertEqual(self.mounted(), {"/a": "a", "/b": "b"})

    def test_keeps_a_volume_that_something_else_uses(self):
        raw = self.disks.attach("c")
        self.applied(self.a, self.b, self.volume("c", None))
        raw.in_use = True
        self.assert_problem(self.apply(self.b), "volume-busy", "vol-c")
        self.assertEqual((self.mounted(), self.aws.count("DetachVolume")), ({"/a": "a", "/b": "b"}, 0))

    def test_never_touches_a_volume_that_it_was_not_given(self):
        self.disks.attach("other")
        self.applied()
        self.assertEqual(list(self.disks.attached), ["vol-other"])

    def test_removes_a_parent_and_keeps_its_child(self):
        child = self.volume("b", "/a/b")
        self.applied(self.a, child)
        self.applied(child)
        self.assertEqual(self.mounted(), {"/a/b": "b"})

    def test_a_refused_detachment_gives_the_command_to_run(self):
        self.aws.failing["DetachVolume"] = "UnauthorizedOperation"
        command = "aws ec2 detach-volume --volume-id vol-a"
        self.assert_problem(self.apply(self.b, passes=302), "volume-not-detached", command)

    def test_a_swap_on_xen_never_takes_the_old_disk_for_the_new(self):
        slot = {"/dev/sda": "/dev/a", "/dev/sdb": "/dev/b"}
        self.patch(mock.patch.object(disks, "find", lambda _, device_name: slot[device_name]))
        self.aws.on_detach = lambda _: None
        new = self.volume("new", "/a", deviceName="/dev/sda")
        self.apply(new, self.b, passes=30)
        self.assertEqual(self.mounted(), {"/b": "b"})

        def has_gone(_):
            raise Refusal("IncorrectState", "Volume 'vol-a' is in the 'available' state.")

        self.aws.on_detach, slot["/dev/sda"] = has_gone, self.disks.attach("new", "ext4").device
        self.applied(new, self.b, passes=12)
        self.assertEqual(self.mounted(), {"/a": "new", "/b": "b"})


class Devices(HostCase):
    def plug(self, name, serial="", has_node=True):
        append(f"{paths.BLOCK_DEVICES}/{name}/size", "2097152\n")
        append(f"{paths.BLOCK_DEVICES}/{name}/device/serial", f"{serial:20}\n")
        if has_node:
            append(f"{paths.DEVICES}/{name}", "")

    def contents(self, data=b"", at=0, size=16 << 20):
        """Asks the real blkid about a plain file."""
        self.patch(mock.patch.object(disks.system, "run", self.real_run))
        with open(path := f"{self.root}/disk", "wb") as file:
            file.truncate(size)
            file.seek(at)
            file.write(data)
        with mock.patch.dict(os.environ, PATH=f"{os.environ['PATH']}:/usr/sbin:/sbin"):
            return disks.contents(path)

    def test_finds_nvme_by_serial_and_skips_its_hidden_twin(self):
        self.plug("nvme0n1", "vol0fff")
        self.plug("nvme1c1n1", "vol0abc", has_node=False)
        self.plug("nvme1n1", "vol0abc")
        append(f"{paths.DEVICES}/xvdg", "a link by udev")
        self.assertEqual(disks.find("vol-0abc", "/dev/sdf"), f"{paths.DEVICES}/nvme1n1")
        self.assertIsNone(disks.find("vol-0def", "/dev/sdg"))

    def test_finds_xen_by_name(self):
        self.plug("xvdf")
        for name in ("/dev/sdf", "/dev/xvdf", "xvdf"):
            self.assertEqual(disks.find("vol-0abc", name), f"{paths.DEVICES}/xvdf")

    def test_zeros_and_noise_are_blank(self):
        self.assertIsNone(self.contents())
        self.assertIsNone(self.contents(random.Random(1).randbytes(16 << 20)))

    def test_signatures_are_named(self):
        table = struct.pack("<4xB3xII48xH", 0x83, 2048, 4096, 0xAA55)
        self.assertEqual(self.contents(table, at=446), "a dos partition table")
        self.assertEqual(self.contents(b"LUKS\xba\xbe\0\1"), "crypto_LUKS")

    def test_data_without_a_signature_is_not_blank(self):
        for data, at in ((b"rows", 70_000), (b"end", (16 << 20) - 3), (random.Random(1).randbytes(1 << 20), 0)):
            self.assertEqual(self.contents(data, at), "data of an unknown kind")

    def test_a_new_file_system_starts_as_a_copy_of_the_folder_that_it_covers(self):
        append(f"{self.root}/opt/tool", "")
        disks.make_file_system("/dev/fake", "ext4", like=f"{self.root}/opt")
        self.assertEqual([command[0] for command in self.commands], ["mkfs.ext4", "mount", "cp", "umount"])

    def test_names_the_processes_that_use_a_folder(self):
        os.makedirs(f"{self.root}/data")
        for pid, name, target in ((7, "postgres", "data/base"), (8, "other", "data-2/file")):
            append(f"{paths.PROCESSES}/{pid}/comm", name)
            os.makedirs(f"{paths.PROCESSES}/{pid}/fd")
            os.symlink(f"{self.root}/{target}", f"{paths.PROCESSES}/{pid}/fd/3")
        self.assertEqual(disks.users_of(f"{self.root}/data"), ["postgres (pid 7)"])
