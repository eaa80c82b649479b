"""Several venues, contracts and bursts, from Python."""

import json
import runpy
import time

import pytest
from support.hedging import PERP, contract_at, perp_order, perpetual_setup, write_market_data
from support.paths import ROOT
from support.trader import SETUP, orders_at
from support.trading import order_line
from support.venue import Venue
from support.venue import pitside as command

import pitside

HedgedMaker = runpy.run_path(ROOT / "examples/hedged_maker.py")["HedgedMaker"]


@pytest.fixture
def venue(tmp_path):
    with Venue(tmp_path / "venue", setup=SETUP + perpetual_setup(wallet=100)[1:]) as running:
        yield running


def until(desk, condition):
    while not condition():
        assert desk.elapse("5ms")


def test_the_twin_of_the_hedged_maker_has_its_hash(tmp_path):
    data = write_market_data(tmp_path / "x.csv")
    venues = {"binance": {"market": "XUSDT"}, "binance-futures": {"market": ["XUSDT"], "order_latency": "30ms"}}
    flags = [
        "--at=binance.market=XUSDT",
        "--at=binance-futures.market=XUSDT",
        "--at=binance-futures.order-latency=30ms",
    ]
    printed = command("backtest", data, "--json", "--strategy=HedgedMaker=hedged-maker", "--set=size=1", *flags).stdout
    stats = pitside.backtest(HedgedMaker, data, params={"size": 1}, venues=venues).stats
    assert stats == json.loads(printed) and stats["fills"] > 200


@pytest.mark.parametrize("paper", [False, True])
def test_a_market_order_opens_a_position_and_a_reduce_only_stop_closes_it(venue, paper):
    def protect(desk):
        until(desk, lambda: desk.book(PERP).live and desk.connected(PERP))
        assert desk.account_position("XUSD") is None and desk.base_balance(PERP) is None
        assert desk.margin_balance(PERP).wallet == 100
        with pytest.raises(pitside.Refused, match="liquidation_distance"):
            desk.place("buy", None, 60, type="market", market=PERP)
        with pytest.raises(pitside.BadInput, match="needs a price"):
            desk.place("buy", None, 1, market=PERP)
        desk.place("buy", None, 10, type="market", market=PERP)
        until(desk, lambda: desk.position(PERP).qty == 10)
        assert 90 < desk.account_position(PERP).liquidation_price < 93

        stop = desk.place("sell", None, 25, type="market", stop_price=99.9, reduce_only=True, market=PERP)
        until(desk, lambda: desk.order(stop).state == "open")
        assert desk.order(stop).stop_price == 99.9 and desk.position(PERP).qty == 10
        venue.send(perp_order("other", "nudge", "sell", "99.9", 1, stp="none"))
        until(desk, lambda: desk.order(stop).done)
        assert (desk.order(stop).filled, desk.position(PERP).qty) == (10, 0)

    venues = {"a": {"market": "XUSD"}, "b": {"market": PERP, "quote_balance": 100}}
    status = pitside.trade(protect, data=venue.data, account="maker", venues=venues, paper=paper, seconds=120)
    assert status["wallets"][0]["wallet"] == 97
    assert contract_at(venue) == (0, 100 if paper else 97)


def test_deleveraging_comes_as_a_fill(venue):
    class Short(pitside.Strategy):
        sent = False

        def on_book(self, desk, book):
            if book.live and not self.sent:
                self.sent = desk.place_market("sell", 2)

        def on_fill(self, desk, fill):
            if fill.cause != "order":
                desk.halt(f"{fill.cause} of {fill.qty} at {fill.price}")
                return
            funds = {"account": "bold", "asset": "USD", "amount": 12}
            venue.send(
                {"op": "deposit"} | funds,
                {"op": "transfer", "from": "spot", "to": "futures"} | funds,
                {"op": "cancel_all", "account": "other"},
                perp_order("other", "exit", "sell", "100", 2),
                perp_order("bold", "long", "buy", "100", 2),
                {"op": "mark", "market": PERP, "price": "90"},
            )

    with pytest.raises(pitside.RunFailed, match=r"deleveraging of 2.0 at 94") as failure:
        pitside.trade(Short, data=venue.data, account="maker", market=PERP, seconds=120)
    assert failure.value.result["positions"][0]["position"] == contract_at(venue)[0] == 0


def test_a_slow_strategy_skips_to_the_newest_book_and_still_hears_of_each_fill(venue):
    burst = 3000

    class Slow(pitside.Strategy):
        books = trades = missed = fills = 0
        order = None

        def on_book(self, desk, book):
            if book.live and not self.order:
                self.order = desk.place("buy", 100, 0.5)
            self.books += 1
            time.sleep(0.01)
            self.end_if_all_is_told(desk)

        def on_order(self, desk, order):
            if order.state == "open" and not order.filled:
                sales = [order_line("other", "sale", "sell", None, "0.01", stp="none")] * burst
                venue.send(*sales, order_line("other", "last", "sell", "100.25", 1))

        def on_trade(self, desk, trade):
            self.trades += 1
            self.missed += trade.missed
            time.sleep(0.01)
            self.end_if_all_is_told(desk)

        def on_fill(self, desk, fill):
            self.fills += 1
            self.end_if_all_is_told(desk)

        def end_if_all_is_told(self, desk):
            if (self.trades + self.missed, self.fills, desk.book().ask) == (burst, 50, 100.25):
                desk.halt("all is told")

    slow = Slow()
    with pytest.raises(pitside.RunFailed, match="all is told") as failure:
        pitside.trade(slow, data=venue.data, account="maker", market="XUSD", seconds=120)
    assert slow.books + slow.trades < burst / 10 and failure.value.result["missed_trades"] == slow.missed
    assert orders_at(venue) == set()
