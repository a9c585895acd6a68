"""Takes the agent's modules through a host's life against the mock, and prints the calls that they made."""

import json
import sys

from ec2_host import paths
from ec2_host.applier import Applier
from ec2_host.aws import Client, Metadata
from ec2_host.hand_over_journal import HandOverJournal
from ec2_host.mounts import Mounts
from ec2_host.protocol import Document
from ec2_host.reporter import Reporter
from ec2_host.shipping import Shipper
from fakes import FakeDisks, HostCase, append


def live(given):
    host = HostCase()
    host.setUp()
    host.aws.region, host.aws.role = given["region"], given["role"]
    host.aws.parameters[given["documentName"]] = "no report yet"
    host.aws.secrets[given["versionId"]] = {"password": "hunter2"}
    FakeDisks(host).attach("data")
    append(host.instance.path("scripts.log"), "boot-1 finished\n")
    append(host.instance.path("outputs"), "greeting=héllo ✓\n")
    append(paths.CLOUD_RESULT, "{}")
    append(paths.OUTPUT_LOG, "the password is hunter2\n")

    client = Client(Metadata())
    applier = Applier(host.instance, client, host.masker, Mounts(host.instance), HandOverJournal(host.instance))
    reporter = Reporter(host.instance, client, host.masker, HandOverJournal(host.instance))
    shipper = Shipper(host.instance, client, host.masker)
    for content in given["documents"]:
        host.aws.documents.setdefault(given["documentName"], []).append(content)
        _, published = Document(client).fetch()
        shipper.settings = published.settings["logs"]
        for _ in range(2):
            reporter.progress = applier.apply(published)
            host.wait(reporter.step() + shipper.step())
    host.doCleanups()
    return {
        "calls": host.aws.calls,
        "report": host.aws.parameters[given["documentName"]],
        "settings": published.settings,
    }


print(json.dumps([live(given) for given in json.load(sys.stdin)]))
