"""Orders, their edits and their history, in Binance's exact words."""

import pytest
from support.binance_api import SpotVenue, limit, now, refusal
from support.history import wait_until_stored

BTC = {"symbol": "BTCUSDT"}
ACK = {"symbol", "orderId", "orderListId", "clientOrderId", "transactTime"}
OCO = BTC | {"side": "SELL", "quantity": 2, "aboveType": "LIMIT_MAKER", "abovePrice": 110}
OCO |= {"belowType": "STOP_LOSS", "belowStopPrice": 90}


def replace(client, order, mode="STOP_ON_FAILURE", **old):
    return client("POST", "order/cancelReplace", **order, cancelReplaceMode=mode, **old)


def ids(rows, name="orderId"):
    return [row[name] for row in rows]


def test_a_full_answer_has_every_field(ann, ben):
    ben.place("SELL", 100, 1)
    ben.place("SELL", "100.5", 1)
    answer = ann.place("BUY", 101, 3, newClientOrderId="a:b/c")
    time = answer["transactTime"]
    assert abs(time - now()) < 60_000
    fill = {"qty": "1.00000000", "commission": "0.00200000", "commissionAsset": "BTC"}
    assert answer == {
        "symbol": "BTCUSDT",
        "orderId": 3,
        "orderListId": -1,
        "clientOrderId": "a:b/c",
        "transactTime": time,
        "price": "101.00000000",
        "origQty": "3.00000000",
        "executedQty": "2.00000000",
        "origQuoteOrderQty": "0.00000000",
        "cummulativeQuoteQty": "200.50000000",
        "status": "PARTIALLY_FILLED",
        "timeInForce": "GTC",
        "type": "LIMIT",
        "side": "BUY",
        "workingTime": time,
        "selfTradePreventionMode": "EXPIRE_MAKER",
        "fills": [fill | {"price": "100.00000000", "tradeId": 1}, fill | {"price": "100.50000000", "tradeId": 2}],
    }
    assert set(ann.place("BUY", 90, 1, newOrderRespType="RESULT")) == set(answer) - {"fills"}
    assert set(ann.place("BUY", 90, 1, newOrderRespType="ACK")) == ACK
    assert set(ann("POST", "order", **BTC, side="BUY", type="LIMIT_MAKER", price=90, quantity=1)) == ACK


def test_parameters_come_in_the_query_the_body_or_both(ann):
    start, end = f"symbol=BTCUSDT&side=BUY&type=LIMIT&timestamp={now()}", "timeInForce=GTC&quantity=1&price=90"
    for query, body in ((f"{start}&{end}", ""), ("", f"{start}&{end}"), (start, end), (f"{start}&price=91", end)):
        ann.signed("POST", "order", query, body)
    assert ids(ann.get("openOrders"), "price") == [*["90.00000000"] * 3, "91.00000000"]


def test_self_trade_prevention_and_expiry(ann):
    maker = ann.place("SELL", 100, 2)
    assert ann.place("BUY", 100, 1, selfTradePreventionMode="EXPIRE_TAKER")["status"] == "EXPIRED_IN_MATCH"
    ann.place("BUY", 100, 1, selfTradePreventionMode="DECREMENT")
    assert ann.get("order", **BTC, orderId=maker["orderId"])["preventedQuantity"] == "1.00000000"
    until = now() + 3_600_000
    assert ann.place("BUY", 90, 1, timeInForce="GTD", goodTillDate=until)["goodTillDate"] == until


def test_an_amend_keeps_the_place_and_only_makes_smaller(ann, ben):
    first = ann.place("SELL", 100, 5)["orderId"]
    ann.place("SELL", 100, 5)

    def amend(**more):
        return ann("PUT", "order/amend/keepPriority", **BTC, orderId=first, **more)

    assert amend(newQty=2)["amendedOrder"]["qty"] == "2.00000000"
    assert refusal(amend, newQty=3).message == "Order amend (quantity increase) is not supported."
    assert refusal(amend, newQty=2).code == -2038
    assert refusal(amend, newQty=1, newClientOrderId="other").code == -1020
    ben.place("BUY", 100, 2)
    assert ann.get("order", **BTC, orderId=first)["status"] == "FILLED"


