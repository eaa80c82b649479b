"""An account's statement, and the record of what the operators did."""

import json
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from support.day import operators_venue
from support.history import connect, crossing_orders, export
from support.practice import Practice
from support.trading import FUNDS, TradingVenue, eventually

APRIL = """\
time,wallet,asset,kind,amount,balance,market,trade,reference
2031-04-10T00:00:00.000000000Z,spot,BTC,opening,,0,,,
2031-04-10T00:00:00.000000000Z,spot,USDT,opening,,1000,,,
2031-04-10T00:00:00.000000000Z,futures,USDT,opening,,0,,,
2031-04-10T00:00:00.000000000Z,spot,BTC,trade,2,2,BTCUSDT,1,
2031-04-10T00:00:00.000000000Z,spot,USDT,trade,-200,800,BTCUSDT,1,
2031-04-10T00:00:00.000000000Z,spot,BTC,fee,-0.004,1.996,BTCUSDT,1,
2031-04-10T00:00:00.000000000Z,spot,USDT,adjustment,5,805,,,'=claim
2031-04-10T00:00:00.000000000Z,spot,USDT,transfer,-50,755,,,
2031-04-10T00:00:00.000000000Z,futures,USDT,transfer,50,50,,,
2031-04-11T00:00:00.000000000Z,spot,BTC,closing,,1.996,,,
2031-04-11T00:00:00.000000000Z,spot,USDT,closing,,755,,,
2031-04-11T00:00:00.000000000Z,futures,USDT,closing,,50,,,
"""


@pytest.fixture(scope="module")
def venue(tmp_path_factory):
    """Ben is funded on the 9th, trades on the 10th, and withdraws on the 11th."""
    with operators_venue(tmp_path_factory.mktemp("days")) as started:
        started.run("admin", "deposit", "ben", "USDT", 1000, "--new-account", "--why", "a wire")
        started.run("admin", "deposit", "ann", "BTC", 10, "--new-account")
        started.advance("1d")
        order = {"op": "order", "market": "BTCUSDT", "id": "x", "qty": 2, "price": 100}
        parts = [{"account": who, "asset": "USDT", "amount": amount} for who, amount in (("ann", -5), ("ben", 5))]
        started.script(
            order | {"account": "ann", "side": "sell"},
            order | {"account": "ben", "side": "buy"},
            order | {"account": "ben", "side": "buy"},
            {"op": "adjust", "parts": parts, "reference": "=claim", "why": "Zoë's claim"},
            {"op": "transfer", "account": "ben", "asset": "USDT", "amount": 50, "from": "spot", "to": "futures"},
        )
        started.advance("1d")
        started.run("admin", "withdraw", "ben", "USDT", 300)
        yield started


def test_a_period_has_its_balances_and_what_lies_between(venue):
    period = ["--from", "2031-04-10", "--to", "2031-04-11"]
    assert venue.run("admin", "statement", "ben", *period).stdout == APRIL
    short = venue.json("admin", "statement", "ben", *period, "--balances-only")
    assert short["lines"] == []
    totals = {"opening": "1000", "credits": "5", "debits": "-250", "closing": "755"}
    assert short["balances"][1] == {"wallet": "spot", "asset": "USDT"} | totals

    whole = venue.json("admin", "statement", "ben")["balances"]
    assert [(row["opening"], row["closing"]) for row in whole] == [("0", "1.996"), ("0", "455"), ("0", "50")]
    assert venue.json("admin", "statement", "ben", "--to", "2031-04-09")["balances"] == []


def test_a_key_gets_its_own_accounts_statement_and_no_other(venue):
    token = venue.json("key", "ben", "--rights", "read")["token"]
    assert venue.http("/account/v1/statement?from=2031-04-10&to=2031-04-11&format=csv", token=token) == (200, APRIL)
    assert venue.http("/account/v1/statement?account=ann", token=token)[0] == 400
    assert venue.http("/account/v1/statement")[0] == 401
    for route in ("statement?account=ben", "operations"):
        assert venue.http(f"/admin/v1/{route}", token=token)[0] == 403


@pytest.mark.parametrize(
    ("route", "status", "said"),
    [
        ("statement", 400, "name the account"),
        ("statement?account=bne", 422, 'did you mean "ben"'),
        ("statement?account=ben&form=2031-04-10", 400, 'did you mean "from"'),
        ("statement?account=ben&from=April", 400, "from: "),
        ("statement?account=ben&from=2031-04-11&to=2031-04-10", 400, "later than to"),
        ("statement?account=ben&from=2040-01-01", 400, "later than the venue's time"),
        ("statement?account=ben&format=pdf", 400, "neither csv nor json"),
        ("operations?limit=1001", 400, "from 1 to 1000"),
        ("operations?account=%00", 400, "no name"),
    ],
)
def test_a_bad_request_for_history_is_refused_with_its_cause(venue, route, status, said):
    assert said in venue.admin(route, status=status)["message"]


