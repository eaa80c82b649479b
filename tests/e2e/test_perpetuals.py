"""Perpetuals on a running venue: the native protocol, the admin's commands, and marks from an index."""

import json
import re
import shlex
from decimal import Decimal

import pytest
from support.binance_api import Rest, Socket, refusal
from support.native import BUY, FORBIDDEN, REASONS, SELL
from support.paths import ROOT
from support.scripts import examples, match
from support.trading import eventually, order_line
from support.venue import Venue, pitside

PAGE = ROOT / "docs/perpetuals.md"
PERP, USD = 2, 2
SPOT, FUTURES, INSURANCE = 0, 1, 3


@pytest.fixture
def market(venue):
    """X-PERP at a mark of 1,000, where a has 600 in its wallet and b a million."""
    venue.run("admin", "market", "X-PERP", "X", "USD", 1, 1, "--kind", "perpetual")
    venue.run("admin", "mark", "X-PERP", 1000)
    venue.run("admin", "transfer", "a", "USD", 600, "spot", "futures")
    venue.run("admin", "transfer", "b", "USD", 10**6, "spot", "futures")
    return venue


def mark_of(venue):
    return venue.json("admin", "marks")["marks"][0]


def go_long(venue, qty=10):
    venue.send(
        *(order_line(name, "open", side, 1000, qty, market="X-PERP") for name, side in [("b", "sell"), ("a", "buy")])
    )


def test_the_manuals_commands_work_as_they_are_pasted(tmp_path):
    with Venue(tmp_path, setup=[]) as venue:
        for line in re.search(r"```sh\n(.*?)```", PAGE.read_text(), re.S)[1].splitlines():
            output = venue.run(*shlex.split(line)[1:]).stdout
        assert re.search(r"ann +USDT +1000", output)


def test_a_venue_prints_what_match_prints(tmp_path):
    example = next(each for each in examples(PAGE) if '"price":"90"' in each.script)
    script = example.setup + example.script
    with Venue(tmp_path, setup=[]) as venue:
        assert venue.send(*map(json.loads, script.splitlines()), state=True) == match(script)


def test_a_client_opens_a_position_and_is_told_of_its_liquidation(market):
    ann, ben = market.client("a"), market.client("b")
    assert [row.base_name for row in ann.query("GetMarkets") if row.kind == "Market"] == ["", "X"]
    assert [row.kind for row in ann.query("GetPerpetuals")] == ["MarkPrice", "MarginTier", "InsuranceFund"]
    ann.query("Subscribe", market=PERP, marks=1)
    assert ann.command("SetMargin", market=PERP, mode=1).reason == 0
    assert ann.query("GetMargin", market=PERP)[0].mode == 1
    ben.command("PlaceOrder", market=PERP, id="s", side=SELL, price=1000, qty=10)
    ann.command("PlaceOrder", market=PERP, id="b", side=BUY, price=1000, qty=10)
    assert ann.command("MoveMargin", market=PERP, amount=101).reason == REASONS["insufficient_margin"]
    assert ann.command("MoveMargin", market=PERP, amount=50).reason == 0
    wallet, position = ann.query("GetPositions")
    assert (wallet.balance, position.qty, position.margin, position.liquidation_price) == (50, 10, 550, 969)

    ann.events.clear()
    assert "liquidated 1 position" in market.json("admin", "mark", "X-PERP", 969)["message"]
    assert [row.balance for row in ann.query("GetPositions")] == [50 + 240 - 122]
    kinds = ["MarkChanged", "Accepted", "Closed", "Liquidated", "PositionChanged"]
    assert [event.kind for event in ann.events] == kinds
    ben.query("GetPositions")
    assert [(event.price, event.qty) for event in ben.events if event.kind == "Deleveraged"] == [(969, 10)]
    assert market.json("admin", "insurance")["insurance"] == [{"asset": "USD", "balance": "122"}]


