import os
from unittest import mock

from ec2_host import boot, cloud_init, paths, system
from ec2_host.system import CommandError
from ec2_host.updater import Updater
from fakes import HostCase, append, encode_agent


class Updates(HostCase):
    def setUp(self):
        super().setUp()
        system.write(paths.AGENT, b"old")
        system.write(paths.FALLBACK, b"older")
        self.updater = Updater(paths.AGENT)

    def test_the_same_code_needs_no_restart(self):
        self.assertEqual((self.updater.update(encode_agent(b"old")), self.commands), (False, []))

    def test_new_code_is_tried_before_it_is_installed(self):
        self.assertTrue(self.updater.update(encode_agent(b"new")))
        self.assertEqual((self.commands[0][-2:], system.read(paths.AGENT)), ((paths.CANDIDATE, "check"), b"new"))

    def test_bad_code_is_refused_with_a_warning_and_a_later_fix_arrives(self):
        with mock.patch.object(system, "run", side_effect=CommandError("SyntaxError")):
            for code in (encode_agent(b"bad"), "#not base64 or zlib"):
                self.assertFalse(self.updater.update(code))
                self.assertEqual((len(self.updater.warnings), system.read(paths.AGENT)), (1, b"old"))
        self.assertEqual((self.updater.update(encode_agent(b"fixed")), self.updater.warnings), (True, []))

    def test_the_fallback_mends_a_damaged_agent_but_leaves_one_that_crashes(self):
        self.assertFalse(Updater(paths.FALLBACK).update(encode_agent(b"old")))
        system.write(paths.AGENT, b"\0\0")
        self.assertTrue(Updater(paths.FALLBACK).update(encode_agent(b"old")))

    def test_only_code_that_has_run_for_a_while_becomes_the_fallback(self):
        self.updater.keep_as_fallback()
        self.assertEqual(system.read(paths.FALLBACK), b"older")
        self.wait(61)
        self.updater.keep_as_fallback()
        self.assertEqual(system.read(paths.FALLBACK), b"old")


class BootGate(HostCase):
    """No command runs here: `HostCase` only records them."""

    def setUp(self):
        super().setUp()
        os.makedirs(folder := f"{self.root}/var/lib/cloud/instances/{self.instance.id}")
        os.symlink(folder, paths.CLOUD_INSTANCE)
        system.write(paths.CLOUD_CONFIG, b"datasource_list: [ Ec2 ]")
        system.write(f"{self.root}/fetched.pyz", b"code")

    def boot(self):
        self.commands.clear()
        return boot.boot(f"{self.root}/fetched.pyz")

    def test_a_later_boot_neither_reloads_nor_restarts(self):
        append(paths.READY, "")
        self.assertEqual((self.boot(), len(self.commands)), (0, 3))
        self.assertEqual((self.boot(), [command[2] for command in self.commands]), (0, ["start"]))

    def test_holds_the_boot_when_blocked_and_lifts_the_hold_when_ready(self):
        append(paths.BLOCKED, "")
        append(self.instance.settings_path, "{}")
        for _ in range(2):
            self.boot()
        self.assertEqual(system.read(paths.CLOUD_CONFIG), b"datasource_list: [ Ec2 ]\n" + cloud_init.HOLD)
        self.assertTrue(os.path.exists(paths.HELD))
        append(paths.READY, "")
        self.boot()
        self.assertEqual(system.read(paths.CLOUD_CONFIG), b"datasource_list: [ Ec2 ]\n")
        self.assertFalse(os.path.exists(paths.HELD))

    def test_hands_back_to_the_loader_if_the_service_never_works(self):
        self.assertEqual(self.boot(), 1)

    def test_a_later_boot_never_hangs(self):
        append(self.instance.path("scripts.log"), "")
        self.assertEqual((self.boot(), os.path.exists(paths.HELD)), (0, True))
        self.assertLess(self.now, 1100)
