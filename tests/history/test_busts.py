"""A busted trade stays in history, beside a row that reverses it, and leaves the candles and tickers."""

import json
import shutil
from decimal import Decimal

import pytest
from support.day import operators_venue
from support.history import (
    crossing_orders,
    export,
    minutes_from_trades,
    reconcile,
    sql,
    traded_klines,
    wait_until_stored,
)
from support.trading import TradingVenue, eventually
from websockets.sync.client import connect

START_MS = 1_933_459_200_000


@pytest.fixture
def venue(tmp_path):
    with operators_venue(tmp_path) as started:
        for account in ("ann", "ben"):
            started.script(*(deposit(account, asset) for asset in ("BTC", "USDT")))
        yield started


def deposit(account, asset):
    return {"op": "deposit", "account": account, "asset": asset, "amount": 100_000}


def trade(venue, *prices):
    """Ben buys 2 of Ann at each."""
    terms = {"op": "order", "market": "BTCUSDT", "id": "x", "qty": 2}
    sides = (("ann", "sell"), ("ben", "buy"))
    venue.script(*(terms | {"account": who, "side": side, "price": price} for price in prices for who, side in sides))


def bust(venue, *numbers, **options):
    return venue.run("admin", "bust", "BTCUSDT", *numbers, "--why", "a fat finger", **options)


def check_market_data(venue):
    wait_until_stored(venue)
    expected = minutes_from_trades(venue.data, "BTCUSDT")
    klines = lambda interval: venue.get("klines", symbol="BTCUSDT", interval=interval, startTime=START_MS)  # noqa: E731
    assert traded_klines(klines("1m")) == expected
    high, low, volume = (pick(row[at] for row in expected) for pick, at in ((max, 2), (min, 3), (sum, 5)))
    for interval in ("1s", "1d"):
        shown = traded_klines(klines(interval))
        assert (max(row[2] for row in shown), sum(row[5] for row in shown)) == (high, volume)
    ticker = venue.get("ticker/24hr", symbol="BTCUSDT")
    names = ("openPrice", "highPrice", "lowPrice", "lastPrice", "volume")
    assert [Decimal(ticker[name]) for name in names] == [expected[0][1], high, low, expected[-1][4], volume]
    assert Decimal(venue.get("ticker/price", symbol="BTCUSDT")["price"]) == expected[-1][4]
    stored = [(Decimal(row["high"]), row["trades"]) for row in export(venue.data, "candles")]
    assert stored == [(row[2], row[6]) for row in expected]
    assert reconcile(venue.data)["agrees"]


def test_the_trade_stays_and_its_reversal_nets_it_to_nothing(venue):
    trade(venue, 100)
    before = venue.admin("balances")
    trade(venue, 5000)
    said = bust(venue, 2).stdout
    assert "busted 1 trade of BTCUSDT" in said and "5000" in said
    assert venue.admin("balances") == before
    wait_until_stored(venue)

    _, original = export(venue.data, "trades")
    [reversal] = export(venue.data, "busts", "--account", "ben")
    amounts = ("qty", "quote_qty", "maker_fee", "taker_fee")
    assert all(Decimal(reversal[name]) == -Decimal(original[name]) != 0 for name in amounts)
    same = set(original) - {*amounts, "seq", "event"}
    assert {name: reversal[name] for name in same} == {name: original[name] for name in same}
    assert reversal["trade_time"] == original["time"]
    moved = (
        "SELECT round(sum(amount), 8) FROM balance_movements WHERE trade = 2 OR kind = 'bust' GROUP BY account, asset"
    )
    assert set(sql(venue.data, moved)) == {(0,)}

    [row] = venue.json("admin", "operations", "--op", "bust")["operations"]
    assert (row["seq"], row["key"], row["market"], row["why"]) == (reversal["seq"], "root", "BTCUSDT", "a fat finger")
    assert json.loads(row["details"]) == {"trade": 2}
    lines = venue.json("admin", "statement", "ben")["lines"]
    assert [(line["market"], line["trade"]) for line in lines if line["kind"] == "bust"] == 2 * [("BTCUSDT", 2)]


