"""Sessions, the user stream and subscriptions."""

import json
import socket as sockets

import pytest
from support.binance_api import SpotVenue, limit, now, refusal
from support.trading import eventually
from websockets.exceptions import ConnectionClosed, InvalidStatus

BTC = {"symbol": "BTCUSDT"}


def reports(socket, count, *names):
    """Some fields of the next so many execution reports."""
    found = [socket.event(lambda event: event["e"] == "executionReport") for _ in range(count)]
    return [tuple(report[name] for name in names) for report in found]


def test_after_a_logon_a_timestamp_is_enough(venue):
    socket = venue.socket(account="ann")
    assert refusal(socket, "account.status", timestamp=now()).code == -1102
    assert refusal(socket, "userDataStream.subscribe").code == -1002
    assert socket.signed("session.logon")["apiKey"] == venue.key("ann")["api_key"]
    assert socket("userDataStream.subscribe") == {"subscriptionId": 0}
    assert refusal(socket.signed, "userDataStream.subscribe.signature").code == -2035
    answer = socket.exchange("v3/order.place", limit("BUY", 90.5, 1, timestamp=now()))
    assert answer["result"]["price"] == "90.50000000"
    assert [each["rateLimitType"] for each in answer["rateLimits"]] == ["ORDERS", "ORDERS", "REQUEST_WEIGHT"]
    assert "rateLimits" not in socket.exchange("time", {"returnRateLimits": False})

    assert socket("session.logout")["userDataStream"] is False
    socket.event(lambda event: event["e"] == "eventStreamTerminated")
    assert refusal(socket, "order.place", **limit("BUY", 90, 1, timestamp=now())).code == -1102


def test_a_thousand_requests_at_once_are_each_answered_in_order(venue):
    socket = venue.socket("/ws-api/v3?returnRateLimits=false", "ann")
    socket.signed("session.logon")
    for number in range(1000):
        order = limit("BUY", 90, 1, timestamp=now(), recvWindow=60_000, newOrderRespType="ACK")
        socket.connection.send(json.dumps({"id": number, "method": "order.place", "params": order}))
    answers = [socket.receive() for _ in range(1000)]
    assert [(answer["id"], answer["result"]["orderId"]) for answer in answers] == [(n, n + 1) for n in range(1000)]


def test_the_user_stream_tells_an_account_all_that_happens_to_it_and_no_more(venue, ann, ben):
    socket = venue.socket(account="ann")
    socket.signed("userDataStream.subscribe.signature")
    order = ann.place("SELL", 100, 3, newClientOrderId="x")["orderId"]
    ben.place("BUY", 100, 1)
    ann("PUT", "order/amend/keepPriority", **BTC, orderId=order, newQty=2)
    ben.place("BUY", 100, 5)
    ann("POST", "order", **BTC, side="SELL", type="MARKET", quoteOrderQty=100)
    ann("DELETE", "order", **BTC, orderId=ann.place("SELL", 200, 1, newClientOrderId="y")["orderId"])
    assert reports(socket, 8, "x", "X", "z", "n", "m") == [
        ("NEW", "NEW", "0.00000000", "0", False),
        ("TRADE", "PARTIALLY_FILLED", "1.00000000", "0.10000000", True),
        ("REPLACED", "PARTIALLY_FILLED", "1.00000000", "0", False),
        ("TRADE", "FILLED", "2.00000000", "0.10000000", True),
        ("NEW", "NEW", "0.00000000", "0", False),
        ("TRADE", "FILLED", "1.00000000", "0.20000000", False),
        ("NEW", "NEW", "0.00000000", "0", False),
        ("CANCELED", "CANCELED", "0.00000000", "0", False),
    ]
    position = {each["a"]: (each["f"], each["l"]) for each in socket.event()["B"]}
    held = ann.get("account")["balances"]
    assert position == {each["asset"]: (each["free"], each["locked"]) for each in held if each["asset"] != "ETH"}

    venue.send(*({"op": "withdraw", "account": name, "asset": "ETH", "amount": "1.5"} for name in ("ben", "ann")))
    assert [socket.event()[name] for name in ("d", "B")] == [
        "-1.50000000",
        [{"a": "ETH", "f": "998.50000000", "l": "0.00000000"}],
    ]
    venue.run("key", "--revoke", venue.key("ann")["api_key"])
    with pytest.raises(ConnectionClosed, match="revoked"):
        socket.event()


