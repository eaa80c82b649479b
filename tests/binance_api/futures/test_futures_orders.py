import json

import pytest
from support.binance_api import limit, refusal
from support.futures_api import BTC, FuturesVenue, numbers
from support.trading import eventually
from websockets.exceptions import InvalidStatus


def ids(orders, name="clientOrderId"):
    return [order[name] for order in orders]


def test_an_order_is_acknowledged_as_new_unless_its_result_is_asked_for(ann, ben):
    ben.place("SELL", 50000, 1)
    acknowledged = ann.place("BUY", 50000, "0.01", newClientOrderId="a.b:c/d")
    assert (acknowledged["status"], acknowledged["executedQty"], acknowledged["price"]) == ("NEW", "0.000", "50000.0")
    filled = ann.get("order", **BTC, origClientOrderId="a.b:c/d")
    assert (filled["status"], *numbers(filled, "avgPrice", "cumQuote")) == ("FILLED", 50000, 500)
    taken = ann.take("BUY", "0.02")
    assert (taken["status"], taken["type"], taken["executedQty"], taken["price"]) == (
        "FILLED",
        "MARKET",
        "0.020",
        "0.0",
    )


def test_spot_and_futures_share_a_symbol_and_see_only_their_own_orders(venue, ann):
    spot = venue.rest("ann")
    spot.place("BUY", 49000, 1, newClientOrderId="spot")
    order = ann.place("BUY", 49000, 1, newClientOrderId="futures")
    assert ids(spot.get("openOrders")) == ["spot"]
    assert ids(ann.get("openOrders")) == ids(ann.get("allOrders")) == ["futures"]
    assert refusal(spot, "DELETE", "order", **BTC, orderId=order["orderId"]).code == -2011
    assert refusal(ann, "DELETE", "order", **BTC, origClientOrderId="spot").code == -2011
    assert refusal(ann.place, "BUY", 49000, 1, symbol="BTCUSDT-PERP").code == -1121


REFUSED = [
    (-1111, limit("BUY", "49000.01", 1)),
    (-1111, limit("BUY", 49000, "0.0001")),
    (-4003, limit("BUY", 49000, 0)),
    (-4005, limit("BUY", 49000, 1001)),
    (-4005, BTC | {"side": "BUY", "type": "MARKET", "quantity": 121}),
    (-4013, limit("BUY", 499, 1)),
    (-4164, limit("BUY", 49000, "0.002")),
    (-4016, limit("BUY", 52501, "0.01")),
    (-4024, limit("SELL", 47499, "0.01")),
    (-2019, limit("BUY", 49000, 5)),
    (-2022, limit("SELL", 51000, 1, reduceOnly="true")),
    (-4061, limit("BUY", 49000, 1, positionSide="LONG")),
    (-5022, limit("BUY", 50000, "0.01", timeInForce="GTX")),
    (-4116, limit("BUY", 49000, "0.01", newClientOrderId="taken")),
    (-4120, limit("BUY", 49000, 1, type="STOP", stopPrice=51000)),
    (-1106, limit("BUY", 49000, 1, type="MARKET")),
    (-1020, limit("BUY", 49000, 1, priceMatch="QUEUE")),
    (-1020, limit("BUY", 49000, 1, timeInForce="RPI")),
    (-1130, limit("BUY", 49000, 1, timeInForce="GTD", goodTillDate=1000)),
]


def test_a_refused_order_has_binances_code(ann, ben):
    ben.place("SELL", 50000, 1)
    ann.place("BUY", 40000, "0.01", newClientOrderId="taken")
    assert [refusal(ann.post, "order", **terms).code for _, terms in REFUSED] == [code for code, _ in REFUSED]
    assert refusal(ann.place, "BUY", 52501, "0.01").message == "Limit price can't be higher than 52500."
    assert ids(ann.get("openOrders")) == ["taken"]


def test_what_is_lacking_is_named(ann):
    error = refusal(ann.get, "adlQuantile")
    assert (error.status, error.message) == (404, "This operation is not supported: GET /fapi/v1/adlQuantile.")
    assert "Multi-Assets Mode" in refusal(ann.post, "multiAssetsMargin", multiAssetsMargin="true").message
    assert "priceProtect" in refusal(ann.stop, "BUY", 51000, quantity=1, priceProtect="true").message


def test_a_key_that_only_reads_changes_nothing(venue):
    reader = venue.futures("ann", "read")
    assert reader.get("v3/positionRisk") == []
    for path in ("order", "algoOrder", "leverage", "marginType", "positionMargin", "/sapi/v1/asset/transfer"):
        assert refusal(reader.post, path, **BTC).code == -2015


