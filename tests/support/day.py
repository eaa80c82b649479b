"""Seeded days of a venue whose operator does all that an operator can, while its customers trade."""

import json
import random
from collections import Counter
from decimal import Decimal

from support.practice import Practice
from support.trading import eventually
from support.venue import to_script

CUSTOMERS = ("ann", "ben", "cy", 'Zoë, "=1"')
FEES = {"maker_fee": "-0.0001", "taker_fee": "0.002"}
STEPS = {"tick": "0.01", "lot": "0.001"}
SETUP = [
    *({"op": "asset", "asset": asset, "decimals": 8} for asset in ("BTC", "USDT")),
    {"op": "market", "market": "BTCUSDT", "base": "BTC", "quote": "USDT"} | STEPS | FEES,
]
CONFIG = """
binance.rate_limits = false
journal.old_segments = "archive"
journal.snapshot_bytes = "64KiB"
history.tail_rows = 16
"""


def operators_venue(folder, *flags, kept=None):
    """An empty demo, as that has a clock to step and keeps its directory."""
    clock = ["--start-time", "2031-04-09T00:00:00", "--clock-speed", 0]
    return Practice(
        folder,
        "demo",
        "--json",
        "--no-traders",
        "--no-past",
        *clock,
        *flags,
        setup=SETUP,
        config=CONFIG + (f'history.keep = "{kept}"' if kept else ""),
    )


