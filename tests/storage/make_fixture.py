"""Stores a small data directory of this build's formats: `python -m storage.make_fixture NAME`, in `tests/`.

Add one whenever a format gets a new version. One that has been released is never changed or removed.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from storage.small_venue import SETUP, order
from support.venue import Venue

CONFIG = '[journal]\nsegment_bytes = "16KiB"\nsnapshot_bytes = "16KiB"\n'
STORED = ("journal", "archive", "snapshots", "manifest", "secret")


def ask(client_id, price, **terms):
    return order(client_id, "b", "sell") | {"price": price} | terms


def trade(venue, name):
    """Something of each kind that a command or a snapshot can hold. Returns the credentials of a key."""
    legs = {"first": {"id": f"{name}-up", "price": "120"}, "second": {"id": f"{name}-down", "stop_price": "80"}}
    legs["second"]["price"] = "79"
    events = venue.send(
        {"op": "set_market", "market": "BTCUSD", "maker_fee": "-0.0001", "taker_fee": "0.001", "max_qty": "50"},
        {"op": "set_account", "account": "a", "max_open_orders": 100},
        {"op": "set_capacity", "accounts": 1000},
        {"op": "deposit", "account": "a", "asset": "USD", "amount": "5", "reference": name},
        {"op": "withdraw", "account": "a", "asset": "USD", "amount": "2"},
        order(f"{name}-gone") | {"price": "90"},
        {"op": "cancel_all", "account": "a"},
        ask(f"{name}-iceberg", "100", qty="9", display_qty="2"),
        order(f"{name}-taker"),
        ask(f"{name}-stop", "70", stop_price="75"),
        ask(f"{name}-dated", "110", tif="gtd", expires_at=7 * 10**18),
        {"op": "amend", "account": "b", "id": f"{name}-dated", "qty": "0.5"},
        ask(f"{name}-old", "111"),
        ask(f"{name}-new", "112", op="replace", old_id=f"{name}-old"),
        {"op": "cancel", "account": "b", "id": f"{name}-new"},
        {"op": "oco", "account": "b", "market": "BTCUSD", "side": "sell", "qty": "1", **legs},
    )
    assert not [event for event in events if event["event"] == "rejected"], events
    venue.run("key", "--revoke", venue.json("key", "b")["api_key"])
    return venue.run("key", "a", "--json").stdout


def main(name):
    fixture = Path(__file__).parent / "fixtures" / name
    with tempfile.TemporaryDirectory() as folder:
        with Venue(Path(folder), setup=SETUP, config=CONFIG) as venue:
            trade(venue, "synced")
            while not list((venue.data / "archive").glob("*.zst")):
                venue.send({"op": "cancel", "account": "a", "id": "none"})
        with Venue(Path(folder), "--durability", "none", config=CONFIG) as venue:
            credentials = trade(venue, "unsynced")

        def left_out(parent, names):
            return [name for name in names if Path(parent) == venue.data and name not in STORED]

        shutil.copytree(venue.data, fixture / "data", ignore=left_out)
        (fixture / "credentials.json").write_text(credentials)
        (fixture / "expected.json").write_text(json.dumps(venue.json("journal", "verify")) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
