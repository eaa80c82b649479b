from decimal import Decimal

import pytest
from support.binance_api import refusal
from support.futures_api import BTC, SETUP, FuturesVenue, numbers

TRANSFER = "/sapi/v1/asset/transfer"


def isolate(client, leverage):
    client.post("marginType", **BTC, marginType="ISOLATED")
    client.post("leverage", **BTC, leverage=leverage)


def income(client, **filters):
    return [(row["incomeType"], Decimal(row["income"])) for row in client.get("income", **filters)]


def fills(client, **filters):
    rows = client.get("userTrades", **BTC, **filters)
    return [(row["side"], row["positionSide"], *numbers(row, "qty", "realizedPnl", "commission")) for row in rows]


def test_a_cross_position_and_its_orders_add_up_in_the_account(venue, ann, ben):
    ben.place("SELL", 50000, 1)
    ann.take("BUY", 1)
    ann.place("BUY", 40000, "0.5")
    venue.mark(51000)
    (position,) = ann.get("v3/positionRisk")
    names = ("positionAmt", "entryPrice", "notional", "unRealizedProfit", "maintMargin", "bidNotional")
    assert numbers(position, *names) == (1, 50000, 51000, 1000, 205, 20000)
    assert numbers(position, "positionInitialMargin", "openOrderInitialMargin") == (2550, 1000)
    assert position["liquidationPrice"] == "40185.7"
    for version in ("v2", "v3"):
        account = ann.get(version + "/account")
        totals = (
            "totalWalletBalance",
            "totalMarginBalance",
            "totalInitialMargin",
            "availableBalance",
            "maxWithdrawAmount",
        )
        assert numbers(account, *totals) == (9975, 10975, 3550, 7425, 6425)
        assert len(account["positions"]) == len(ann.get(version + "/positionRisk")) == (2 if version == "v2" else 1)
        assert numbers(ann.get(version + "/balance")[0], "balance", "crossUnPnl") == (9975, 1000)


def test_an_isolated_position_has_its_own_margin_within_the_wallets_balance(ann, ben):
    assert refusal(ann.post, "positionMargin", **BTC, amount=1, type=1).code == -4049
    isolate(ann, 10)
    assert refusal(ann.post, "positionMargin", **BTC, amount=1, type=1).code == -4054
    ben.place("SELL", 50000, 1)
    ann.take("BUY", "0.1")
    assert ann.post("positionMargin", **BTC, amount="100.5", type=1)["amount"] == 100.5
    assert refusal(ann.post, "positionMargin", **BTC, amount=101, type=2).code == -4051
    assert refusal(ann.post, "positionMargin", **BTC, amount=10**5, type=1).code == -4050
    (position,) = ann.get("v2/positionRisk", **BTC)
    assert (position["marginType"], position["leverage"]) == ("isolated", "10")
    (margin,) = numbers(position, "isolatedWallet")
    balance, cross = numbers(ann.get("v3/balance")[0], "balance", "crossWalletBalance")
    assert balance == cross + margin == Decimal("9997.5")
    assert 598 <= margin <= Decimal("600.5")
    assert refusal(ann.post, "leverage", **BTC, leverage=5).code == -4161


def test_settings_change_only_when_nothing_is_in_their_way(ann, ben):
    assert ann.post("leverage", **BTC, leverage=50) == BTC | {"leverage": 50, "maxNotionalValue": "250000"}
    assert refusal(ann.post, "leverage", **BTC, leverage=126).code == -4028
    assert refusal(ann.post, "marginType", **BTC, marginType="CROSSED").code == -4046
    assert refusal(ann.post, "positionSide/dual", dualSidePosition="false").code == -4059
    ann.place("BUY", 50000, 2)
    for codes in ((-4047, -4067), (-4048, -4068)):
        assert refusal(ann.post, "marginType", **BTC, marginType="ISOLATED").code == codes[0]
        assert refusal(ann.post, "positionSide/dual", dualSidePosition="true").code == codes[1]
        ben.take("SELL", 1)
    assert refusal(ann.post, "leverage", **BTC, leverage=125).code == -2027
    assert refusal(ann.post, "leverage", **BTC, leverage=2).code == -2028
    assert [(each["marginType"], each["leverage"]) for each in ann.get("symbolConfig")] == [
        ("CROSSED", 50),
        ("CROSSED", 20),
    ]


