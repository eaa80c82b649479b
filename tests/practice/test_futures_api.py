"""A sandbox's faults, clock, past and scenarios, as a client of the futures API sees them."""

import asyncio
import json

import ccxt
import ccxt.pro
import pytest
from support.practice import Practice, house_order
from support.trading import eventually
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

SYMBOL, MARKET = "BTC/USDT:USDT", "BTCUSDT-PERP"
START_MS = 1_709_294_400_000
STOPPED = ["--start-time", "2024-03-01T12:00", "--clock-speed", 0]


def client_of(sandbox):
    exchange = sandbox.exchange(futures=True)
    exchange.load_markets()
    return exchange


@pytest.fixture
def bot(sandbox):
    return client_of(sandbox)


@pytest.fixture(scope="module")
def shared_busy(tmp_path_factory):
    with Practice(tmp_path_factory.mktemp("busy"), "sandbox", *STOPPED, "--traders") as started:
        yield started


@pytest.fixture
def busy(shared_busy):
    shared_busy.admin("reset", {})
    return shared_busy


def fault(sandbox, kind, **terms):
    sandbox.admin("fault", {"kind": kind, "count": 1, **terms})


def open_prices(sandbox):
    return [order["price"] for order in sandbox.admin("orders?account=bot")["orders"]]


def stream(sandbox, path):
    return connect(f"ws://{sandbox.address}{path}", max_queue=None)


def user_stream(sandbox, bot):
    return stream(sandbox, "/private/ws?listenKey=" + bot.fapiPrivatePostListenKey()["listenKey"])


def receive(socket, kind=None):
    while (message := json.loads(socket.recv(60)))["e"] != (kind or message["e"]):
        pass
    return message


@pytest.mark.parametrize(
    "kind, terms, error, is_placed",
    [
        ("timeout", {}, "-1007", True),
        ("no_answer", {}, "fapi/v1/order", True),
        ("delay", {"by": "30s"}, "fapi/v1/order", True),
        ("rate_limit", {}, "-1003", False),
        ("server_error", {}, "-1001", False),
        ("drop", {}, "fapi/v1/order", False),
        ("clock_skew", {"by": "1h"}, "-1021", False),
    ],
)
def test_a_fault_hits_an_order(sandbox, bot, kind, terms, error, is_placed):
    fault(sandbox, kind, account="bot", **terms)
    bot.timeout = 300 if kind in ("no_answer", "delay") else 30_000
    with pytest.raises(ccxt.OperationFailed, match=error):
        bot.create_order(SYMBOL, "limit", "buy", 1, 50_000)
    eventually(lambda: open_prices(sandbox) == ["50000"] * is_placed)


def test_a_timeout_hits_whatever_changes_an_order(sandbox, bot):
    order = {"symbol": SYMBOL, "type": "limit", "side": "buy", "amount": 1, "price": 50_000}
    first = bot.create_order(**order)["id"]
    for request, prices in [
        (lambda: bot.edit_order(first, **order | {"price": 51_000}), ["51000"]),
        (lambda: bot.create_orders([order]), ["51000", "50000"]),
        (lambda: bot.cancel_all_orders(SYMBOL), []),
        (lambda: bot.create_order(**order, params={"triggerPrice": 70_000}), ["50000"]),
    ]:
        fault(sandbox, "timeout")
        bot.fetch_positions()
        with pytest.raises(ccxt.RequestTimeout, match="-1007"):
            request()
        assert open_prices(sandbox) == prices


def test_the_websocket_api_has_faults(sandbox):
    async def work():
        async with sandbox.exchange(library=ccxt.pro, futures=True) as exchange:
            await exchange.load_markets()
            for price, kind, code in (1000, "timeout", "-1007"), (2000, "rate_limit", "-1003"):
                fault(sandbox, kind, account="bot")
                with pytest.raises(ccxt.BaseError, match=code):
                    await exchange.create_order_ws(SYMBOL, "limit", "buy", 1, price)

    asyncio.run(asyncio.wait_for(work(), 60))
    assert open_prices(sandbox) == ["1000"]


def test_a_depth_gap_shows_in_the_previous_update_id(sandbox):
    with stream(sandbox, "/public/ws/btcusdt@depth@100ms") as depth:
        sandbox.script(house_order("a", "buy", 1, 1, MARKET))
        before = receive(depth)
        fault(sandbox, "depth_gap")
        sandbox.script(house_order("b", "buy", 2, 1, MARKET))
        eventually(lambda: not sandbox.admin("faults")["faults"])
        sandbox.script(house_order("c", "buy", 3, 1, MARKET))
        assert receive(depth)["pu"] > before["u"]


