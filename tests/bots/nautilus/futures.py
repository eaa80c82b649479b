"""Goes long, is stopped out of half, and turns short. Its books are the node's own cache."""

from books import FuturesBooks, ask
from msgspec.structs import replace
from nautilus_trader.adapters.binance import BinanceLiveDataClientFactory, BinanceLiveExecClientFactory
from nautilus_trader.adapters.binance.futures.enums import BinanceFuturesMarginType
from nautilus_trader.config import TradingNodeConfig
from nautilus_trader.live.node import TradingNode
from nautilus_trader.model.currencies import USDT
from nautilus_trader.model.enums import OrderSide, TriggerType
from nautilus_trader.model.events import OrderFilled
from nautilus_trader.model.identifiers import InstrumentId
from nautilus_trader.trading.strategy import Strategy
from recipe import data_clients, exec_clients

MARKET = InstrumentId.from_str("BTCUSDT-PERP.BINANCE")


class LongThenShort(Strategy):
    def on_start(self):
        ask(1)
        self.steps = self.trade()
        self.subscribe_quote_ticks(MARKET)
        self.subscribe_order_book_deltas(MARKET)
        self.subscribe_trade_ticks(MARKET)
        self.subscribe_mark_prices(MARKET)

    def on_mark_price(self, _):
        next(self.steps, None)

    def until(self, condition):
        while not condition():
            yield

    def balance(self):
        return self.portfolio.account(MARKET.venue).balance_total(USDT).as_decimal()

    def trade(self):
        instrument, make = self.cache.instrument(MARKET), self.order_factory
        mark, qty = float(self.cache.mark_price(MARKET).value), instrument.make_qty

        def at(fraction):
            return instrument.make_price(round(mark * fraction, 1))

        entry = make.market(MARKET, OrderSide.BUY, qty(0.1))
        far = make.limit(MARKET, OrderSide.BUY, qty(0.01), at(0.5), post_only=True)
        stop = make.stop_market(MARKET, OrderSide.SELL, qty(0.05), at(0.99), TriggerType.MARK_PRICE, reduce_only=True)
        for order in (entry, far, stop):
            self.submit_order(order)
            yield from self.until(lambda order=order: order.is_open or order.is_closed)
        self.modify_order(far, price=at(0.6))
        yield from self.until(lambda: far.price == at(0.6))
        self.cancel_order(far)
        yield from self.until(lambda: far.is_closed and entry.is_closed)

        # It books no funding as such, but follows the balance.
        books, before = FuturesBooks(), self.balance()
        ask("funding")
        yield from self.until(lambda: self.balance() != before)
        books.funding = self.balance() - before
        ask(0.985)
        yield from self.until(lambda: stop.is_closed)
        short = make.market(MARKET, OrderSide.SELL, qty(0.07))
        self.submit_order(short)
        yield from self.until(lambda: short.is_closed)

        (position,) = self.cache.positions_open()
        books.position("both", position.signed_decimal_qty(), position.avg_px_open)
        fills = [event for order in self.cache.orders() for event in order.events if isinstance(event, OrderFilled)]
        books.fees = sum(fill.commission.as_decimal() for fill in fills)
        books.balance = self.balance()
        books.hand_in()


margin = {"futures_leverages": {"BTCUSDT": 20}, "futures_margin_types": {"BTCUSDT": BinanceFuturesMarginType.ISOLATED}}
exec_clients["BINANCE"] = replace(exec_clients["BINANCE"], **margin)
node = TradingNode(TradingNodeConfig(data_clients=data_clients, exec_clients=exec_clients))
node.trader.add_strategy(LongThenShort())
node.add_data_client_factory("BINANCE", BinanceLiveDataClientFactory)
node.add_exec_client_factory("BINANCE", BinanceLiveExecClientFactory)
node.build()
node.run()