def test_a_list_is_done_when_its_last_order_is(venue, ann, ben):
    socket = venue.socket(account="ann")
    socket.signed("userDataStream.subscribe.signature")
    legs = {"aboveType": "LIMIT_MAKER", "abovePrice": 110, "belowType": "STOP_LOSS", "belowStopPrice": 90}
    ann("POST", "orderList/oco", **BTC, side="SELL", quantity=2, **legs)
    for _ in range(2):
        ben.place("BUY", 110, 1)
    events = [socket.event(lambda event: "g" in event) for _ in range(7)]
    told = ["NEW", "NEW", "EXECUTING", "EXPIRED", "PARTIALLY_FILLED", "FILLED", "ALL_DONE"]
    assert [event.get("X", event["L"]) for event in events] == told
    assert events[2]["O"] == events[6]["O"] and {event["g"] for event in events} == {1}


def test_a_listen_key_opens_the_user_stream_until_it_ends(venue, ann):
    listen_key = ann.send("POST", "userDataStream")["listenKey"]
    assert ann.send("POST", "userDataStream") == {"listenKey": listen_key}
    plain, combined = venue.socket(f"/ws/{listen_key}"), venue.socket(f"/stream?streams={listen_key}")
    ann.place("BUY", 90, 1)
    report = plain.receive()
    assert report["e"] == "executionReport" and combined.receive() == {"stream": listen_key, "data": report}
    ann.send("DELETE", "userDataStream", f"listenKey={listen_key}")
    plain.event(lambda event: event["e"] == "listenKeyExpired")
    assert plain.exchange("LIST_SUBSCRIPTIONS", [])["result"] == []
    assert refusal(ann.send, "PUT", "userDataStream", f"listenKey={listen_key}").code == -1125
    with pytest.raises(InvalidStatus, match="400"):
        venue.socket(f"/ws/{listen_key}")


def test_a_listen_key_expires(tmp_path):
    with SpotVenue(tmp_path, config='[binance]\nlisten_key_lifetime = "3s"') as venue:
        listen_key = venue.rest("ann").send("POST", "userDataStream")["listenKey"]
        assert venue.socket(f"/ws/{listen_key}").event()["e"] == "listenKeyExpired"


def test_subscriptions_by_path_and_by_message(venue):
    by_path = venue.socket("/stream?streams=btcusdt@trade/ethusdt@trade")
    socket = venue.socket("/ws/7")
    assert socket.exchange("SUBSCRIBE", ["btcusdt@trade", "btcusdt@bookTicker"])["result"] is None
    assert socket.exchange("UNSUBSCRIBE", ["btcusdt@bookTicker"])["result"] is None
    for wrong in ("nope@trade", "btcusdt@depth7"):
        assert wrong in socket.exchange("SUBSCRIBE", ["ethusdt@trade", wrong])["error"]["msg"]
    assert socket.exchange("LIST_SUBSCRIPTIONS", None)["result"] == ["btcusdt@trade"]
    venue.trade(100, 1, "SELL")
    trade = socket.receive()
    assert (trade["e"], trade["t"], trade["p"], trade["m"]) == ("trade", 1, "100.00000000", True)
    assert by_path.receive() == {"stream": "btcusdt@trade", "data": trade}

    socket.exchange("SET_PROPERTY", ["combined", True])
    assert socket.exchange("GET_PROPERTY", ["combined"])["result"] is True
    venue.trade(100, 1)
    assert socket.receive() == by_path.receive()


def test_many_readers_get_the_same_and_one_that_does_not_read_is_dropped(tmp_path):
    config = '[binance]\nmax_backlog_bytes = "512KiB"\n[socket]\nsend_buffer = "16KiB"'
    with SpotVenue(tmp_path, config=config) as venue, sockets.socket() as deaf:
        readers = [venue.socket("/ws/btcusdt@trade") for _ in range(20)]
        host, port = venue.address.split(":")
        deaf.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 4096)
        deaf.connect((host, int(port)))
        deaf.sendall(
            f"GET /stream?streams=btcusdt@trade/btcusdt@aggTrade HTTP/1.1\r\nHost: {venue.address}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        eventually(lambda: venue.metric("pitside_binance_websockets") == 21)
        order = {"op": "order", "account": "ben", "market": "BTCUSDT", "price": 100, "qty": 1, "stp": "none"}
        for first in range(1, 2500, 500):
            venue.send(*[order | {"id": side, "side": side} for side in ("buy", "sell")] * 500)
            for reader in readers:
                assert [reader.receive()["t"] for _ in range(500)] == list(range(first, first + 500))
        assert venue.metric("pitside_binance_slow_readers_total") == 1