def test_transfers_move_funds_both_ways_and_are_listed(venue, ann):
    moved = ann.post(TRANSFER, type="MAIN_UMFUTURE", asset="USDT", amount="0.5")
    ann.post(TRANSFER, type="UMFUTURE_MAIN", asset="USDT", amount=1000)
    assert refusal(ann.post, TRANSFER, type="UMFUTURE_MAIN", asset="USDT", amount=9001).code == -5013
    assert refusal(ann.post, TRANSFER, type="MAIN_UMFUTURE", asset="NONE", amount=1).code == -1126
    assert refusal(ann.post, TRANSFER, type="MAIN_MARGIN", asset="USDT", amount=1).code == -1020
    assert numbers(ann.get("v3/balance")[0], "balance") == (Decimal("9000.5"),)
    listed = ann.get(TRANSFER, type="MAIN_UMFUTURE", size=1)
    assert (listed["total"], listed["rows"][0]["amount"], listed["rows"][0]["tranId"]) == (2, "0.5", moved["tranId"])
    assert income(ann) == [("TRANSFER", 10000), ("TRANSFER", Decimal("0.5")), ("TRANSFER", -1000)]
    assert ann.get("income")[1]["tranId"] == moved["tranId"]


def test_each_trade_has_its_own_profit_and_fee_also_after_a_restart(venue, ann, ben):
    ben.place("SELL", 50000, "0.2")
    ann.take("BUY", "0.2")
    for price in (50000, 49900, 49800):
        ben.place("BUY", price, "0.1" if price != 49800 else "0.3")
    closing = ann.take("SELL", "0.4")
    venue.fund("0.001")
    tenth = Decimal("0.1")
    expected = [
        ("BUY", "BOTH", 2 * tenth, 0, 5),
        ("SELL", "BOTH", tenth, 0, Decimal("2.5")),
        ("SELL", "BOTH", tenth, -10, Decimal("2.495")),
        ("SELL", "BOTH", 2 * tenth, 0, Decimal("4.98")),
    ]
    assert fills(ann) == expected
    assert fills(ann, orderId=closing["orderId"]) == expected[1:]
    assert fills(ann, limit=2) == fills(ann, fromId=3) == expected[2:]
    assert fills(ann, limit=2, startTime=0) == expected[:2]
    assert [(row["income"], row["tradeId"]) for row in ann.get("income", incomeType="REALIZED_PNL")] == [
        ("-10.00000000", "3")
    ]
    assert income(ann, limit=1) == income(ann, incomeType="FUNDING_FEE", **BTC) == [("FUNDING_FEE", 10)]
    assert income(ann, limit=1, page=2) == [("COMMISSION", Decimal("-4.98"))]
    assert refusal(ann.get, "income", page=101).code == -1130
    assert (sum(amount for _, amount in income(ann)),) == numbers(ann.get("v3/balance")[0], "balance")

    venue.stop()
    venue.start()
    assert fills(venue.futures("ann")) == expected