class Days:
    """`watch` is called after each of the operator's duties. `done` counts the commands that were carried out."""

    def __init__(self, venue, seed, watch=lambda: None):
        self.venue, self.random, self.watch = venue, random.Random(seed), watch
        self.operator = venue.json("key", "olga", "--new-account", "--rights", "admin")
        self.done = Counter()
        self.brought_in = Counter()
        for (_, _, asset), amount in self.holdings().items():
            self.brought_in[asset] += amount
        self.accounts = [*CUSTOMERS, "fees"]
        self.spot, self.perpetuals = ["BTCUSDT"], []
        self.names = 0
        for account in CUSTOMERS:
            self.fund(account, "BTC", 1000)
            self.fund(account, "USDT", 10**6)
            self.give("transfer", account=account, asset="USDT", amount=500, to="futures", **{"from": "spot"})

    def call(self, route, body=None):
        status, text = self.venue.http(f"/admin/v1/{route}", body, self.operator["token"])
        assert status == 200 or (status == 422 and body), text
        return json.loads(text)

    def give(self, op, **fields):
        """The answer, or None if the rules rejected it."""
        answer = self.call(op, fields)
        self.done[op] += "error" not in answer
        return None if "error" in answer else answer

    def listing(self, name):
        return self.call(name)[name]

    def new_name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def fund(self, account, asset, amount):
        op, opening = ("deposit", {"new_account": True}) if amount > 0 else ("withdraw", {})
        if self.give(op, account=account, asset=asset, amount=str(abs(amount)), why="a wire", **opening):
            self.brought_in[asset] += amount

    def order(self, market):
        step = Decimal(self.random.randint(-20, 20)) / 4
        return {
            "op": "order",
            "account": self.random.choice(CUSTOMERS),
            "id": self.new_name("o"),
            "market": market,
            "side": self.random.choice(("buy", "sell")),
            "price": str(100 + step),
            "qty": str(Decimal(self.random.randint(1, 300)) / 100),
        }

    def trade(self, market=None):
        orders = [self.order(market or self.random.choice(self.spot + self.perpetuals)) for _ in range(16)]
        self.call("script", to_script(orders).encode())

    def advance(self, by):
        return self.call("advance", {"by": by})["time"]

    def list_spot(self):
        asset = self.new_name("A")
        self.give("asset", asset=asset, decimals=8)
        terms = {"base": asset, "quote": "USDT", "status": "auction", "auction_ends_in": 30} | STEPS | FEES
        assert self.give("market", market=asset + "USDT", why="a new listing", **terms)
        self.spot.append(asset + "USDT")
        for account in CUSTOMERS:
            self.fund(account, asset, 500)
        self.trade(asset + "USDT")

    def list_perpetual(self):
        market = self.new_name("P")
        assert self.give("market", market=market, kind="perpetual", base="BTC", quote="USDT", **STEPS, **FEES)
        self.perpetuals.append(market)
        self.give("mark", market=market, price=100)
        self.give("set_margin", account="ben", market=market, mode="isolated")
        self.trade(market)

    def move_marks(self):
        for market in self.perpetuals:
            self.give("mark", market=market, price=self.random.randint(90, 110))
            self.give("funding", market=market, rate="0.00031")

    def halt_and_reopen(self):
        market = self.random.choice(self.spot)
        for status in ("halted", "auction", "trading"):
            assert self.give("set_market", market=market, status=status, why="news")
            self.trade(market)
            self.watch()

    def bust(self):
        market = self.random.choice(self.spot)
        for latest in self.venue.get("trades", symbol=market, limit=1):
            first = max(1, latest["id"] - self.random.choice((0, 1, 5, 40)))
            last = min(latest["id"], first + self.random.choice((0, 2)))
            self.give("bust", market=market, trade=first, last_trade=last, why="a fat finger")

    def adjust(self):
        payer, *paid = self.random.sample(CUSTOMERS, 3)
        parts = [(payer, "-12.5"), (paid[0], "10"), (paid[1], "2.25"), ("fees", "0.25")]
        self.give(
            "adjust", parts=[{"account": who, "asset": "USDT", "amount": sum} for who, sum in parts], why="a claim"
        )

    def change_terms(self):
        market, account = self.random.choice(self.spot), self.random.choice(CUSTOMERS)
        self.give("set_market", market=market, price_step=self.random.choice(("0.01", "0.25")), qty_step="0.01")
        self.give("set_fees", tier="vip", maker_fee="0", taker_fee="0.0007")
        self.give("set_account", account=account, fee_tier="vip")
        self.give("set_fees", account=self.random.choice(CUSTOMERS), market=market, taker_fee="0.001")

    def cancel_market(self):
        self.give("cancel_market", market=self.random.choice(self.spot + self.perpetuals), why="a stale book")

    def delist(self):
        if len(self.spot) > 1:
            assert self.give("delist", market=self.spot.pop(), why="no volume")
        if self.perpetuals:
            assert self.give("delist", market=self.perpetuals.pop(), price="101.5", why="no volume")

    def open_and_close_an_account(self):
        self.accounts.append(account := self.new_name("guest"))
        self.fund(account, "USDT", 70)
        assert not self.give("close_account", account=account, why="too soon")
        self.fund(account, "USDT", -70)
        assert self.give("close_account", account=account, why="as asked")

    def change_secret(self):
        """The old one is retired as the day goes on."""
        if self.give("change_secret", overlap="1h", why="routine"):
            self.operator = self.venue.json("key", "olga", "--rights", "admin")

    def restart(self):
        self.venue.stop()
        self.venue.start()

    def run_one(self):
        """Returns when it ended, and all that the accounts then held."""
        self.list_spot()
        self.list_perpetual()
        duties = [self.halt_and_reopen, self.change_terms, self.cancel_market, self.open_and_close_an_account]
        duties += [self.change_secret, self.restart, self.delist, self.list_spot, self.list_perpetual]
        duties += 2 * [self.adjust, self.move_marks] + 5 * [self.bust]
        self.random.shuffle(duties)
        for duty in duties:
            self.trade()
            self.advance(self.random.choice(("1ms", "2s", "25s", "3m")))
            duty()
            self.watch()
        end = self.advance("1d")
        eventually(lambda: self.call("secret")["previous"] is None)
        return end, self.holdings()

    def holdings(self):
        """By account, wallet and asset."""
        held = Counter()
        for row in self.listing("balances"):
            held[row["account"], "spot", row["asset"]] += Decimal(row["free"]) + Decimal(row["locked"])
        for row in self.listing("wallets"):
            held[row["account"], "futures", row["asset"]] += Decimal(row["balance"])
        for row in self.listing("positions"):
            held[row["account"], "margin", "USDT"] += Decimal(row.get("margin", 0))
        for row in self.listing("insurance"):
            held["fees", "insurance", row["asset"]] += Decimal(row["balance"])
        return held
