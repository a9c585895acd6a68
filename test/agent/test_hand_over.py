import os
import time
from unittest import mock

from ec2_host import disks, paths, system
from ec2_host.aws import AwsError
from fake_ec2 import FakeEc2
from fakes import AgentCase, append
from mock_aws import INSTANCE_ID

THERE = ["StopInstances i-old", "DetachVolume vol-a i-old", "AttachVolume vol-a i-new", "AssociateAddress i-new"]
BACK = ["DetachVolume vol-a i-new", "AttachVolume vol-a i-old", "AssociateAddress i-old", "StartInstances i-old"]
POWER_OFF = ("systemctl", "--no-block", "poweroff")


class HandOverCase(AgentCase):
    def setUp(self):
        super().setUp()
        self.patch(mock.patch.object(time, "time", lambda: 1.8e9 + self.now))
        self.patch(mock.patch.object(disks, "processes_using", lambda _: set()))
        self.client.disconnect = lambda: None
        self.ec2 = FakeEc2(self)
        self.data = f"{self.root}/data"

    def aws_error(self, code):
        return AwsError(code, "")

    def order(self, *keys, served=None, plan=None, **settings):
        served = {"id": "i-old", "devices": {"vol-a": "/dev/sda"}, "hadAddress": True, "mustStart": False} | (
            served or {}
        )
        orders = {"predecessors": ["i-old"], "served": served, "allocationId": "eipalloc-1", "keys": []}
        orders |= {"grantee": "root", "snapshots": [], "rollback": True} | (plan or {})
        volumes = [
            {"key": key, "volumeId": f"vol-{key}", "deviceName": f"/dev/sd{key}", "sizeGiB": 10, "mayFormat": True}
            | {"mountPath": self.data + key.removeprefix("a"), "fileSystem": None}
            for key in keys or "a"
        ]
        self.publish(volumes=volumes, handOver=orders, **settings)

    def run_script(self, name, code):
        append(self.instance.path("scripts.log"), f"boot-1 started {name}\nboot-1 ended {name} {code}\n")

    def fail_boot(self):
        self.run_script("start.sh", 3)
        self.end_boot()

    def reboot(self):
        system.write(paths.BOOT_ID, f"boot-{self.now}".encode())
        for marker in (paths.READY, paths.ABANDONED, paths.VOLUMES_GATE):
            system.remove(marker)
        self.disks.mounted.clear()
        self.disks.busy.clear()
        self.restart()

    def assert_stage(self, report, stage, *codes):
        self.assertEqual((report["handOver"]["stage"], *(each["code"] for each in report["problems"])), (stage, *codes))

    def assert_given_back(self, state="running"):
        self.assertEqual(self.ec2.attachments, {"vol-a": ("i-old", "/dev/sda", "attached")})
        self.assertEqual((self.ec2.address, self.ec2.states["i-old"]), ("i-old", state))
        self.assertIn(POWER_OFF, self.commands)


