"""The tests' OKX server is checked by unmodified ccxt, and then checks what only OKX's connector does."""

import asyncio
import json

import ccxt
import ccxt.pro
import pytest
from support.connectors import RemoteTrader
from support.okx_server import KEY
from support.trading import eventually
from support.venue import pitside

pytestmark = pytest.mark.parametrize("venue", ["okx", "okx-swap"], indirect=True)


def ccxt_client(kind, venue, **key):
    """It knows no address but the server's."""
    key = KEY | key
    client = kind({"apiKey": key["api_key"], "secret": key["secret"], "password": key["passphrase"]})
    client.urls = {"api": {"rest": f"http://{venue.server.address}", "ws": f"ws://{venue.server.address}/ws/v5"}}
    return client, "X/USDT:USDT" if venue.is_perpetual else "X/USDT"


def test_ccxt_trades_over_rest(venue):
    okx, symbol = ccxt_client(ccxt.okx, venue)
    assert okx.load_markets()["X/USDT:USDT"]["contractSize"] == 0.1
    bid = okx.create_order(symbol, "limit", "buy", 3, 99.5)
    okx.edit_order(bid["id"], symbol, "limit", "buy", 2, 99.6)
    venue.order("sell", "99.6", 1)
    (seen,) = okx.fetch_open_orders(symbol)
    assert (seen["id"], seen["price"], seen["filled"], seen["remaining"]) == (bid["id"], 99.6, 1, 1)
    okx.cancel_order(bid["id"], symbol)
    assert okx.fetch_order(bid["id"], symbol)["status"] == "canceled"
    okx.create_order(symbol, "market", "buy", 2)
    trades = sorted((trade["price"], trade["amount"], trade["takerOrMaker"]) for trade in okx.fetch_my_trades(symbol))
    assert trades == [(99.6, 1, "maker"), (101, 2, "taker")]
    if venue.is_perpetual:
        (position,) = okx.fetch_positions([symbol])
        assert (position["side"], position["contracts"], position["markPrice"]) == ("long", 3, 100)
        stop = okx.create_order(symbol, "market", "sell", 1, params={"stopLossPrice": 98, "reduceOnly": True})
        assert okx.fetch_order(stop["id"], symbol, {"trigger": True})["stopLossPrice"] == 98
        okx.cancel_order(stop["id"], symbol, {"trigger": True})
    else:
        assert okx.fetch_balance()["X"]["total"] == pytest.approx(10**6 + 3 - 0.0002 - 0.002, abs=1e-6)
    assert venue.open_orders() == []
    with pytest.raises(ccxt.OrderNotFound):
        okx.cancel_order(bid["id"], symbol)
    with pytest.raises(ccxt.AuthenticationError):
        ccxt_client(ccxt.okx, venue, secret="wrong")[0].load_markets()


def test_ccxt_trades_over_the_websocket(venue):
    async def trade():
        okx, symbol = ccxt_client(ccxt.pro.okx, venue)
        async with okx:
            book = await okx.watch_order_book(symbol)
            assert (book["bids"][0][0], book["asks"][0][0]) == (99, 101)
            statuses = []

            async def watch():
                while True:
                    statuses.extend((order["status"], order["filled"]) for order in await okx.watch_orders(symbol))

            async def until(condition):
                while not condition():
                    await asyncio.sleep(0.01)

            watcher = asyncio.create_task(watch())
            await until(lambda: any(each["channel"] == "orders" for s in venue.server.sockets for each in s.channels))
            bid = await okx.create_order_ws(symbol, "limit", "buy", 3, 99.5)
            await okx.edit_order_ws(bid["id"], symbol, "limit", "buy", 2, 99.6)
            venue.order("sell", "99.6", 1)
            await okx.cancel_order_ws(bid["id"], symbol)
            await until(lambda: ("canceled", 1) in statuses)
            watcher.cancel()

    asyncio.run(asyncio.wait_for(trade(), 60))
    assert (venue.fills(), venue.open_orders()) == ([1], [])


def test_what_one_callback_sends_goes_in_batches_of_twenty(venue, trader):
    names = [str(number) for number in range(21)]
    trader.do(*({"op": "place", "name": name, "side": "buy", "price": 99.5, "qty": 2} for name in names))
    trader.agrees([], [("buy", 2)] * 21)
    trader.do(*({"op": "amend", "of": name, "name": name, "price": 99.5, "qty": 1} for name in names[:2]))
    trader.agrees([], [("buy", 1)] * 2 + [("buy", 2)] * 19)
    trader.do(*({"op": "cancel", "of": name} for name in names[:3]))
    trader.agrees([], [("buy", 2)] * 18)
    batches = [("batch-orders", 20), ("order", 1), ("batch-amend-orders", 2), ("batch-cancel-orders", 3)]
    assert venue.server.operations == batches


def test_more_than_a_page_of_missed_fills_is_read(venue, trader):
    trader.place("bid", "buy", 99.5, 200)
    trader.wait("bid", "open")
    trader.kill()
    for _ in range(101):
        venue.order("sell", "99.5", 1)
    trader.start()
    trader.agrees([1] * 101)


def test_it_goes_by_the_venues_clock_and_reconnects_at_a_notice(tmp_path, venue):
    venue.server.clock_skew = 3600
    with RemoteTrader(tmp_path, venue, [venue.server.address]) as trader:
        notice = {
            "event": "notice",
            "code": "64008",
            "msg": "The connection will soon be closed for a service upgrade.",
        }
        venue.server.call(lambda: [socket.send(notice) for socket in venue.server.sockets if socket.logged_in])
        trader.logged("connected to the venue again")
        trader.place("bid", "buy", 99.5, 1)
        trader.agrees([], [("buy", 1)])


def test_a_built_in_maker_trades_with_the_venues_own_feed(tmp_path, venue):
    with RemoteTrader(tmp_path, venue, [venue.server.address], "--set", "size=1", strategy="join-best") as trader:
        trader.kill()
        feed = trader.command.index("--feed")
        del trader.command[feed : feed + 2]
        trader.start()
        venue.order("buy", "99.5", 1)
        eventually(lambda: trader.quotes().get("buy", [0])[0] == 99.5)
        venue.order("sell", "99.5", 2)
        eventually(lambda: trader.fills() == 1)
        trader.stop()
    assert (venue.fills(), venue.open_orders()) == ([1], [])


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [({"passphrase": ""}, 2, "needs the key's passphrase"), ({"passphrase": "x"}, 1, "PASSPHRASE incorrect")],
)
def test_a_key_that_does_not_work_says_why(tmp_path, venue, change, status, cause):
    (tmp_path / "key.json").write_text(json.dumps(KEY | change))
    flags = ["--connector", "okx", "--url", f"ws://{venue.server.address}", "--credentials", tmp_path / "key.json"]
    result = pitside("trade", "--strategy", "join-best", *flags, status=status)
    assert cause in result.stderr and KEY["secret"] not in result.stderr
