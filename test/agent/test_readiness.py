import os
import subprocess
from unittest import mock

from ec2_host import paths
from fakes import AgentCase, append


class ReadyWhen(AgentCase):
    """The command is never run: `outcome` gives each try's exit code and output."""

    def setUp(self):
        super().setUp()
        self.tries, self.outcome = 0, (1, "no response")
        self.patch(mock.patch.object(subprocess, "Popen", self.start))
        self.killed = self.patch(mock.patch.object(os, "killpg"))

    def start(self, command, stdout, **_):
        self.tries += 1
        self.command = command
        code, text = self.outcome
        stdout.write(text.encode())
        return mock.Mock(poll=lambda: code)

    def boot(self, **changes):
        self.publish(readyWhen="pg_isready", **changes)
        self.after(10)
        self.end_boot()

    def test_a_boot_is_good_only_once_it_passes(self):
        self.publish(readyWhen="pg_isready")
        self.assertEqual((self.after(20)["boot"], self.tries), (None, 0))
        self.end_boot()
        report = self.after(20)
        self.assertEqual((report["boot"], report["waitingFor"]), (None, ["readyWhen"]))
        self.assertEqual(self.command, ["/bin/sh", "-c", "pg_isready"])
        self.assertEqual(self.said().count("no response"), 1)
        self.outcome = (0, "")
        report = self.after(10)
        self.assertEqual((report["boot"], report["waitingFor"]), ({"failures": [], "outputs": {}}, []))

    def test_one_that_never_passes_is_a_problem_with_its_last_words_and_may_pass_later(self):
        self.boot(patienceSeconds=30)
        self.assertEqual(self.after(50)["problems"], [])
        [problem] = self.after(30)["problems"]
        self.assertEqual(problem["code"], "not-ready")
        self.assertRegex(problem["message"], "code 1: no response")
        tries = self.tries
        self.after(600)
        self.assertLessEqual(self.tries - tries, 21)
        self.outcome = (0, "")
        self.assertEqual(self.after(45)["problems"], [])

    def test_a_try_that_hangs_is_ended(self):
        self.outcome = (None, "")
        self.boot()
        self.after(45)
        self.assertEqual((self.tries, self.killed.call_count), (2, 1))

    def test_it_runs_again_for_new_settings_and_not_after_a_restart(self):
        self.outcome = (0, "")
        self.boot()
        self.after(20)
        self.restart()
        self.assertEqual((self.after(30)["waitingFor"], self.tries), ([], 1))
        self.outcome = (1, "")
        self.publish(readyWhen="pg_isready", attempt=1)
        report = self.after(30)
        self.assertEqual((report["waitingFor"], report["boot"]["failures"]), (["readyWhen"], []))

    def test_a_failed_boot_is_reported_without_it(self):
        append(self.instance.path("scripts.log"), "boot-1 started a\nboot-1 ended a 3\n")
        self.boot()
        self.assertEqual((self.after(20)["boot"]["failures"][0]["code"], self.tries), ("script-failed", 0))

    def test_its_output_is_masked(self):
        append(paths.MASKS, '{"values": ["hunter2-secret"], "written": null}')
        self.restart()
        self.outcome = (1, "bad password hunter2-secret")
        self.boot(patienceSeconds=30)
        self.assertRegex(self.after(90)["problems"][0]["message"], r"bad password \*\*\*$")
        self.assertNotIn("hunter2", self.said())
