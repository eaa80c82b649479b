"""Two shards as one venue."""

import asyncio
import json
import shutil

import ccxt
import pytest
from support.binance_api import ApiError, manual_lines, refusal
from support.shards import two_shards
from support.trading import eventually
from support.venue import pitside
from websockets.exceptions import ConnectionClosed

BTC, ETH = "BTC/USDT", "ETH/USDT"


def move(client, amount, source=0, target=1, **more):
    return client(
        "POST", "transfer", **{"asset": "USDT", "amount": amount, "fromShard": source, "toShard": target} | more
    )


def row_of(holder, asset):
    return next(row for row in holder["balances"] if row["asset"] == asset)


def parts_of(account, field="free"):
    return [float(row_of(part, "USDT")[field]) for part in account["shards"]]


def test_ccxt_trades_on_both_shards_through_one_follower_and_a_failover(tmp_path, etcd):
    async def trade(ann, ben, symbol):
        ask = await ben.create_order_ws(symbol, "limit", "sell", 2, 100)
        assert (await ann.fetch_order_book(symbol))["asks"] == [[100, 2]]
        assert (await ann.create_order(symbol, "market", "buy", 1))["filled"] == 1
        assert (await ben.fetch_order(ask["id"], symbol))["remaining"] == 1
        assert (await ben.cancel_order(ask["id"], symbol))["filled"] == 1
        return int(ask["id"])

    async def run(front, shards):
        ann, ben = (manual_lines("ccxt", front.url, front.key(name))["exchange"] for name in ("ann", "ben"))
        ann.timeout = ben.timeout = 60_000
        try:
            assert sorted(await ann.load_markets()) == [BTC, ETH]
            assert ann.market(ETH)["info"]["shard"] in (1, "1")
            with pytest.raises(ccxt.InsufficientFunds):
                await ann.create_order(ETH, "limit", "buy", 1, 100)
            terms = {"asset": "USDT", "amount": "300", "fromShard": 0, "toShard": 1}
            assert (await ann.request("transfer", ["private"], "POST", terms))["status"] != "RETURNED"
            await asyncio.to_thread(eventually, lambda: parts_of(front.rest("ann").get("account")) == [700, 300])

            assert [await trade(ann, ben, symbol) >> 45 for symbol in (BTC, ETH)] == [0, 1]
            await asyncio.to_thread(shards[1].primary().kill)
            await asyncio.to_thread(shards[1].settle)
            await asyncio.to_thread(front.wait_for, 0, 1)
            await trade(ann, ben, ETH)

            balance = await ann.fetch_balance()
            assert [balance[asset]["total"] for asset in ("BTC", "ETH", "USDT")] == [1001, 2, 700]
            assert parts_of(balance["info"]) == [600, 100]
            assert [len(await ann.fetch_my_trades(symbol)) for symbol in (BTC, ETH)] == [1, 2]
            assert {name: each["last"] for name, each in (await ann.fetch_tickers()).items()} == {BTC: 100, ETH: 100}
        finally:
            await asyncio.gather(ann.close(), ben.close())

    with two_shards(tmp_path, etcd, nodes=2) as (front, shards):
        asyncio.run(asyncio.wait_for(run(front, shards), 180))


