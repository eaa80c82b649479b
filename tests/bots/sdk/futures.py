"""Goes through every request and stream, each answer through its typed model. Its books are from the user stream."""

import asyncio
import collections
import json
import logging
import urllib.parse

import aiohttp
import pydantic
import requests
from binance_common.errors import BadRequestError
from books import FuturesBooks, ask, number
from recipe import client

BTC = "BTCUSDT"
rest = client.rest_api
books = FuturesBooks()
sent = set()
events = collections.defaultdict(list)
complaints = []


class Complaints(logging.Handler):
    """The SDK only logs a message that does not fit its models."""

    def emit(self, record):
        complaints.append(record.getMessage())


def note_requests():
    send, send_str = requests.Session.send, aiohttp.ClientWebSocketResponse.send_str

    def noting_route(session, request, **options):
        sent.add(f"{request.method} {urllib.parse.urlsplit(request.url).path}")
        return send(session, request, **options)

    def noting_method(socket, text):
        sent.add(json.loads(text)["method"])
        return send_str(socket, text)

    requests.Session.send, aiohttp.ClientWebSocketResponse.send_str = noting_route, noting_method


def model(value):
    """Where an answer does not fit its model, the SDK hands over plain JSON."""
    value = getattr(value, "actual_instance", value)
    value = getattr(value, "root", value)
    for each in value if isinstance(value, list) else [value]:
        assert isinstance(each, pydantic.BaseModel | list), each
    return value


def typed(answer):
    return model(answer.data())


async def result(request):
    return model(typed(await request).result)


async def until(condition):
    while not condition():
        assert not complaints, complaints
        await asyncio.sleep(0.05)


def on_event(message):
    event = model(message)
    kind = type(event).__name__
    events[kind].append(event)
    if kind == "OrderTradeUpdate":
        books.fees += number(event.o.n)
    elif kind == "AccountUpdate":
        books.balance = event.a.B[0].wb
        books.funding += number(event.a.B[0].bc) if event.a.m == "FUNDING_FEE" else 0
        for position in event.a.P:
            books.position(position.ps, position.pa, position.ep)


def has_closed(order_id):
    return any(each.o.i == order_id and each.o.X in ("FILLED", "CANCELED") for each in events["OrderTradeUpdate"])


async def follow_market(streams):
    symbol = BTC.lower()
    subscriptions = {
        "depth": lambda: streams.diff_book_depth_streams(symbol, update_speed="100ms"),
        "levels": lambda: streams.partial_book_depth_streams(symbol, levels=5),
        "top": lambda: streams.individual_symbol_book_ticker_streams(symbol),
        "trades": lambda: streams.aggregate_trade_streams(symbol),
        "klines": lambda: streams.kline_candlestick_streams(symbol, "1m"),
        "mark": lambda: streams.mark_price_stream(symbol, update_speed="1s"),
        "marks": streams.mark_price_stream_for_all_market,
        "ticker": lambda: streams.individual_symbol_ticker_streams(symbol),
        "tickers": streams.all_market_tickers_streams,
        "mini ticker": lambda: streams.individual_symbol_mini_ticker_stream(symbol),
        "mini tickers": streams.all_market_mini_tickers_stream,
        "liquidations": lambda: streams.liquidation_order_streams(symbol),
        "all liquidations": streams.all_market_liquidation_order_streams,
    }
    for name, subscribe in subscriptions.items():
        (await subscribe()).on("message", lambda message, name=name: events[name].append(model(message)))
    return list(subscriptions)


