"""One trader on several venues: live, on paper and in a backtest."""

import csv
import signal
from decimal import Decimal

import pytest
from support.hedging import PERP, contract_at, listed, perp_order, perpetual_setup, write_market_data, write_venues
from support.trader import Trader, exact, orders_at
from support.trading import eventually, order_line
from support.venue import Venue, pitside

HEDGED = ["--strategy", "hedged-maker", "--set", "size=2", "--set", "edge=-0.1"]


@pytest.fixture
def futures(tmp_path):
    with Venue(tmp_path / "futures", setup=perpetual_setup(wallet=100)) as running:
        yield running


@pytest.fixture
def venues(tmp_path, venue, futures):
    spot = {"data": venue.data, "account": "maker", "market": "XUSD"}
    return write_venues(tmp_path / "venues.toml", spot=spot, perp=spot | {"data": futures.data, "market": PERP})


def quoting(trader):
    return {order["strategy"] for order in trader.status()["open_orders"] if order["state"] == "open"}


def positions(trader):
    return [row["position"] for row in trader.status()["positions"]]


def go_long_and_hedge(trader, venue):
    """The trader buys 2 in spot at 100, and sells them in the perpetual."""
    venue.send(order_line("other", "lure", "buy", "100", 1))
    eventually(lambda: trader.quotes().get("buy", [0])[0] == 100)
    venue.send(order_line("other", "taker", "sell", "100", 3, stp="none"))
    eventually(lambda: positions(trader) == [2, -2])


def test_a_fill_at_one_venue_is_hedged_at_the_other_and_funding_is_counted(tmp_path, venue, futures, venues):
    with Trader(tmp_path, *HEDGED, "--venues", venues) as trader:
        go_long_and_hedge(trader, venue)
        futures.send({"op": "funding", "market": PERP, "rate": "0.001"})
        eventually(lambda: trader.status()["positions"][1]["funding"] == Decimal("-0.2"))
        assert 'pitside_trader_venue_up{venue="perp"} 1' in trader.get("/metrics")
        status = trader.stop()
    (contract,), (wallet,) = status["contracts"], status["wallets"]
    assert (contract["position"], wallet["wallet"]) == contract_at(futures)
    assert abs(contract["liquidation_price"] - Decimal(listed(futures, "positions")[0]["liquidation_price"])) < 0.02
    assert [row["venue"] for row in status["balances"]] == ["spot", "spot"] and orders_at(venue) == set()


def test_a_venue_that_is_down_stops_only_the_strategies_that_need_it(tmp_path, venue, futures, venues):
    with Trader(tmp_path, *HEDGED, "--strategy", "join-best", "--venues", venues) as trader:
        eventually(lambda: quoting(trader) == {"hedged-maker", "join-best"})
        futures.kill()
        eventually(lambda: quoting(trader) == {"join-best"})
        futures.start()
        eventually(lambda: quoting(trader) == {"hedged-maker", "join-best"})

        for key in futures.json("key", "maker", "--list")["keys"]:
            futures.run("key", "--revoke", key["api_key"])
        trader.logged("perp is down for the rest of the run")
        eventually(lambda: quoting(trader) == {"join-best"})
        assert [row["state"] for row in trader.stop(status=1)["venues"]] == ["connected", "failed"]
    assert orders_at(venue) == set()


def test_a_liquidation_is_booked_and_throws_the_kill_switch(tmp_path, venue, futures, venues):
    with Trader(tmp_path, *HEDGED, "--venues", venues) as trader:
        go_long_and_hedge(trader, venue)
        futures.send({"op": "cancel_all", "account": "other"}, {"op": "mark", "market": PERP, "price": "200"})
        status = exact(trader.process.communicate(timeout=60)[0])
    assert status["halted"] == "the position in perp:X-PERP was liquidated"
    assert status["positions"][1]["position"] == 0 and listed(futures, "positions") == []


def test_a_position_that_was_closed_while_it_was_dead_is_noticed(tmp_path, venue, futures, venues):
    with Trader(tmp_path, *HEDGED, "--venues", venues) as trader:
        go_long_and_hedge(trader, venue)
    futures.send(perp_order("maker", "by-hand", "buy", None, "0.5"))
    refusal = pitside("trade", *HEDGED, "--venues", venues, status=1).stderr
    assert "position in perp:X-PERP is -1.5, where the fills make it -2" in refusal

    with Trader(tmp_path, *HEDGED, "--venues", venues, "--accept-balances") as trader:
        eventually(lambda: trader.fills() == 4)
        assert trader.stop()["positions"][1]["position"] == contract_at(futures)[0] == -2


def test_two_accounts_of_one_venue_each_have_their_own_orders_and_log(tmp_path, venue):
    accounts = [f"--at={name}.{key}" for name in ("maker", "other") for key in (f"account={name}", "market=XUSD")]
    strategies = ["--strategy=a=join-best", "--strategy=b=join-best", "--set=b.market=other:XUSD"]
    with Trader(tmp_path, *strategies, *accounts, "--data", venue.data, "--state", tmp_path / "logs") as trader:
        eventually(lambda: quoting(trader) == {"a", "b"} and len(orders_at(venue)) == 2)
        placed = {(order["strategy"], order["market"]) for order in trader.status()["open_orders"]}
        assert placed == {("a", "maker:XUSD"), ("b", "other:XUSD")}
        trader.stop(signal.SIGTERM)
    assert sorted(folder.name for folder in (tmp_path / "logs").iterdir()) == ["maker", "other"]


def test_on_paper_each_venue_has_its_own_fees_and_nothing_is_sent(tmp_path, venue, futures, venues):
    terms = ["--at=perp.taker-fee=0.01", "--at=perp.order-latency=1ms+2ms", "--at=perp.quote-balance=50"]
    with Trader(tmp_path, *HEDGED, "--venues", venues, "--paper", *terms) as trader:
        go_long_and_hedge(trader, venue)
        status = trader.stop()
    assert [row["fees"] for row in status["positions"]] == [Decimal("0.04"), Decimal("1.998")]
    assert status["wallets"][0]["wallet"] == 50 - Decimal("1.998") and status["contracts"][0]["liquidation_price"] > 120
    assert contract_at(futures) == (0, 100)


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
