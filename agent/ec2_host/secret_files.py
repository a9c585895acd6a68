"""Keeps the files in /run/ec2-host/secrets in step with Secrets Manager. No secret touches a disk."""

from __future__ import annotations

import json
import os

from . import paths, system
from .aws import AwsError, Client
from .masking import Masker
from .protocol import SecretSettings


class SecretFiles:
    def __init__(self, client: Client, masker: Masker) -> None:
        self._client = client
        self._masker = masker
        # Old values stay masked: a program that has not been restarted may still print them.
        self._state = system.load(paths.MASKS)
        if self._state:
            masker.learn(self._state["values"])

    def apply(self, secret: SecretSettings | None) -> None:
        if self._state and self._state.get("written", False) == secret:
            return
        values = self._fetch(secret) if secret else {}
        self._masker.learn(values.values())
        self._remember({"values": sorted({*self._state.get("values", []), *values.values()})})
        os.makedirs(paths.SECRETS, 0o700, exist_ok=True)
        for name, value in values.items():
            if system.write(f"{paths.SECRETS}/{name}", value.encode(errors="replace")):
                system.say(f"wrote {paths.SECRETS}/{name}")
        for name in set(os.listdir(paths.SECRETS)) - set(values):
            system.remove(f"{paths.SECRETS}/{name}")
        self._remember({**self._state, "written": secret})

    def _fetch(self, secret: SecretSettings) -> dict[str, str]:
        try:
            reply = self._client.call(
                "secretsmanager", "GetSecretValue", SecretId=secret["arn"], VersionId=secret["versionId"]
            )
        except AwsError as error:
            # A new grant takes some seconds to reach Secrets Manager.
            raise system.ProblemError(
                "secrets-unavailable",
                f"The secrets could not be fetched ({error}). "
                "The host needs a route to Secrets Manager, or its VPC endpoint.",
                waiting_for="its secrets",
            ) from error
        values: dict[str, str] = json.loads(reply["SecretString"])
        return values

    def _remember(self, state: dict[str, object]) -> None:
        system.save(paths.MASKS, state)
        self._state = state
