"""Takes the volumes and the Elastic IP from the instance that this one replaces, a step at a time."""

from __future__ import annotations

import time

from . import ec2, system
from .aws import AwsError
from .ec2 import Ec2, Holdings, Request
from .hand_over_journal import HandOverJournal
from .moves import Goal, every_request, holders_of, next_move
from .protocol import HandOverSettings, PublishedSettings, Settings
from .system import ProblemError

# New rights take some seconds to reach EC2.
RIGHTS_SECONDS = 120
ERROR_SECONDS = 60


class HandOver:
    def __init__(self, instance_id: str, api: Ec2, journal: HandOverJournal) -> None:
        self._id = instance_id
        self._api = api
        self._journal = journal
        self._rehearsed: set[object] = set()
        self._hash = ""
        self._failing_since: float | None = None

    def is_due(self, settings: Settings) -> bool:
        """Whether the volumes have yet to be taken."""
        stage = self._journal.stage
        if stage in ("", "preparing", "checking"):
            if "handOver" in settings:
                self._journal.advance("", "preparing")
            elif stage:
                self._journal.advance(stage, "")
        return self._journal.stage in ("preparing", "checking", "taking")

    def step(self, published: PublishedSettings) -> str:
        """For a host that has done all it can without its volumes. Gives what it is waiting for, if anything."""
        journal, settings = self._journal, published.settings
        if published.hash != self._hash:
            self._hash, self._failing_since, self._rehearsed = published.hash, None, set()
        # `pulumi up` has failed by now, so nobody expects the old instance to stop until the next one.
        if journal.stage != "taking" and journal.notes.get("refused") == published.hash:
            raise ProblemError(**journal.notes["problem"])
        journal.advance("preparing", "checking")
        try:
            if journal.stage == "checking":
                self._check(settings, settings["handOver"])
            waiting_for = self._take(settings) if journal.stage == "taking" else ""
        except AwsError as error:
            return self._ride_out(error, settings["patienceSeconds"])
        self._failing_since = None
        return waiting_for

    def _check(self, settings: Settings, plan: HandOverSettings) -> None:
        served = plan["served"]
        there, now = self._look(settings, plan)
        if strangers := set(there.stopped_first) - set(plan["predecessors"]):
            raise ProblemError(
                "hand-over-refused",
                f"{', '.join(sorted(strangers))} has a volume or the Elastic IP of this host, and is not one of its "
                "instances. Stop what uses it there, and detach it.",
            )
        had_address = served["hadAddress"] or now.address_holder == served["id"]
        back = Goal(served["id"], served["devices"], there.allocation_id if had_address else None, [])
        requests = every_request(there, back if served["id"] in now.states else None)
        self._rehearse(requests + [ec2.snapshot(volume_id, self._id) for volume_id in plan["snapshots"]], plan)

        is_stopped_here = served["id"] in there.stopped_first and now.states.get(served["id"]) in ("pending", "running")
        stopped_at = time.time() if is_stopped_here or served["mustStart"] else 0
        self._failing_since = None
        notes = {"plan": plan, "holders": there.stopped_first, "back": back._asdict(), "stoppedAt": stopped_at}
        self._journal.advance("checking", "taking", problem=None, mayReturn=served["id"] in now.states, **notes)

    def _rehearse(self, requests: list[Request], plan: HandOverSettings) -> None:
        for request in requests:
            if request not in self._rehearsed:
                self._api.rehearse(request)
                self._rehearsed.add(request)
        for key in plan["keys"]:
            if key not in self._rehearsed:
                self._api.rehearse_grant(key, plan["grantee"])
                self._rehearsed.add(key)

    def _take(self, settings: Settings) -> str:
        notes = self._journal.notes
        there, now = self._look(settings, notes["plan"])
        self._journal.note_state(now.states)
        # Whoever had something stays stopped to the end: a scheduler may start it meanwhile, without its volumes.
        stopped_first = sorted({*notes["holders"], *there.stopped_first} & set(notes["plan"]["predecessors"]))
        if move := next_move(there._replace(stopped_first=stopped_first), now):
            for request in move.requests:
                self._api.send(request)
            return move.waiting_for
        for volume_id in notes["plan"]["snapshots"]:
            taken = self._journal.notes.get("snapshots", {})
            if volume_id not in taken:
                self._journal.note(snapshots={**taken, volume_id: self._api.send(ec2.snapshot(volume_id, self._id))})
        if not self._journal.advance("taking", "starting"):
            return "the take-back"
        system.say(f"took over from {', '.join(notes['holders']) or 'nobody'}")
        return ""

    def _look(self, settings: Settings, plan: HandOverSettings) -> tuple[Goal, Holdings]:
        devices = {volume["volumeId"]: volume["deviceName"] for volume in settings["volumes"]}
        goal = Goal(self._id, devices, plan["allocationId"], [])
        now = self._api.look([self._id, *plan["predecessors"]], devices, goal.allocation_id)
        return goal._replace(stopped_first=holders_of(goal, now)), now

    def _ride_out(self, error: AwsError, patience: int) -> str:
        is_taking = self._journal.stage == "taking"
        self._failing_since = self._failing_since or time.monotonic()
        seconds = min(patience, ERROR_SECONDS if is_taking else RIGHTS_SECONDS)
        if error.code != "NoEffect" and time.monotonic() - self._failing_since < seconds:
            system.log_error("hand-over", error)
            return "EC2 to accept a request" if is_taking else "its rights to take over"
        if is_taking:
            raise ProblemError("hand-over-failed", f"The volumes and the address could not be moved ({error}).")
        raise ProblemError(
            "hand-over-refused",
            f"The instance cannot make every call of the hand-over ({error}). It needs a route to EC2, and to KMS for "
            "a customer managed key. No permissions boundary, service control policy or key policy may deny the call. "
            "Allow it, or set handOver: false to delete the old instance first.",
        )