class TakingOver(HandOverCase):
    def test_rehearses_both_directions_and_then_stops_detaches_attaches_and_associates(self):
        self.order()
        self.assert_stage(self.after(60), "starting")
        self.assertEqual((sorted(self.ec2.rehearsed), self.ec2.done), (sorted(THERE + BACK), THERE))
        self.assertEqual(self.disks.mounted, {self.data: "/dev/a"})
        self.end_boot()
        report = self.after(10)
        self.assert_stage(report, "done")
        self.assertEqual(report["boot"]["failures"], [])

    def test_resumes_after_a_restart_of_the_agent_at_any_second(self):
        self.order()
        for _ in range(40):
            self.after(1.1)
            self.restart()
        self.assert_stage(self.after(5), "starting")
        self.assertEqual(self.ec2.done, THERE)

    def test_waits_for_rights_that_arrive_late(self):
        self.ec2.refused["StopInstances i-old", True] = "UnauthorizedOperation"
        self.order()
        self.assert_stage(self.after(60), "checking")
        self.ec2.refused.clear()
        self.assert_stage(self.after(60), "starting")

    def test_touches_nothing_if_any_call_of_either_direction_is_denied(self):
        for attempt, step in enumerate(THERE + BACK):
            self.ec2.refused = {(step, True): "UnauthorizedOperation"}
            self.order(attempt=attempt)
            report = self.after(200)
            self.assert_stage(report, "checking", "hand-over-refused")
            self.assertIn("handOver: false", report["problems"][0]["message"])
        self.assertEqual(self.ec2.done, [])

    def test_touches_nothing_without_the_right_to_use_a_key(self):
        self.aws.failing["CreateGrant"] = "AccessDeniedException"
        self.order(plan={"keys": ["arn:key/1"]})
        self.assertIn("kms:CreateGrant on arn:key/1", self.after(200)["problems"][0]["message"])
        self.assertEqual(self.ec2.done, [])

    def test_stays_put_after_a_refusal_until_the_next_update(self):
        self.ec2.refused["StopInstances i-old", True] = "UnauthorizedOperation"
        self.order()
        self.after(200)
        self.ec2.refused.clear()
        self.restart()
        self.assert_stage(self.after(200), "checking", "hand-over-refused")
        self.order(attempt=1)
        self.assert_stage(self.after(90), "starting")

    def test_touches_nothing_while_a_secret_is_missing(self):
        self.aws.failing["GetSecretValue"] = "ResourceNotFoundException"
        self.order(secret={"arn": "arn:secret", "versionId": "1"})
        report = self.after(400)
        self.assertEqual((report["handOver"]["stage"], len(report["problems"]), self.ec2.done), ("preparing", 1, []))

    def test_takes_nothing_from_an_instance_that_is_not_the_hosts(self):
        self.ec2.attachments["vol-a"] = ("i-other", "/dev/sda", "attached")
        self.order()
        self.assert_stage(self.after(30), "checking", "hand-over-refused")
        self.assertEqual(self.ec2.done, [])

    def test_takes_the_volumes_from_a_successor_that_died_with_them(self):
        self.ec2.states.update({"i-old": "stopped", "i-dead": "running"})
        self.ec2.attachments["vol-a"], self.ec2.address = ("i-dead", "/dev/sda", "attached"), "i-dead"
        self.order(plan={"predecessors": ["i-dead", "i-old"]}, served={"mustStart": True})
        self.after(60)
        self.assertEqual(self.ec2.done, [step.replace("i-old", "i-dead") for step in THERE])
        self.fail_boot()
        self.after(90)
        self.assert_given_back()

    def test_stops_the_old_instance_again_if_a_scheduler_starts_it_meanwhile(self):
        self.order()
        while "AttachVolume vol-a i-new" not in self.ec2.done:
            self.after(1)
        self.ec2.states["i-old"] = "running"
        while not self.disks.mounted:
            self.after(1)
        self.assertEqual(self.ec2.states["i-old"], "stopped")

    def test_takes_one_snapshot_before_it_mounts(self):
        self.order(plan={"snapshots": ["vol-a"]})
        self.assertEqual(self.after(60)["handOver"]["snapshots"], {"vol-a": "snap-1"})
        self.assertEqual(self.ec2.done, [*THERE, "CreateSnapshot vol-a"])