def test_a_cancel_touches_only_the_order_that_it_names(ann):
    old = ann.place("BUY", 90, 1, newClientOrderId="x")["orderId"]
    assert refusal(ann.place, "BUY", 90, 1, newClientOrderId="x").message == "Duplicate order sent."
    canceled = ann("DELETE", "order", **BTC, origClientOrderId="x", newClientOrderId="why")
    assert (canceled["origClientOrderId"], canceled["clientOrderId"], canceled["orderId"]) == ("x", "why", old)
    new = ann.place("BUY", 90, 1, newClientOrderId="x")["orderId"]
    assert refusal(ann, "DELETE", "order", **BTC, orderId=old).message == "Unknown order sent."
    assert refusal(ann, "DELETE", "order", symbol="ETHUSDT", orderId=new).code == -2011
    assert refusal(ann, "DELETE", "order", **BTC, orderId=new, origClientOrderId="y").code == -2039
    restricted = refusal(ann, "DELETE", "order", **BTC, orderId=new, cancelRestrictions="ONLY_PARTIALLY_FILLED")
    assert restricted.message == "Order was not canceled due to cancel restrictions."
    assert ann("DELETE", "order", **BTC, orderId=new, cancelRestrictions="ONLY_NEW")["status"] == "CANCELED"


def test_a_client_id_is_looked_up_within_its_symbol(ann):
    first = ann.place("BUY", 90, 1, newClientOrderId="x", timeInForce="IOC")["orderId"]
    for time_in_force in ("IOC", "GTC"):
        ann.place("BUY", 90, 1, newClientOrderId="x", timeInForce=time_in_force, symbol="ETHUSDT")
        assert ann.get("order", **BTC, origClientOrderId="x")["orderId"] == first
    lists = [
        ann("POST", "orderList/oco", **OCO | {"symbol": name}, listClientOrderId="L") for name in ("BTCUSDT", "ETHUSDT")
    ]
    assert ann("DELETE", "orderList", symbol="ETHUSDT", listClientOrderId="L")["orders"] == lists[1]["orders"]


def test_a_replacement_that_breaks_a_filter_leaves_the_old_order(venue, ann):
    venue.send({"op": "set_account", "account": "ann", "asset": "USDT", "max_open_notional": 100})
    old = ann.place("BUY", 90, 1)["orderId"]
    assert refusal(replace, ann, limit("BUY", 90, 2), cancelOrderId=old).message == "Filter failure: MAX_POSITION"
    assert ids(ann.get("openOrders")) == [old]


@pytest.mark.parametrize(
    ("mode", "is_known", "quantity", "expected", "open_prices"),
    [
        ("STOP_ON_FAILURE", False, 1, (400, -2022, "FAILURE", "NOT_ATTEMPTED"), [100]),
        ("STOP_ON_FAILURE", True, 5000, (409, -2021, "SUCCESS", "FAILURE"), []),
        ("ALLOW_FAILURE", False, 1, (409, -2021, "FAILURE", "SUCCESS"), [100, 101]),
        ("ALLOW_FAILURE", False, 5000, (400, -2022, "FAILURE", "FAILURE"), [100]),
    ],
)
def test_a_cancel_and_replace_says_how_far_it_came(ann, mode, is_known, quantity, expected, open_prices):
    ann.place("SELL", 100, 1, newClientOrderId="old")
    old = {"cancelOrigClientOrderId": "old" if is_known else "other"}
    error = refusal(replace, ann, limit("SELL", 101, quantity), mode, **old)
    assert (error.status, error.code, error.data["cancelResult"], error.data["newOrderResult"]) == expected
    assert [float(price) for price in ids(ann.get("openOrders"), "price")] == open_prices