def test_queries_that_name_no_symbol_cover_every_shard(front):
    ben = front.rest("ben")
    pair = {"side": "SELL", "quantity": 1, "price": 120, "stopPrice": 80}
    lists = [ben("POST", "order/oco", symbol=name, listClientOrderId=name, **pair) for name in ("BTCUSDT", "ETHUSDT")]
    ids = [each["orderListId"] for each in lists]
    assert [order["symbol"] for order in ben.get("openOrders")] == ["BTCUSDT"] * 2 + ["ETHUSDT"] * 2
    assert [order["symbol"] for order in ben.get("openOrders", symbol="ETHUSDT")] == ["ETHUSDT"] * 2
    assert [each["orderListId"] for each in ben.get("openOrderList")] == ids

    ben("DELETE", "openOrders", symbol="ETHUSDT")
    assert [each["listOrderStatus"] for each in ben.get("allOrderList")] == ["EXECUTING", "ALL_DONE"]
    for name, number in zip(("BTCUSDT", "ETHUSDT"), ids, strict=True):
        assert ben.get("orderList", orderListId=number)["symbol"] == name
        assert ben.get("orderList", origClientOrderId=name)["orderListId"] == number
    tops = front.rest().get("ticker/bookTicker", symbols='["ETHUSDT","BTCUSDT"]')
    assert [(top["symbol"], float(top["askQty"])) for top in tops] == [("ETHUSDT", 0), ("BTCUSDT", 1)]


def test_one_connection_streams_both_shards_and_an_account_that_one_opens_later(front):
    ann, ben, own = front.rest("ann"), front.rest("ben"), front.socket(account="ann")
    public = front.socket("/stream?streams=btcusdt@trade/ethusdt@trade")
    own.signed("userDataStream.subscribe.signature")
    assert ann.get("myTrades", symbol="ETHUSDT") == ann.get("allOrders", symbol="ETHUSDT") == []

    move(ann, 300)
    assert [float(own.event(lambda event: event["e"] == "balanceUpdate")["d"]) for _ in range(2)] == [-300, 300]
    executions = []
    for symbol, left in (("BTCUSDT", 900), ("ETHUSDT", 800)):
        ben.place("SELL", 100, 1, symbol=symbol)
        ann.place("BUY", 100, 1, symbol=symbol)
        assert public.event()["s"] == symbol
        executions.append(own.event(lambda event: event.get("x") == "TRADE")["I"])
        position = own.event(lambda event: event["e"] == "outboundAccountPosition")
        assert [float(row["f"]) for row in position["B"] if row["a"] == "USDT"] == [left]
    assert [number >> 45 for number in executions] == [0, 1]


@pytest.mark.parametrize(("lost", "kept"), [(0, 1), (1, 0)])
def test_the_outage_of_one_shard_leaves_the_other_trading(venue, lost, kept):
    front, shards = venue
    symbols = ["BTCUSDT", "ETHUSDT"]
    socket, frozen = front.socket(account="ben"), front.socket(f"/ws/{symbols[lost].lower()}@trade")
    shards[lost].kill()
    front.wait_for(kept)

    with pytest.raises(ConnectionClosed) as closed:
        frozen.event()
    assert closed.value.rcvd.code == 1013
    assert socket.signed("openOrders.status", symbol=symbols[kept]) == []

    front.clients.close()
    front.stop()
    front.start()
    front.wait_for(kept)
    ben = front.rest("ben")
    assert ben.place("BUY", 10, 1, symbol=symbols[kept])["status"] == "NEW"
    for error in (refusal(ben.place, "BUY", 10, 1, symbol=symbols[lost]), refusal(ben.get, "openOrders")):
        assert (error.status, error.data) == (503, {"cause": f"shard {lost} is out of reach"})
    assert refusal(move, ben, 1, kept, lost).status == 503
    assert [part["up"] for part in ben.get("account")["shards"]] == [kept == 0, kept == 1]
    assert [each["status"] for each in front.rest().get("exchangeInfo")["symbols"]][lost] == "HALT"
    assert [each["symbol"] for each in front.rest().get("ticker/price")] == [symbols[kept]]
    assert front.http("/readyz")[0] == 200
    assert [front.metric(f'pitside_shard_up{{shard="{number}"}}') for number in (lost, kept)] == [0, 1]

    shards[lost].start()
    front.wait_for(0, 1)
    assert ben.place("BUY", 10, 1, symbol=symbols[lost])["status"] == "NEW"


