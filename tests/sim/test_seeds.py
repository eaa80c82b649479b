"""The simulator as `./run sim` runs it."""

import re
import subprocess

import pytest
from support.paths import BUILD

TROUBLES = [
    "clean stops",
    "clients ended",
    "clock jumps back",
    "clock jumps forward",
    "connections reset",
    "failed syncs",
    "kills",
    "long commands",
    "power cuts",
    "reader failures",
    "refusals on a full disk",
    "repeated requests",
    "runs with an archive",
    "runs with deleted segments",
    "runs with snapshots",
    "indications",
    "sessions resumed with events lost",
    "slices left to a tick",
    "trades",
]
CLUSTER_TROUBLES = [
    "changes of primary",
    "crashes of every node",
    "delays",
    "flipped bits",
    "handovers asked for",
    "journals replaced by a peer",
    "lost disks",
    "partitions",
    "pauses",
    "stalled disks",
    "swaps whose answer was lost",
    "times that etcd was down",
    "times that etcd was slow",
    "wrong views",
]
PERPETUAL_TROUBLES = ["deleveragings", "fundings", "liquidations", "marks from the index", "stale marks"]
SHARD_TROUBLES = [
    "changes of primary",
    "crashes of a front",
    "crashes of a member",
    "outages of a shard",
    "partitions",
    "sums with funds in transit",
    "trades",
    "transfers answered as credited",
    "transfers answered as pending",
    "transfers answered as returned",
    "transfers asked for again",
]


def sim(*flags):
    return subprocess.run([BUILD / "tests/pitside_sim", *map(str, flags)], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("flags", "troubles"),
    [
        ([], TROUBLES),
        (["--cluster"], TROUBLES + CLUSTER_TROUBLES),
        (["--perpetuals"], PERPETUAL_TROUBLES + CLUSTER_TROUBLES),
    ],
)
def test_the_fixed_seeds_pass_and_meet_every_kind_of_trouble(flags, troubles):
    run = sim("--seeds", 300, *flags)
    assert run.returncode == 0, run.stdout + run.stderr
    assert [trouble for trouble in troubles if f"  {trouble}\n" not in run.stdout] == []


def test_two_shards_conserve_every_asset_through_every_kind_of_trouble():
    run = sim("--shards", "--seeds", 100)
    assert run.returncode == 0, run.stdout + run.stderr
    assert [trouble for trouble in SHARD_TROUBLES if f"  {trouble}\n" not in run.stdout] == []


def test_a_transfer_that_is_made_twice_is_caught():
    run = sim("--shards", "--plant", "resend_as_new", "--seeds", 25, "--until-failure")
    assert "breaks transfers_once" in run.stdout, run.stdout + run.stderr


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("flags", [[], ["--cluster"], ["--shards"], ["--perpetuals"]])
def test_ten_thousand_seeds_pass(flags):
    run = sim("--seeds", 10_000, *flags)
    assert "seeds: 10000 passed, 0 failed" in run.stdout, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("bug", "finding"),
    [
        ("answer_before_sync", r"nothing_lost: .* had been answered"),
        ("false_file_sync", r"no_false_alarm: n1 gives up"),
        ("no_directory_sync", r"nothing_lost"),
        ("resend_as_new", r"nothing_doubled"),
    ],
)
def test_a_planted_bug_is_caught_and_its_seed_replays_exactly(bug, finding):
    run = sim("--plant", bug, "--seeds", 25)
    assert run.returncode == 1
    caught = re.search(rf"seed (\d+) breaks {finding}.*", run.stdout)
    assert caught, run.stdout

    first, second = (sim("--plant", bug, "--seed", caught[1], "--verbose").stdout for _ in range(2))
    assert caught[0] in first
    assert "n1 starts" in first
    assert first == second


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("rule", range(1, 10))
def test_a_seed_fails_without_each_rule_of_a_cluster_and_passes_with_it(rule):
    """Only one seed in thousands needs rule 6, and any change to a node draws them anew."""
    run = sim("--plant", f"no_rule_{rule}", "--seeds", 20_000, "--until-failure")
    caught = re.search(r"seed (\d+) breaks", run.stdout)
    assert caught, run.stdout + run.stderr
    assert sim("--cluster", "--seed", caught[1]).returncode == 0


@pytest.mark.parametrize("flags", [["--seeds", "many"], ["--seeds", "0"], ["--seed"], ["--plant", "x"], ["--fast"]])
def test_bad_usage_is_refused(flags):
    run = sim(*flags)
    assert (run.returncode, run.stdout) == (2, "")
    assert "--help" in run.stderr
