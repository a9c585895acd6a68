"""What tests may ask of the sandbox itself, at /sandbox/COMMAND (the other side is cloud.ts)."""

import threading
from dataclasses import asdict
from typing import Any

import botocore.session
from botocore.config import Config

from . import attachments, delays, images, volumes
from .calls import Call, Fault

OWN_AGENT = "sandbox-control"


class Control:
    def __init__(self) -> None:
        self.endpoint = ""
        # moto is not thread-safe.
        self.lock = threading.RLock()
        self.log: list[Call] = []
        self._faults: list[Fault] = []
        self._session = botocore.session.get_session()
        self._clients: dict[tuple[str, str, tuple[str, ...]], Any] = {}

    def aws(self, service: str, operation: str, params: dict[str, Any], region: str, credentials: Any = None) -> Any:
        keys = tuple(
            (credentials or {}).get(name, "sandbox") for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")
        )
        with self.lock:
            if (service, region, keys) not in self._clients:
                self._clients[service, region, keys] = self._session.create_client(
                    service,
                    region,
                    endpoint_url=self.endpoint,
                    aws_access_key_id=keys[0],
                    aws_secret_access_key=keys[1],
                    aws_session_token=keys[2],
                    config=Config(
                        user_agent="sandbox-role" if credentials else OWN_AGENT, retries={"total_max_attempts": 1}
                    ),
                )
        reply = getattr(self._clients[service, region, keys], operation)(**params)
        del reply["ResponseMetadata"]
        return reply

    def calls(self, **wanted: str) -> list[dict[str, Any]]:
        return [asdict(call) for call in self.log if call.matches(**wanted)]

    def add_fault(self, code: str = "UnauthorizedOperation", times: int = 1, **wanted: Any) -> int:
        after_effect = wanted.pop("afterEffect", False)
        with self.lock:
            self._faults.append(Fault(wanted, code, times, after_effect))
            return len(self._faults) - 1

    def clear_fault(self, number: int) -> int:
        self._faults[number].times = 0
        return self._faults[number].hits

    def publish_image(self, parameter: str, region: str) -> str:
        with self.lock:
            return images.publish(parameter, region)

    def hold_volume(self, volume: str, held: bool, region: str) -> None:
        with self.lock:
            attachments.hold(volume, held, region)

    def set_delays(self, **seconds: float) -> None:
        delays.seconds.update(seconds)

    def set_power(self, instance: str, on: bool) -> None:
        with self.lock:
            delays.catch_up()
            (delays.powered.add if on else delays.powered.discard)(instance)

    def pass_day(self, volume: str, region: str) -> None:
        with self.lock:
            volumes.pass_day(volume, region)

    def take_fault(self, call: Call) -> Fault | None:
        for fault in self._faults:
            if fault.hits < fault.times and call.matches(**fault.filter):
                fault.hits += 1
                return fault
        return None