def test_each_key_has_only_its_own_rights(market):
    trader, oracle = market.client("a"), market.client("c", "index")
    commands = {
        "PostIndex": {"market": "X-PERP", "price": 1000},
        "SetMark": {"market": "X-PERP", "price": 1},
        "SettleFunding": {"market": "X-PERP", "rate": "0.1"},
        "FlagStaleMark": {"market": "X-PERP"},
        "PlaceOrder": {"market": 1, "id": "o", "price": 1, "qty": 1},
        "TransferFunds": {"asset": USD, "amount": 1, "from": SPOT, "to": FUTURES},
    }

    def allowed(client, kind, **changes):
        reply = client.command(kind, **commands[kind] | changes)
        if getattr(reply, "kind", "") == "Refusal":
            assert reply.code == FORBIDDEN
            return False
        return reply.reason == 0

    assert [kind for kind in commands if allowed(trader, kind)] == ["PlaceOrder", "TransferFunds"]
    assert [kind for kind in commands if allowed(oracle, kind)] == ["PostIndex"]
    assert not allowed(trader, "TransferFunds", to=INSURANCE)
    assert not allowed(trader, "TransferFunds", account=3)


def test_an_index_brings_marks_and_funding_and_its_absence_a_stale_mark(market):
    go_long(market)
    market.run("admin", "set-market", "X-PERP", "--funding-interval", 1, "--index-timeout", 2)
    watcher = market.client("a")
    watcher.query("Subscribe", market=PERP, marks=1)

    def is_funded():
        market.run("admin", "index", "X-PERP", "1010.4")
        watcher.query("GetPerpetuals")
        return any(event.kind == "FundingSettled" for event in watcher.events)

    eventually(is_funded)
    assert (mark_of(market)["price"], mark_of(market)["index"]) == ("1010", "1010.4")
    eventually(lambda: mark_of(market).get("stale"))
    assert watcher.command("PlaceOrder", market=PERP, id="more", price=1000, qty=1).reason == REASONS["stale_mark"]
    assert watcher.command("PlaceOrder", market=PERP, id="less", side=SELL, price=1020, qty=10).reason == 0

    market.kill()
    market.start()
    assert mark_of(market)["stale"]
    eventually(lambda: market.run("admin", "index", "X-PERP", 1012) and not mark_of(market).get("stale"))


def test_the_risks_are_ranked_by_the_margin_ratios_of_their_pools(market):
    def risks(*flags):
        rows = market.json("admin", "risks", *flags)["risks"]
        return [(row["account"], row["market"], row["margin_ratio"]) for row in rows]

    market.run("admin", "market", "Y-PERP", "Y", "USD", 1, 1, "--kind", "perpetual")
    market.run("admin", "mark", "Y-PERP", 1000)
    go_long(market)
    market.run("admin", "transfer", "c", "USD", 1000, "spot", "futures")
    market.run("admin", "set-margin", "c", "Y-PERP", "--mode", "isolated")
    market.send(
        *(order_line(name, "y", side, 1000, 1, market="Y-PERP") for name, side in [("c", "sell"), ("a", "buy")])
    )
    # At 2.5%, a's cross pool needs 275 of its 600, and c's isolated position 25 of its 50.
    of_a, of_c = [("a", "X-PERP", "0.4583"), ("a", "Y-PERP", "0.4583")], [("c", "Y-PERP", "0.5000")]
    assert risks()[:3] == of_c + of_a
    assert (risks("--account", "a"), risks("--market", "Y-PERP")) == (of_a, of_c + of_a[1:])

    names = [f"n{number}" for number in range(110)]
    script = []
    for number, name in enumerate(names):
        funds = {"account": name, "asset": "USD", "amount": 200 - number}
        script += (
            {"op": "deposit"} | funds,
            {"op": "transfer", "from": "spot", "to": "futures"} | funds,
            order_line("b", name, "sell", 1000, 1, market="X-PERP"),
            order_line(name, "open", "buy", 1000, 1, market="X-PERP"),
        )
    market.send(*script)
    assert [account for account, *_ in risks()] == ["c", "a", "a", *names[::-1][:97]]


