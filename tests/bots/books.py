"""What a bot believes about its account, in the form that the test compares with the venue's."""

import json
import time
from decimal import Decimal
from pathlib import Path


def number(value):
    return Decimal(str(value))


class Books:
    def __init__(self):
        self.orders = {}
        self.fills = {}
        self.balances = {}

    def order(self, order_id, filled, is_open):
        self.orders[str(order_id)] = {"filled": str(filled), "open": is_open}

    def fill(self, trade_id, order_id, price, qty, fee):
        self.fills[str(trade_id)] = {"order": str(order_id), "price": str(price), "qty": str(qty), "fee": str(fee)}

    def balance(self, asset, total):
        self.balances[asset] = str(total)

    def is_closed(self, order_id):
        return not self.orders.get(str(order_id), {"open": True})["open"]

    def hand_in(self, **more):
        Path("books.unfinished").write_text(json.dumps(vars(self) | more, default=str))
        Path("books.unfinished").rename("books.json")


class FuturesBooks:
    def __init__(self):
        self.positions = {}
        self.fees = self.funding = self.balance = Decimal(0)

    def position(self, side, qty, entry_price):
        self.positions[side.lower()] = {"qty": str(qty), "entry_price": str(entry_price)}
        if not number(qty):
            del self.positions[side.lower()]

    hand_in = Books.hand_in


def ask(wish):
    """Has the test pay a "funding", or move the mark by a factor and hold it there, and waits until it has."""
    Path("wish.unfinished").write_text(str(wish))
    Path("wish.unfinished").rename("wish")
    while Path("wish").exists():
        time.sleep(0.02)


def ask_for_the_crash():
    Path("ready").touch()
