"""Decides, once and for all, how the instance's first boot went."""

from __future__ import annotations

import os
import re
import time

from . import evidence, paths, system
from .evidence import Scripts
from .follow import lines_from
from .instance import Instance
from .masking import Masker
from .outputs import OutputsError, read_outputs
from .protocol import BootFailure, BootVerdict

# power_state waits up to 30 seconds for cloud-init to exit, and then runs the user's condition.
REBOOT_GRACE_SECONDS = 90


class FirstBoot:
    """Scripts run once, so a later boot looks clean whatever happened. The verdict is therefore kept on disk."""

    def __init__(self, instance: Instance, masker: Masker) -> None:
        self._instance = instance
        self._masker = masker
        self._start = instance.start()
        self._boot_id = system.read_text(paths.BOOT_ID)
        self._path = instance.path("verdict.json")
        saved = system.load(self._path)
        self._verdict: BootVerdict | None = saved.get("verdict")
        self._errors: list[str] = saved.get("errors", [])
        self._reboot_expected_since: float | None = None

    def verdict(self) -> BootVerdict | None:
        if self._verdict is None and self._masker.ready:
            self._note_errors()
            self._verdict = self._decide()
            if self._verdict:
                self._save({"verdict": self._verdict})
        return self._verdict

    def _decide(self) -> BootVerdict | None:
        # In this order, so that the scripts cannot finish unseen between the two.
        is_done = os.path.exists(paths.CLOUD_RESULT)
        scripts = evidence.read_scripts_log(system.read_text(self._instance.path("scripts.log")))
        is_same_boot = scripts.boot_id in ("", self._boot_id)
        was_cut = not scripts.finished and (scripts.cut or not is_same_boot)
        if not was_cut and not is_done:
            return None
        # cloud-init reboots by itself after some package upgrades, and runs the scripts afterwards.
        if not scripts.boot_id and system.is_stopping():
            return None
        self._note_errors()
        was_cut = was_cut or (not scripts.finished and system.is_stopping())
        if scripts.finished and is_same_boot and self._awaits_reboot():
            return None
        if failures := self._failures(scripts, was_cut):
            return {"failures": failures, "outputs": {}}
        try:
            return {"failures": [], "outputs": read_outputs(self._instance.path("outputs"), self._masker)}
        except OutputsError as error:
            return {"failures": [{"code": "bad-outputs", "part": "", "what": str(error), "lines": []}], "outputs": {}}

    def _failures(self, scripts: Scripts, was_cut: bool) -> list[BootFailure]:
        tails = evidence.last_lines(lines_from(paths.OUTPUT_LOG, self._start.output_offset, self._masker))
        parts = evidence.unreported_failures(lines_from(paths.CLOUD_LOG, self._start.log_offset, self._masker))
        for part, exit_code in scripts.exit_codes.items():
            if exit_code:
                parts[part] = "script-failed", f"exited with code {exit_code}"
        if was_cut:
            parts[scripts.last] = (
                "cut-short",
                f"{'was' if scripts.last else 'The scripts were'} cut short by a reboot or shutdown, and the rest "
                "will never run. To reboot when all is done, use power_state in a cloud-config",
            )
        failures = [
            BootFailure(code=code, part=part, what=what, lines=tails.get(part, []))
            for part, (code, what) in parts.items()
        ]
        # cloud-init's own account of a failed script says less than the runner's.
        errors = [e for e in self._errors if not (any(scripts.exit_codes.values()) and re.match(r"\('scripts.user", e))]
        failures += [evidence.module_failure(error, tails) for error in errors]
        if not failures and scripts.skipped:
            what = "The later parts were skipped, as a step before them failed. See /var/log/cloud-init.log"
            failures.append({"code": "scripts-never-ran", "part": "", "what": what, "lines": []})
        if not failures and not scripts.finished:
            what = "cloud-init ended without running the scripts. Keep scripts-user in cloud_final_modules"
            failures.append({"code": "scripts-never-ran", "part": "", "what": what, "lines": []})
        return failures

    def _awaits_reboot(self) -> bool:
        if not evidence.plans_reboot(lines_from(paths.CLOUD_LOG, self._start.log_offset, self._masker)):
            return False
        self._reboot_expected_since = self._reboot_expected_since or time.monotonic()
        is_early = time.monotonic() - self._reboot_expected_since < REBOOT_GRACE_SECONDS
        return is_early or os.path.exists(paths.SCHEDULED_SHUTDOWN) or system.is_stopping()

    def _note_errors(self) -> None:
        """cloud-init forgets its errors at a reboot."""
        stages = [stage for stage in system.load(paths.CLOUD_STATUS).get("v1", {}).values() if isinstance(stage, dict)]
        errors = [self._masker.mask_text(error) for stage in stages for error in stage.get("errors", [])]
        # It records being stopped for a reboot as a call of sys.exit.
        if new := [error for error in errors if error not in self._errors and not error.startswith("sys.exit(")]:
            self._errors += new
            self._save({"errors": self._errors})

    def _save(self, state: object) -> None:
        try:
            system.save(self._path, state)
        except OSError as error:  # a script that fills the disk must still get its verdict
            system.log_error("cannot keep the verdict", error.strerror)
