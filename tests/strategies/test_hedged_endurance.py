"""The hedged maker on two venues, through its own death, a failover, cut connections and funding."""

import json
import os
import time
from contextlib import closing
from decimal import Decimal
from random import Random

import pytest
from support.cluster import Cluster
from support.hedging import PERP, WALLET, contract_at, listed, perpetual_setup, write_venues
from support.relay import Relay
from support.trader import Trader, load, orders_at
from support.trading import eventually, order_line

MAKER = ["--strategy", "hedged-maker", "--set", "size=5", "--set", "edge=-0.1", "--set", "max_inventory=1000"]
SECONDS = 600 if os.environ.get("PITSIDE_LONG") else 0


def account(folder, name, venue, url, market):
    key = venue.json("key", "maker")
    (folder / f"{name}.json").touch(mode=0o600)
    (folder / f"{name}.json").write_text(json.dumps(key))
    return {"url": url, "credentials": f"{name}.json", "market": market, "no-cancel-on-disconnect": True}


def trade_on(trader, hedges=10):
    def count():
        return trader.status()["positions"][1]["fills"]

    wanted = count() + hedges
    eventually(lambda: count() >= wanted, seconds=120)


def fund(node, rate):
    """What the maker paid."""
    events = node.send({"op": "funding", "market": PERP, "rate": rate})
    return -sum(Decimal(event["amount"]) for event in events if event.get("account") == "maker")


def crash_and_miss_a_fill_and_a_payment(trader, spot, node):
    eventually(trader.quotes)
    trader.kill()
    for _, side, price, _ in orders_at(spot):
        spot.send(order_line("other", "sweep", "sell" if side == "buy" else "buy", str(price), 100, tif="ioc"))
    paid = fund(node, "0.0003")
    trader.start()
    return paid


def is_hedged(status):
    spot, perp = status["positions"]
    return abs(spot["held"] + perp["position"]) < Decimal("0.01")


def open_orders(status):
    return {(order["id"], order["side"], order["price"], order["left"]) for order in status["open_orders"]}


@pytest.mark.timeout(SECONDS + 400)
def test_its_positions_balances_and_orders_equal_each_venues(tmp_path, venue):
    with (
        Cluster(tmp_path / "cluster", setup=perpetual_setup()) as cluster,
        closing(Relay(venue.address, Random(31))) as relay,
    ):
        # The primary comes first, so that the trader's own connections die with it.
        urls = ",".join(node.url for node in [cluster.primary(), *cluster.backups()])
        spot = account(tmp_path, "spot", venue, relay.url, "XUSD")
        perp = account(tmp_path, "perp", cluster.primary(), urls, PERP)
        with Trader(tmp_path, *MAKER, "--venues", write_venues(tmp_path / "v.toml", spot=spot, perp=perp)) as trader:
            began, rounds, funding = time.monotonic(), 0, 0
            with load("--data", venue.data):
                while rounds == 0 or time.monotonic() < began + SECONDS:
                    rounds += 1
                    trade_on(trader)
                    funding += crash_and_miss_a_fill_and_a_payment(trader, venue, cluster.primary())
                    trade_on(trader)
                    primary = cluster.primary()
                    primary.kill()
                    cluster.wait_for_new_primary(primary)
                    trade_on(trader)
                    relay.cut(len(relay.pairs))
                    trade_on(trader)
                    funding += fund(cluster.primary(), "-0.0001")
                    cluster.start()
                    time.sleep(min(SECONDS / 20, max(began + SECONDS - time.monotonic(), 0)))

            node = cluster.primary()

            def is_at_rest():
                status = trader.status()
                return is_hedged(status) and set() < open_orders(status) == orders_at(venue) | orders_at(node)

            eventually(is_at_rest, seconds=60)
            eventually(lambda: abs(trader.status()["positions"][1]["funding"] - funding) < Decimal("1e-6"))
            status = trader.stop()

        assert open_orders(status) == orders_at(venue) == orders_at(node) == set()
        balances = {row["asset"]: Decimal(row["free"]) for row in listed(venue, "balances")}
        assert {row["asset"]: row["free"] for row in status["balances"]} == balances
        assert [row["unexplained"] for row in status["balances"] + status["contracts"]] == [0, 0, 0]
        held, hedge = status["positions"]
        assert held["held"] == balances["X"] - 10**8 and is_hedged(status)
        position, wallet = contract_at(node)
        assert (hedge["position"], status["wallets"][0]["wallet"]) == (position, wallet)
        # The wallet again, by the trader's own fills and payments alone.
        assert abs(WALLET + hedge["realised"] - hedge["fees"] - hedge["funding"] - wallet) < Decimal("0.001")
        assert funding != 0
        print(
            f"{time.monotonic() - began:.0f} s, {rounds} rounds, {held['fills']} fills and {hedge['fills']} of hedges"
        )
