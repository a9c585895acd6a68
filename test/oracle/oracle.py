"""What a real cloud-init does with a piece of EC2 user data, without running any of it.

    PYTHONPATH=<unpacked cloud-init> python oracle.py examine|load < INPUTS

Reads one base64 input a line and prints one JSON line for each. cloud-init's own code does the typing,
MIME walk, part handlers, merge, schema check and the input half of runcmd, bootcmd, write_files, users
and packages. Stubbed: starting programs, opening sockets, fetching URLs, importing #part-handler code
and writing outside a temporary folder. Jinja runs sandboxed, against made-up instance data.

The output is evidence, not a verdict: cloud-init says nothing about duplicate keys, parts that
overwrite each other or mangled text, and those show only in "config", "scripts" and "files".
"""

import base64
import copy
import datetime
import json
import logging
import math
import os
import struct
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import jinja2.sandbox
import yaml
from cloudinit import handlers, helpers, stages, subp, templater, url_helper, user_data, util, version
from cloudinit.cmd import main as boot  # for one pure function; no stage is run
from cloudinit.config import cc_users_groups, cc_write_files, schema

INSTANCE_ID = "i-0123456789abcdef0"
INSTANCE_DATA = {
    "v1": {
        "instance_id": INSTANCE_ID,
        "region": "us-east-1",
        "availability_zone": "us-east-1a",
        "cloud_name": "aws",
        "local_hostname": "ip-10-0-0-5",
        "distro": "debian",
        "distro_release": "trixie",
        "distro_version": "13",
        "machine": "x86_64",
        "platform": "ec2",
        "variant": "debian",
        "public_ssh_keys": [],
    },
    "ds": {
        "meta-data": {
            "instance-id": INSTANCE_ID,
            "instance-type": "t3.micro",
            "local-ipv4": "10.0.0.5",
            "hostname": "ip-10-0-0-5",
            "local-hostname": "ip-10-0-0-5",
            "placement": {"availability-zone": "us-east-1a"},
        }
    },
}
LISTS = "parts unhandled includes scripts files users packages failures warnings schema_errors deprecations"
FREQUENCY = "once-per-instance"
SCHEMA = schema.get_schema()


class SandboxedTemplate(jinja2.Template):
    environment_class = jinja2.sandbox.SandboxedEnvironment


