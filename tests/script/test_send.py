"""`pitside send` against a real venue."""

import json
import random
import subprocess

import pytest
from support.paths import PITSIDE
from support.scripts import CASES, TWO_MARKETS, order
from support.venue import Venue, pitside, to_script


@pytest.fixture
def venue(tmp_path):
    with Venue(tmp_path, setup=TWO_MARKETS) as running:
        yield running


def assert_sent_as_matched(folder, script):
    with Venue(folder, setup=[]) as empty:
        sent = empty.run("send", "-", "--state", stdin=script).stdout
    assert sent.splitlines() == pitside("match", "-", "--state", stdin=script).stdout.splitlines()


def crowded_script(seed, length):
    """Few ids in two markets, so that ids are reused, clash and are amended while their orders are in flight."""
    pick = random.Random(seed).choice
    terms = [{}, {}, {}, {"tif": "ioc"}, {"post_only": True}, {"stp": "decrement"}, {"stop_price": 10}]
    yield from TWO_MARKETS
    for step in range(length):
        account, id, price = pick("aaabbbc"), pick("uvwxyz"), pick([9, 9.5, 10, 10.01, 10.5, 11, 0])
        market = pick(["XUSD", "YUSD"] * 5 + ["ZUSD"])
        placed = order(account, id, pick(["buy", "sell"]), price, pick([1, 2, 2.5]), market, **pick(terms))
        amend = {"op": "amend", "account": account, "id": id, "price": price, "qty": pick([None, 3, 0.7])}
        cancel = {"op": "cancel", "account": account, "id": id}
        yield pick([placed, placed, placed, amend, amend, cancel, placed | {"op": "replace", "old_id": pick("uvwxyz")}])
        if step == length // 4:
            yield {"op": "deposit", "account": "c", "asset": "USD", "amount": 50}
            yield {"op": "market", "market": "ZUSD", "base": "X", "quote": "Y", "tick": "0.25", "lot": "0.5"}


@pytest.mark.parametrize("script", CASES, ids=lambda path: path.stem)
def test_a_worked_case_prints_what_match_prints(script, tmp_path):
    assert_sent_as_matched(tmp_path, script.read_text())


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(3, 100))])
def test_a_crowded_script_prints_what_match_prints(seed, tmp_path):
    assert_sent_as_matched(tmp_path, to_script(crowded_script(seed, 1500)))


def test_a_script_may_be_longer_than_the_window(tmp_path):
    orders = [order("a", f"o{index}", "buy", "0.01", 1) for index in range(10_000)]
    assert_sent_as_matched(tmp_path, to_script(TWO_MARKETS + orders))


def test_an_amend_finds_the_market_of_an_order_from_before_the_script(venue):
    venue.send(order("a", "x", "buy", 10, 1, "YUSD"))
    clash, amended = venue.send(order("a", "x", "buy", 10, 1), {"op": "amend", "account": "a", "id": "x", "price": 12})
    assert (clash["seq"], clash["reason"]) == (1, "duplicate_id")
    assert (amended["seq"], amended["market"], amended["price"]) == (2, "YUSD", "12")


def test_time_is_refused_after_the_lines_before_it_are_carried_out(venue):
    script = to_script([order("a", "x", "buy", 10, 1), {"op": "time", "now": 5}, order("a", "y", "buy", 10, 1)])
    result = venue.run("send", "-", stdin=script, status=2)
    assert "stdin:2: a running venue keeps its own clock" in result.stderr
    assert json.loads(result.stdout)["id"] == "x"
    assert [line["id"] for line in venue.send(state=True) if line["state"] == "order"] == ["x"]


def test_a_trader_acts_and_sees_only_for_its_own_account(venue):
    token = venue.json("key", "a")["token"]

    def send(*commands, status=0):
        flags = ["--url", venue.url, "--token", token, "--state"]
        return pitside("send", "-", *flags, stdin=to_script(commands), status=status)

    venue.send(order("b", "theirs", "sell", 10, 5))
    output = send(order("a", "low", "buy", 8, 1), order("a", "high", "buy", 9, 1), order("a", "mine", "buy", 10, 2))
    lines = [json.loads(line) for line in output.stdout.splitlines()]
    [trade] = [line for line in lines if line.get("event") == "trade"]
    assert (trade["seq"], trade["taker"], trade["taker_fee"]) == (3, "mine", "0.002")
    assert "theirs" not in output.stdout and '"b"' not in output.stdout
    assert [line["id"] for line in lines if line.get("state") == "order"] == ["high", "low"]

    assert 'stdin:1: this token trades for "a", not for "b"' in send(order("b", "x", "buy", 1, 1), status=2).stderr
    assert '"asset" needs an admin' in send(TWO_MARKETS[0], status=2).stderr


def test_a_pipe_is_answered_line_by_line_and_learns_of_new_names(venue):
    command = [PITSIDE, "send", "-", "--data", venue.data]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def answer_to(line):
            print(json.dumps(line), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        assert answer_to(order("late", "x", "buy", 10, 1))["reason"] == "insufficient_funds"
        venue.send({"op": "deposit", "account": "late", "asset": "USD", "amount": 10})
        assert answer_to(order("late", "x", "buy", 10, 1))["event"] == "accepted"
    assert process.returncode == 0