def test_an_index_is_listed_once_it_is_posted(market):
    assert market.json("admin", "indexes")["indexes"] == []
    market.run("admin", "index", "X-PERP", "1000.25")
    [row] = market.json("admin", "indexes")["indexes"]
    assert (row["market"], row["price"]) == ("X-PERP", "1000.25")
    assert row["time"] > 0


def test_the_listings_show_positions_wallets_and_tiers(market):
    go_long(market)
    market.run("admin", "mark", "X-PERP", 1010)
    assert [row["unrealised_profit"] for row in market.json("admin", "positions")["positions"]] == ["100", "-100"]
    assert market.json("admin", "wallets", "--account", "a")["wallets"][0]["available"] == "195"

    tiers = [{"up_to": "500", "max_leverage": 50, "maintenance": "0.01"}, {"max_leverage": 5, "maintenance": "0.1"}]
    market.run("admin", "market", "Y-PERP", "Y", "USD", 1, 1, "--kind", "perpetual", "--tiers", json.dumps(tiers))
    assert market.json("admin", "tiers", "--market", "Y-PERP")["tiers"] == [
        {"market": "Y-PERP"} | tier for tier in tiers
    ]


@pytest.mark.parametrize(
    ("tiers", "status", "words"),
    [
        ([{"max_leverage": 20, "maintenance": 0.05}], 1, "below 1 / max_leverage"),
        ([{"max_leverage": 10_001, "maintenance": 0}], 1, "bad_market"),
        ([{"max_leverage": 2.5, "maintenance": 0}], 1, "bad_market"),
        ([{"max_leverage": 5, "maintenance": 0}] * 2, 1, "up_to rises"),
        ([{"up_to": n + 1, "max_leverage": n + 1, "maintenance": 0} for n in range(2)], 1, "max_leverage does not"),
        ([{"up_to": n + 1, "max_leverage": 5, "maintenance": 0} for n in range(17)], 2, "at most 16"),
        ([{"leverage": 5}], 2, 'no field "leverage"'),
        ("[{", 2, "--tiers"),
    ],
)
def test_bad_tiers_are_refused(venue, tiers, status, words):
    text = tiers if isinstance(tiers, str) else json.dumps(tiers)
    flags = ("--kind", "perpetual", "--tiers", text)
    assert words in venue.run("admin", "market", "P", "X", "USD", 1, 1, *flags, status=status).stderr


def test_a_recording_knows_a_perpetual_as_a_linear_contract(market, tmp_path):
    market.send(order_line("b", "s", "sell", 1000, 1, market="X-PERP"))
    market.run("feed", "--venue", "pitside", "--symbols", "X-PERP", "--seconds", 1, "--record", tmp_path / "perp.tsv")
    (recorded,) = json.loads(pitside("data", "inspect", tmp_path / "perp.tsv", "--json").stdout)["markets"]
    assert (recorded["kind"], recorded["base"], recorded["ask"]) == ("linear", "X", [1000, 1])


def test_the_spot_api_shows_nothing_of_a_perpetual(market):
    public, ann = Rest(market.url), Rest(market.url, market.key("a"))
    stream = Socket(market.url, "/ws-api/v3", market.key("a"))
    stream.signed("userDataStream.subscribe.signature")
    go_long(market, 5)
    market.send(order_line("a", "rests", "buy", 990, 1, market="X-PERP"))
    market.run("admin", "transfer", "a", "USD", 7, "futures", "spot")

    assert [each["symbol"] for each in public.get("exchangeInfo")["symbols"]] == ["XUSD"]
    assert [each["symbol"] for each in public.get("ticker/price")] == ["XUSD"]
    assert refusal(public.get, "depth", symbol="X-PERP").code == -1121
    assert refusal(ann.place, "BUY", "1", "1", symbol="X-PERP").code == -1121
    assert refusal(ann.get, "order", symbol="XUSD", origClientOrderId="rests").code == -2013
    assert ann.get("openOrders") == []
    event = stream.event()
    assert (event["e"], Decimal(event["d"])) == ("balanceUpdate", 7)
    assert Decimal(ann.get("account")["balances"][1]["free"]) == 10**12 - 593
