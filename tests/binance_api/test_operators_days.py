"""After days of auctions, busts, adjustments, listings and closings, everything still adds up."""

import csv
import io
import urllib.parse
from collections import Counter
from decimal import Decimal

import ccxt
import pytest
from support.day import Days, operators_venue
from support.history import export, minutes_from_trades, reconcile, traded_klines, wait_until_stored

SEEDS = [1, 2, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(3, 21))]


class Bot:
    """A ccxt bot, which looks at every market and tries an order in it whenever the operator has acted."""

    def __init__(self, venue):
        self.venue = venue
        self.statuses = {}
        self.orders = {}
        self.seen = set()
        self.generation = None

    def look(self, days):
        if (generation := days.call("secret")["generation"]) != self.generation:
            self.generation = generation
            self.exchange = self.venue.exchange(self.venue.json("key", "bot"), options={"fetchMarkets": ["spot"]})
        statuses = {row["market"]: row["status"] for row in days.listing("markets") if row.get("kind") != "perpetual"}
        shown = {market["id"]: market for market in self.exchange.load_markets(reload=True).values()}
        for name, status in statuses.items():
            assert shown[name]["active"] == (status == "trading"), (name, status)
            self.check_order(name, shown[name]["symbol"], status)
            if self.statuses.get(name) != status:
                self.try_order(name, shown[name]["symbol"], status)
        self.statuses = statuses

    def try_order(self, name, symbol, status):
        self.seen.add(status)
        if status in ("halted", "delisted"):
            with pytest.raises(ccxt.ExchangeError):
                self.exchange.create_order(symbol, "limit", "buy", 0.5, 100)
            return
        order = self.exchange.create_order(symbol, "limit", "buy", 0.5, 100)
        assert status != "auction" or (order["status"], order["filled"]) == ("open", 0), order["info"]
        self.orders[name] = order["id"]

    def check_order(self, name, symbol, status):
        if name not in self.orders:
            return
        order = self.exchange.fetch_order(self.orders[name], symbol)
        self.seen.add(order["status"])
        assert order["status"] in ("open", "closed", "canceled", "expired")
        assert (order["status"] == "closed") == (order["filled"] == 0.5)
        assert not (order["status"] == "open" and status == "delisted")
        if order["status"] != "open":
            del self.orders[name]


def check_funds(days, held):
    total = Counter()
    for (_, _, asset), amount in held.items():
        total[asset] += amount
    total["USDT"] += sum(Decimal(row["unrealised_profit"]) for row in days.listing("positions"))
    assert total == days.brought_in


def check_statement(days, account, start, end):
    """Each of those is a time, and what all accounts held then."""
    query = urllib.parse.urlencode({"account": account, "from": start[0], "to": end[0], "format": "csv"})
    status, text = days.venue.http(f"/admin/v1/statement?{query}", token=days.operator["token"])
    assert status == 200, text
    opening, running, closing = Counter(), Counter(), Counter()
    for row in csv.DictReader(io.StringIO(text)):
        key, balance = (account, row["wallet"], row["asset"]), Decimal(row["balance"])
        if row["kind"] == "opening":
            opening[key] = running[key] = balance
        elif row["kind"] == "closing":
            closing[key] = balance
        else:
            running[key] += Decimal(row["amount"])
            assert running[key] == balance and start[0] <= row["time"] < end[0]
    own = lambda held: Counter({key: amount for key, amount in held.items() if key[0] == account})  # noqa: E731
    assert (opening, running, closing) == (own(start[1]), own(end[1]), own(end[1]))


def check_klines(venue, market):
    expected = minutes_from_trades(venue.data, market)
    shown = []
    while len(shown) < len(expected):
        page = traded_klines(venue.get("klines", symbol=market, interval="1m", startTime=expected[len(shown)][0]))
        assert page
        shown += page
    assert shown == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_funds_history_statements_and_statuses_hold_through_an_operators_days(tmp_path, seed):
    with operators_venue(tmp_path) as venue:
        bot = Bot(venue)
        days = Days(venue, seed, watch=lambda: bot.look(days))
        days.accounts.append("bot")
        days.fund("bot", "USDT", 10**5)
        ends = [("1970-01-01", Counter())]
        for _ in range(3):
            ends.append(days.run_one())
            check_funds(days, ends[-1][1])

        for account in days.accounts:
            for start, end in (*zip(ends, ends[1:], strict=False), (ends[0], ends[-1])):
                check_statement(days, account, start, end)
        wait_until_stored(venue)
        for market in bot.statuses:
            check_klines(venue, market)
        assert reconcile(venue.data)["agrees"]

    assert all(days.done.values()) and days.done["bust"] >= 5, days.done
    assert bot.seen >= {"trading", "auction", "halted", "delisted", "closed"}
    recorded = Counter(row["op"] for row in export(venue.data, "operations") if row["operator"] == "olga")
    assert recorded.pop("bust") == len(export(venue.data, "busts")) > 0
    assert recorded == {op: count for op, count in days.done.items() if op != "bust"}

    listings = ("candles", "busts", "operations", "balances", "liquidations")
    stored = [export(venue.data, name) for name in listings]
    venue.run("history", "rebuild")
    assert [export(venue.data, name) for name in listings] == stored
