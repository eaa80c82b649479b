"""A venue that goes through segments and snapshots in a few dozen orders."""

import json

from support.venue import pitside

SMALL_SEGMENTS = '[journal]\nsegment_bytes = "64KiB"\nsnapshot_bytes = "64KiB"\n'
SETUP = [
    {"op": "asset", "asset": "BTC", "decimals": 8},
    {"op": "asset", "asset": "USD", "decimals": 8},
    {"op": "market", "market": "BTCUSD", "base": "BTC", "quote": "USD", "tick": "0.01", "lot": "0.001"},
    {"op": "deposit", "account": "a", "asset": "USD", "amount": "100000000"},
    {"op": "deposit", "account": "b", "asset": "BTC", "amount": "1000"},
]


def order(client_id, account="a", side="buy"):
    terms = {"market": "BTCUSD", "side": side, "price": "100", "qty": "1"}
    return {"op": "order", "account": account, "id": client_id, **terms}


def lines(*arguments):
    return [json.loads(line) for line in pitside(*arguments).stdout.splitlines()]


def replayed_ids(data, *flags):
    events = lines("replay", "--data", data, "--events", *flags)
    return [event["id"] for event in events if event.get("event") == "accepted"]
