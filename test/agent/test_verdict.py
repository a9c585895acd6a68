import os
import subprocess

from ec2_host import cloud_init, outputs, paths, system
from ec2_host.masking import Masker
from ec2_host.outputs import OutputsError
from ec2_host.verdict import FirstBoot
from fakes import HostCase, append, masker_of

WARNING = "2030-01-01 00:00:00,000 - util.py[WARNING]: "
POWER_STATE = "cc_power_state_change.py[DEBUG]: After pid 512 ends, will execute: shutdown -r now\n"


def codes_and_parts(verdict):
    return [(failure["code"], failure["part"]) for failure in verdict["failures"]]


class BootCase(HostCase):
    def setUp(self):
        super().setUp()
        self.instance.note_start()
        self.first_boot = FirstBoot(self.instance, self.masker)
        system.write(f"{self.root}/bin/systemctl", f"#!/bin/sh\ncat {self.root}/state 2>&1\n".encode(), 0o700)

    def run_scripts(self, **bodies):
        """Does as cloud-init does: lists the folder, and then runs each file."""
        cloud_init.install_hooks(self.instance)
        folder = f"{paths.CLOUD_INSTANCE}/scripts"
        for name, body in bodies.items():
            system.write(f"{folder}/{name}", f"#!/bin/sh\n{body}\n".encode(), 0o700)
        environment = {"PATH": f"{self.root}/bin:/usr/bin:/bin", "STATE": f"{self.root}/state"}
        with open(paths.OUTPUT_LOG, "ab") as log:
            for name in sorted(os.listdir(folder)):
                subprocess.run([f"{folder}/{name}"], stdout=log, stderr=log, env=environment)

    def end(self, *errors):
        system.save(paths.CLOUD_STATUS, {"v1": {"stage": None, "modules-final": {"errors": errors}}})
        append(paths.CLOUD_RESULT, "{}")
        return self.first_boot.verdict()

    def reboot(self):
        system.remove(paths.CLOUD_RESULT)
        system.remove(paths.CLOUD_STATUS)
        system.remove(f"{self.root}/state")
        system.write(paths.BOOT_ID, b"boot-2")
        append(paths.OUTPUT_LOG, "Cloud-init v. 25.1.4 running 'init-local' at noon\nci-info: noise\n")
        self.stopping = False
        self.first_boot = FirstBoot(self.instance, self.masker)


class Scripts(BootCase):
    def test_a_good_boot_gives_its_outputs_once_cloud_init_has_ended(self):
        self.run_scripts(a='echo x=1 >>"$EC2_HOST_OUTPUTS"', runcmd='echo "y=a=b c" >>"$EC2_HOST_OUTPUTS"')
        self.assertIsNone(self.first_boot.verdict())
        self.assertEqual(self.end(), {"failures": [], "outputs": {"x": "1", "y": "a=b c"}})

    def test_a_failure_names_the_script_its_code_and_its_own_last_lines(self):
        self.masker.learn(["hunter2"])
        self.run_scripts(a="echo before", b="seq 30; printf 'bad hunter2' >&2; exit 3", c="echo after")
        verdict = self.end("('scripts_user', RuntimeError('Runparts: 1 failures (b) in 5 attempted commands'))")
        lines = [*map(str, range(12, 31)), "bad ***"]
        self.assertEqual(
            verdict["failures"], [{"code": "script-failed", "part": "b", "what": "exited with code 3", "lines": lines}]
        )

    def test_a_clean_later_boot_changes_nothing(self):
        self.run_scripts(a="exit 1")
        verdict = self.end()
        self.reboot()
        self.run_scripts(a="true")
        self.assertEqual((self.end(), len(verdict["failures"])), (verdict, 1))

    def test_scripts_that_run_on_every_boot_are_wrapped_only_once(self):
        self.run_scripts(runcmd="echo ran")
        self.run_scripts()
        self.assertEqual(self.said().split("\n"), ["ec2-host: part runcmd started", "ran"] * 2)

    def test_a_script_that_reboots_fails_and_the_rest_do_not_race_the_shutdown(self):
        self.run_scripts(a='echo bye; echo stopping >"$STATE"', b="echo too late")
        [failure] = self.first_boot.verdict()["failures"]
        self.assertEqual((failure["part"], failure["lines"]), ("a", ["bye"]))
        self.assertEqual(failure["code"], "cut-short")
        self.assertNotIn("too late", self.said())

    def test_a_hard_reset_is_noticed_on_the_next_boot(self):
        append(self.instance.path("scripts.log"), "boot-1 begun\nboot-1 started a\n\0\0")
        append(paths.OUTPUT_LOG, "ec2-host: part a started\nlast words\n")
        self.reboot()
        [failure] = self.first_boot.verdict()["failures"]
        self.assertEqual((failure["code"], failure["part"], failure["lines"]), ("cut-short", "a", ["last words"]))

    def test_a_clean_result_without_the_scripts_is_no_success(self):
        self.assertEqual(codes_and_parts(self.end()), [("scripts-never-ran", "")])

    def test_bad_outputs_fail_the_boot(self):
        self.run_scripts(a='echo no name >>"$EC2_HOST_OUTPUTS"')
        self.assertEqual(codes_and_parts(self.end()), [("bad-outputs", "")])

    def test_waits_for_the_secrets_to_mask_with(self):
        self.first_boot = FirstBoot(self.instance, Masker())
        self.run_scripts(a="exit 1")
        self.assertIsNone(self.end())


