"""Goes long and short, each until its stop on the exchange is hit, and then long again. Its books are its database."""

from books import FuturesBooks, ask, number
from freqtrade.persistence import Trade
from freqtrade.strategy import IStrategy


def is_to_go_short():
    return len(Trade.get_trades_proxy()) == 1


class LongThenShort(IStrategy):
    timeframe = "1m"
    can_short = True
    position_adjustment_enable = True
    process_only_new_candles = False
    startup_candle_count = 200
    minimal_roi = {}
    stoploss = -0.1
    order_types = {
        "entry": "market",
        "exit": "market",
        "stoploss": "market",
        "stoploss_on_exchange": True,
        "stoploss_price_type": "mark",
    }
    moved_for = set()

    def populate_indicators(self, dataframe, metadata):
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        return dataframe.assign(enter_long=int(not is_to_go_short()), enter_short=int(is_to_go_short()))

    def populate_exit_trend(self, dataframe, metadata):
        return dataframe.assign(exit_long=0, exit_short=0)

    def leverage(self, **_):
        return 5

    def confirm_trade_entry(self, side, **_):
        return (side == "short") == is_to_go_short()

    def adjust_trade_position(self, trade, **_):
        """It books funding as it changes a position, or else only twice an hour."""
        if trade.id != 3 or not trade.has_open_sl_orders or trade.nr_of_successful_entries > 1:
            return None
        ask("funding")
        return 500

    def bot_loop_start(self, **_):
        trades = Trade.get_trades_proxy()
        for trade in trades[:2]:
            if trade.is_open and trade.has_open_sl_orders and trade.id not in self.moved_for:
                self.moved_for.add(trade.id)
                ask(1.03 if trade.is_short else 0.97)
        if trades[2:] and trades[2].nr_of_successful_entries == 2:
            self.hand_in(*trades)

    def hand_in(self, long, short, last):
        assert [(each.is_short, each.exit_reason) for each in (long, short)] == [
            (False, "stoploss_on_exchange"),
            (True, "stoploss_on_exchange"),
        ]

        def fees(trade):
            orders = trade.select_filled_orders()
            rates = {trade.entry_side: trade.fee_open, trade.exit_side: trade.fee_close}
            return sum(number(order.cost) * number(rates[order.side]) for order in orders)

        books = FuturesBooks()
        # Its own `open_rate` is rounded to the tick.
        cost = sum(number(order.cost) for order in last.select_filled_orders())
        books.position("both", last.amount, cost / number(last.amount))
        books.fees = fees(long) + fees(short) + fees(last)
        books.funding = number(last.funding_fees)
        # Its wallet's total moves with the mark, so the balance is reckoned from what it has booked.
        books.balance = (
            100_000 + number(long.close_profit_abs) + number(short.close_profit_abs) + books.funding - fees(last)
        )
        books.hand_in()
