import subprocess
from unittest import mock

from ec2_host import journal, paths
from ec2_host.log_files import LogFiles
from fakes import AgentCase, append, decode_report
from mock_aws import Refusal


class WarningCase(AgentCase):
    def setUp(self):
        super().setUp()
        self.aws.secrets["v1"] = {"db": "hunter2"}
        self.log = f"{self.root}/app.log"
        self.publish_logs(journal=False)

    def publish_logs(self, journal):
        logs = {"group": "/group", "journal": journal, "files": {"app": self.log}}
        self.publish(secret={"arn": "arn", "versionId": "v1"}, logs=logs)

    def reports(self):
        return [decode_report(request["Value"]) for _, action, request in self.aws.calls if action == "PutParameter"]

    def answer_with(self, put_log_events):
        patcher = mock.patch.object(self.aws, "PutLogEvents", put_log_events)
        self.patch(patcher)
        return patcher

    def hang(self, **_):
        self.after(120)
        raise Refusal("Unreachable", "timed out")

    def keep_logging(self, seconds):
        for _ in range(seconds // 5):
            append(paths.OUTPUT_LOG, "line\n")
            append(self.log, "line\n")
            report = self.after(5)
        return report

    def assert_warns(self, report, *details):
        [warning] = report["warnings"]
        for detail in details:
            self.assertIn(detail, warning)
        self.assertNotIn("hunter2", warning)


class WithTheFirstVerdict(WarningCase):
    def first_verdict(self, seconds=10):
        self.end_boot()
        self.after(seconds)
        return next(report for report in self.reports() if report["boot"])

    def test_a_refusal_is_reported(self):
        self.aws.failing["PutLogEvents"] = "AccessDeniedException"
        self.assert_warns(self.first_verdict(), "AccessDeniedException", "logs:PutLogEvents", "/group")

    def test_a_missing_group_is_reported(self):
        self.aws.failing["CreateLogStream"] = "ResourceNotFoundException"
        self.assert_warns(self.first_verdict(), "ResourceNotFoundException", "--refresh")

    def test_a_first_call_that_hangs_is_reported_within_seconds(self):
        early = []
        self.answer_with(lambda **_: early.append(self.after(5)))
        self.assert_warns(self.first_verdict(), "VPC endpoint")
        self.assertIsNotNone(early[0]["boot"])

    def test_a_good_boot_is_no_slower_and_has_no_warning(self):
        self.after(3)
        self.assertEqual(self.first_verdict(0.51)["warnings"], [])

    def test_a_right_that_arrives_late_leaves_no_warning(self):
        self.aws.failing["PutLogEvents"] = "AccessDeniedException"
        self.after(8)
        self.aws.failing.clear()
        self.after(10)
        self.assertEqual(self.first_verdict()["warnings"], [])

    def test_the_warning_goes_if_the_right_arrives_after_the_verdict(self):
        self.aws.failing["PutLogEvents"] = "AccessDeniedException"
        self.assert_warns(self.first_verdict())
        self.aws.failing.clear()
        self.assertEqual(self.after(35)["warnings"], [])

    def test_a_new_cause_replaces_the_old_one(self):
        self.aws.failing["PutLogEvents"] = "Unreachable"
        self.after(3)
        self.aws.failing["PutLogEvents"] = "AccessDeniedException"
        self.after(10)
        self.assert_warns(self.first_verdict(), "AccessDeniedException")


class Later(WarningCase):
    def setUp(self):
        super().setUp()
        self.end_boot()
        self.assertEqual(self.keep_logging(10)["warnings"], [])
        self.aws.calls.clear()

    def assert_comes_and_goes(self, cause, *details):
        self.assertEqual(self.keep_logging(50)["warnings"], [])
        self.assert_warns(self.keep_logging(50), *details)
        self.keep_logging(600)
        cause.stop()
        self.assertEqual((self.keep_logging(50)["warnings"], len(self.reports())), ([], 2))

    def test_one_line_that_cannot_be_sent_is_enough(self):
        self.aws.failing["PutLogEvents"] = "AccessDeniedException"
        append(self.log, "line\n")
        self.assert_warns(self.after(95), "AccessDeniedException")

    def test_a_kms_key_that_cannot_be_used(self):
        def refuse(**_):
            raise Refusal("AccessDeniedException", f"The KMS key is disabled (hunter2, request {self.now})")

        self.assert_comes_and_goes(self.answer_with(refuse), "The KMS key is disabled", "key's policy")

    def test_invalid_batches(self):
        cause = self.answer_with(mock.Mock(side_effect=Refusal("InvalidParameterException", "no")))
        self.assert_comes_and_goes(cause, "InvalidParameterException")

    def test_rejected_events_of_one_stream(self):
        rejected = {"rejectedLogEventsInfo": {"tooNewLogEventStartIndex": 0}}
        cause = self.answer_with(lambda logStreamName, **_: rejected if logStreamName.endswith("app.log") else {})
        self.assert_comes_and_goes(cause, "tooNewLogEventStartIndex", "clock")

    def test_a_stream_that_was_rejected_and_has_ended_is_forgotten(self):
        rejected = {"rejectedLogEventsInfo": {"tooNewLogEventStartIndex": 0}}
        self.answer_with(lambda logStreamName, **_: rejected if logStreamName.endswith("app.log") else {})
        self.assert_warns(self.keep_logging(100))
        self.after(600)
        append(paths.OUTPUT_LOG, "line\n")
        self.assertEqual(self.after(5)["warnings"], [])

    def test_a_shipper_that_crashes(self):
        self.patch(cause := mock.patch.object(LogFiles, "read", side_effect=ValueError("bad hunter2")))
        self.assert_comes_and_goes(cause, "ValueError", "journalctl -u ec2-host")

    def test_a_journalctl_that_keeps_failing(self):
        def journalctl(*_, **__):
            stdout = open(paths.BOOT_ID, "rb")  # noqa: SIM115
            self.addCleanup(stdout.close)
            return mock.MagicMock(stdout=stdout, wait=lambda: 1)

        self.patch(mock.patch.object(subprocess, "Popen", journalctl))
        self.patch(mock.patch.object(journal.fcntl, "fcntl"))
        self.publish_logs(journal=True)
        self.assert_warns(self.keep_logging(100), "code 1")
        self.publish_logs(journal=False)
        self.assertEqual(self.keep_logging(60)["warnings"], [])

    def test_a_call_that_hangs(self):
        self.answer_with(self.hang)
        append(self.log, "line\n")
        self.assert_warns(self.after(70), "VPC endpoint")

    def test_errors_that_take_turns_do_not_write_a_report_each(self):
        errors = [Refusal("Unreachable"), Refusal("ThrottlingException")]
        self.answer_with(mock.Mock(side_effect=errors * 500))
        self.assert_warns(self.keep_logging(900))
        self.assertEqual(len(self.reports()), 1)

    def test_single_errors_are_never_reported(self):
        for code in ("AccessDeniedException", "InvalidParameterException"):
            self.aws.failing["PutLogEvents"] = code
            append(self.log, "line\n")
            self.after(2)
            self.aws.failing.clear()
            self.after(300)
        self.assertEqual(self.reports(), [])

    def test_a_network_that_is_late_after_a_reboot_is_not_reported(self):
        self.aws.failing["PutLogEvents"] = "Unreachable"
        append(self.log, "line\n")
        self.restart()
        self.assertEqual(self.after(20)["warnings"], [])

    def test_the_warning_outlasts_a_restart(self):
        self.aws.failing["PutLogEvents"] = "AccessDeniedException"
        self.keep_logging(100)
        self.restart()
        self.after(10)
        self.assertEqual([len(report["warnings"]) for report in self.reports()], [1, 1])