def test_candles_and_tickers_are_mended_wherever_the_trade_was_and_stay_so(venue):
    for minute in ([900, 101, 102], [103, 1, 104], [800], [105, 106, 700]):
        trade(venue, *minute)
        venue.advance("1m") if minute[-1] != 700 else None
    for number in (10, 7, 5, 1):
        bust(venue, number)
        check_market_data(venue)
    trade(venue, 107)
    check_market_data(venue)
    assert venue.get("ticker/24hr", symbol="BTCUSDT")["lastId"] == 11

    # The second start is from a snapshot that is later than the busts.
    for filler in (0, 3000):
        if filler:
            venue.script(*filler * [deposit("cy", "BTC")])
            eventually(lambda: list((venue.data / "snapshots").glob("*.snapshot")))
        venue.stop()
        venue.start()
        check_market_data(venue)
    bust(venue, 11)
    trade(venue, 108)
    check_market_data(venue)
    candles = export(venue.data, "candles")
    venue.stop()
    venue.run("history", "rebuild")
    assert export(venue.data, "candles") == candles


def test_a_tickers_stream_takes_the_price_back(venue):
    trade(venue, 100, 5000)
    with connect(venue.url.replace("http", "ws") + "/ws/btcusdt@miniTicker") as stream:
        high = lambda: Decimal(json.loads(stream.recv(timeout=60))["h"])  # noqa: E731
        assert high() == 5000
        bust(venue, 2)
        assert high() == 100


def test_a_market_whose_every_trade_is_busted_has_no_candles(venue):
    trade(venue, 100, 101, 102)
    bust(venue, 2)
    assert "busted 2 trades of BTCUSDT; 1 had been busted before" in bust(venue, 1, "--last-trade", 3).stdout
    assert venue.get("klines", symbol="BTCUSDT", interval="1m") == []
    assert venue.get("ticker/24hr", symbol="BTCUSDT")["count"] == 0
    assert export(venue.data, "candles") == [] and reconcile(venue.data)["agrees"]
    trade(venue, 103)
    check_market_data(venue)


def test_a_range_stops_at_the_first_trade_that_cannot_go_back(venue):
    trade(venue, 100, 101, 102)
    venue.run("admin", "withdraw", "ben", "BTC", "100003")
    refusal = bust(venue, 1, "--last-trade", 3, status=1).stderr
    assert "busted 1 trade of BTCUSDT, but not trade 2" in refusal and "no longer has free" in refusal


def test_what_is_no_trade_or_too_many_is_refused(venue):
    trade(venue, 100)
    body = {"market": "BTCUSDT", "trade": 1, "why": "x"}
    for change, status, error in [
        ({"trade": 2}, 422, "unknown_trade"),
        ({"trade": 0}, 422, "unknown_trade"),
        ({"market": "NONE"}, 422, "unknown_market"),
        ({"last_trade": 1001}, 400, "malformed"),
        ({"trade": -1}, 400, "malformed"),
        ({"why": None}, 400, "malformed"),
        ({"why": ""}, 400, "malformed"),
        ({"why": "x" * 161}, 400, "malformed"),
        ({"why": "a\nb"}, 422, "bad_name"),
    ]:
        assert venue.admin("bust", body | change, status)["error"] == error, change
    assert venue.http("/admin/v1/bust", body, venue.json("key", "ben")["token"])[0] == 403
    assert venue.admin("operations?op=bust") == {"operations": []}


def test_reconcile_finds_a_bust_that_was_deleted_or_made_up(venue, tmp_path):
    trade(venue, 100, 5000)
    bust(venue, 2)
    venue.stop()
    for name, change, problem in [
        ("deleted", "DELETE FROM busts", "missing"),
        ("moved", "UPDATE busts SET number = 1", "different"),
    ]:
        shutil.copytree(venue.data, tmp_path / name)
        sql(tmp_path / name, change)
        found = {(each["table"], each["problem"]) for each in reconcile(tmp_path / name, status=1)["differences"]}
        assert found == {("busts", problem), ("candles", "different")}


def test_without_history_nothing_is_busted_or_stated(tmp_path):
    with TradingVenue(tmp_path, "--history", "off") as venue:
        venue.send(*crossing_orders(1))
        for command in (["bust", "XUSD", 1, "--why", "x"], ["statement", "a"], ["operations"]):
            assert "keeps no history" in venue.run("admin", *command, status=1).stderr
