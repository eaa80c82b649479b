"""Holds a long and a short through Hummingbot's own connector, whose events, positions and balances are its books."""

import asyncio
import logging
from decimal import Decimal

import recipe
from books import FuturesBooks, ask
from hummingbot.connector.derivative.binance_perpetual.binance_perpetual_derivative import BinancePerpetualDerivative
from hummingbot.core.clock import Clock, ClockMode
from hummingbot.core.data_type.common import OrderType, PositionAction, PositionMode
from hummingbot.core.event import events

PAIR = "BTC-USDT"


def seen(connector, kind):
    return [event for event in connector.event_logs if isinstance(event, kind)]


async def until(condition):
    while not condition():
        await asyncio.sleep(0.1)


async def trade(connector):
    async def send(order, amount, action, order_type=OrderType.MARKET, fraction=1):
        price = connector.get_mid_price(PAIR) * Decimal(fraction)
        order_id = order(PAIR, Decimal(amount), order_type, price, position_action=action)
        await until(
            lambda: any(
                each.order_id == order_id
                for each in seen(connector, (events.BuyOrderCreatedEvent, events.SellOrderCreatedEvent))
            )
        )
        return order_id

    ask(1)
    await until(lambda: connector.ready)
    connector.set_position_mode(PositionMode.HEDGE)
    connector.set_leverage(PAIR, 10)
    await until(lambda: connector.position_mode == PositionMode.HEDGE and connector.get_leverage(PAIR) == 10)
    await send(connector.buy, "0.05", PositionAction.OPEN)
    await send(connector.sell, "0.02", PositionAction.OPEN)
    connector.cancel(PAIR, await send(connector.buy, "0.01", PositionAction.OPEN, OrderType.LIMIT_MAKER, "0.9"))
    await send(connector.sell, "0.05", PositionAction.CLOSE, OrderType.LIMIT, "1.01")
    ask(1.02)
    await until(lambda: not connector.in_flight_orders and len(connector.account_positions) == 1)

    ask("funding")
    await connector._update_funding_payment(PAIR, fire_event_on_new=True)  # which it does itself each ten minutes
    await send(connector.buy, "0.03", PositionAction.OPEN)
    await until(
        lambda: not connector.in_flight_orders
        and sum(each.amount for each in connector.account_positions.values()) == Decimal("0.01")
    )

    books = FuturesBooks()
    for position in connector.account_positions.values():
        books.position(position.position_side.name, position.amount, position.entry_price)
    books.fees = sum(
        fee.amount for fill in seen(connector, events.OrderFilledEvent) for fee in fill.trade_fee.flat_fees
    )
    books.funding = sum(each.amount for each in seen(connector, events.FundingPaymentCompletedEvent))
    books.balance = connector.get_balance("USDT")
    books.hand_in()


async def main():
    keys = {"binance_perpetual_api_key": recipe.api_key, "binance_perpetual_api_secret": recipe.secret}
    connector = BinancePerpetualDerivative(**keys, trading_pairs=[PAIR])
    with Clock(ClockMode.REALTIME) as clock:
        clock.add_iterator(connector)
        await asyncio.gather(clock.run(), trade(connector))


logging.basicConfig(level=logging.INFO)
asyncio.run(main())
