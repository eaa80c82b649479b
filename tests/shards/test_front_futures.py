"""The futures API on a front, whose perpetual is not on the shard that has the keys."""

from support.binance_api import refusal
from support.futures_api import FuturesRest, numbers, perpetual

ETH = {"symbol": "ETHUSDT"}


def test_a_front_serves_the_perpetuals_of_the_shard_that_has_them(venue):
    front, shards = venue
    shards[1].primary().send(perpetual("ETH"), {"op": "mark", "market": "ETHUSDT-PERP", "price": 100})
    ann, ben = (FuturesRest(front.url, front.key(name)) for name in ("ann", "ben"))
    assert ann.get("v3/account")["positions"] == ann.get("income") == []
    funds = {"type": "MAIN_UMFUTURE", "asset": "USDT", "amount": 500}
    assert refusal(ann.post, "/sapi/v1/asset/transfer", **funds).code == -5013

    stream = front.socket("/private/ws?listenKey=" + ann.post("listenKey")["listenKey"])
    ann.post("/api/v3/transfer", asset="USDT", amount=500, fromShard=0, toShard=1)
    for client in (ann, ben):
        client.post("/sapi/v1/asset/transfer", **funds)
    ben.place("SELL", 100, 1, **ETH)
    order = ann.take("BUY", 1, **ETH)
    assert stream.event(lambda event: event.get("o", {}).get("X") == "FILLED")["o"]["i"] == order["orderId"]
    assert numbers(ann.get("v3/positionRisk")[0], "positionAmt") == (1,)
    assert [each["orderId"] for each in ann.get("userTrades", **ETH)] == [order["orderId"]]
    assert [each["symbol"] for each in ann.get("exchangeInfo")["symbols"]] == ["ETHUSDT"]
    for client in (ann, ben):
        client.connection.close()
