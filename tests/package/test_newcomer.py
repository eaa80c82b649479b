"""The README's commands, on a machine that has nothing."""

import json
import os
import subprocess
import urllib.request

import pytest
from support.bare_root import BareRoot
from support.etcd import own_host


@pytest.mark.long
@pytest.mark.timeout(7000)
def test_run_serves_the_demo_and_run_test_passes(tmp_path):
    """PITSIDE_BARE_GROUPS names the groups to test there, in place of all. The newcomer's test.log shows progress."""
    root, log = BareRoot(tmp_path / "root"), tmp_path / "run.log"
    root.clone()
    command = root.command(f"cd pitside; ./run --listen {own_host()}:8080")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with log.open("w") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as demo:
        try:
            line = demo.stdout.readline()
            assert line.startswith("ready "), log.read_text()[-10000:]
            with direct.open(line.split()[1]) as page, direct.open(line.split()[1] + "/api/v3/exchangeInfo") as markets:
                assert b"<html" in page.read() and json.load(markets)["symbols"]
        finally:
            demo.kill()
        demo.communicate(timeout=30)  # the pipe stays open while the demo lives

    groups = os.environ.get("PITSIDE_BARE_GROUPS", "")
    assert " passed, 0 failed" in root.run(f"set -o pipefail; cd pitside; ./run test {groups} 2>&1 | tee ~/test.log")
