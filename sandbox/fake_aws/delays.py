"""Changes that take time on AWS. Each ends at the first call after its time is up."""

import time
from collections.abc import Callable
from typing import Any

# By kind of change. They are empty unless the sandbox was started with delays.
seconds: dict[str, float] = {}
# Whether the call that is being answered is one that the delays apply to.
apply = False
# The instances whose guest has yet to power off.
powered: set[str] = set()

_waiting: list[Callable[[], bool]] = []


def of(kind: str) -> float:
    return seconds.get(kind, 0) if apply else 0


def later(kind: str, finish: Callable[[], Any], held: Callable[[], object] = lambda: False) -> None:
    """Calls `finish` once `held` has been false for the delay of this kind."""
    delay, since = of(kind), time.monotonic()

    def try_to_finish() -> bool:
        nonlocal since
        if held():
            since = time.monotonic()
        elif time.monotonic() - since >= delay:
            finish()
            return True
        return False

    if not try_to_finish():
        _waiting.append(try_to_finish)


def catch_up() -> None:
    for change in list(_waiting):
        if change():
            _waiting.remove(change)


def through_state(instance: Any, kind: str, state: tuple[str, int], finish: Callable[[], Any]) -> Any:
    """Shows the instance in a passing state, such as `stopping`, until `finish` is due. Gives the state before."""
    if not of(kind):
        return finish()
    previous = type(instance.instance_state)(instance.state, instance.state_code)
    if instance.state != state[0]:
        instance._state.name, instance._state.code = state
        later(kind, lambda: instance.state == state[0] and finish(), lambda: kind != "start" and instance.id in powered)
    return previous
