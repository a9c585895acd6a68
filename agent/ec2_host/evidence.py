"""What the script runner and cloud-init have written down about a boot."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from .codes import BootFailureCode
from .protocol import BootFailure, cut

TAIL_LINES = 20
LINE_CHARACTERS = 400

PART_MARK = re.compile(r"(.*)ec2-host: part (\S+) (started|exited with code \d+)$")
FAILED_STEP = re.compile(r"\[WARNING\]: (?:Running module (\S+) .*failed|Boothooks script \S*/(\S+) execution error)")
# When a reboot stops it, cloud-init 25.1 prints its own stack, which starts with "Filename".
NEW_STAGE = re.compile(r"(Cloud-init v\. \S+ (?:running|finished)|  Filename: /\S+\.py$)|ec2-host: ")


class Scripts(NamedTuple):
    """How far the user's scripts got on the boot that began them. A later run of them does not count."""

    boot_id: str
    last: str
    exit_codes: dict[str, int]
    finished: bool
    cut: bool
    skipped: bool


def read_scripts_log(text: str) -> Scripts:
    notes = [line.split() for line in text.splitlines() if len(line.split()) >= 2]
    boot_id = notes[0][0] if notes else ""
    notes = [note[1:] for note in notes if note[0] == boot_id]
    started = [note[1] for note in notes if note[0] == "started" and len(note) == 2]
    codes = {note[1]: int(note[2]) for note in notes if note[0] == "ended" and len(note) == 3 and note[2].isdigit()}
    last = started[-1] if started else ""
    return Scripts(boot_id, last, codes, ["finished"] in notes, ["cut"] in notes, ["skipped"] in notes)


def last_lines(output: Iterable[str]) -> dict[str, list[str]]:
    """The last lines of each script, and of each module or boothook that failed, by name."""
    tails: dict[str, deque[str]] = {}
    tail: deque[str] = deque(maxlen=TAIL_LINES)
    for line in output:
        if "ec2-host: part " in line and (mark := PART_MARK.match(line)):
            # The mark lands on the same line if the output before it did not end its own.
            tail.extend([cut(mark[1], LINE_CHARACTERS)] if mark[1] else [])
            tail = deque(maxlen=TAIL_LINES)
            if mark[3] == "started":
                tails.setdefault(mark[2], tail)
        elif step := FAILED_STEP.search(line):
            tails.setdefault(step[1] or step[2], tail)
            tail = deque(maxlen=TAIL_LINES)
        elif stage := NEW_STAGE.match(line):
            tail = deque(maxlen=TAIL_LINES) if stage[1] else tail
        elif line.strip():
            tail.append(cut(line, LINE_CHARACTERS))
    return {name: list(lines) for name, lines in tails.items()}


def unreported_failures(log: Iterable[str]) -> dict[str, tuple[BootFailureCode, str]]:
    """What went wrong with each part that cloud-init drops, or sees fail, without counting it as an error."""
    failures: dict[str, tuple[BootFailureCode, str]] = {}
    yaml_error = boothook = ""
    for line in log:
        if boothook and (found := re.match(r"Exit code: (\d+)", line)):
            failures[boothook], boothook = ("script-failed", f"exited with code {found[1]}"), ""
        if "[WARNING]" not in line:
            continue
        if found := re.search(r"Failed loading yaml blob\. (Invalid format at line \d+ column \d+)?", line):
            yaml_error = found[1] or "it is not a valid YAML map"
        elif found := re.search(r"Failed at merging in cloud config part from ([^\s:]+)(?:: (.*))?", line):
            # One that holds only comments draws this warning too, but loses nothing.
            if yaml_error or found[2] not in (None, "empty cloud config"):
                failures[found[1]] = "part-dropped", f"was dropped by cloud-init: {yaml_error or found[2]}"
            yaml_error = ""
        elif found := re.search(r"Ignoring jinja template for ([^\s:]+?)[.:] (.*)", line):
            failures[found[1]] = "part-dropped", f"was dropped by cloud-init: {found[2]}"
        elif found := re.search(r"Boothooks script \S*/(\S+) execution error", line):
            boothook = found[1]
            failures[boothook] = "script-failed", "failed"
    return failures


def plans_reboot(log: Iterable[str]) -> bool:
    """Whether `power_state` is about to reboot the host."""
    planned = False
    for line in log:
        if re.search(r"After pid \d+ ends, will execute: shutdown -r", line):
            planned = True
        elif "check_condition command" in line and "exited 0." not in line:
            planned = False
    return planned


def module_failure(error: str, tails: dict[str, list[str]]) -> BootFailure:
    """Explains one of the errors in cloud-init's status, which look like `('bootcmd', SomeError(...))`."""
    found = re.fullmatch(r"\('([\w-]+)', (.*)\)", error, re.DOTALL)
    if not found:
        return {"code": "module-failed", "part": "", "what": f"cloud-init failed: {error}", "lines": []}
    module, exit_code = found[1], re.search(r"Exit code: (\d+)", found[2])
    lines = tails.get(module, [])
    if module == "bootcmd" and exit_code:
        return {"code": "script-failed", "part": module, "what": f"exited with code {exit_code[1]}", "lines": lines}
    reason = cut(found[2].replace("\\n", " "), LINE_CHARACTERS)
    return {
        "code": "module-failed",
        "part": "",
        "what": f"cloud-init's module {module} failed: {reason}",
        "lines": lines,
    }