def test_a_front_outlives_a_shard_that_has_halted(venue, etcd):
    front, shards = venue
    ben, key = front.rest("ben"), f"/pitside/{shards[0].name}/view"
    view = json.loads(etcd.ctl("get", key, "--print-value-only").stdout)
    etcd.ctl("put", key, json.dumps(view | {"halted": "two hashes differ"}))
    eventually(lambda: "two hashes differ" in front.http("/readyz")[1])
    assert refusal(ben.place, "BUY", 10, 1).status == 503
    assert ben.place("BUY", 10, 1, symbol="ETHUSDT")["status"] == "NEW"


def test_a_transfer_is_credited_once_though_both_shards_and_the_front_are_killed_under_it(venue):
    front, shards = venue
    ben = front.rest("ben")
    shards[1]["n1"].pause()
    assert move(ben, 250, clientTranId="once") == {
        "tranId": "transfer-0-1-1",
        "clientTranId": "once",
        "status": "PENDING",
    }
    account = ben.get("account")
    front.wait_for(0)
    assert move(ben, 250, clientTranId="once")["status"] == "PENDING"
    assert (parts_of(account), parts_of(account, "inTransit")) == ([750, 1000], [250, 0])
    assert (row_of(account, "USDT")["free"], row_of(account, "USDT")["locked"]) == ("1750.00000000", "250.00000000")

    front.kill()
    for shard in shards:
        shard.kill()
        shard.start()
    source = shards[0]["n1"]
    assert [row["transfer"] for row in source.json("admin", "transfers")["transfers"]] == ["transfer-0-1-1"]
    assert source.metric("pitside_transfers_pending") == 1

    front.start()
    front.wait_for(0, 1)
    ben = front.rest("ben")
    eventually(lambda: move(ben, 250, clientTranId="once")["status"] == "CREDITED")
    assert parts_of(ben.get("account")) == [750, 1250]
    eventually(lambda: source.metric("pitside_transfers_pending") == 0)


@pytest.mark.parametrize(("restored", "parts"), [(0, [993, 1107]), (1, [893, 1007])])
def test_transfers_go_on_after_a_shard_has_gone_back_to_a_backup(tmp_path, venue, restored, parts):
    front, shards = venue
    node = shards[restored]["n1"]

    def replace(folder, by):
        node.stop()
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(by, folder)
        shards[restored].start()

    def transfer(amount):
        front.wait_for(0, 1)
        command = ("admin", "transfer", "ben", "USDT", amount, 0, 1, "--id", amount)
        eventually(lambda: front.json(*command)["status"] == "credited")
        eventually(lambda: shards[0]["n1"].metric("pitside_transfers_pending") == 0)

    replace(tmp_path / "backup", node.data)
    transfer(100)
    front.stop()
    shutil.rmtree(front.data)
    replace(node.data, tmp_path / "backup")
    front.start()
    transfer(7)
    assert parts_of(front.rest("ben").get("account")) == parts
    assert node.metric("pitside_transfers_lost_total") == 1


def test_an_account_may_ask_for_a_hundred_transfers_in_ten_seconds(front):
    ann = front.rest("ann")

    def status():
        try:
            return move(ann, 1, target=0)
        except ApiError as error:
            return error.status

    assert [status() for _ in range(400)].index(429) >= 100


def test_a_bad_transfer_is_refused_with_its_cause_and_moves_nothing(front):
    ann = front.rest("ann")
    move(ann, 1, clientTranId="used")
    for terms, cause in [
        ({"amount": 1000}, "insufficient balance"),
        ({"amount": "0.0000001"}, "at most 6 decimals on shard 1"),
        ({"amount": 0}, "an amount is positive"),
        ({"amount": 1, "asset": "BTC"}, "shard 1 has no such asset"),
        ({"amount": 1, "target": 0}, "two different shards"),
        ({"amount": 1, "target": 257}, "there is no shard 257"),
        ({"amount": 2, "clientTranId": "used"}, "used for another transfer"),
    ]:
        assert cause in refusal(move, ann, **terms).message
    assert refusal(move, front.rest("ann", "read"), 1).code == -2015
    eventually(lambda: parts_of(ann.get("account")) == [999, 1])


