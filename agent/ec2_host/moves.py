"""The next requests of a hand-over, decided from who holds what now. It can therefore resume at any point."""

from __future__ import annotations

from typing import NamedTuple

from . import ec2
from .ec2 import Holdings, Request


class Move(NamedTuple):
    waiting_for: str
    requests: list[Request]


class Goal(NamedTuple):
    instance_id: str
    devices: dict[str, str]  # by volume id
    allocation_id: str | None
    stopped_first: list[str]  # the instances that must be stopped before anything moves


def next_move(goal: Goal, now: Holdings) -> Move | None:
    """Stops, detaches, attaches and associates, in that order. Gives None once the goal holds."""
    if awake := [name for name in goal.stopped_first if now.states.get(name, "stopped") != "stopped"]:
        return Move(f"{awake[0]} to stop", [ec2.stop(name) for name in awake if now.states[name] == "running"])
    requests, is_moving = [], False
    for volume_id, device in goal.devices.items():
        attachments = now.attachments.get(volume_id, [])
        others = [each for each in attachments if each.instance_id != goal.instance_id]
        is_moving |= [each.status for each in attachments] != ["attached"] or bool(others)
        requests += [ec2.detach(volume_id, each.instance_id) for each in others if each.status == "attached"]
        if not attachments:
            requests.append(ec2.attach(volume_id, goal.instance_id, device))
    if is_moving:
        return Move("the volumes to move", requests)
    if goal.allocation_id and now.address_holder != goal.instance_id:
        return Move("the Elastic IP to move", [ec2.associate(goal.allocation_id, goal.instance_id)])
    return None


def holders_of(goal: Goal, now: Holdings) -> list[str]:
    """The other instances that have something which the goal moves."""
    holders = {name for volume_id in goal.devices for name in now.holders(volume_id)}
    return sorted((holders | {now.address_holder if goal.allocation_id else ""}) - {"", goal.instance_id})


def every_request(there: Goal, back: Goal | None) -> list[Request]:
    """All that a hand-over may ask for, in both directions."""
    requests = [ec2.stop(name) for name in there.stopped_first]
    for goal, sources in ((there, there.stopped_first), (back, [there.instance_id])):
        if goal:
            requests += [ec2.detach(volume_id, name) for volume_id in goal.devices for name in sources]
            requests += [ec2.attach(volume_id, goal.instance_id, device) for volume_id, device in goal.devices.items()]
            requests += [ec2.associate(goal.allocation_id, goal.instance_id)] if goal.allocation_id else []
    return requests + ([ec2.start(back.instance_id)] if back else [])