def test_trades_with_no_fee_have_their_position_side_and_profit_in_hedge_mode(venue, ann, ben):
    venue.send({"op": "set_account", "account": "ann", "maker_fee": "0", "taker_fee": "0"})
    ann.post("positionSide/dual", dualSidePosition="true")
    assert ann.get("positionSide/dual") == {"dualSidePosition": True}
    assert [each["positionSide"] for each in ann.get("v2/positionRisk", **BTC)] == ["LONG", "SHORT"]
    ann.place("BUY", 50000, 1, positionSide="LONG")
    ben.take("SELL", 1)
    ann.place("SELL", 50100, 1, positionSide="SHORT")
    assert ann.place("SELL", 50200, 1, positionSide="LONG")["reduceOnly"]
    ben.take("BUY", "1.5")
    half = Decimal("0.5")
    assert fills(ann) == [("BUY", "LONG", 1, 0, 0), ("SELL", "SHORT", 1, 0, 0), ("SELL", "LONG", half, 100, 0)]
    assert [(each["positionSide"], each["positionAmt"]) for each in ann.get("v3/positionRisk")] == [
        ("LONG", "0.500"),
        ("SHORT", "-1.000"),
    ]


def updates(stream, until):
    """The user stream's events, up to the one that is awaited."""
    events = [stream.event()]
    while not until(events[-1]):
        events.append(stream.event())
    return events


def outline(event):
    if event["e"] == "ACCOUNT_UPDATE":
        return event["a"]["m"]
    return (event["o"].get("x", "ALGO"), event["o"]["X"]) if "o" in event else event["e"]


def test_the_user_stream_tells_an_accounts_life_in_order(venue, ann, ben):
    stream, spot = venue.user_stream("ann"), venue.socket(account="ann")
    spot.signed("userDataStream.subscribe.signature")
    isolate(ann, 10)
    ben.place("SELL", 50000, 1)
    ben.place("BUY", 48900, 1)
    ann.take("BUY", "0.1")
    ann.stop("SELL", 49000, quantity="0.1", reduceOnly="true", workingType="MARK_PRICE")
    venue.fund("0.001")
    ann.post("positionMargin", **BTC, amount=10, type=1)
    venue.mark(49000)
    ann.post(TRANSFER, type="UMFUTURE_MAIN", asset="USDT", amount=1)
    events = updates(stream, lambda event: outline(event) == "WITHDRAW")
    assert [outline(event) for event in events] == [
        *("MARGIN_TYPE_CHANGE", "ACCOUNT_CONFIG_UPDATE"),
        *(("NEW", "NEW"), "ORDER", ("TRADE", "FILLED"), ("ALGO", "NEW"), "FUNDING_FEE", "MARGIN_TRANSFER"),
        *(
            ("ALGO", "TRIGGERING"),
            ("ALGO", "TRIGGERED"),
            ("NEW", "NEW"),
            "ORDER",
            ("TRADE", "FILLED"),
            ("ALGO", "FINISHED"),
        ),
        "WITHDRAW",
    ]
    assert events[1]["ac"] == {"s": "BTCUSDT", "l": 10}
    assert numbers(events[3]["a"]["P"][0], "pa", "ep") == (Decimal("0.1"), 50000)
    assert numbers(events[6]["a"]["B"][0], "bc", "wb") == (-5, Decimal("9992.5"))
    assert numbers(events[12]["o"], "rp", "L", "n") == (-110, 48900, Decimal("2.445"))
    assert events[-1]["a"]["B"][0]["wb"] == ann.get("v3/balance")[0]["balance"]
    assert spot.event()["e"] == "balanceUpdate"


def test_a_trade_with_itself_gives_each_side_its_own_position(venue, ann):
    ann.post("positionSide/dual", dualSidePosition="true")
    stream = venue.user_stream("ann")
    ann.place("SELL", 50000, "0.1", positionSide="SHORT")
    ann.take("BUY", "0.1", positionSide="LONG", selfTradePreventionMode="NONE")
    events = updates(stream, lambda event: outline(event) == ("TRADE", "FILLED") and not event["o"]["m"])
    assert [event["a"]["P"][0]["pa"] for event in events if "a" in event] == ["-0.100", "0.100"]