def test_the_user_stream_is_silenced_and_dropped_by_its_account(sandbox, bot):
    with user_stream(sandbox, bot) as user, stream(sandbox, "/market/ws/btcusdt@markPrice@1s") as marks:
        fault(sandbox, "silence", account="bot")
        for price in 1000, 2000:
            bot.create_order(SYMBOL, "limit", "buy", 1, price)
        assert float(receive(user)["o"]["p"]) == 2000
        sandbox.admin("fault", {"kind": "drop", "account": "bot"})
        with pytest.raises(ConnectionClosedError):
            user.recv(30)
        assert marks.ping().wait(30) and float(receive(marks)["p"]) == 60_000


def test_trades_marks_and_the_index_have_a_past(busy):
    bot = client_of(busy)
    for fetch in bot.fetch_ohlcv, bot.fetch_mark_ohlcv, bot.fetch_index_ohlcv:
        candles = fetch(SYMBOL, "1h", limit=1000)
        assert len(candles) == 1000 and candles[-2][4] == pytest.approx(60_000, abs=1)


def test_a_cascade_shows_on_the_streams(busy):
    bot = client_of(busy)
    bot.set_margin_mode("isolated", SYMBOL)
    bot.set_leverage(50, SYMBOL)
    bot.create_order(SYMBOL, "market", "buy", 0.1)
    with user_stream(busy, bot) as user, stream(busy, "/market/ws/btcusdt@forceOrder") as forced:
        busy.admin("scenario", {"name": "liquidation-cascade"})
        busy.advance("15s")
        assert receive(forced)["o"]["S"] == "SELL"
        assert receive(user, "ORDER_TRADE_UPDATE")["o"]["c"].startswith("autoclose-")


def test_a_funding_spike_is_announced_and_then_paid(busy):
    bot = client_of(busy)
    bot.create_order(SYMBOL, "market", "sell", 1)
    busy.admin("scenario", {"name": "funding-spike", "speed": 10})
    busy.advance("2s")
    assert bot.fetch_funding_rate(SYMBOL)["fundingRate"] == 0.003 and bot.fetch_funding_history(SYMBOL) == []
    busy.advance("2s")
    assert [each["amount"] for each in bot.fetch_funding_history(SYMBOL)] == [pytest.approx(180, rel=0.01)]
    assert [each["fundingRate"] for each in bot.fetch_funding_rate_history(SYMBOL)] == [0.003]


def test_a_deleveraged_bot_is_told_so(busy):
    bot = client_of(busy)
    bot.create_order(SYMBOL, "market", "sell", 0.1)
    with user_stream(busy, bot) as user:
        busy.admin("scenario", {"name": "deleveraging"})
        busy.advance("5s")
        assert receive(user, "ORDER_TRADE_UPDATE")["o"]["c"] == "adl_autoclose"
    assert bot.fetch_positions([SYMBOL]) == []


def test_a_replay_gives_the_perpetual_its_candles_and_its_past(tmp_path):
    prices = [(400, 401, 399, 400.5), (400.5, 402, 395, 396.01), (396, 397, 390, 391), (391, 395, 390.25, 394)]
    listed = [[START_MS + 60_000 * (index - 2), *candle, 100] for index, candle in enumerate(prices)]
    (tmp_path / "BTC_USDT-1m.json").write_text(json.dumps(listed))
    flags = ["--replay", tmp_path / "BTC_USDT-1m.json", "--replay-from", "2024-03-01T12:00"]
    with Practice(tmp_path, "sandbox", *STOPPED, *flags) as sandbox:
        sandbox.advance("2m")
        bot = client_of(sandbox)
        assert bot.fetch_ohlcv(SYMBOL, "1m")[:4] == listed
        lows = [candle[3] for candle in bot.fetch_mark_ohlcv(SYMBOL, "1m")[:4]]
        assert lows == pytest.approx([candle[2] for candle in prices], abs=0.02)


def test_a_cheap_asset_with_fine_lots_is_replayed_in_a_perpetual_too(tmp_path):
    candle = [START_MS, 0.00262013, 0.00264381, 0.002525, 0.00262202, 30_884_000.95826021]
    (tmp_path / "ZED_USDT-1m.json").write_text(json.dumps([candle]))
    with Practice(tmp_path, "sandbox", *STOPPED, "--replay", tmp_path / "ZED_USDT-1m.json") as sandbox:
        sandbox.advance("1m")
        assert client_of(sandbox).fetch_ohlcv("ZED/USDT:USDT", "1m")[0] == [
            *candle[:5],
            pytest.approx(candle[5], abs=20),
        ]
