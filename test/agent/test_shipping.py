import errno
import json
import os
import random
import shutil
import subprocess
import time
import tracemalloc
from unittest import mock

from ec2_host import journal, outbox, paths, system
from ec2_host.masking import Masker
from ec2_host.shipping import Shipper
from fakes import HostCase, append, masker_of


class ShippingCase(HostCase):
    def setUp(self):
        super().setUp()
        self.patch(mock.patch.object(outbox, "KEEP_FREE_SHARE", 0))
        self.patch(mock.patch.object(os, "fsync"))
        self.log = f"{self.root}/app/app.log"
        self.settings = {"group": "/group", "journal": False, "files": {"app": f"{self.root}/app/*.log"}}
        self.restart()

    def restart(self):
        self.shipper = Shipper(self.instance, self.client, self.masker)
        self.shipper.settings = self.settings

    def ship(self, seconds=35):
        until = self.now + seconds
        while self.now < until:
            self.wait(self.shipper.step())

    def shipped(self):
        return self.aws.lines(f"app{self.log}")


class Files(ShippingCase):
    def test_ships_cloud_init_output_and_files_that_appear_later(self):
        append(paths.OUTPUT_LOG, "booting\n")
        self.ship()
        append(self.log, "one\r\n\ntwo\n")
        self.ship()
        self.assertEqual((self.aws.lines("cloud-init"), self.shipped()), (["booting"], ["one", " ", "two"]))

    def test_waits_a_little_for_the_end_of_a_line(self):
        append(self.log, "hal")
        self.ship(1)
        append(self.log, "f\nno end")
        self.ship()
        self.assertEqual(self.shipped(), ["half", "no end"])

    def test_finishes_a_file_that_is_renamed_and_deleted(self):
        append(self.log, "1\n")
        self.ship(200)
        with open(self.log, "ab", buffering=0) as old:
            os.rename(self.log, f"{self.log}.1")
            old.write(b"2\n")
            self.ship(5)
            old.write(b"3\n")
            os.remove(f"{self.log}.1")
        append(self.log, "4\n")
        self.ship(200)
        self.assertEqual(self.shipped(), ["1", "2", "3", "4"])
        self.assertEqual(len(system.load(self.instance.path("bookmarks.json"))["files"]), 2)

    def test_notices_truncation_even_if_the_file_has_grown_again(self):
        append(self.log, "old\n")
        self.ship()
        os.truncate(self.log, 0)
        append(self.log, "a longer new line\n")
        self.ship()
        self.assertEqual(self.shipped(), ["old", "a longer new line"])

    def test_any_mix_of_rotations_and_restarts_ships_each_line_once(self):
        for seed in range(12):
            chance, written = random.Random(seed), []
            self.log = f"{self.root}/{seed}/app.log"
            self.settings["files"] = {"app": self.log + "*" * (seed % 2)}
            for turn in range(15):
                for _ in range(2):
                    written.append(f"line {len(written)}")
                    append(self.log, written[-1] + "\n")
                    self.ship(35 * (len(written) % 2))
                if is_down := chance.random() < 0.4:
                    self.shipper._save()
                if (how := chance.random()) < 0.3:
                    os.rename(self.log, f"{self.log}.{turn}")
                elif how < 0.6:
                    shutil.copy(self.log, f"{self.log}.{turn}")
                    os.truncate(self.log, 0)
                if is_down:
                    self.restart()
            self.ship()
            streams = [lines for name, lines in self.aws.streams.items() if f"/{seed}/" in name]
            self.assertEqual(sorted(sum(streams, [])), sorted(written), f"seed {seed}")

    def test_a_crash_loses_nothing(self):
        append(self.log, "1\n")
        self.ship(1)
        append(self.log, "2\n")
        self.ship(1)
        append(self.log, "3\n")
        self.restart()
        self.ship()
        self.assertEqual(set(self.shipped()), {"1", "2", "3"})

    def test_survives_damaged_bookmarks(self):
        append(self.instance.path("bookmarks.json"), b"\0\xff{")
        append(self.log, "1\n")
        self.restart()
        self.ship()
        self.assertEqual(self.shipped(), ["1"])

    def test_leaves_out_pipes_archives_and_the_history_of_an_earlier_host(self):
        self.settings["files"] = {"app": f"{self.root}/app/*"}
        append(self.log, "from the predecessor\n")
        os.utime(self.log, (100, 100))
        append(f"{self.log}.2.gz", "binary\n")
        os.mkfifo(f"{self.root}/app/pipe")
        system.save(self.instance.path("start.json"), {"time": 200})
        self.restart()
        self.ship()
        append(self.log, "new\n")
        self.ship()
        self.assertEqual(list(self.aws.streams.values()), [["new"]])

    def test_lets_go_of_a_volume_and_goes_on_when_it_is_back(self):
        append(self.log, "1\n")
        self.ship()
        append(self.log, "2\n")
        with self.shipper.away_from(self.root):
            links = [os.path.realpath(f"/proc/self/fd/{name}") for name in os.listdir("/proc/self/fd")]
            self.assertNotIn(self.log, links)
        append(self.log, "3\n")
        self.ship()
        self.assertEqual(self.shipped(), ["1", "2", "3"])

    def test_waits_for_the_secrets_and_masks_them(self):
        self.masker = Masker()
        self.restart()
        append(self.log, "password hunter2\n")
        self.ship()
        self.assertEqual(self.shipped(), [])
        self.masker.learn(["hunter2"])
        self.ship()
        self.assertEqual(self.shipped(), ["password ***"])


