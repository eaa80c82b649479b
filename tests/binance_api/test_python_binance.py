"""Unmodified python-binance, set up as the manual says."""

import asyncio
from decimal import Decimal

import pytest
from binance import AsyncClient, BinanceSocketManager, DepthCacheManager
from binance.exceptions import BinanceAPIException
from binance.ws.reconnecting_websocket import ReconnectingWebsocket
from binance.ws.websocket_api import WebsocketAPI
from support.binance_api import FUNDS, limit, manual_lines

BTC = {"symbol": "BTCUSDT"}


@pytest.fixture
def client(venue):
    made = manual_lines("python-binance", venue.url, venue.key("ann"))["client"]
    yield made
    made.close_connection()


def test_a_day_over_rest(client, ben):
    filters = {each["filterType"]: each for each in client.get_symbol_info("BTCUSDT")["filters"]}
    assert (filters["PRICE_FILTER"]["tickSize"], filters["LOT_SIZE"]["stepSize"]) == ("0.01000000", "0.00100000")
    ben.place("SELL", 101, 2)
    ben.place("BUY", 99, 3)
    assert client.get_order_book(**BTC)["asks"] == [["101.00000000", "2.00000000"]]

    assert client.create_test_order(**limit("BUY", 90, 1)) == {}
    assert client.order_market_buy(**BTC, quantity="0.5")["fills"][0]["commission"] == "0.00100000"
    assert client.order_market_buy(**BTC, quoteOrderQty="50.5")["executedQty"] == "0.50000000"
    assert client.order_limit_buy(**BTC, quantity=9, price=101, timeInForce="FOK")["status"] == "EXPIRED"
    assert client.order_limit_buy(**BTC, quantity=9, price=101, timeInForce="IOC")["executedQty"] == "1.00000000"
    resting = client.order_limit_buy(**BTC, quantity=4, price=95, icebergQty=1)
    client.create_order(**BTC, side="SELL", type="LIMIT_MAKER", quantity=1, price=130)
    for kind, stop in (("STOP_LOSS", 90), ("TAKE_PROFIT", 120)):
        client.create_order(**BTC, side="SELL", type=kind, quantity=1, stopPrice=stop)
        client.create_order(**limit("SELL", stop, 1, type=kind + "_LIMIT", stopPrice=stop))
    legs = {"aboveType": "LIMIT_MAKER", "abovePrice": 125, "belowType": "STOP_LOSS", "belowStopPrice": 99}
    pair = client.create_oco_order(**BTC, side="SELL", quantity=1, **legs)
    assert [each["orderListId"] for each in client.get_open_oco_orders()] == [pair["orderListId"]]
    client.order_market_sell(**BTC, quantity=1)
    assert [client.get_order(**BTC, orderId=leg["orderId"])["status"] for leg in pair["orders"]] == [
        "FILLED",
        "EXPIRED",
    ]

    edit = {"cancelReplaceMode": "STOP_ON_FAILURE", "cancelOrderId": resting["orderId"]}
    edited = client.cancel_replace_order(**limit("BUY", 96, 2), **edit)["newOrderResponse"]
    assert client.get_asset_balance("USDT")["locked"] == "192.00000000"
    assert client.cancel_order(**BTC, orderId=edited["orderId"])["status"] == "CANCELED"
    assert len(client.get_open_orders(**BTC)) == len(client.cancel_all_open_orders(**BTC)) == 5

    assert len(client.get_all_orders(**BTC)) == 14
    assert [fill["isBuyer"] for fill in client.get_my_trades(**BTC)] == [True, True, True, False, False]
    assert Decimal(client.get_asset_balance("BTC")["free"]) == FUNDS["BTC"] - Decimal("0.004")
    assert [trade["id"] for trade in client.get_historical_trades(**BTC, fromId=4)] == [4, 5]
    assert len(list(client.aggregate_trade_iter(**BTC))) == len(client.get_recent_trades(**BTC)) == 5
    assert sum(Decimal(candle[5]) for candle in client.get_historical_klines("BTCUSDT", "1m", "1 day ago UTC")) == 4
    assert client.get_ticker(**BTC)["weightedAvgPrice"] == client.get_avg_price(**BTC)["price"] == "100.00000000"
    assert client.get_symbol_ticker(**BTC)["price"] == client.get_orderbook_ticker(**BTC)["bidPrice"] == "99.00000000"
    client.stream_keepalive(listen_key := client.stream_get_listen_key())
    assert client.stream_close(listen_key) == {}


def test_each_error_has_its_code(client):
    def code_of(call, **parameters):
        with pytest.raises(BinanceAPIException) as raised:
            call(**parameters)
        return raised.value.code

    assert code_of(client.create_order, **limit("SELL", 100, 5000)) == -2010
    assert code_of(client.cancel_order, **BTC, orderId=77) == -2011
    assert code_of(client.get_order, **BTC, orderId=77) == -2013
    assert code_of(client.create_order, **limit("BUY", "100.001", 1)) == -1013
    client.timestamp_offset = -120_000
    assert code_of(client.get_account) == -1021
    client.timestamp_offset, client.API_SECRET = 0, "wrong"
    assert code_of(client.get_account) == -1022


def test_streams_and_the_websocket_api(venue, client, ben, monkeypatch):
    # The library closes a quiet stream only once its read has timed out.
    monkeypatch.setattr(WebsocketAPI, "TIMEOUT", 60, raising=False)
    monkeypatch.setattr(ReconnectingWebsocket, "TIMEOUT", 0.2)

    async def until(socket, wanted):
        while not wanted(message := await socket.recv()):
            pass
        return message

    async def day():
        bot = await AsyncClient.create(client.API_KEY, client.API_SECRET)
        sockets = BinanceSocketManager(bot)
        async with (
            sockets.user_socket() as user,
            sockets.trade_socket("BTCUSDT") as trades,
            sockets.multiplex_socket(["btcusdt@kline_1m", "btcusdt@ticker"]) as both,
            DepthCacheManager(bot, "BTCUSDT", bm=sockets, ws_interval=100) as depth,
        ):
            ben.place("SELL", 101, 2)
            order = await bot.ws_create_order(**limit("BUY", "101", "0.5"))
            report = await until(user, lambda event: event.get("X") == "FILLED")
            assert (report["i"], report["L"], report["m"]) == (order["orderId"], "101.00000000", False)
            assert (await until(user, lambda event: event["e"] == "outboundAccountPosition"))["B"][0]["a"] == "BTC"
            assert (await trades.recv())["q"] == "0.50000000"
            await until(both, lambda message: message["data"].get("k", {}).get("c") == "101.00000000")
            await until(depth, lambda book: book and book.get_asks() == [[101, 1.5]])
            assert (await bot.ws_get_order(**BTC, orderId=order["orderId"]))["status"] == "FILLED"
            assert len(await bot.ws_get_my_trades(**BTC)) == 1
            with pytest.raises(BinanceAPIException, match="Unknown order sent"):
                await bot.ws_cancel_order(**BTC, orderId=77)
            bot.ws_api.TIMEOUT = 0.2
        await bot.close_connection()

    asyncio.run(asyncio.wait_for(day(), 120))
