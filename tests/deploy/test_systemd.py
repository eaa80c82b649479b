"""The unit, as systemd reads it. No test starts it."""

import re
import subprocess

from support.paths import PITSIDE, ROOT
from support.programs import run

UNIT = (ROOT / "deploy/systemd/pitside.service").read_text()


def test_systemd_finds_no_fault(tmp_path):
    (tmp_path / "pitside.service").write_text(UNIT.replace("ExecStart=pitside ", f"ExecStart={PITSIDE} "))
    command = ["systemd-analyze", "verify", "--man=no", tmp_path / "pitside.service"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "pitside" not in result.stderr, result.stderr


def test_its_filter_allows_io_uring_and_pinning():
    def calls_of(name):
        members = re.findall(r"^ +([@\w-]+)$", run("systemd-analyze", "syscall-filter", name), re.M)
        return {call for member in members for call in (calls_of(member) if member[0] == "@" else [member])}

    allowed = calls_of(re.search(r"SystemCallFilter=(.*)", UNIT)[1])
    assert {"io_uring_setup", "io_uring_enter", "io_uring_register", "sched_setaffinity", "mlockall"} <= allowed