class HardInput(ShippingCase):
    def test_long_lines_and_invalid_utf8_arrive_whole(self):
        append(self.log, "✓" * 400_000 + "\n")
        append(self.log, b"\xff" * 600_000 + b"\nend\n")
        self.ship()
        self.assertTrue("".join(self.shipped()) == "✓" * 400_000 + "\ufffd" * 600_000 + "end")

    def test_a_flood_takes_little_memory(self):
        append(self.log, "x" * 20_000_000 + "\n" + "\n" * 60_000 + ("y" * 99 + "\n") * 50_000)
        sizes = []
        self.aws.handle = lambda _, __, request: sizes.append(len(request["logEvents"])) or {}
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.ship()
        self.assertLess(tracemalloc.get_traced_memory()[1], 4_000_000)
        self.assertGreater(sum(sizes), 110_000)

    def test_odd_file_names_make_valid_streams(self):
        append(os.fsdecode(f"{self.root}/app/a:b*c ".encode() + b"\xff.log"), "line\n")
        self.ship()
        self.assertEqual(self.aws.lines(f"app{self.root}/app/a_b_c _.log"), ["line"])

    def test_batches_keep_to_cloudwatchs_limits_whatever_the_clock_did(self):
        now = int(time.time() * 1000)
        events = [(chance, "é" * 70) for chance in (0, now, now - 5000, now * 2) for _ in range(6000)]
        self.shipper._outbox.put("stream", events)
        self.assertEqual(len(self.aws.streams["stream"]), 24000)


class Outages(ShippingCase):
    def write_through_outage(self, minutes):
        self.aws.failing["*"] = "ThrottlingException"
        for minute in range(minutes):
            append(self.log, f"minute {minute}\n")
            self.ship(60)
            yield
        self.aws.failing.clear()
        self.ship(90)
        self.assertEqual(self.shipped(), [f"minute {minute}" for minute in range(minutes)])
        self.assertEqual(os.listdir(self.instance.path("spool")), [])

    def test_ten_minutes_with_deleted_files_and_restarts_lose_nothing(self):
        for _ in self.write_through_outage(10):
            os.remove(self.log)
            self.shipper.finish()
            self.restart()

    def test_backs_off(self):
        list(self.write_through_outage(10))
        self.assertLess(self.aws.count("PutLogEvents"), 70)

    def test_a_full_spool_leaves_the_lines_in_their_file(self):
        self.patch(mock.patch.object(outbox, "SPOOL_BYTES", 5000))
        for _ in self.write_through_outage(6):
            self.assertLessEqual(len(os.listdir(self.instance.path("spool"))), 2)

    def test_a_full_disk_loses_nothing(self):
        self.patch(mock.patch.object(system, "write", side_effect=OSError(errno.ENOSPC, "full")))
        list(self.write_through_outage(3))

    def test_a_batch_that_is_refused_as_invalid_does_not_block_the_rest(self):
        self.aws.failing["PutLogEvents"] = "InvalidParameterException"
        append(self.log, "refused\n")
        self.ship()
        self.aws.failing.clear()
        append(self.log, "next\n")
        self.ship()
        self.assertEqual(self.shipped(), ["next"])


class Journal(ShippingCase):
    def setUp(self):
        self.entries, self.started = [], []
        super().setUp()
        self.settings["journal"] = True
        self.patch(mock.patch.object(subprocess, "Popen", self.journalctl))
        self.patch(mock.patch.object(journal.fcntl, "fcntl"))

    def journalctl(self, command, **_):
        """Prints the entries from the cursor on, and exits."""
        self.started.append(command)
        first = int(command[-1].partition("=")[2] or 0)
        system.write(f"{self.root}/entries", "".join(self.entries[first:]).encode())
        stdout = open(f"{self.root}/entries", "rb")  # noqa: SIM115
        self.addCleanup(stdout.close)
        return mock.MagicMock(stdout=stdout, wait=lambda: 0)

    def add(self, message, **fields):
        entry = {"__CURSOR": str(len(self.entries)), "__REALTIME_TIMESTAMP": "1", "MESSAGE": message, **fields}
        self.entries.append(json.dumps(entry) + "\n")

    def test_ships_each_entry_once_across_restarts(self):
        self.masker = masker_of("hunter2")
        self.restart()
        self.add("login hunter2", SYSLOG_IDENTIFIER="sshd", _PID="7")
        self.add([104, 255], _COMM="app")
        self.ship()
        self.add(None)
        self.restart()
        self.ship()
        self.assertEqual(self.aws.lines("journal"), ["sshd[7]: login ***", "app: h\ufffd", "unknown: "])

    def test_says_when_an_entry_is_too_large(self):
        self.add("x" * 3_000_000)
        self.add("after")
        self.ship()
        self.assertEqual([line[:17] for line in self.aws.lines("journal")], ["ec2-host: left ou", "unknown: after"])

    def test_can_be_turned_off(self):
        self.settings["journal"] = False
        self.ship()
        self.assertEqual(self.started, [])