def look_at_the_market():
    rest.test_connectivity()
    assert typed(rest.check_server_time()).server_time
    assert typed(rest.exchange_information()).symbols[0].contract_type == "PERPETUAL"
    assert typed(rest.order_book(BTC)).bids
    for answer in (
        rest.kline_candlestick_data(BTC, "1h", limit=50),
        rest.continuous_contract_kline_candlestick_data(BTC, "PERPETUAL", "1h", limit=50),
        rest.mark_price_kline_candlestick_data(BTC, "1h", limit=50),
        rest.index_price_kline_candlestick_data(BTC, "1h", limit=50),
    ):
        assert len(typed(answer)) == 50
    for request in (
        rest.mark_price,
        rest.ticker24hr_price_change_statistics,
        rest.symbol_price_ticker,
        rest.symbol_price_ticker_v2,
        rest.symbol_order_book_ticker,
        rest.query_insurance_fund_balance_snapshot,
        rest.notional_and_leverage_brackets,
        rest.symbol_configuration,
    ):
        assert typed(request()) and typed(request(BTC))
    for request in (rest.recent_trades_list, rest.old_trades_lookup, rest.compressed_aggregate_trades_list):
        assert typed(request(BTC))
    assert typed(rest.get_funding_rate_info()) and typed(rest.get_funding_rate_history(BTC))
    assert typed(rest.open_interest(BTC)).open_interest and typed(rest.open_interest_statistics(BTC, "5m"))


def set_up():
    typed(rest.change_position_mode("true"))
    typed(rest.change_margin_type(BTC, "ISOLATED"))
    assert typed(rest.change_initial_leverage(BTC, 20)).leverage == 20
    assert typed(rest.get_current_position_mode()).dual_side_position
    assert typed(rest.futures_account_configuration()).dual_side_position
    assert not typed(rest.get_current_multi_assets_mode()).multi_assets_margin
    assert not typed(rest.get_bnb_burn_status()).fee_burn
    assert typed(rest.user_commission_rate(BTC)).maker_commission_rate == "0.0002"
    assert [each.limit for each in typed(rest.query_user_rate_limit())] == [300, 1200]
    try:
        rest.change_multi_assets_mode("true")
    except BadRequestError as error:
        assert "Multi-Assets" in error.error_message
    else:
        raise AssertionError("there is no such mode")


async def work_orders(api, at):
    bid = {
        "symbol": BTC,
        "side": "BUY",
        "type": "LIMIT",
        "position_side": "LONG",
        "time_in_force": "GTC",
        "quantity": 0.01,
    }
    rest.test_order(**bid, price=at(0.5)).data()
    first = typed(rest.new_order(**bid, price=at(0.5))).order_id
    assert float(typed(rest.modify_order(BTC, "BUY", 0.02, at(0.6), first)).price) == at(0.6)
    assert typed(rest.query_current_open_order(BTC, first)).orig_qty == "0.020"
    assert typed(rest.cancel_order(BTC, first)).status == typed(rest.query_order(BTC, first)).status == "CANCELED"

    item = {"symbol": BTC, "side": "BUY", "quantity": "0.01", "price": str(at(0.5))}
    new = item | {"type": "LIMIT", "positionSide": "LONG", "timeInForce": "GTC"}
    *batch, refused = typed(rest.place_multiple_orders([new, new, new | {"quantity": "0"}]))
    assert refused.code == -4003
    (changed,) = typed(rest.modify_multiple_orders([item | {"orderId": batch[0].order_id, "quantity": "0.02"}]))
    assert typed(rest.cancel_multiple_orders(BTC, [changed.order_id]))[0].status == "CANCELED"
    assert [each.order_id for each in typed(rest.current_all_open_orders(BTC))] == [batch[1].order_id]
    assert typed(rest.cancel_all_open_orders(BTC)).code == 200

    named = {"symbol": BTC, "order_id": (await result(api.new_order(**bid, price=at(0.5)))).order_id}
    await result(api.modify_order(**named, side="BUY", quantity=0.02, price=at(0.6)))
    assert (await result(api.query_order(**named))).orig_qty == "0.020"
    assert (await result(api.cancel_order(**named))).status == "CANCELED"
    last = (await result(api.new_order(**bid, price=at(0.5)))).order_id
    typed(rest.auto_cancel_all_open_orders(BTC, 100))
    await until(lambda: has_closed(last))


