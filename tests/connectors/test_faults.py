"""The faults that every connector must survive. After each, the trader's books must be the venue's."""

import time

import pytest
from support.fault_proxy import ABOUT_ORDERS
from support.trading import eventually


@pytest.fixture(autouse=True)
def connected(venue, proxy, trader):
    """The trader has an offer of 1 before the fault, and no order may have reached the venue twice after it."""
    trader.place("offer", "sell", 100.9, 1)
    trader.agrees([], [("sell", 1)])
    yield
    # A native session sends again what is unanswered, under the same numbers, and the venue applies each once.
    assert venue.protocol.is_lossless or len(proxy.placed) == len(set(proxy.placed))


def hold_back(proxy, chosen):
    held = []
    proxy.to_trader = lambda message: (held.append(message) or []) if chosen(message) else [message]
    return held


def buy_half_of_two(venue, trader):
    venue.order("sell", "100.5", 1)
    trader.place("bid", "buy", 100.5, 2)


HALF_BOUGHT = [1], [("buy", 1), ("sell", 1)]


def test_lost_answers(venue, proxy, trader):
    lost = hold_back(proxy, lambda message: message.kind in ABOUT_ORDERS)
    buy_half_of_two(venue, trader)
    eventually(lambda: {"answer", "fill"} <= {message.kind for message in lost})
    proxy.heal()
    if venue.protocol.is_lossless:
        proxy.cut()
    trader.agrees(*HALF_BOUGHT)


@pytest.mark.parametrize("venue", ["binance-futures", "okx-swap"], indirect=True)
def test_the_position_shows_that_a_resting_orders_fill_was_lost(venue, proxy, trader):
    lost = hold_back(proxy, lambda message: message.kind == "fill")
    venue.order("buy", "100.9", 1)
    eventually(lambda: lost)
    trader.agrees([-1])
    assert trader.status()["contracts"][0]["unexplained"] == 0


def test_lost_requests(venue, proxy, trader):
    lost = []
    proxy.to_venue = lambda message: lost.append(message) or []
    trader.place("bid", "buy", 99.5, 2)
    trader.cancel("offer")
    eventually(lambda: len(lost) == 2)
    proxy.heal()
    trader.wait("bid", "unknown", "lost")
    if venue.protocol.is_lossless:
        proxy.cut()
    trader.wait("bid", "lost")
    trader.agrees([])


def test_late_answers(venue, proxy, trader):
    late = hold_back(proxy, lambda message: message.kind in ABOUT_ORDERS or venue.protocol.is_lossless)
    buy_half_of_two(venue, trader)
    eventually(lambda: "unknown" in [event["state"] for event in trader.events()])
    if not venue.protocol.is_lossless:
        trader.agrees(*HALF_BOUGHT)
    proxy.call(lambda: ([message.link.send(message.payload) for message in late], proxy.heal()))
    trader.cancel("offer")
    trader.agrees([1], [("buy", 1)])


def test_fills_before_acknowledgements(venue, proxy, trader):
    acknowledgements = hold_back(proxy, lambda message: message.kind in ("answer", "update"))
    buy_half_of_two(venue, trader)
    eventually(lambda: trader.position()["fills"] == 1)
    eventually(lambda: {"answer", "update"} <= {message.kind for message in acknowledgements})
    proxy.release(acknowledgements)
    proxy.heal()
    trader.cancel("offer")
    trader.agrees([1], [("buy", 1)])


def test_fills_out_of_order(venue, proxy, trader):
    fills = hold_back(proxy, lambda message: message.kind == "fill")
    venue.order("sell", "100.4", 2)
    venue.order("sell", "100.5", 1)
    trader.place("bid", "buy", 100.5, 4)
    eventually(lambda: len(fills) == 2)
    proxy.heal()
    proxy.release(fills[::-1])
    trader.agrees([2, 1], [("buy", 1), ("sell", 1)])


def test_repeats(venue, proxy, trader):
    said = []
    proxy.to_trader = lambda message: said.append(message) or [message] * (2 if message.kind else 1)
    buy_half_of_two(venue, trader)
    trader.agrees(*HALF_BOUGHT)
    trader.amend("bid", 100.1, 3, new_name="moved")
    trader.agrees([1], [("buy", 3), ("sell", 1)])
    proxy.release([message for message in said if message.kind])
    trader.cancel("offer")
    trader.agrees([1], [("buy", 3)])


def test_too_many_requests(venue, proxy, trader):
    times = []

    def refuse_the_first(message):
        times.append(time.monotonic())
        if len(times) > 1:
            return [message]
        message.link.send(venue.protocol.refusal(message.number))
        return []

    proxy.to_venue = refuse_the_first
    proxy.throttles = 1
    trader.cancel("offer")
    trader.agrees([])
    assert times[1] - times[0] >= (0.5 if venue.protocol.is_lossless else 2), "it waits as long as it was told to"
    buy_half_of_two(venue, trader)
    trader.agrees([1], [("buy", 1)])


def test_a_reconnect_with_an_order_in_flight_and_a_fill_meanwhile(venue, proxy, trader):
    lost = hold_back(proxy, lambda message: message.kind in ABOUT_ORDERS)
    buy_half_of_two(venue, trader)
    eventually(lambda: lost)
    proxy.accepts = False
    proxy.cut()
    trader.logged("lost the venue")
    trader.place("meanwhile", "buy", 99.5, 1)
    assert trader.wait("meanwhile", "refused") == "not_connected"
    venue.order("buy", "100.9", 1)
    proxy.heal()
    proxy.accepts = True
    trader.agrees([1, -1], [("buy", 1)])


def test_a_replacement_whose_order_has_just_traded_places_nothing(venue, proxy, trader):
    news = hold_back(proxy, lambda message: True)
    venue.order("buy", "100.9", 1)
    trader.amend("offer", 100.8, 1, new_name="moved")
    eventually(lambda: "answer" in [message.kind for message in news])
    proxy.call(lambda: ([message.link.send(message.payload) for message in news], proxy.heal()))
    trader.wait("moved", "rejected")
    trader.agrees([-1])