class GoingBack(HandOverCase):
    def test_unmounts_gives_everything_back_starts_the_old_instance_and_powers_off(self):
        self.order()
        self.after(60)
        self.fail_boot()
        report = self.after(90)
        self.assert_stage(report, "failed")
        self.assertEqual((report["boot"]["failures"][0]["part"], self.ec2.done), ("start.sh", THERE + BACK))
        self.assertTrue(report["handOver"]["stoppedAt"])
        self.assert_given_back()

    def test_never_takes_the_volumes_again(self):
        self.order()
        self.after(60)
        self.fail_boot()
        self.after(90)
        self.order(attempt=1)
        self.reboot()
        self.assert_stage(self.after(200), "failed")
        self.assertEqual((self.ec2.done, self.disks.mounted), (THERE + BACK, {}))
        self.assertIn(self.data, self.disks.locked)

    def test_goes_back_when_the_user_data_never_ends(self):
        self.order()
        report = self.after(1100)
        self.assert_stage(report, "failed", "not-ready")
        self.assert_given_back()

    def test_goes_back_from_every_call_that_fails(self):
        for step in THERE:
            with self.subTest(step):
                self.setUp()
                self.ec2.refused[step, False] = "InternalError"
                self.order()
                report = self.after(300)
                self.assert_stage(report, "failed", "hand-over-failed")
                self.assertEqual(bool(report["handOver"]["stoppedAt"]), step != THERE[0])
                self.assert_given_back()
                self.doCleanups()

    def test_goes_back_when_an_attachment_is_accepted_and_never_made(self):
        self.ec2.ignored.add("AttachVolume vol-a i-new")
        self.order()
        self.assert_stage(self.after(300), "failed", "hand-over-failed")
        self.assert_given_back()

    def test_gives_back_only_what_the_old_instance_had(self):
        self.order("a", "b")
        self.after(60)
        self.assertEqual(len(self.disks.mounted), 2)
        self.fail_boot()
        self.after(90)
        self.assert_given_back()

    def test_never_starts_what_the_user_had_stopped(self):
        self.ec2.states["i-old"] = "stopped"
        self.order()
        self.after(60)
        self.fail_boot()
        self.after(90)
        self.assert_given_back("stopped")

    def test_reboots_without_mounts_if_a_volume_is_busy(self):
        self.order()
        self.after(60)
        self.disks.busy.add(self.data)
        self.fail_boot()
        self.assert_stage(self.after(30), "returning")
        self.assertIn(("systemctl", "--no-block", "reboot"), self.commands)
        self.assertEqual(self.ec2.done, THERE)
        self.reboot()
        self.after(90)
        self.assert_given_back()

    def test_says_what_is_in_the_way_and_keeps_trying(self):
        self.ec2.refused["StartInstances i-old", False] = "InsufficientInstanceCapacity"
        self.order()
        self.after(60)
        self.fail_boot()
        self.assertIn("InsufficientInstanceCapacity", self.after(120)["handOver"]["obstacle"])
        self.ec2.refused.clear()
        self.assertEqual(self.after(60)["handOver"]["obstacle"], "")
        self.assert_given_back()

    def test_keeps_the_volumes_without_rollback(self):
        self.order(plan={"rollback": False})
        self.after(60)
        self.fail_boot()
        self.assert_stage(self.after(1100), "starting")
        self.assertEqual((self.ec2.done, self.ec2.attachments["vol-a"][0]), (THERE, INSTANCE_ID))

    def test_never_goes_back_after_a_good_verdict(self):
        self.order()
        self.after(60)
        self.end_boot()
        self.after(10)
        self.aws.failing["GetSecretValue"] = "ResourceNotFoundException"
        self.order(secret={"arn": "arn:secret", "versionId": "1"})
        report = self.after(1100)
        self.assertEqual((report["handOver"]["stage"], len(report["problems"]), self.ec2.done), ("done", 1, THERE))


class EarlyParts(HandOverCase):
    def test_run_while_the_old_instance_serves(self):
        self.order(beforeVolumes=["install.sh"])
        self.assert_stage(self.after(200), "preparing")
        self.assertEqual((os.path.exists(paths.EARLY), os.path.exists(paths.READY), self.ec2.done), (True, False, []))
        self.run_script("install.sh", 0)
        system.write(paths.AT_GATE)
        self.assert_stage(self.after(60), "starting")
        self.assertTrue(os.path.exists(paths.READY))

    def test_leave_the_old_instance_alone_if_a_script_fails(self):
        self.order(beforeVolumes=["install.sh"])
        self.after(5)
        self.run_script("install.sh", 1)
        system.write(paths.AT_GATE)
        self.after(30)
        self.assertTrue(os.path.exists(paths.ABANDONED))
        self.end_boot()
        self.assertEqual(self.after(200)["boot"]["failures"][0]["part"], "install.sh")
        self.assertEqual(self.ec2.done + self.ec2.rehearsed, [])
        self.assertNotIn(POWER_OFF, self.commands)

    def test_leave_the_old_instance_alone_if_a_module_fails(self):
        self.order(beforeVolumes=["runcmd"])
        append(paths.CLOUD_LOG, "util.py[WARNING]: Running module package_update_upgrade_install (<module>) failed\n")
        system.write(paths.AT_GATE)
        self.after(200)
        self.assertEqual(self.ec2.done + self.ec2.rehearsed, [])

    def test_may_write_under_a_mount_path_without_touching_the_volume(self):
        self.order(beforeVolumes=["install.sh"])
        self.after(5)
        append(f"{self.data}/made-by-a-package", "x")
        system.write(paths.AT_GATE)
        self.assert_stage(self.after(60), "starting")
        self.assertEqual((self.disks.mounted, self.disks.formatted), ({self.data: "/dev/a"}, []))
