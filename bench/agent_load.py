"""The hosts' side of bench/agent.ts: the agent's own modules, in a temporary folder, against its mock of AWS."""

import json
import os
import random
import re
import sys
import tempfile
import threading
import time

from ec2_host import paths, system
from ec2_host.aws import Client, Metadata
from ec2_host.hand_over_journal import HandOverJournal
from ec2_host.instance import Instance
from ec2_host.masking import Masker
from ec2_host.protocol import Progress, PublishedSettings
from ec2_host.reporter import Reporter
from ec2_host.shipping import Shipper


class SimulatedBoot:
    """Takes the place of a host's console and verdict: prints two lines a second, and then ends well."""

    def __init__(self, seconds):
        self.lines, self.count = [], 0
        self.start, self.end = time.time(), time.time() + seconds

    def read(self):
        new = [f"step {n}" for n in range(self.count, int((min(time.time(), self.end) - self.start) * 2))]
        return new, len(new)

    def add(self, lines, count):
        self.lines, self.count = self.lines + lines, self.count + count

    def save(self):
        pass

    def verdict(self):
        return {"failures": [], "outputs": {"ended": str(self.end)}} if time.time() > self.end else None


def boot_hosts(count, seconds):
    def report(name):
        reporter = Reporter(Instance(name), Client(metadata), Masker(), HandOverJournal(Instance(name)))
        reporter._console = reporter._first_boot = SimulatedBoot(float(seconds) * random.uniform(0.9, 1.1))
        reporter.progress = Progress(PublishedSettings(name, "hash", {"attempt": 0}), [], [], [])
        while not (reporter._reported and reporter._reported.verdict):
            time.sleep(reporter.step())

    metadata = Metadata()
    metadata.role()
    hosts = [threading.Thread(target=report, args=(f"host-{n}",)) for n in range(int(count))]
    for host in hosts:
        host.start()
    for host in hosts:
        host.join()


def ship_logs(megabytes, line_bytes):
    log = f"{folder}/app.log"
    with open(log, "w") as file:
        for _ in range(int(megabytes) * 1_000_000 // int(line_bytes)):
            file.write(os.urandom(int(line_bytes) // 2).hex()[1:] + "\n")
    masker = Masker()
    masker.learn(os.urandom(16).hex() for _ in range(5))
    shipper = Shipper(Instance("i-1"), Client(Metadata()), masker)
    shipper.settings = {"group": "logs", "journal": False, "files": {"app": log}}
    started, cpu = time.monotonic(), time.process_time()
    while shipper.step() < 1:
        pass
    # getrusage would count the Node process that this one was forked from.
    peak = int(re.search(r"VmHWM:\s*(\d+)", system.read_text("/proc/self/status"))[1]) / 1024
    return {"seconds": time.monotonic() - started, "cpuSeconds": time.process_time() - cpu, "peakMB": peak}


if not os.getenv("AWS_ENDPOINT_URL") or not os.getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"):
    sys.exit("Run bench/agent.ts, which provides the mock.")
with tempfile.TemporaryDirectory() as folder:
    vars(paths).update({name: folder + path for name, path in vars(paths).items() if name.isupper()})
    print(json.dumps({"boot": boot_hosts, "ship": ship_logs}[sys.argv[1]](*sys.argv[2:])))
