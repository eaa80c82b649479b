"""The Autobahn suite, against `pitside ws --echo` as the server and as the client."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.paths import PITSIDE

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]

# Autobahn listens on every interface, so it runs where there is only loopback. All that it starts ends with it.
CONFINED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "bash", "-euc"]
PRELUDE = """
ip link set lo up
url=ws://127.0.0.1:9001
wait_for_port() { until (: </dev/tcp/127.0.0.1/9001) 2>/dev/null; do kill -0 $!; sleep 0.1; done; }
"""
OUR_ROLE = {
    "server": """
        "$PITSIDE" ws --echo --deflate --listen 127.0.0.1:9001 &
        wait_for_port
        "$WSTEST" --mode fuzzingclient --spec spec.json
    """,
    "client": """
        "$WSTEST" --mode fuzzingserver --spec spec.json --webport 0 &
        wait_for_port
        for case in $(seq "$("$PITSIDE" ws $url/getCaseCount)"); do
            "$PITSIDE" ws "$url/runCase?case=$case&agent=pitside" --echo --deflate --quiet || true
        done
        "$PITSIDE" ws "$url/updateReports?agent=pitside" --timeout 600
    """,
}


@pytest.fixture(scope="module")
def wstest():
    """Autobahn needs Python 2.7. If it is not on the path, micromamba installs both into the cache."""
    home = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pitside/autobahn"
    if found := shutil.which("wstest") or shutil.which(home / "bin/wstest"):
        return found
    if not shutil.which("micromamba"):
        pytest.skip("neither wstest nor micromamba is installed")
    subprocess.run(["micromamba", "create", "-y", "-p", home, "-c", "conda-forge", "python=2.7", "pip"], check=True)
    subprocess.run([home / "bin/pip", "install", "--prefer-binary", "autobahntestsuite==25.10.1"], check=True)
    return home / "bin/wstest"


@pytest.mark.parametrize("role", OUR_ROLE)
def test_autobahn_finds_no_failure(role, wstest, tmp_path):
    url = "ws://127.0.0.1:9001"
    cases = os.environ.get("PITSIDE_AUTOBAHN_CASES", "*").split(",")
    spec = {"url": url, "servers": [{"agent": "pitside", "url": url}], "outdir": "report", "cases": cases}
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    environment = {**os.environ, "PITSIDE": str(PITSIDE), "WSTEST": str(wstest)}
    command = [*CONFINED, PRELUDE + OUR_ROLE[role]]
    subprocess.run(command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, check=True)

    results = json.loads((tmp_path / "report/index.json").read_text())["pitside"]
    verdicts = {case: (result["behavior"], result["behaviorClose"]) for case, result in results.items()}
    print(Counter(verdicts.values()))
    faults = {case: both for case, both in verdicts.items() if not set(both) <= {"OK", "INFORMATIONAL"}}
    assert verdicts and not faults, f"see {tmp_path}/report/index.html"
