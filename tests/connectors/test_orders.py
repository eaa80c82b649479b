"""Every kind of order and every report, through each connector."""

from decimal import Decimal

import pytest
from support.connectors import PERPETUAL, RemoteTrader
from support.trading import eventually

on_perpetuals = pytest.mark.parametrize("venue", PERPETUAL, indirect=True)


def test_an_order_rests_shrinks_moves_trades_and_is_canceled(venue, trader):
    trader.place("a", "buy", 99.5, 5, post_only=True)
    trader.wait("a", "open")
    trader.amend("a", 99.5, 4)
    trader.agrees([], [("buy", 4)])
    trader.amend("a", 99.6, 3, new_name="b")
    trader.wait("a", "canceled")
    trader.wait("b", "open")
    venue.order("sell", "99.6", 1)
    trader.agrees([1], [("buy", 2)])
    trader.cancel("b")
    trader.agrees([1])
    size = venue.contract_size if venue.is_perpetual else 1
    assert round(trader.position()["fees"], 6) == Decimal("99.6") * size * Decimal("0.0002")


def test_orders_that_do_not_rest(venue, trader):
    trader.place("taking", "buy", 101, 1, post_only=True)
    trader.wait("taking", "rejected", "expired")
    venue.order("sell", "100.5", 1)
    trader.place("whole", "buy", 100.5, 2, tif="fok")
    trader.wait("whole", "rejected", "expired")
    trader.place("part", "buy", 100.5, 2, tif="ioc")
    trader.wait("part", "expired")
    trader.place("buy", "buy", None, 2)
    trader.wait("buy", "filled")
    trader.place("sell", "sell", None, 4)
    trader.agrees([1, 2, -4])


def test_stops_wait_are_canceled_and_trigger(venue, trader):
    trader.place("early", "buy", None, 1, stop_price=99.5)
    assert trader.wait("early", "rejected") == "would_trigger"
    trader.place("unused", "sell", None, 3, stop_price=98)
    trader.place("market", "buy", None, 1, stop_price=100.5)
    trader.place("limit", "buy", 100.2, 2, stop_price=100.5)
    trader.agrees([], [("sell", 3), ("buy", 1), ("buy", 2)])
    trader.cancel("unused")
    trader.wait("unused", "canceled")
    venue.order("buy", "101", 1)
    trader.wait("market", "filled")
    venue.order("sell", "100.2", 1)
    trader.agrees([1, 1], [("buy", 1)])
    trader.cancel("limit")
    trader.agrees([1, 1])


def test_the_next_run_settles_orders_and_stops_that_traded_meanwhile(venue, trader):
    trader.place("bid", "buy", 99.5, 2)
    trader.place("fires", "buy", None, 1, stop_price=100.5)
    trader.place("waits", "sell", None, 3, stop_price=98)
    trader.agrees([], [("buy", 2), ("buy", 1), ("sell", 3)])
    trader.kill()
    venue.order("sell", "99.5", 1)
    venue.order("buy", "101", 1)
    trader.start()
    trader.agrees([1, 1])


@on_perpetuals
def test_a_reduce_only_order_only_reduces(venue, trader):
    trader.place("long", "buy", None, 2)
    trader.wait("long", "filled")
    trader.place("stop", "sell", None, 1, stop_price=99.5, trigger_by="mark", reduce_only=True)
    trader.wait("stop", "open")
    venue.set_mark("99.4")
    trader.wait("stop", "filled")
    trader.place("exit", "sell", 99, 5, tif="ioc", reduce_only=True)
    trader.agrees([2, -1, -1])
    trader.place("beyond", "sell", 99, 1, reduce_only=True)
    trader.wait("beyond", "rejected", "refused")
    trader.agrees([2, -1, -1])


@on_perpetuals
def test_funding_counts_once_even_if_it_was_paid_between_runs(venue, trader):
    trader.place("long", "buy", None, 5)
    trader.wait("long", "filled")
    payment = 5 * venue.contract_size * 100 * Decimal("0.001")
    venue.pay_funding("0.001")
    eventually(lambda: trader.position()["funding"] == payment)
    trader.kill()
    venue.pay_funding("-0.003")
    trader.start()
    eventually(lambda: trader.position()["funding"] == -2 * payment)


@on_perpetuals
def test_a_liquidation_is_noticed(venue, trader):
    trader.place("long", "buy", None, 10)
    trader.wait("long", "filled")
    venue.liquidate()
    eventually(lambda: {"name": "position", "state": "liquidation", "reason": "none"} in trader.events())


@on_perpetuals
def test_an_account_in_hedge_mode_is_refused(tmp_path, venue):
    venue.use_hedge_mode()
    with pytest.raises(AssertionError, match="in hedge mode.*set it to one-way"):
        RemoteTrader(tmp_path, venue, [venue.server.address]).start()


@pytest.mark.parametrize("venue", ["native"], indirect=True)
def test_orders_are_rounded_to_a_markets_steps(tmp_path, venue):
    venue.server.send({"op": "set_market", "market": "XUSD", "price_step": "0.5", "qty_step": "1"})
    with RemoteTrader(tmp_path, venue, [venue.server.address]) as trader:
        trader.place("bid", "buy", 99.99, 2.5)
        trader.place("offer", "sell", 100.01, 1)
        trader.agrees([], [("buy", 2), ("sell", 1)])
        orders = venue.server.json("admin", "orders", "--account", "maker")["orders"]
        assert sorted(Decimal(order["price"]) for order in orders) == [99.5, 100.5]
