"""A venue's history, as an operator sees it: through SQL, `export` and `reconcile`."""

import contextlib
import json
import sqlite3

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
