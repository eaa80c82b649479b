"""Goes through every request, is stopped out and then liquidated, and ends short. Its books are ccxt's own answers."""

import asyncio
import urllib.parse

import ccxt
from books import FuturesBooks, ask, number
from recipe import exchange

SYMBOL, ID = "BTC/USDT:USDT", {"symbol": "BTCUSDT"}
requests = set()
statuses = {}


def note_requests():
    fetch = exchange.fetch

    def noting(url, method="GET", *rest):
        requests.add(f"{method} {urllib.parse.urlsplit(url).path}")
        return fetch(url, method, *rest)

    exchange.fetch = noting


async def until(condition):
    while not condition():
        await asyncio.sleep(0.05)


async def raises(error, request):
    try:
        await request
    except error:
        return
    raise AssertionError(f"no {error.__name__}")


async def follow_orders():
    while True:
        for order in await exchange.watch_orders(SYMBOL):
            statuses[order["clientOrderId"]] = order["status"]


async def look_at_the_market():
    market = (await exchange.load_markets())[SYMBOL]
    assert market["swap"] and market["linear"] and market["precision"]["price"] == 0.1
    assert await exchange.fetch_time() and await exchange.fapiPublicGetPing() == {}
    for fetch in (exchange.fetch_ohlcv, exchange.fetch_mark_ohlcv, exchange.fetch_index_ohlcv):
        assert len(await fetch(SYMBOL, "1h", limit=100)) == 100
    assert await exchange.fapiPublicGetContinuousKlines(
        {"pair": "BTCUSDT", "contractType": "PERPETUAL", "interval": "1m"}
    )
    assert (await exchange.fetch_leverage_tiers([SYMBOL]))[SYMBOL][0]["maxLeverage"] == 125
    assert (await exchange.fetch_funding_intervals([SYMBOL]))[SYMBOL]["interval"] == "8h"
    assert (await exchange.fetch_trading_fee(SYMBOL))["taker"] == 0.0005
    assert (await exchange.fapiPublicGetInsuranceBalance(ID))["assets"]
    book = await exchange.watch_order_book(SYMBOL)
    assert book["bids"][0][0] < book["asks"][0][0] and (await exchange.fetch_order_book(SYMBOL))["asks"]
    assert (await exchange.fetch_bids_asks([SYMBOL]))[SYMBOL]["bid"]
    assert (await exchange.watch_mark_price(SYMBOL))["markPrice"]
    return (await exchange.fetch_funding_rate(SYMBOL))["markPrice"]


async def look_at_the_past():
    assert (await exchange.fetch_ticker(SYMBOL))["last"] and (await exchange.fetch_last_prices([SYMBOL]))[SYMBOL][
        "price"
    ]
    assert await exchange.fapiPublicGetTickerPrice(ID)
    for method in ("fapiPublicGetAggTrades", "fapiPublicGetTrades", "fapiPublicGetHistoricalTrades"):
        assert await exchange.fetch_trades(SYMBOL, params={"fetchTradesMethod": method})
    assert 0.001 in [each["fundingRate"] for each in await exchange.fetch_funding_rate_history(SYMBOL)]
    assert (await exchange.fetch_open_interest(SYMBOL))["openInterestAmount"] > 0
    assert await exchange.fetch_open_interest_history(SYMBOL, "5m")


async def set_up():
    await exchange.transfer("USDT", 500, "spot", "linear")
    await exchange.transfer("USDT", 200, "linear", "spot")
    assert [each["amount"] for each in await exchange.fetch_transfers("USDT", params={"type": "UMFUTURE_MAIN"})] == [
        200
    ]
    await exchange.set_position_mode(True, SYMBOL)
    assert (await exchange.fetch_position_mode(SYMBOL))["hedged"]
    await exchange.set_position_mode(False, SYMBOL)
    await exchange.set_margin_mode("isolated", SYMBOL)
    await exchange.set_leverage(20, SYMBOL)
    assert (await exchange.fetch_leverage(SYMBOL))["longLeverage"] == 20
    assert (await exchange.fetch_margin_mode(SYMBOL))["marginMode"] == "isolated"
    await raises(ccxt.ExchangeError, exchange.fapiPrivatePostMultiAssetsMargin({"multiAssetsMargin": "false"}))
    assert not (await exchange.fapiPrivateGetMultiAssetsMargin())["multiAssetsMargin"]
    assert not (await exchange.fapiPrivateGetFeeBurn())["feeBurn"]
    assert (await exchange.fapiPrivateGetAccountConfig())["canTrade"] and await exchange.fapiPrivateGetRateLimitOrder()


