"""A call on a cluster: a large one ends with no failover, and one that a failover interrupts ends at one price."""

import os

import pytest
from support.cluster import Cluster
from support.trading import eventually, order_line
from support.venue import to_script

ORDERS = 1_000_000 if os.environ.get("PITSIDE_LONG") else 20_000
PRICE = 100_000


def fill_call(node, orders):
    """Each order has a price of its own as far as may be, and all of them trade at `PRICE`."""
    node.run("admin", "set-capacity", "--orders", 2 * orders, "--account-orders", orders)
    node.run("admin", "set-market", "XUSD", "--status", "auction")
    chunk = min(orders // 2, 50_000)
    for start in range(0, orders // 2, chunk):
        lines = (
            order_line(account, str(n), side, PRICE + sign * (n % PRICE), 1)
            for n in range(start, start + chunk)
            for account, side, sign in (("a", "sell", -1), ("b", "buy", 1))
        )
        node.run("send", "-", stdin=to_script(lines))


def holdings(node):
    return {row["asset"]: int(row["free"]) for row in node.json("admin", "balances", "--account", "a")["balances"]}


@pytest.fixture
def cluster(tmp_path, etcd):
    with Cluster(tmp_path, etcd=etcd) as started:
        yield started


def expect_all_traded(node, before, orders):
    eventually(lambda: node.json("admin", "markets")["markets"][0]["status"] == "trading", seconds=120)
    assert holdings(node) == {"X": before["X"] - orders // 2, "USD": before["USD"] + orders // 2 * PRICE}


def test_uncrossing_a_large_book_causes_no_failover(cluster):
    primary = cluster.primary()
    before = holdings(primary)
    fill_call(primary, ORDERS)
    cluster.settle()
    view = cluster.view()
    primary.run("admin", "set-market", "XUSD", "--auction-ends-in", 1)
    for node in cluster.nodes.values():
        expect_all_traded(node, before, ORDERS)
    after = cluster.view()
    assert [after[field] for field in ("epoch", "primary", "in_sync")] == [
        view[field] for field in ("epoch", "primary", "in_sync")
    ]


def test_the_next_primary_finishes_an_uncrossing_at_the_same_price(cluster):
    primary, backup = cluster.primary(), cluster.backups()[0]
    before = holdings(primary)
    fill_call(primary, 3000)
    primary.run("admin", "set-capacity", "--cancel-slice", 1)
    watcher = backup.client("c")
    watcher.query("Subscribe", market=1, trades=1)
    primary.run("admin", "set-market", "XUSD", "--auction-ends-in", 1)
    assert watcher.read().price == PRICE
    primary.kill()
    cluster.settle()
    expect_all_traded(backup, before, 3000)