def test_a_modification_keeps_the_order_and_says_when_it_changes_nothing(ann, ben):
    order = ann.place("BUY", 49000, "0.02")
    named = BTC | {"orderId": order["orderId"], "side": "BUY"}
    moved = ann("PUT", "order", **named, price=49500, quantity="0.03")
    assert (moved["orderId"], moved["price"], moved["origQty"]) == (order["orderId"], "49500.0", "0.030")
    assert refusal(ann, "PUT", "order", **named, price=49500, quantity="0.03").code == -5027
    assert refusal(ann, "PUT", "order", **named, price=49500, quantity="0.001").code == -4164
    assert refusal(ann, "PUT", "order", **named | {"side": "SELL"}, price=49000, quantity=1).code == -1117
    ben.take("SELL", "0.01")
    assert ann("PUT", "order", **named, price=49500, quantity="0.01")["status"] == "CANCELED"
    assert refusal(ann, "PUT", "order", **named, price=49500, quantity=1).code == -2013


def test_a_batch_has_an_answer_for_each_order_in_its_place(ann):
    def batch(method, *items):
        return ann(method, "batchOrders", batchOrders=json.dumps(items))

    placed = batch("POST", limit("BUY", 49000, 0.01), limit("BUY", 49000, 900), "?", limit("SELL", "51000", "0.01"))
    assert [each.get("status", each.get("code")) for each in placed] == ["NEW", -2019, -1130, "NEW"]
    first, last = placed[0]["orderId"], placed[3]["orderId"]
    changed = batch("PUT", *(limit("BUY", 48000, 0.01, orderId=number) for number in (first, 999)))
    assert (changed[0]["price"], changed[1]["code"]) == ("48000.0", -2013)
    canceled = ann("DELETE", "batchOrders", **BTC, orderIdList=json.dumps([last, 999, first]))
    assert [each.get("status", each.get("code")) for each in canceled] == ["CANCELED", -2011, "CANCELED"]
    assert refusal(batch, "POST", *[limit("BUY", 49000, 0.01)] * 6).code == -4082
    assert refusal(ann, "DELETE", "batchOrders", **BTC, orderIdList=json.dumps([1] * 11)).code == -4032
    assert refusal(ann.post, "batchOrders", batchOrders="[").code == -1130


def test_an_algo_order_is_no_order_until_it_triggers(venue, ann, ben):
    ben.place("SELL", 50000, 1)
    ben.place("BUY", 48900, 1)
    ann.take("BUY", "0.1")
    stop = ann.stop("SELL", 49000, closePosition="true", workingType="MARK_PRICE", clientAlgoId="guard")
    number = stop["algoId"]
    assert (stop["algoStatus"], stop["orderType"], stop["actualOrderId"]) == ("NEW", "STOP_MARKET", "")
    assert ids(ann.get("openAlgoOrders"), "algoId") == [number]
    assert ann.get("openOrders") == []
    assert refusal(ann.get, "order", **BTC, orderId=number).code == -2013
    assert refusal(ann, "DELETE", "order", **BTC, orderId=number).code == -2011

    venue.mark(49000)
    finished = ann.get("algoOrder", clientAlgoId="guard")
    assert (finished["algoStatus"], finished["actualQty"], *numbers(finished, "actualPrice")) == (
        "FINISHED",
        "0.100",
        48900,
    )
    assert ann.get("order", **BTC, orderId=finished["actualOrderId"])["status"] == "FILLED"
    assert ids(ann.get("allAlgoOrders", **BTC), "algoId") == [number]
    assert ann.get("v3/positionRisk") == []
    assert refusal(ann.stop, "SELL", 48000, closePosition="true").code == -4509


def test_each_type_of_algo_order_waits_on_its_own_side_of_the_price(ann):
    terms = {"quantity": "0.01", "workingType": "MARK_PRICE"}
    for kind, trigger, wrong in (("STOP", 51000, 49000), ("TAKE_PROFIT", 49000, 51000)):
        for suffix, price in (("", trigger), ("_MARKET", None)):
            assert ann.stop("BUY", trigger, kind + suffix, price=price, **terms)["orderType"] == kind + suffix
            assert refusal(ann.stop, "BUY", wrong, kind + suffix, price=price, **terms).code == -2021
    trailing = ann.stop("SELL", None, "TRAILING_STOP_MARKET", callbackRate="1.5", activatePrice=52000, **terms)
    assert (trailing["callbackRate"], trailing["activatePrice"]) == ("1.5", "52000.0")
    assert refusal(ann.stop, "SELL", None, "TRAILING_STOP_MARKET", callbackRate=11, **terms).code == -2007
    assert ann("DELETE", "algoOrder", algoId=trailing["algoId"])["code"] == "200"
    assert ann.get("algoOrder", algoId=trailing["algoId"])["algoStatus"] == "CANCELED"
    for _ in range(6):
        ann.stop("BUY", 51000, **terms)
    assert refusal(ann.stop, "BUY", 51000, **terms).code == -4045