async def work_orders(price):
    def bid(fraction):
        return {"symbol": SYMBOL, "type": "limit", "side": "buy", "amount": 0.01, "price": price * fraction}

    await exchange.fapiPrivatePostOrderTest(ID | {"side": "BUY", "type": "MARKET", "quantity": "0.01"})
    usual = exchange.exceptions["exact"]
    exchange.exceptions["exact"] = usual | exchange.exceptions["linear"]["exact"]  # as the manual advises
    await raises(ccxt.InsufficientFunds, exchange.create_order(**bid(0.9) | {"amount": 50}))
    await raises(ccxt.InvalidOrder, exchange.create_order(**bid(1.02), params={"postOnly": True}))
    await raises(ccxt.OrderNotFound, exchange.cancel_order("1", SYMBOL))
    exchange.exceptions["exact"] = usual
    first = await exchange.create_order(**bid(0.5), params={"postOnly": True})
    await exchange.edit_order(first["id"], **bid(0.6))
    assert (await exchange.fapiPrivateGetOpenOrder(ID | {"orderId": first["id"]}))["timeInForce"] == "GTX"
    await exchange.cancel_order(first["id"], SYMBOL)
    assert (await exchange.fetch_order(first["id"], SYMBOL))["status"] == "canceled"

    batch = [each["id"] for each in await exchange.create_orders([bid(0.5), bid(0.6), bid(0.7)])]
    await exchange.edit_orders([bid(0.4) | {"id": each} for each in batch[:2]])
    assert [each["status"] for each in await exchange.cancel_orders(batch[:2], SYMBOL)] == ["canceled"] * 2
    over_socket = await exchange.create_order_ws(**bid(0.5))
    await exchange.edit_order_ws(over_socket["id"], **bid(0.6))
    assert (await exchange.fetch_order_ws(over_socket["id"], SYMBOL))["status"] == "open"
    await exchange.cancel_order_ws(over_socket["id"], SYMBOL)
    assert [each["id"] for each in await exchange.fetch_open_orders(SYMBOL)] == batch[2:]
    await exchange.cancel_all_orders(SYMBOL)
    await exchange.create_order(**bid(0.5), params={"clientOrderId": "counted-down"})
    await exchange.fapiPrivatePostCountdownCancelAll(ID | {"countdownTime": 100})
    await until(lambda: statuses.get("counted-down") == "canceled")


async def be_stopped_out(price):
    algo, on_mark = {"trigger": True}, {"reduceOnly": True, "workingType": "MARK_PRICE"}

    def sell(**terms):
        return exchange.create_order(SYMBOL, "market", "sell", 0.05, None, on_mark | terms)

    await exchange.create_order(SYMBOL, "market", "buy", 0.1)
    await exchange.cancel_order((await sell(trailingPercent=5))["id"], SYMBOL, algo)
    await sell(takeProfitPrice=price * 1.2)
    stop = await sell(stopLossPrice=price * 0.99)
    assert len(await exchange.fetch_open_orders(SYMBOL, params=algo)) == 2
    await exchange.add_margin(SYMBOL, 30)
    await exchange.reduce_margin(SYMBOL, 10)
    ask("funding")
    ask(0.985)
    assert (await exchange.fetch_order(stop["id"], SYMBOL, algo))["status"] == "closed"
    await exchange.cancel_all_orders(SYMBOL, algo)
    assert sorted(each["status"] for each in await exchange.fetch_orders(SYMBOL, params=algo)) == [
        "canceled",
        "canceled",
        "closed",
    ]


async def be_liquidated():
    (position,) = await exchange.fetch_positions([SYMBOL])
    assert (position["side"], position["contracts"], position["marginMode"]) == ("long", 0.05, "isolated")
    ask(0.999 * position["liquidationPrice"] / position["markPrice"])
    await until(lambda: any(name.startswith("autoclose-") for name in statuses))
    assert await exchange.fetch_my_liquidations(SYMBOL)
    assert any(each["clientOrderId"].startswith("autoclose-") for each in await exchange.fetch_orders(SYMBOL))


async def hand_in():
    books = FuturesBooks()
    (position,) = await exchange.fetch_positions([SYMBOL])
    books.position("both", position["contracts"] * (1 if position["side"] == "long" else -1), position["entryPrice"])
    for others in (
        exchange.fetch_positions([SYMBOL], {"useV2": True}),
        exchange.fetch_account_positions([SYMBOL]),
        exchange.fetch_account_positions([SYMBOL], {"useV2": True}),
        exchange.fetch_positions_ws([SYMBOL]),
    ):
        assert [each["contracts"] for each in await others] == [position["contracts"]]
    books.fees = sum(number(each["fee"]["cost"]) for each in await exchange.fetch_my_trades(SYMBOL))
    books.funding = sum(number(each["amount"]) for each in await exchange.fetch_funding_history(SYMBOL))
    (wallet,) = (await exchange.fetch_balance())["info"]["assets"]
    books.balance = wallet["walletBalance"]
    for balances in (exchange.fapiPrivateV2GetBalance(), exchange.fapiPrivateV3GetBalance()):
        assert (await balances)[0]["balance"] == books.balance
    assert (await exchange.fapiPrivatePutListenKey())["listenKey"]
    await exchange.fapiPrivateDeleteListenKey()
    books.hand_in(requests=sorted(requests))


async def main():
    note_requests()
    async with exchange:
        ask(1)
        price = await look_at_the_market()
        await set_up()
        follower = asyncio.create_task(follow_orders())
        await until(lambda: any("listenKey" in url and each.isConnected for url, each in exchange.clients.items()))
        await work_orders(price)
        await be_stopped_out(price)
        await look_at_the_past()
        await be_liquidated()
        await exchange.create_order(SYMBOL, "market", "sell", 0.02)
        assert not follower.done()
        await hand_in()


asyncio.run(main())
