"""A primary that is merely busy is not taken for dead."""

import json
import subprocess

import pytest
from support.cluster import Cluster
from support.paths import PITSIDE
from support.trading import order_line
from support.venue import to_script

SECONDS = 600
SWEPT_ORDERS = 100_000
# Ten minutes of journal on each of three nodes would be tens of gigabytes, and history would hold all of it back.
CONFIG = '[journal]\nold_segments = "delete"\n[history]\nstore = "off"\n'


@pytest.mark.long
@pytest.mark.timeout(SECONDS + 300)
def test_ten_minutes_of_saturating_load_with_long_sweeps_cause_no_failover(tmp_path, capsys):
    ladder = [order_line("a", f"s{number}", "sell", 100 + number % 1000, 1) for number in range(SWEPT_ORDERS)]
    sweep = to_script([*ladder, order_line("b", "sweep", "buy", None, SWEPT_ORDERS)])
    with Cluster(tmp_path, config=CONFIG) as cluster:
        epoch = cluster.view()["epoch"]
        command = [PITSIDE, "load", "--saturate", "--connections", "4", "--seconds", str(SECONDS), "--json", "--data"]
        loading = subprocess.Popen([*command, cluster["n1"].data], stdout=subprocess.PIPE)
        cluster.stack.callback(loading.kill)
        sweeps = 0
        while loading.poll() is None:
            assert cluster["n2"].run("send", "-", stdin=sweep).stdout.count('"event":"trade"') == SWEPT_ORDERS
            assert cluster.view()["epoch"] == epoch
            sweeps += 1
        load = json.loads(loading.communicate()[0])
        drops = cluster["n1"].log.read_text().count("no link to")
        with capsys.disabled():
            print(f"\n{load['answered']} commands, {sweeps} sweeps, longest wait {load['latency_us']['max']} us")
            print(f"a backup was dropped for a moment {drops} times")
        assert (load["interruptions"], load["rejected"]) == (0, 0) and sweeps > 0
        assert cluster.view()["epoch"] == epoch
