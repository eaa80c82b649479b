"""A venue's history, as an operator sees it: through SQL, `export` and `reconcile`."""

import contextlib
import itertools
import json
import sqlite3
from datetime import datetime
from decimal import Decimal

from support.trading import eventually, order_line
from support.venue import pitside


def connect(data):
    return contextlib.closing(sqlite3.connect(data / "history.sqlite", timeout=30, isolation_level=None))


def sql(data, statement, *parameters):
    with connect(data) as store:
        return store.execute(statement, parameters).fetchall()


def export(data, *arguments):
    return [json.loads(line) for line in pitside("export", *arguments, "--json", "--data", data).stdout.splitlines()]


def reconcile(data, status=0):
    return json.loads(pitside("reconcile", "--json", "--data", data, status=status).stdout)


def wait_until_stored(venue):
    eventually(lambda: venue.metric("pitside_history_lag_commands") == 0)


def crossing_orders(count, prefix="o"):
    """`count` trades, in which account a sells to b."""
    return [
        order_line(account, f"{prefix}{number}", side, 100 + number % 7, 1 + number % 3)
        for number in range(count)
        for account, side in (("a", "sell"), ("b", "buy"))
    ]


def minutes_from_trades(data, market):
    """What a market's klines must be: time, open, high, low, close, volume and count, from the trades that stand."""
    busted = {row["number"] for row in export(data, "busts", "--market", market)}
    standing = [row for row in export(data, "trades", "--market", market) if row["number"] not in busted]
    minutes = []
    for minute, group in itertools.groupby(standing, lambda row: row["time"][:16]):
        trades = list(group)
        prices = [Decimal(row["price"]) for row in trades]
        volume = sum(Decimal(row["qty"]) for row in trades)
        start = int(datetime.fromisoformat(minute + "+00:00").timestamp()) * 1000
        minutes.append((start, prices[0], max(prices), min(prices), prices[-1], volume, len(trades)))
    return minutes


def traded_klines(klines):
    """In the same form."""
    return [(row[0], *map(Decimal, row[1:6]), row[8]) for row in klines if row[8]]
