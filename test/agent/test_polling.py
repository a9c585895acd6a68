from collections import Counter
from unittest import mock

from fakes import AgentCase


class PollingCase(AgentCase):
    def setUp(self):
        super().setUp()
        self.polls = []
        handle = self.aws.handle

        def note_poll(service, action, request):
            self.polls += [self.now] * (action == "DescribeDocument")
            return handle(service, action, request)

        self.patch(mock.patch.object(self.aws, "handle", note_poll))

    def settle(self, **settings):
        self.publish(**settings)
        self.end_boot()
        self.assertIsNotNone(self.after(30)["boot"])

    def gaps(self, seconds):
        self.polls.clear()
        self.after(seconds)
        return [later - earlier for earlier, later in zip(self.polls, self.polls[1:])]


class IdleHost(PollingCase):
    def test_makes_one_call_in_ten_seconds_and_no_other(self):
        self.disks.attach("a")
        self.aws.secrets["v1"] = {"db": "hunter2"}
        volume = {"key": "a", "volumeId": "vol-a", "deviceName": "/dev/sdf", "sizeGiB": 10}
        volume.update(mountPath=f"{self.root}/a", fileSystem=None, mayFormat=True)
        self.settle(volumes=[volume], secret={"arn": "arn", "versionId": "v1"})
        self.aws.calls.clear()
        self.after(3600)
        calls = Counter(action for _, action, _ in self.aws.calls)
        self.assertEqual(list(calls), ["DescribeDocument"])
        self.assertAlmostEqual(calls["DescribeDocument"], 360, delta=8)


class FreshReports(PollingCase):
    def setUp(self):
        super().setUp()
        self.settle()
        self.aws.parameters[self.name] = "no report yet"

    def test_follow_a_change_of_settings(self):
        self.publish(attempt=1)
        report = self.after(14)
        self.assertEqual((report["attempt"], report["boot"]["failures"]), (1, []))

    def test_follow_a_new_document_with_the_same_settings(self):
        self.publish()
        self.assertIsNotNone(self.after(14))

    def test_follow_a_start_even_if_the_document_cannot_be_read(self):
        self.aws.failing["DescribeDocument"] = "ThrottlingException"
        self.restart()
        self.assertIsNotNone(self.after(3))

    def test_are_not_delayed_by_a_parameter_that_was_missing_for_long(self):
        for attempt in (1, 3, 5):
            del self.aws.parameters[self.name]
            self.publish(attempt=attempt)
            self.after(900)
            self.aws.parameters[self.name] = "no report yet"
            self.publish(attempt=attempt + 1)
            self.assertEqual(self.after(14)["attempt"], attempt + 1)


class BackingOff(PollingCase):
    def assert_slow_and_then_recovers(self):
        gaps = self.gaps(1200)
        self.assertTrue(min(gaps) > 50 and max(gaps) <= 90 and max(gaps) - min(gaps) > 10, gaps)
        self.aws.failing.clear()
        self.assertLessEqual(max(self.gaps(200)), 12)

    def test_when_throttled(self):
        self.settle()
        self.aws.failing["DescribeDocument"] = "ThrottlingException"
        self.assertGreater(min(self.gaps(120)), 11.9)
        self.assert_slow_and_then_recovers()

    def test_when_the_document_is_missing_or_denied_for_long(self):
        self.settle()
        for code in ("InvalidDocument", "AccessDeniedException"):
            self.aws.failing["DescribeDocument"] = code
            self.assertLessEqual(max(self.gaps(280)), 12)
            self.after(120)
            self.assert_slow_and_then_recovers()

    def test_not_for_calls_that_never_reach_aws(self):
        self.settle()
        self.aws.failing["DescribeDocument"] = "Unreachable"
        self.assertLessEqual(max(self.gaps(900)), 12)

    def test_not_while_the_first_update_waits_for_first_contact(self):
        self.publish()
        for code in ("InvalidDocument", "AccessDeniedException", "ThrottlingException"):
            self.aws.failing["DescribeDocument"] = code
            self.assertLessEqual(max(self.gaps(80)), 2.01)
        self.aws.failing.clear()
        self.assertIsNotNone(self.after(3))

    def test_when_first_contact_never_comes(self):
        self.after(500)
        self.assertGreater(min(self.gaps(600)), 50)
