"""The tutorial's strategy, built outside the checkout against the installed package."""

import json
import shutil
import subprocess

from support.paths import BUILD, ROOT
from support.trader import Trader, await_agreement, load, orders_at
from support.trading import eventually

EXAMPLE = ROOT / "examples/strategy"


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_manual_shows_the_example_as_it_is():
    assert (EXAMPLE / "imbalance.cpp").read_text() in (ROOT / "docs/strategies.md").read_text()


def test_it_builds_backtests_and_trades(tmp_path, venue):
    prefix, source, build = tmp_path / "prefix", tmp_path / "source", tmp_path / "build"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    shutil.copytree(EXAMPLE, source)
    # No installed header of the trader's may need one that is not installed.
    with (source / "imbalance.cpp").open("a") as example:
        example.writelines(f'#include "{header}"\n' for header in sorted(prefix.glob("include/pitside/trader/*/*.hpp")))
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)

    program = build / "my_trader"
    result = json.loads(run(program, "backtest", "--strategy", "imbalance", "--seconds", "120", "--json"))
    assert result["fills"] > 0 and result["max_inventory"] <= 60

    flags = ["--strategy", "imbalance", "--set", "lots=200", "--data", venue.data, "--account", "maker"]
    with Trader(tmp_path, *flags, program=program) as trader:
        with load("--data", venue.data):
            eventually(trader.fills, seconds=60)
        await_agreement(trader, venue)
        trader.stop()
    assert orders_at(venue) == set()
