"""One trader on several venues: live, on paper and in a backtest."""

import csv
import signal
from decimal import Decimal

import pytest
from support.hedging import PERP, perpetual_setup, write_market_data, write_venues
from support.trader import Trader, exact, orders_at
from support.trading import eventually, order_line
from support.venue import pitside

HEDGED = ["--strategy", "hedged-maker", "--set", "size=2", "--set", "edge=-0.1"]


def quoting(trader):
    return {order["strategy"] for order in trader.status()["open_orders"] if order["state"] == "open"}


def test_two_accounts_of_one_venue_each_have_their_own_orders_and_log(tmp_path, venue):
    accounts = [f"--at={name}.{key}" for name in ("maker", "other") for key in (f"account={name}", "market=XUSD")]
    strategies = ["--strategy=a=join-best", "--strategy=b=join-best", "--set=b.market=other:XUSD"]
    with Trader(tmp_path, *strategies, *accounts, "--data", venue.data, "--state", tmp_path / "logs") as trader:
        eventually(lambda: quoting(trader) == {"a", "b"} and len(orders_at(venue)) == 2)
        placed = {(order["strategy"], order["market"]) for order in trader.status()["open_orders"]}
        assert placed == {("a", "maker:XUSD"), ("b", "other:XUSD")}
        trader.stop(signal.SIGTERM)
    assert sorted(folder.name for folder in (tmp_path / "logs").iterdir()) == ["maker", "other"]


def backtest_of(tmp_path, *flags):
    markets = {name: {"market": "XUSDT", "url": "wss://unused.invalid"} for name in ("binance", "binance-futures")}
    files = [write_market_data(tmp_path / "x.csv"), "--venues", write_venues(tmp_path / "venues.toml", **markets)]
    hedged = ["--strategy", "hedged-maker", "--set", "size=1", "--orders", tmp_path / "orders.csv"]
    result = exact(pitside("backtest", *hedged, *files, "--json", *flags).stdout)
    with (tmp_path / "orders.csv").open() as orders:
        return result, list(csv.DictReader(orders))


def test_a_backtest_has_each_venues_fees_and_latencies(tmp_path):
    slow = ["--at=binance-futures.order-latency=7ms", "--at=binance-futures.taker-fee=0.0001", "--order-latency=2ms"]
    result, orders = backtest_of(tmp_path, *slow)
    spot, perp = result["markets"]
    assert spot["fills"] > 100 and abs(spot["held"] + perp["position"]) < Decimal("0.01") and perp["funding"] != 0
    assert [row["taker"]["rate"] for row in result["fee_rates"]] == [Decimal("0.001"), Decimal("0.0001")]

    def milliseconds(time):
        return Decimal(time.rpartition(":")[2].rstrip("Z")) * 1000

    flights = {(row["market"], (milliseconds(row["arrived"]) - milliseconds(row["sent"])) % 60_000) for row in orders}
    assert {(market, flight % 60_000 if flight > 0 else flight + 60_000) for market, flight in flights} == {
        ("binance:XUSDT", 2),
        ("binance-futures:XUSDT", 7),
    }

    # The first quotes wait for the hedge's first book.
    late = backtest_of(tmp_path, *slow, "--at=binance-futures.feed-latency=30.5ms")[1]
    assert milliseconds(late[0]["sent"]) - milliseconds(orders[0]["sent"]) == 30


def test_a_backtest_of_a_journal_hedges_in_its_perpetual_and_pays_its_funding(tmp_path, venue):
    venue.send(*perpetual_setup()[1:], order_line("other", "lure", "buy", "100", 1))
    venue.send(order_line("other", "taker", "sell", "100", 3, stp="none"))
    venue.send({"op": "funding", "market": PERP, "rate": "0.001"})
    flags = ["--journal", venue.data, "--market", "XUSD", "--market", PERP, "--json"]
    spot, perp = exact(pitside("backtest", *HEDGED, *flags).stdout)["markets"]
    assert (spot["position"], perp["position"], perp["funding"]) == (2, -2, Decimal("-0.2"))


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('[a]\nmarket = "X"\nacount = "b"', 'venues.toml:3: a venue has no setting "acount"; did you mean "account"?'),
        ('[a]\nmarket = "X"\nlive = true', "venues.toml:3: only the command line can say --live"),
        ('market = "X"', 'venues.toml:1: "market" belongs to no venue'),
        ('[a]\naccount = "b"', "the venue a has no market"),
        ('["a b"]\nmarket = "X"', '"a b" cannot name a venue'),
        ('[a]\nmarket = "X"\nurl = "ws://127.0.0.1:1"', "a: --url needs --credentials"),
        ("", "names no venue"),
    ],
)
def test_a_bad_set_up_is_refused_with_its_place(tmp_path, text, error):
    (tmp_path / "venues.toml").write_text(text)
    assert error in pitside("trade", *HEDGED, "--venues", tmp_path / "venues.toml", status=2).stderr


def test_one_venue_too_many_is_refused():
    flags = [f"--at=v{number}.market=X" for number in range(17)]
    assert "at most 16 venues" in pitside("trade", *HEDGED, *flags, status=2).stderr