def test_a_replacement_may_change_sides_and_spend_what_the_old_order_held(ann):
    order = ann.place("SELL", 100, 1000)
    order = replace(ann, limit("SELL", 101, 1000), cancelOrderId=order["orderId"])["newOrderResponse"]
    answer = replace(ann, limit("BUY", 90, 1), cancelOrderId=order["orderId"])
    assert (answer["cancelResponse"]["status"], answer["newOrderResponse"]["side"]) == ("CANCELED", "BUY")


def test_an_order_list_is_found_open_half_closed_and_after_a_restart(venue, ann, ben):
    placed = ann("POST", "orderList/oco", **OCO, listClientOrderId="pair")
    assert ids(placed["orderReports"], "type") == ["STOP_LOSS", "LIMIT_MAKER"]
    names = ({"orderListId": placed["orderListId"]}, {"origClientOrderId": "pair"})

    def statuses(client):
        found = [client.get("orderList", **name) for name in names] + client.get("allOrderList", fromId=0, limit=1)
        assert ids(found, "orders") == [placed["orders"]] * 3
        return {(each["listClientOrderId"], each["listOrderStatus"]) for each in found}

    assert statuses(ann) == {("pair", "EXECUTING")}
    ben.place("BUY", 110, 1)
    assert statuses(ann) == {("pair", "EXECUTING")}
    assert ids(ann.get("openOrderList"), "orders") == [placed["orders"]]
    canceled = ann("DELETE", "orderList", **BTC, listClientOrderId="pair")
    assert ids(canceled["orderReports"], "status") == ["EXPIRED", "CANCELED"]

    older = ann("POST", "order/oco", **BTC, side="SELL", quantity=1, price=120, stopPrice=90)
    assert ids(ann("DELETE", "openOrders", **BTC), "orderListId") == [older["orderListId"]]
    assert refusal(ann, "POST", "orderList/oco", **OCO | {"abovePrice": 80}).message.startswith("The relationship")
    assert refusal(ann, "POST", "orderList/oco", **OCO | {"side": "BUY"}).code == -1165

    venue.stop()
    venue.start()
    ann = venue.rest("ann")
    assert statuses(ann) == {("pair", "ALL_DONE")}
    assert ids(ann.get("myTrades", **BTC), "orderListId") == [placed["orderListId"]]
    assert ids(ann.get("allOrderList", limit=1), "orderListId") == [older["orderListId"]]


@pytest.mark.parametrize("tail_rows", [16, 100_000])
def test_paging_sees_each_order_and_trade_once(tmp_path, tail_rows):
    with SpotVenue(tmp_path, config=f"[history]\ntail_rows = {tail_rows}") as venue:
        ann, ben = venue.rest("ann"), venue.rest("ben")
        orders = [ann.place("SELL", 200 - number, 2)["orderId"] for number in range(40)]
        ann.place("SELL", 100, 1, symbol="ETHUSDT")
        for _ in range(60):
            ben.place("BUY", 200, 1)
        if tail_rows == 16:
            wait_until_stored(venue)

        def walk(path, start, name):
            rows = []
            while page := ann.get(path, **BTC, limit=7, **{start: rows[-1][name] + 1 if rows else 0}):
                rows += page
            return rows

        assert ids(walk("allOrders", "orderId", "orderId")) == orders
        assert ids(ann.get("allOrders", **BTC, limit=3)) == orders[-3:]
        trades = walk("myTrades", "fromId", "id")
        assert ids(trades, "id") == list(range(1, 61))
        assert ann.get("myTrades", **BTC, limit=3) == trades[-3:]
        assert ann.get("myTrades", **BTC, orderId=orders[-2]) == trades[2:4]
        assert ann.get("myTrades", **BTC, orderId=orders[-2], fromId=4) == trades[3:4]

        start, end = trades[10]["time"], trades[30]["time"]
        period = BTC | {"startTime": start, "endTime": end}
        assert ann.get("myTrades", **period) == [trade for trade in trades if start <= trade["time"] <= end]
        changed = [order for order in ann.get("allOrders", **BTC) if start <= order["updateTime"] <= end]
        assert ann.get("allOrders", **period) == changed != []
        assert refusal(ann.get, "allOrders", **BTC, startTime=0, endTime=end).code == -1127