class Reboots(BootCase):
    def test_power_state_delays_the_verdict_until_the_host_is_back(self):
        self.run_scripts(a='echo x=1 >>"$EC2_HOST_OUTPUTS"')
        append(paths.CLOUD_LOG, POWER_STATE)
        self.assertIsNone(self.end())
        self.reboot()
        self.assertIsNone(self.first_boot.verdict())
        self.assertEqual(self.end(), {"failures": [], "outputs": {"x": "1"}})

    def test_power_state_whose_condition_is_not_met_does_not(self):
        self.run_scripts()
        append(
            paths.CLOUD_LOG, POWER_STATE + "[DEBUG]: check_condition command (false): exited 1. condition not met.\n"
        )
        self.assertEqual(self.end()["failures"], [])

    def test_a_reboot_that_never_comes_is_not_awaited_for_ever(self):
        self.run_scripts()
        append(paths.CLOUD_LOG, POWER_STATE)
        self.end()
        self.wait(100)
        self.assertEqual(self.end()["failures"], [])

    def test_a_reboot_for_packages_is_no_failure_and_hides_none(self):
        self.stopping = True
        self.assertIsNone(self.end("sys.exit(1) called", "('write_files', OSError('read-only'))"))
        self.reboot()
        self.run_scripts(a="true")
        [failure] = self.end()["failures"]
        self.assertEqual(failure["code"], "module-failed")
        self.assertRegex(failure["what"], "write_files.*read-only")


class CloudInitFaults(BootCase):
    def failures(self, log, *errors):
        append(paths.CLOUD_LOG, log)
        self.run_scripts()
        return codes_and_parts(self.end(*errors))

    def test_a_dropped_cloud_config_fails(self):
        log = f'{WARNING}Failed loading yaml blob. Invalid format at line 3 column 1: "while scanning\n'
        log += f"{WARNING}Failed at merging in cloud config part from cloud-config: empty cloud config\n"
        self.assertEqual(self.failures(log), [("part-dropped", "cloud-config")])
        self.assertIn("line 3 column 1", self.end()["failures"][0]["what"])

    def test_harmless_warnings_do_not(self):
        log = f"{WARNING}Failed at merging in cloud config part from cloud-config: empty cloud config\n"
        self.assertEqual(self.failures(log + f"{WARNING}Invalid cloud-config provided\n"), [])

    def test_a_dropped_template_and_a_failed_boothook_fail(self):
        log = f"{WARNING}Ignoring jinja template for 002-a.sh: unexpected '.'\n"
        log += f"{WARNING}Boothooks script /var/lib/cloud/boothooks/003-b.sh execution error\nExit code: 4\n"
        self.assertEqual(self.failures(log), [("part-dropped", "002-a.sh"), ("script-failed", "003-b.sh")])
        template, boothook = self.end()["failures"]
        self.assertIn("unexpected '.'", template["what"])
        self.assertIn("code 4", boothook["what"])

    def test_bootcmd_fails_with_its_code_and_lines(self):
        append(paths.OUTPUT_LOG, f"no such disk\n{WARNING}Running module bootcmd (<module>) failed\n")
        self.run_scripts()
        verdict = self.end("""('bootcmd', ProcessExecutionError("Unexpected error.\\nExit code: 5\\nReason: -"))""")
        self.assertEqual(
            verdict["failures"],
            [{"code": "script-failed", "part": "bootcmd", "what": "exited with code 5", "lines": ["no such disk"]}],
        )

    def test_faults_of_the_host_that_the_image_was_made_from_do_not_count(self):
        append(paths.CLOUD_LOG, f"{WARNING}Boothooks script /x/old execution error\n")
        os.remove(self.instance.path("start.json"))
        self.instance.note_start()
        self.first_boot = FirstBoot(self.instance, self.masker)
        self.assertEqual(self.failures(""), [])


class Outputs(HostCase):
    def read(self, data, masker=None):
        system.write(path := f"{self.root}/outputs", data)
        return outputs.read_outputs(path, masker or self.masker)

    def test_reads_lines_as_people_write_them(self):
        data = "\ufeffa=1\r\n\nb=\na=é = ✓ ".encode()
        self.assertEqual(self.read(data), {"a": "é = ✓ ", "b": ""})

    def test_masks_a_secret_and_says_so(self):
        self.assertEqual(self.read(b"url=db://me:hunter2@h\n", masker_of("hunter2")), {"url": "db://me:***@h"})
        self.assertIn("masked a secret in the output url", self.said())

    def test_a_bad_line_is_named_but_not_quoted(self):
        for data in (b"a=1\nprivate words\n", b"a=1\nb=\xff\n", b"a=1\n=private\n"):
            with self.assertRaisesRegex(OutputsError, r"^Line 2 (?!.*private)"):
                self.read(data)

    def test_a_secret_is_not_taken_for_a_name(self):
        with self.assertRaisesRegex(OutputsError, "is not name=value"):
            self.read(b"c2VjcmV0IQ==\n", masker_of("c2VjcmV0IQ=="))

    def test_too_much_is_an_error(self):
        self.assertEqual(len(self.read(b"a=" + b"x" * 2497)["a"]), 2497)
        with self.assertRaisesRegex(OutputsError, "2501 bytes .the largest is a, .*limit is 2500"):
            self.read(b"a=" + b"x" * 2498)
        with self.assertRaisesRegex(OutputsError, "limit is 2500"):
            self.read(b"a=1\n" * 300_000)
