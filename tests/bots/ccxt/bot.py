"""Buys, guards that with a stop, and bids for the dip. It keeps its books from the streams alone."""

import asyncio

from books import Books, ask_for_the_crash
from recipe import exchange

SYMBOL = "BTC/USDT"
books = Books()


async def follow_orders():
    while True:
        for order in await exchange.watch_orders(SYMBOL):
            books.order(order["id"], order["filled"], order["status"] == "open")


async def follow_fills():
    while True:
        for fill in await exchange.watch_my_trades(SYMBOL):
            books.fill(fill["id"], fill["order"], fill["price"], fill["amount"], fill["fee"]["cost"])


async def until(condition):
    while not condition():
        await asyncio.sleep(0.05)


async def look_around():
    markets = await exchange.load_markets()
    assert markets[SYMBOL]["limits"]["cost"]["min"] == 5
    assert (await exchange.fetch_trading_fees())[SYMBOL]["taker"] == 0.001
    assert (await exchange.fetch_status())["status"] == "ok"
    assert {"BTC", "USDT"} <= exchange.currencies.keys()
    assert {each["amount"] for each in await exchange.fetch_deposits("USDT")} == {1_000_000, 100_000}
    assert await exchange.fetch_withdrawals() == []
    assert len(await exchange.fetch_ohlcv(SYMBOL, "1h", limit=200)) == 200


async def trade():
    await look_around()
    followers = [asyncio.create_task(follow()) for follow in (follow_orders, follow_fills)]
    await until(lambda: exchange.clients and any(each.subscriptions.get("spot") for each in exchange.clients.values()))
    price = (await exchange.watch_order_book(SYMBOL))["bids"][0][0]

    await exchange.create_market_buy_order_with_cost(SYMBOL, 1000)
    stop = await exchange.create_order(SYMBOL, "market", "sell", 0.01, None, {"stopLossPrice": price * 0.97})
    bid = await exchange.create_order_ws(SYMBOL, "limit", "buy", 0.02, price * 0.95)
    far = await exchange.create_order(SYMBOL, "limit", "buy", 0.02, price * 0.6)
    far = await exchange.edit_order(far["id"], SYMBOL, "limit", "buy", 0.02, price * 0.5)
    ask_for_the_crash()

    while not (books.is_closed(stop["id"]) and books.is_closed(bid["id"])):
        book = await exchange.watch_order_book(SYMBOL)
        assert not book["bids"] or not book["asks"] or book["bids"][0][0] < book["asks"][0][0]
    await exchange.cancel_order(far["id"], SYMBOL)
    await until(lambda: books.is_closed(far["id"]))
    for asset in ("BTC", "USDT"):
        books.balance(asset, exchange.balance["spot"][asset]["total"])
    assert not any(follower.done() for follower in followers)
    books.hand_in()


async def main():
    async with exchange:
        await trade()


asyncio.run(main())