def test_each_of_an_operators_commands_says_who_and_why(venue):
    olga = venue.json("key", "olga", "--new-account", "--rights", "admin")
    for op, body, status in [
        ("set_market", {"market": "BTCUSDT", "max_qty": "5", "why": "a thin book"}, 200),
        ("set_market", {"market": "BTCUSDT", "max_qty": "-5", "why": "rejected"}, 422),
        ("cancel", {"account": "ben", "id": "x"}, 200),
    ]:
        assert venue.http(f"/admin/v1/{op}", body, olga["token"])[0] == status
    listed = lambda *flags: venue.json("admin", "operations", *flags)["operations"]  # noqa: E731
    cancel, change = listed("--limit", 2)
    assert (cancel["op"], cancel["account"], cancel["operator"], cancel["why"]) == ("cancel", "ben", "olga", None)
    assert (change["key"], change["market"], change["why"]) == (olga["api_key"], "BTCUSDT", "a thin book")
    assert json.loads(change["details"])["settings"] == {"max_qty": "5"}

    [adjustment] = listed("--op", "adjust")
    assert adjustment["why"] == "Zoë's claim"
    assert json.loads(adjustment["details"])["parts"][0] == {"account": "ann", "asset": "USDT", "amount": "-5"}
    [first] = listed("--account", "ben", "--to", "2031-04-10")
    assert (first["op"], first["key"], first["operator"], first["why"]) == ("deposit", "root", None, "a wire")
    assert export(venue.data, "operations")[::-1] == listed()


def test_a_demos_own_traders_are_no_operators(tmp_path):
    with Practice(tmp_path, "demo") as demo:
        eventually(lambda: export(demo.data, "trades"))
        assert [row["op"] for row in demo.json("admin", "operations")["operations"]] == ["set_capacity"]


def test_a_statement_of_too_many_lines_is_refused_but_its_balances_are_given(tmp_path):
    with TradingVenue(tmp_path) as venue:
        order = {"op": "order", "account": "a", "market": "XUSD", "price": 100, "stp": "none"}
        icebergs = [order | {"id": f"i{n}", "side": "sell", "qty": 100, "display_qty": 1} for n in range(251)]
        venue.send(*icebergs, order | {"id": "all", "side": "buy", "qty": 25_100})
        assert "at most 100000 lines" in venue.run("admin", "statement", "a", status=1).stderr
        [coins, _] = venue.json("admin", "statement", "a", "--balances-only")["balances"]
        assert (coins["opening"], coins["debits"], coins["closing"]) == ("0", "-25100", str(FUNDS))


def test_an_account_has_only_so_many_statements_made_at_once(tmp_path):
    with TradingVenue(tmp_path, config='[history]\nquery_timeout = "1m"') as venue:
        token, other = (venue.key(account)["token"] for account in "ab")
        with ThreadPoolExecutor() as pool:
            with connect(venue.data) as store:
                store.execute("BEGIN IMMEDIATE")
                venue.send(*crossing_orders(1))
                asked = [pool.submit(venue.http, "/account/v1/statement", token=each) for each in (*3 * [token], other)]
                assert next(as_completed(asked)).result()[0] == 503
            assert sorted(each.result()[0] for each in asked) == [200, 200, 200, 503]
        assert asked[-1].result()[0] == 200


def test_a_statement_begins_where_a_pruned_store_does(tmp_path):
    with operators_venue(tmp_path, kept="1d") as venue:
        order = {"op": "order", "account": "ann", "market": "BTCUSDT", "qty": 1, "price": 100, "stp": "none"}
        venue.script(*({"op": "deposit", "account": "ann", "asset": asset, "amount": 500} for asset in ("BTC", "USDT")))
        venue.script(order | {"id": "a", "side": "sell"}, order | {"id": "b", "side": "buy"})
        venue.advance("2d")
        venue.run("admin", "deposit", "ann", "BTC", 1)
        statement = venue.json("admin", "statement", "ann")
        assert statement["from"].startswith("2031-04-10T00:00")
        assert [statement["balances"][0][name] for name in ("opening", "closing")] == ["499.9981", "500.9981"]
        assert venue.admin("statement?account=ann&from=2031-04-09", status=422)["error"] == "pruned"
        assert "no longer has it" in venue.run("admin", "bust", "BTCUSDT", 1, "--why", "late", status=1).stderr