def test_orders_and_algo_orders_are_canceled_apart(ann):
    for _ in range(150):
        ann.place("BUY", 1000, "0.1")
    ann.stop("BUY", 51000, quantity="0.01")
    ann.place("BUY", 1900, 1, symbol="ETHUSDT", newClientOrderId="other")
    assert ann("DELETE", "allOpenOrders", **BTC)["code"] == 200
    assert (ids(ann.get("openOrders")), len(ann.get("openAlgoOrders"))) == (["other"], 1)
    ann.place("BUY", 49000, "0.01", newClientOrderId="later")
    ann("DELETE", "algoOpenOrders", **BTC)
    assert (ids(ann.get("openOrders")), ann.get("openAlgoOrders")) == (["other", "later"], [])


def test_a_countdown_cancels_its_markets_orders_unless_it_is_stopped(ann):
    for symbol, price in (("BTCUSDT", 49000), ("ETHUSDT", 1900)):
        ann.place("BUY", price, "0.1", symbol=symbol, newClientOrderId=symbol)
        ann.post("countdownCancelAll", symbol=symbol, countdownTime=3_600_000)
    ann.stop("BUY", 51000, quantity="0.01")
    ann.post("countdownCancelAll", symbol="ETHUSDT", countdownTime=0)
    assert ann.post("countdownCancelAll", **BTC, countdownTime=50) == BTC | {"countdownTime": "50"}
    eventually(lambda: ids(ann.get("openOrders")) == ["ETHUSDT"])
    assert len(ann.get("openAlgoOrders")) == 1
    assert refusal(ann.post, "countdownCancelAll", **BTC, countdownTime=10**11).code == -1130


def test_pages_of_orders_are_full_whatever_algo_orders_lie_between(ann):
    numbers = []
    for _ in range(4):
        numbers.append(ann.place("BUY", 49000, "0.01", timeInForce="IOC")["orderId"])
        ann("DELETE", "algoOrder", algoId=ann.stop("BUY", 51000, quantity="0.01")["algoId"])
    numbers.append(ann.place("BUY", 49000, "0.01")["orderId"])
    assert ids(ann.get("allOrders", **BTC, limit=3), "orderId") == numbers[2:]
    assert ids(ann.get("allOrders", **BTC, limit=3, orderId=numbers[1]), "orderId") == numbers[1:4]
    assert ids(ann.get("allOrders", **BTC, limit=2, startTime=0), "orderId") == numbers[:2]
    assert refusal(ann.get, "allOrders", **BTC, startTime=0, endTime=8 * 86_400_000).code == -4165


def test_the_websocket_api_trades_and_a_lenient_one_takes_routes_as_methods(venue):
    api = venue.socket("/ws-fapi/v1", "ann")
    order = api.signed("order.place", **limit("BUY", "49000", "0.01"))
    assert api.signed("order.cancel", **BTC, orderId=order["orderId"])["status"] == "CANCELED"
    assert api.signed("POST /fapi/v1/leverage", **BTC, leverage=7)["leverage"] == 7
    assert api.signed("POST /sapi/v1/asset/transfer", type="MAIN_UMFUTURE", asset="USDT", amount=1)["tranId"]
    assert numbers(api.signed("v2/account.balance")[0], "balance") == (10001,)
    assert refusal(api.signed, "orderList.place.oco").code == -1020


def test_a_strict_venue_has_usdms_own_limits_and_paths(tmp_path):
    with FuturesVenue(tmp_path, config="[binance]\nstrict = true\n") as venue:
        ann, spot = venue.futures("ann"), venue.rest()
        limits = venue.futures().get("exchangeInfo")["rateLimits"]
        assert [(each["interval"], each["limit"]) for each in limits] == [
            ("MINUTE", 2400),
            ("SECOND", 300),
            ("MINUTE", 1200),
        ]
        ann.place("BUY", 49000, "0.01")
        assert ann.headers["x-mbx-order-count-1m"] == "1"
        spot.get("ping")
        assert spot.headers["x-mbx-used-weight-1m"] == "1"
        assert refusal(venue.socket("/ws-fapi/v1", "ann").signed, "GET /fapi/v1/openOrders").code == -1020

        market = venue.socket("/market/ws")
        assert "is served at /public" in market.exchange("SUBSCRIBE", ["btcusdt@depth"])["error"]["msg"]
        assert market.exchange("SUBSCRIBE", ["btcusdt@aggTrade"])["result"] is None
        assert (
            venue.socket("/fstream/ws").exchange("SUBSCRIBE", ["btcusdt@depth", "btcusdt@aggTrade"])["result"] is None
        )
        with pytest.raises(InvalidStatus, match="400"):
            venue.socket("/market/ws?listenKey=" + ann.post("listenKey")["listenKey"])
