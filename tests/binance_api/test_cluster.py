"""The gateway on the nodes of a real cluster."""

import asyncio
import itertools

import pytest
from support import futures_api
from support.binance_api import FUNDS, SETUP, Rest, manual_lines, refusal
from support.cluster import Cluster
from support.trading import eventually

BTC = "BTC/USDT"


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path, followers=1, setup=SETUP, config='[binance]\nanswer_timeout = "30s"') as started:
        yield started


def test_a_ccxt_bot_on_a_follower_trades_through_a_kill_of_the_primary(cluster):
    follower, primary = cluster["f1"], cluster.primary()
    rounds = 0

    async def trade(ann, ben, until):
        nonlocal rounds
        while not until():
            ask = await ben.create_order_ws(BTC, "limit", "sell", 2, 100)
            assert (await ann.create_order(BTC, "market", "buy", 1))["filled"] == 1
            assert (await ben.fetch_order(ask["id"], BTC))["remaining"] == 1
            assert (await ben.cancel_order(ask["id"], BTC))["filled"] == 1
            assert (await ben.fetch_balance())["BTC"]["total"] == FUNDS["BTC"] - rounds - 1
            rounds += 1

    async def watch(ann, seen):
        while True:
            seen += [fill["id"] for fill in await ann.watch_my_trades(BTC)]

    async def wait_for(condition, beside):
        while not condition() and not beside.done():
            await asyncio.sleep(0.01)

    async def run():
        ann, ben = (manual_lines("ccxt", follower.url, primary.key(name))["exchange"] for name in ("ann", "ben"))
        ann.timeout = ben.timeout = 60_000
        seen, last_round = [], None
        watching = asyncio.create_task(watch(ann, seen))
        trading = asyncio.create_task(trade(ann, ben, lambda: rounds == last_round))
        try:
            await wait_for(lambda: len(seen) >= 10, trading)
            await asyncio.to_thread(primary.kill)
            last_round = rounds + 20
            await trading
            await wait_for(lambda: seen[-1] == str(rounds), watching)
            assert seen == [str(number) for number in range(int(seen[0]), rounds + 1)]
            assert len(await ann.fetch_my_trades(BTC, limit=1000)) == rounds
            assert len(await ben.fetch_orders(BTC, limit=1000)) == rounds
        finally:
            watching.cancel()
            await asyncio.gather(ann.close(), ben.close())

    asyncio.run(asyncio.wait_for(run(), 120))
    assert cluster.primary() is not primary


def test_what_one_node_has_answered_every_other_shows(cluster):
    key = cluster["n1"].key("ann")
    clients = [Rest(node.url, key) for node in cluster.nodes.values()]
    for writer, reader in list(itertools.permutations(clients, 2)) * 5:
        order = {"symbol": "BTCUSDT", "orderId": writer.place("BUY", 90, 1)["orderId"]}
        assert reader.get("order", **order)["status"] == "NEW"
        assert reader("DELETE", "order", **order)["status"] == "CANCELED"
        assert writer.get("order", **order)["status"] == "CANCELED"


def test_an_order_whose_fate_is_unknown_is_not_called_rejected(tmp_path):
    config = '[binance]\nanswer_timeout = "2s"\n[cluster]\nadrift_timeout = "1h"'
    with Cluster(tmp_path, setup=SETUP, config=config) as cluster:
        primary, backups = cluster.primary(), cluster.backups()
        ann = Rest(primary.url, primary.key("ann"))
        for node in backups:
            node.pause()
        error = refusal(ann.place, "BUY", 90, 1, newClientOrderId="unsure")
        assert (error.status, error.code) == (504, -1007)
        for node in backups:
            node.wake()
        cluster.settle()
        assert [order["clientOrderId"] for order in eventually(lambda: ann.get("openOrders"))] == ["unsure"]


def test_what_one_node_has_answered_of_futures_every_other_shows(tmp_path):
    config = '[binance]\nanswer_timeout = "30s"'
    with Cluster(tmp_path, nodes=1, followers=1, setup=futures_api.SETUP, config=config) as cluster:
        key = cluster["n1"].key("ann")
        clients = [futures_api.FuturesRest(node.url, key) for node in cluster.nodes.values()]
        for writer, reader in list(itertools.permutations(clients, 2)) * 5:
            order = {"symbol": "BTCUSDT", "orderId": writer.place("BUY", 49000, "0.01")["orderId"]}
            assert reader("PUT", "order", **order, side="BUY", price=48000, quantity="0.01")["status"] == "NEW"
            reader("DELETE", "algoOrder", algoId=writer.stop("BUY", 51000, quantity="0.01")["algoId"])
            writer("DELETE", "allOpenOrders", symbol="BTCUSDT")
            assert reader.get("openOrders") == writer.get("openAlgoOrders") == []
