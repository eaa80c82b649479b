"""The built-in strategy `hedged-maker`, in Python. Its argument is a file of venues."""

import contextlib
import json
import math
import sys

import pitside


class HedgedMaker(pitside.Strategy):
    """Quotes a spot market at prices at which it can hedge, and takes the other side of each fill in a contract."""

    def __init__(self, size: float = 0.01, max_inventory: int = 10, edge: float = 0.0015) -> None:
        self.size, self.max_position, self.edge = size, size * max_inventory, edge
        # There is one hedge at a time. After one that got nothing, the next waits for the timer.
        self.hedge_order: int | None = None
        self.resting = False

    def on_start(self, desk: pitside.Desk) -> None:
        traded = [terms for terms in desk.instruments() if terms.tradable]
        self.spot = next(terms for terms in traded if terms.kind == "spot")
        self.contract = next(terms for terms in traded if terms.kind != "spot")
        desk.need(self.contract.name)
        self.on_timer(desk, 0)

    def on_book(self, desk: pitside.Desk, book: pitside.Book) -> None:
        self.refresh(desk)

    def on_order(self, desk: pitside.Desk, order: pitside.Order) -> None:
        if order.id == self.hedge_order and order.done:
            self.hedge_order, self.resting = None, not order.filled
        # After a rejection, only a newer book can give a better price.
        if order.state != "rejected":
            self.refresh(desk)

    def on_fill(self, desk: pitside.Desk, fill: pitside.Fill) -> None:
        self.hedge(desk)

    def on_connection(self, desk: pitside.Desk) -> None:
        self.refresh(desk)

    def on_timer(self, desk: pitside.Desk, timer: int) -> None:
        desk.start_timer(timer, "250ms")
        self.resting = False
        self.refresh(desk)

    def on_stop(self, desk: pitside.Desk) -> None:
        self.hedge(desk)

    def hedge_prices(self, desk: pitside.Desk) -> tuple[float, float] | None:
        """The contract's best bid and ask, if it can be traded."""
        book = desk.book(self.contract.name)
        can_trade = book.live and desk.connected(self.contract.name)
        return (book.bid, book.ask) if can_trade and book.bid and book.ask else None

    def in_base(self, contracts: float, price: float) -> float:
        return contracts * self.contract.multiplier / (price if self.contract.kind == "inverse" else 1)

    def unhedged(self, desk: pitside.Desk, price: float) -> float:
        return desk.position(self.spot.name).held + self.in_base(desk.position(self.contract.name).qty, price)

    def hedge(self, desk: pitside.Desk) -> None:
        prices = self.hedge_prices(desk)
        if self.hedge_order or self.resting or not prices:
            return
        mid = sum(prices) / 2
        unhedged = self.unhedged(desk, mid)
        # Rounding up from three quarters of a lot leaves too little for a hedge back.
        lots = math.floor(abs(unhedged) / self.in_base(self.contract.lot, mid) + 0.25)
        qty = self.contract.round_qty(lots * self.contract.lot)
        if qty < self.contract.least_qty(prices[0]):
            return
        with contextlib.suppress(pitside.Refused):
            self.hedge_order = desk.place_market("sell" if unhedged > 0 else "buy", qty, market=self.contract.name)
        self.resting = not self.hedge_order

    def refresh(self, desk: pitside.Desk) -> None:
        self.hedge(desk)
        spot, prices = self.spot.name, self.hedge_prices(desk)
        if not prices:
            desk.quote(None, None, self.size, market=spot)
            return
        if not desk.book(spot).live or not desk.connected(spot):
            return
        # While a quote's worth waits for its hedge, nothing is added to it.
        mid = sum(prices) / 2
        unhedged = self.unhedged(desk, mid)
        most = max(self.size, self.in_base(self.contract.least_qty(prices[0]), mid))
        bid, ask = desk.best_of_others("buy", spot), desk.best_of_others("sell", spot)
        bid = min(bid, self.spot.round_down(prices[0] * (1 - self.edge))) if bid and unhedged < most else None
        ask = max(ask, self.spot.round_up(prices[1] * (1 + self.edge))) if ask and -unhedged < most else None
        desk.quote(bid, ask, self.size, max_position=self.max_position, market=spot)


if __name__ == "__main__":
    print(json.dumps(pitside.trade(HedgedMaker, venues=sys.argv[1])))