def test_a_transfer_that_finds_no_room_comes_back(front):
    front.run("admin", "set-capacity", "--accounts", 3, "--shard", 1)
    transfer = ("admin", "transfer", "ann", "USDT", 5, 0, 1, "--id", "a")
    report = json.loads(front.run(*transfer, "--json", status=1).stdout)
    assert (report["transfer"], report["status"], report["moved"]) == ("transfer-0-1-1", "returned", False)
    assert parts_of(front.rest("ann").get("account")) == [1000, 0]


def test_a_repeated_transfer_says_that_it_moved_nothing(front):
    transfer = ("admin", "transfer", "ann", "USDT", 5, 0, 1, "--id", "a")
    assert [front.json(*transfer)["moved"] for _ in range(2)] == [True, False]


def test_a_revoked_key_trades_on_no_shard(front):
    ben = front.rest("ben")
    front.run("key", "--revoke", ben.key["api_key"])
    assert refusal(ben.place, "BUY", 10, 1, symbol="ETHUSDT").code == -2015


def test_an_operator_reaches_every_shard_through_the_front(venue):
    front, shards = venue
    assert "--shard N" in front.run("admin", "deposit", "ann", "USDT", 5, status=2).stderr
    assert "does not serve shard 2" in front.run("admin", "assets", "--shard", 2, status=2).stderr
    front.run("admin", "deposit", "ann", "USDT", 5, "--shard", 1)
    front.run("admin", "set-market", "ETHUSDT", "--max-qty", 7)
    assert shards[1]["n1"].json("admin", "markets")["markets"][0]["max_qty"] == "7"
    twin = ("admin", "market", "BTCUSDT", "ETH", "USDT", 1, 1)
    assert "is on shard 0" in front.run(*twin, "--shard", 1, status=2).stderr

    balances = front.json("admin", "balances", "--account", "ann", "--offset", 1)
    assert [(row["shard"], row["free"]) for row in balances["balances"]] == [(0, "1000"), (1, "5")]
    assert front.json("admin", "balances", "--account", "cat")["total"] == 2
    assert "only a front" in shards[0]["n1"].run("admin", "transfer", "ann", "USDT", 1, 0, 1, status=1).stderr

    shards[1]["n1"].run(*twin)
    eventually(lambda: "BTCUSDT is hidden" in json.dumps(front.json("status")))
    assert [each["shard"] for each in front.rest().get("exchangeInfo")["symbols"]] == [0, 1]


def test_a_backup_of_a_front_has_every_shard(front, tmp_path):
    front.rest("ben").place("BUY", 10, 1, symbol="ETHUSDT")
    assert front.json("backup", tmp_path / "copy")["shards"] == 2
    assert '"ETHUSDT"' in pitside("replay", "--state", "--data", tmp_path / "copy" / "shard-1").stdout


def test_a_front_busts_on_the_markets_shard_and_gives_each_shards_statement(front):
    before = front.json("admin", "balances")
    terms = {"symbol": "ETHUSDT"}
    front.rest("cat").place("SELL", 100, 1, **terms)
    front.rest("ben").place("BUY", 100, 1, **terms)
    assert "busted 1 trade" in front.run("admin", "bust", "ETHUSDT", 1, "--why", "a slip").stdout
    assert front.json("admin", "balances") == before
    assert [row["why"] for row in front.json("admin", "operations", "--market", "ETHUSDT")["operations"]][0] == "a slip"

    assert "--shard" in front.run("admin", "statement", "ben", status=2).stderr
    token = front.key("ben")["token"]
    lines = [json.loads(front.http(f"/account/v1/statement?shard={n}", token=token)[1])["lines"] for n in (0, 1)]
    assert [{line["kind"] for line in each} for each in lines] == [{"deposit"}, {"deposit", "trade", "bust"}]