@pytest.mark.parametrize("in_book", ["0.04", None])
def test_a_liquidation_is_told_and_listed_alike_for_both_sides(venue, ann, ben, in_book):
    isolate(ann, 20)
    ben.place("SELL", 50000, "0.1")
    ann.take("BUY", "0.1")
    streams = {"ann": venue.user_stream("ann"), "ben": venue.user_stream("ben")}
    public = venue.socket("/market/ws/!forceOrder@arr")
    for price in (47730, 47720):
        venue.mark(price)
    if in_book:
        ben.place("BUY", 47550, in_book)
    venue.mark(47540)

    def told(account, client):
        client.post("leverage", symbol="ETHUSDT", leverage=3)
        return updates(streams[account], lambda event: event["e"] == "ACCOUNT_CONFIG_UPDATE")

    anns, bens = told("ann", ann), told("ben", ben)
    (call,) = [event for event in anns if event["e"] == "MARGIN_CALL"]
    assert (call["p"][0]["mt"], *numbers(call["p"][0], "mp")) == ("ISOLATED", 47730)
    for client, events, name in ((ann, anns, "autoclose-"), (ben, bens, "adl_autoclose")):
        forced = [event["o"] for event in events if event.get("o", {}).get("x") == "CALCULATED"]
        assert forced and all(each["c"].startswith(name) for each in forced)
        listed = {row["id"]: row for row in client.get("userTrades", **BTC)}
        for each in forced:
            row = listed[each["t"]]
            assert numbers(each, "l", "L", "rp", "n", "i") == numbers(
                row, "qty", "price", "realizedPnl", "commission", "orderId"
            )
        updated = [event["o"] for event in events if event.get("o", {}).get("o") == "LIQUIDATION"]
        assert {each["i"]: (each["q"], each["p"], each["z"], each["X"]) for each in updated} == {
            each["orderId"]: (each["origQty"], each["price"], each["executedQty"], each["status"])
            for each in client.get("forceOrders")
        }
        assert client.get("v3/positionRisk") == []
        assert (sum(amount for _, amount in income(client)),) == numbers(client.get("v3/balance")[0], "balance")
    assert ann.get("forceOrders", autoCloseType="ADL") == ben.get("forceOrders", autoCloseType="LIQUIDATION") == []
    assert numbers(public.event()["o"], "q", "z") == (Decimal("0.1"), Decimal(in_book or 0))
    last = ann.get("userTrades", **BTC)[-1]["id"]
    assert (len(fills(ann, fromId=last)), fills(ann, fromId=last + 1)) == (1, [])


def test_a_listen_key_is_kept_and_ended_with_no_parameters_and_is_not_spots(venue, ann):
    assert refusal(ann, "PUT", "listenKey").code == -1125
    stream = venue.user_stream("ann")
    listen_key = ann("PUT", "listenKey")["listenKey"]
    assert venue.socket("/ws").exchange("SUBSCRIBE", [listen_key])["error"]["code"] == -1125
    ann("DELETE", "listenKey")
    assert stream.event()["e"] == "listenKeyExpired"


def test_with_no_history_the_past_is_refused_and_the_present_is_served(tmp_path):
    with FuturesVenue(tmp_path, "--history", "off", setup=SETUP) as venue:
        ann = venue.futures("ann")
        for path in ("income", "userTrades", "forceOrders", "fundingRate", "allOrders"):
            assert "keeps no history" in refusal(ann.get, path, **BTC).message
        assert numbers(ann.get("v3/account"), "availableBalance") == (10000,)


def test_a_delisting_settles_a_position_as_an_order_of_the_venues(venue, ann, ben, public):
    ben.place("SELL", 50000, "0.1")
    ann.take("BUY", "0.1")
    stream = venue.user_stream("ann")
    venue.send({"op": "delist", "market": "BTCUSDT-PERP", "price": 51000, "why": "test"})
    settled = stream.event(lambda event: "o" in event)["o"]
    assert settled["c"].startswith("settlement_autoclose-")
    assert numbers(settled, "L", "l", "rp") == (51000, Decimal("0.1"), 100)
    assert fills(ann)[-1] == ("SELL", "BOTH", Decimal("0.1"), 100, 0)
    assert public.get("exchangeInfo")["symbols"][0]["status"] == "CLOSE"
