import random

from ec2_host import outputs, paths
from ec2_host.hand_over_journal import HandOverJournal
from ec2_host.protocol import Progress, encode_report
from ec2_host.reporter import Reporter
from fakes import HostCase, append, decode_report, published

APPLIED = Progress(published(), [], [], [])


def noise(chance, length, top=0x10FFFF):
    """Text that does not compress, of at most this many bytes."""
    text = "".join(chr(chance.choice([chance.randint(11, 127), chance.randint(11, top)])) for _ in range(length))
    return text.encode(errors="ignore")[:length].decode(errors="ignore")


class Fitting(HostCase):
    def test_outputs_are_never_cut_whatever_else_there_is(self):
        chance = random.Random(1)
        for top in (127, 0x7FF, 0xFFFF, 0x10FFFF):
            for count in (1, 10, 100):
                values = {f"k{n}": noise(chance, outputs.MAX_BYTES // count - 5, top) for n in range(count)}
                words = [f"The volume v{n} (vol-{chance.getrandbits(68):x}) is not ready: " * 9 for n in range(25)]
                problems = [{"code": "volume-never-arrived", "message": message} for message in words]
                lines = [noise(chance, 400) for _ in range(20)]
                value = encode_report(
                    Progress(published(), words, problems, words), {"failures": [], "outputs": values}, lines, 9
                )
                self.assertLessEqual(len(value), 4096)
                self.assertEqual(decode_report(value)["boot"]["outputs"], values)

    def test_many_noisy_failures_still_name_the_first(self):
        chance = random.Random(1)
        tail = lambda: [noise(chance, 1600)[:400] for _ in range(20)]  # noqa: E731
        failures = [
            {"code": "script-failed", "part": f"{n}-part", "what": "failed", "lines": tail()} for n in range(60)
        ]
        value = encode_report(APPLIED, {"failures": failures, "outputs": {}}, tail(), 20)
        first, *_, last = decode_report(value)["boot"]["failures"]
        self.assertLessEqual(len(value), 4096)
        self.assertEqual((first["part"], first["lines"][-1]), ("0-part", failures[0]["lines"][-1]))
        self.assertRegex(last["what"], r"5\d more failed")
        self.assertEqual((first["code"], last["code"]), ("script-failed", "script-failed"))

    def test_problems_that_are_left_out_are_counted_under_the_next_code(self):
        problems = [{"code": "volume-busy", "message": "a"}] * 20 + [{"code": "mount-failed", "message": "b"}] * 5
        report = decode_report(encode_report(APPLIED._replace(problems=problems), None, [], 0))
        self.assertEqual(report["problems"], [*problems[:20], {"code": "mount-failed", "message": "5 more"}])


class Reporting(HostCase):
    def setUp(self):
        super().setUp()
        self.aws.parameters["document"] = "no report yet"
        self.restart()

    def restart(self):
        self.reporter = Reporter(self.instance, self.client, self.masker, HandOverJournal(self.instance))
        self.reporter.progress = APPLIED

    def after(self, seconds):
        until = self.now + seconds
        while self.now < until:
            self.wait(self.reporter.step())
        value = self.aws.parameters.get("document", "no report yet")
        return None if value == "no report yet" else decode_report(value)

    def end_boot(self):
        append(self.instance.path("scripts.log"), "boot-1 finished\n")
        append(paths.CLOUD_RESULT, "{}")

    def test_a_line_is_reported_within_three_seconds_and_counted_once_across_restarts(self):
        self.after(0.5)
        append(paths.OUTPUT_LOG, "one\n10%\r100%\r\n")
        self.assertEqual(self.after(3)["lines"], ["one", "100%"])
        self.restart()
        append(paths.OUTPUT_LOG, "three\n")
        report = self.after(3)
        self.assertEqual((report["lines"], report["lineCount"]), (["one", "100%", "three"], 3))

    def test_a_flood_gives_the_last_lines_and_the_true_count(self):
        append(paths.OUTPUT_LOG, "".join(f"line {n}\n" for n in range(50_000)))
        report = self.after(1)
        self.assertEqual((report["lines"][-1], report["lineCount"]), ("line 49999", 50_000))

    def test_the_verdict_goes_out_at_once_with_the_last_lines(self):
        self.after(0.5)
        append(paths.OUTPUT_LOG, "done\n")
        self.end_boot()
        report = self.after(0.5)
        self.assertEqual((report["boot"], report["lines"]), ({"failures": [], "outputs": {}}, ["done"]))

    def test_under_throttling_progress_backs_off_and_the_verdict_does_not(self):
        self.after(1)
        self.aws.failing["PutParameter"] = "ThrottlingException"
        append(paths.OUTPUT_LOG, "news\n")
        self.after(120)
        self.assertLess(self.aws.count("PutParameter"), 8)
        self.end_boot()
        self.after(20)
        self.aws.failing.clear()
        self.assertIsNotNone(self.after(7)["boot"])

    def test_a_settled_host_writes_nothing_and_saves_no_lines_for_the_next_update(self):
        self.end_boot()
        self.after(1)
        append(paths.OUTPUT_LOG, "noise of a later boot\n")
        self.after(600)
        self.assertEqual(self.aws.count("PutParameter"), 1)
        self.reporter.progress = Progress(published(attempt=1), [], [], [])
        append(paths.OUTPUT_LOG, "mounted\n")
        report = self.after(1)
        self.assertEqual((report["attempt"], report["lines"]), (1, ["mounted"]))

    def test_does_not_bring_back_a_parameter_that_was_deleted(self):
        self.after(60)
        del self.aws.parameters["document"]
        self.end_boot()
        self.assertIsNone(self.after(600))
