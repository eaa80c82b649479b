"""`--order-connections`, through two proxies of which one is slow."""

import pytest
from support.connectors import RemoteTrader
from support.fault_proxy import ABOUT_ORDERS, FaultProxy
from support.trading import eventually

pytestmark = pytest.mark.parametrize("venue", ["native", "binance", "binance-futures", "okx"], indirect=True)
SLOW = 0.3


@pytest.fixture
def slow(venue):
    with FaultProxy(venue.server.address, venue.protocol, delay=SLOW) as running:
        yield running


@pytest.fixture
def trader(tmp_path, venue, proxy, slow):
    with RemoteTrader(tmp_path, venue, [slow.address, proxy.address], "--order-connections", 2) as running:
        eventually(lambda: is_faster(running, proxy, slow))
        yield running


def round_trips(trader):
    (account,) = trader.status()["venues"]
    return {each["address"]: each["round_trip_us"] for each in account["connections"] if each["up"]}


def is_faster(trader, one, other):
    times = round_trips(trader)
    return 0 < 3 * times.get(f"ws://{one.address}", 0) < times.get(f"ws://{other.address}", 0)


def test_each_order_takes_the_connection_that_has_lately_been_fastest(venue, proxy, slow, trader):
    trader.place("first", "buy", 99.5, 1)
    trader.wait("first", "open")
    assert (len(proxy.placed), len(slow.placed)) == (1, 0)
    for links, delay in ((proxy.links, 2 * SLOW), (slow.links, 0)):
        for link in links:
            link.delay = delay
    eventually(lambda: is_faster(trader, slow, proxy))
    trader.place("second", "buy", 99.4, 1)
    trader.wait("second", "open")
    assert (len(proxy.placed), len(slow.placed)) == (1, 1)
    venue.order("sell", "99.4", 2)
    trader.agrees([1, 1])


def test_losing_one_costs_no_pause_and_nothing_is_sent_again(venue, proxy, slow, trader):
    trader.place("resting", "sell", 100.9, 1)
    trader.wait("resting", "open")
    proxy.to_trader = lambda message: [] if message.kind in ABOUT_ORDERS else [message]
    trader.place("in flight", "buy", 99.5, 2)
    eventually(lambda: len(proxy.placed) == 2)
    proxy.accepts = False
    proxy.cut()
    eventually(lambda: len(round_trips(trader)) == 1)
    trader.place("next", "buy", 99.4, 3)
    venue.order("sell", "99.5", 1)
    trader.agrees([1], [("sell", 1), ("buy", 1), ("buy", 3)])
    assert len(slow.placed) == 1 and slow.placed[0] not in proxy.placed
    assert "refused" not in [event["state"] for event in trader.events()]
    assert "lost the venue" not in trader.log.read_text()

    proxy.heal()
    proxy.accepts = True
    eventually(lambda: is_faster(trader, proxy, slow))
    trader.cancel("next")
    trader.agrees([1], [("sell", 1), ("buy", 1)])


def test_too_many_connections_are_refused(tmp_path, venue):
    with pytest.raises(AssertionError, match="1 to 8 order connections"):
        RemoteTrader(tmp_path, venue, [venue.server.address], "--order-connections", 9).start()