def plain(value: Any) -> Any:
    """A copy for JSON; what JSON cannot hold becomes {"$type": text}."""
    if isinstance(value, dict):
        return {k if isinstance(k, str) else f"${type(k).__name__}:{k}": plain(v) for k, v in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if value is None or isinstance(value, (str, int)) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return {"$" + type(value).__name__: str(sorted(value, key=str) if isinstance(value, set) else value)}


def exact(value: Any) -> Any:
    """A copy for JSON that keeps key order, the types of keys and every bit of a number."""
    if isinstance(value, dict):
        return {"map": [[exact(k), exact(v)] for k, v in value.items()]}
    if isinstance(value, (list, tuple)):
        return [exact(item) for item in value]
    if isinstance(value, set):
        return {"set": len(value)}
    if value is None or isinstance(value, (str, bool)):
        return value
    if isinstance(value, float):
        return {"float": "nan" if math.isnan(value) else struct.pack(">d", value).hex()}
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    return {"timestamp" if isinstance(value, datetime.date) else "int": str(value)}


def readable(content: bytes) -> str:
    return content.decode("utf-8", "backslashreplace")


class Examination:
    """One piece of user data on its way through cloud-init, with `folder` as /var/lib/cloud."""

    def __init__(self, raw: bytes, folder: str) -> None:
        self.raw = raw
        self.folder = folder
        self.report: dict[str, Any] = {"version": version.version_string(), "bytes": len(raw), "config": {}}
        self.report.update({name: [] for name in LISTS.split()})
        self.datasource = SimpleNamespace(get_instance_id=lambda: INSTANCE_ID)
        self.paths = helpers.Paths({"cloud_dir": folder, "run_dir": folder + "/run"}, self.datasource)
        os.makedirs(self.paths.get_ipath())
        os.symlink(self.paths.get_ipath(), self.paths.instance_link)
        util.write_file(self.paths.get_runpath("instance_data_sensitive"), json.dumps(INSTANCE_DATA))

    def run(self) -> None:
        subp.subp = self.note_boothook
        user_data.read_file_or_url = url_helper.read_file_or_url = self.note_url
        if hasattr(util, "maybe_b64decode"):  # the EC2 datasource does this in 25.1, not in 22.4
            self.raw = util.maybe_b64decode(self.raw)
        if hasattr(boot, "_should_wait_via_user_data"):  # 25.1 peeks at the YAML in its local stage
            self.attempt("init-local", lambda: boot._should_wait_via_user_data(self.raw))
        self.attempt("init", self.handle_parts)
        config = helpers.ConfigMerger(paths=self.paths).cfg
        self.attempt("report", lambda: self.report.update(config=plain(config)))  # it may contain itself
        self.attempt("schema", lambda: self.validate(config))
        for module in (self.bootcmd, self.write_files, self.users, self.runcmd, self.packages):
            if module.__name__ in config:
                self.attempt(module.__name__, partial(module, config))
        for stage in ("per-once", "per-boot", "per-instance", "user"):
            folder = self.paths.get_ipath("scripts") if stage == "user" else f"{self.folder}/scripts/{stage}"
            for script in sorted(Path(folder).glob("*")):
                self.note_script(stage, script.name, script.read_bytes())

    def attempt(self, where: str, step: Callable[[], object]) -> None:
        try:
            step()
        except Exception as error:
            self.report["failures"].append({"in": where, "error": f"{type(error).__name__}: {error}"[:300]})

    def note_script(self, stage: str, name: str, body: bytes) -> None:
        script = {"stage": stage, "name": name, "shebang": body.startswith(b"#!"), "body": readable(body)}
        self.report["scripts"].append(script)

    def note_boothook(self, args: list[str], *_: object, **__: object) -> None:
        if not args[0].startswith(self.paths.get_ipath("boothooks")):
            raise subp.ProcessExecutionError(cmd=args, reason="the oracle starts no programs")
        self.note_script("boothook", os.path.basename(args[0]), Path(args[0]).read_bytes())

    def note_url(self, url: str, **_: object) -> SimpleNamespace:
        self.report["includes"].append(url)
        return SimpleNamespace(ok=lambda: True, contents=b"")

    def note_file(self, path: str, content: Any, mode: int = 0o644, omode: str = "wb", **_: object) -> None:
        text = readable(util.encode_text(content))
        self.report["files"].append({"path": path, "mode": f"{mode:o}", "append": omode == "ab", "content": text})

    def note_user(self, name: str, **options: object) -> None:
        self.report["users"].append(plain({"name": name, **options}))

    def visit(self, data: dict[str, Any], filename: str, payload: object, headers: dict[str, str]) -> None:
        kind = headers["Content-Type"]
        self.report["parts"].append({"type": kind, "filename": filename})
        if kind in handlers.PART_CONTENT_TYPES:
            return
        if kind not in data["handlers"] and payload:
            self.report["unhandled"].append(filename)
        handlers.walker_callback(data, filename, payload, headers)

    def handle_parts(self) -> None:
        message = user_data.UserDataProcessor(self.paths).process(self.raw)
        util.write_file(self.paths.get_ipath("userdata"), str(message))  # the init stage stores this copy first
        table = helpers.ContentHandlers()
        defaults = stages.Init._default_handlers(SimpleNamespace(paths=self.paths, datasource=self.datasource))
        for handler in defaults:
            table.register(handler, overwrite=False)
            handlers.call_begin(handler, None, FREQUENCY)
        handlers.walk(message, self.visit, {"handlers": table, "data": None, "frequency": FREQUENCY, "excluded": []})
        for handler in defaults:
            handlers.call_end(handler, None, FREQUENCY)

    def validate(self, config: dict[str, Any]) -> None:
        try:
            schema.validate_cloudconfig_schema(copy.deepcopy(config), SCHEMA, strict=True)
        except schema.SchemaValidationError as error:
            for name, problems in ("schema_errors", error.schema_errors), ("deprecations", error.schema_deprecations):
                self.report[name] = [f"{problem.path}: {problem.message}"[:300] for problem in problems or []]

    def handle(self, module: Any, config: dict[str, Any]) -> None:
        distro = SimpleNamespace(
            default_owner="root:root",
            get_default_user=lambda: {"name": "default"},
            create_user=self.note_user,
            create_group=lambda *_: None,
        )
        cloud = SimpleNamespace(paths=self.paths, distro=distro, get_public_ssh_keys=list)
        logger = [logging.getLogger()] if "log" in module.handle.__code__.co_varnames else []  # 22.4 passes one
        module.handle("oracle", config, cloud, *logger, [])

    def bootcmd(self, config: dict[str, Any]) -> None:
        self.note_script("bootcmd", "bootcmd", util.shellify(config["bootcmd"]).encode())

    def write_files(self, config: dict[str, Any]) -> None:
        with (
            mock.patch.object(util, "write_file", self.note_file),
            mock.patch.object(util, "chownbyname"),
            mock.patch("os.getcwd", lambda: "/"),
        ):
            for late in (False, True):
                chosen = [file for file in config["write_files"] if util.get_cfg_option_bool(file, "defer") == late]
                self.handle(cc_write_files, {"write_files": [dict(f, defer=False) if late else f for f in chosen]})

    def users(self, config: dict[str, Any]) -> None:
        self.handle(cc_users_groups, copy.deepcopy(config))

    def runcmd(self, config: dict[str, Any]) -> None:
        util.write_file(self.paths.get_ipath("scripts") + "/runcmd", util.shellify(config["runcmd"]))

    def packages(self, config: dict[str, Any]) -> None:
        self.report["packages"] = plain(util.get_cfg_option_list(config, "packages", []))


class WarningLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def examine(raw: bytes) -> dict[str, Any]:
    log = WarningLog()
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(logging.root, "handlers", [log]):
        examination = Examination(raw, folder)
        examination.run()
    warnings = (message.replace(folder, "/var/lib/cloud")[:400] for message in log.messages)
    return {**examination.report, "warnings": list(dict.fromkeys(warnings))}


def load(raw: bytes) -> dict[str, Any]:
    """The first step alone: the call to PyYAML with which cloud-init loads a part."""
    try:
        return {"loads": True, "value": exact(yaml.safe_load(raw.decode()))}
    except Exception as error:
        return {"loads": False, "error": f"{type(error).__name__}: {error}"[:300]}


def main() -> None:
    if "22.4" not in version.version_string():
        from cloudinit.log import loggers

        loggers.define_extra_loggers()
    templater.JTemplate = SandboxedTemplate
    answer = {"examine": examine, "load": load}[sys.argv[1]]
    with mock.patch("socket.socket", side_effect=OSError("the oracle opens no sockets")):
        for line in sys.stdin:
            print(json.dumps(answer(base64.b64decode(line))))


if __name__ == "__main__":
    main()