async def be_stopped_out(api, at):
    for side, position_side, qty in (("BUY", "LONG", 0.1), ("SELL", "SHORT", 0.03)):
        typed(rest.new_order(BTC, side, "MARKET", position_side, quantity=qty))
    sell = {
        "algo_type": "CONDITIONAL",
        "symbol": BTC,
        "side": "SELL",
        "position_side": "LONG",
        "working_type": "MARK_PRICE",
    }
    trailing = typed(rest.new_algo_order(**sell, type="TRAILING_STOP_MARKET", quantity=0.1, callback_rate=5))
    assert typed(rest.cancel_algo_order(trailing.algo_id)).msg == "success"
    gain = await result(
        api.new_algo_order(**sell, type="TAKE_PROFIT", quantity=0.1, trigger_price=at(1.2), price=at(1.2))
    )
    await result(api.cancel_algo_order(algo_id=gain.algo_id))
    typed(rest.new_algo_order(**sell, type="TAKE_PROFIT_MARKET", close_position="true", trigger_price=at(1.2)))
    stop = typed(rest.new_algo_order(**sell, type="STOP_MARKET", quantity=0.05, trigger_price=at(0.99)))
    assert len(typed(rest.current_all_algo_open_orders(symbol=BTC))) == 2
    assert typed(rest.modify_isolated_position_margin(BTC, 20, 1, "LONG")).amount == 20
    ask("funding")
    ask(0.985)
    assert typed(rest.query_algo_order(stop.algo_id)).algo_status == "FINISHED"
    assert typed(rest.cancel_all_algo_open_orders(BTC)).code == 200
    assert len(typed(rest.query_all_algo_orders(BTC))) == 4


async def be_liquidated():
    for factor in (1.0005, 0.999):
        long = typed(rest.position_information_v3(BTC))[0]
        ask(factor * float(long.liquidation_price) / float(long.mark_price))
        await until(lambda: events["MarginCall"])
    assert typed(rest.users_force_orders(BTC))[0].client_order_id.startswith("autoclose-")


async def check_the_books(api):
    typed(rest.change_initial_leverage(BTC, 21))
    await until(lambda: events["AccountConfigUpdate"][-1].ac.l == 21)
    for balances in (
        typed(rest.futures_account_balance_v2()),
        typed(rest.futures_account_balance_v3()),
        await result(api.futures_account_balance()),
        await result(api.futures_account_balance_v2()),
    ):
        assert balances[0].balance == books.balance
    for account in (
        typed(rest.account_information_v2()),
        typed(rest.account_information_v3()),
        await result(api.account_information()),
        await result(api.account_information_v2()),
    ):
        assert account.total_wallet_balance == books.balance
    for positions in (
        typed(rest.position_information_v2(BTC)),
        await result(api.position_information(symbol=BTC)),
        await result(api.position_information_v2(symbol=BTC)),
    ):
        assert positions[-1].position_amt == books.positions["short"]["qty"]
    assert sum(number(each.commission) for each in typed(rest.account_trade_list(BTC))) == books.fees
    assert sum(number(each.income) for each in typed(rest.get_income_history(limit=1000))) == number(books.balance)
    assert {each.o.i for each in events["OrderTradeUpdate"]} >= {each.order_id for each in typed(rest.all_orders(BTC))}


async def trade(api, streams):
    listen_key = typed(rest.start_user_data_stream()).listen_key
    (await streams.user_data(listen_key)).on("message", on_event)
    names = await follow_market(streams)
    assert (await result(api.start_user_data_stream())).listen_key == listen_key
    assert (await result(api.keepalive_user_data_stream())).listen_key == listen_key
    assert typed(rest.keepalive_user_data_stream()).listen_key == listen_key
    for request in (api.order_book, api.symbol_price_ticker, api.symbol_order_book_ticker):
        assert await result(request(symbol=BTC))
    ask(1)
    price = float(typed(rest.mark_price(BTC)).mark_price)

    def at(fraction):
        return round(price * fraction, 1)

    set_up()
    await work_orders(api, at)
    await be_stopped_out(api, at)
    look_at_the_market()
    await be_liquidated()
    await check_the_books(api)
    rest.close_user_data_stream()
    typed(await api.close_user_data_stream())
    await until(lambda: all(events[name] for name in [*names, "AlgoUpdate", "ListenKeyExpired"]))
    assert not complaints, complaints
    books.hand_in(requests=sorted(sent))


async def main():
    note_requests()
    logging.getLogger().addHandler(Complaints(logging.WARNING))
    api, streams = await client.websocket_api.create_connection(), await client.websocket_streams.create_connection()
    try:
        await trade(api, streams)
    finally:
        await api.close_connection(close_session=True)
        await streams.close_connection(close_session=True)


asyncio.run(main())
