"""An operator's commands on a running venue: auctions, adjustments, fees, steps, and closing markets and accounts."""

import json
import re
import shlex

import pytest
from support.native import BUY, FORBIDDEN, REASONS, SELL
from support.paths import ROOT
from support.scripts import examples, match
from support.trading import eventually, order_line
from support.venue import Venue

PAGE = ROOT / "docs/auctions.md"
AUCTION, TRADING = 3, 0


def status_of(venue):
    return venue.json("admin", "markets")["markets"][0]["status"]


def test_the_manuals_commands_work_as_they_are_pasted(tmp_path):
    with Venue(tmp_path) as venue:
        for line in re.search(r"```sh\n(.*?)```", PAGE.read_text(), re.S)[1].splitlines():
            output = venue.run(*shlex.split(line, comments=True)[1:]).stdout
        assert "whose status is trading" in output


def test_a_venue_prints_what_match_prints(tmp_path):
    example = next(examples(PAGE))
    script = example.setup + example.script
    with Venue(tmp_path, setup=[]) as venue:
        assert venue.send(*map(json.loads, script.splitlines()), state=True) == match(script)


def test_a_call_is_published_outlasts_a_kill_and_ends_by_itself(venue):
    venue.run("admin", "set-market", "XUSD", "--status", "auction")
    ann, ben = venue.client("a"), venue.client("b")
    assert [row.qty for row in ann.query("Subscribe", market=1, status=1)] == [0]
    ann.order("s", SELL, 10, 5)
    ben.order("b", BUY, 12, 3)
    assert ben.order("now", BUY, 12, 1, tif=1).reason == REASONS["in_auction"]
    shown = eventually(lambda: [each.indication for each in ann.take_events() if each.kind == "IndicationChanged"])[-1]
    assert (shown.price, shown.qty, shown.imbalance) == (10, 3, -2)
    assert venue.json("admin", "auctions")["auctions"] == [
        {"market": "XUSD", "price": "10", "qty": "3", "imbalance": "-2"}
    ]

    venue.kill()
    venue.start()
    ann = venue.client("a")
    ann.query("Subscribe", market=1, status=1)
    venue.run("admin", "set-market", "XUSD", "--auction-ends-in", 1)
    eventually(lambda: status_of(venue) == "trading")
    events = ann.take_events()
    assert [(each.price, each.qty) for each in events if each.kind == "Trade"] == [(10, 3)]
    assert [each.market.state for each in events if each.kind == "MarketChanged"] == [AUCTION, TRADING]


def test_the_end_of_a_call_and_a_delisting_are_answered_after_their_last_slice(venue):
    venue.run("admin", "set-capacity", "--cancel-slice", 2)
    venue.run("admin", "set-market", "XUSD", "--status", "auction")
    venue.send(*(order_line("a", f"s{n}", "sell", 10, 1) for n in range(15)), order_line("b", "b", "buy", 10, 8))
    answer = venue.json("admin", "set-market", "XUSD", "--status", "trading")
    assert answer["message"] == "set the market XUSD, whose status is trading; its auction traded 8 at 10"
    assert sum(event["event"] == "trade" for event in answer["events"]) == 8

    assert venue.json("admin", "delist", "XUSD", "--why", "no trading")["canceled"] == 7
    assert (status_of(venue), venue.json("admin", "orders")["total"]) == ("delisted", 0)


def test_a_script_goes_on_once_its_call_is_uncrossed(venue):
    venue.run("admin", "set-capacity", "--cancel-slice", 1)
    events = venue.send(
        {"op": "set_market", "market": "XUSD", "status": "auction"},
        *(order_line("a", f"s{n}", "sell", 10, 1) for n in range(9)),
        order_line("b", "b", "buy", 10, 8),
        {"op": "set_market", "market": "XUSD", "status": "trading"},
        order_line("c", "after", "buy", None, 1),
    )
    assert [event["taker"] for event in events if event["event"] == "trade"] == ["b"] * 8 + ["after"]
    assert [event["status"] for event in events if event["event"] == "market"][-1] == "trading"


def test_an_adjustment_moves_funds_once_and_tells_both_accounts(venue):
    ann = venue.client("a")
    command = ["admin", "adjust", "a", "USD", -5, "b", "USD", 5, "--why", "a refund", "--reference", "r1"]
    assert [venue.json(*command)["moved"] for _ in range(2)] == [True, False]
    assert [(each.amount, each.cause) for each in ann.take_events()] == [(-5, 1)]
    assert ann.command("Adjust", parts=[]).code == FORBIDDEN


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("adjust a USD -5 b USD 5", 2, 'needs the field "why"'),
        ("adjust a USD -5 b USD --why w", 2, "each part is three words"),
        ("adjust a USD -5 b USD 6 --why w", 1, "must add up to zero"),
        ("adjust a USD -5 d USD 5 --why w", 1, 'there is no account "d"'),
        ("adjust a USD -0.5 b USD 0.5 --why w", 1, "is not a multiple of USD's unit"),
        ("adjust " + "a USD 1 " * 17 + "--why w", 2, "at most 16"),
        ("delist XUSD --why " + "w" * 161, 2, "is longer than 160 bytes"),
        ("delist XUSD --price 5 --why w", 1, "a spot market takes none"),
        ("close-account a --why w", 1, "it has funds, an order or a position"),
        ("set-account a --fee-tier vip", 1, "set_fees makes a tier"),
        ("set-fees --account a --taker-fee 0.1", 1, "an account and a market"),
    ],
)
def test_a_bad_correction_is_refused_with_its_cause(venue, words, status, cause):
    before = venue.send(state=True)
    assert cause in venue.run("admin", *words.split(), status=status).stderr
    assert venue.send(state=True) == before


def test_fee_rules_are_listed_and_steps_explained(venue):
    venue.run("admin", "set-fees", "--tier", "vip", "--taker-fee", "0.01")
    venue.run("admin", "set-fees", "--account", "a", "--market", "XUSD", "--maker-fee", "0.02")
    assert venue.json("admin", "fees")["fees"] == [
        {"tier": "vip", "taker_fee": "0.01"},
        {"account": "a", "market": "XUSD", "maker_fee": "0.02"},
    ]
    venue.run("admin", "set-market", "XUSD", "--price-step", 5)
    (rejected,) = venue.send(order_line("a", "s", "sell", 12, 1))
    assert rejected["message"] == "price 12 is not a multiple of XUSD's step 5"


def test_a_closed_account_loses_its_clients_and_takes_no_funds(venue):
    venue.run("key", "idle", "--new-account")
    client = venue.client("idle")
    assert venue.json("admin", "close-account", "idle", "--why", "asked")["message"].startswith("closed the account")
    assert "revoked" in client.closure()[1]
    assert "closed false opens it" in venue.run("admin", "deposit", "idle", "USD", 1, status=1).stderr
