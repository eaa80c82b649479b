"""Order entry and drop copy, through a bare client."""

import pytest
from support.fix import BUY, DROP_COPY, SELL, order, timestamp
from support.trading import order_line

STATE = ("ExecType", "OrdStatus", "ClOrdID", "OrigClOrdID", "CumQty", "LeavesQty")


def states(reports):
    return [report(*STATE) for report in reports]


def open_perpetual(venue):
    venue.send(
        {"op": "market", "kind": "perpetual", "market": "X-PERP", "base": "X", "quote": "USD", "tick": "1", "lot": "1"},
        {"op": "mark", "market": "X-PERP", "price": "100"},
        {"op": "transfer", "account": "a", "asset": "USD", "amount": "60", "from": "spot", "to": "futures"},
        {"op": "transfer", "account": "b", "asset": "USD", "amount": "100000", "from": "spot", "to": "futures"},
        order_line("b", "short", "sell", "100", "10", market="X-PERP"),
    )


def test_a_replace_gives_a_new_id_and_keeps_the_fills_and_the_place(venue):
    client = venue.fix("a")
    (placed,) = client.ask("D", **order("one", SELL, 100, 10))
    venue.send(order_line("c", "behind", "sell", "100", "5"), order_line("b", "b1", "buy", "100", "3"))
    reports = client.ask("G", OrigClOrdID="one", **order("two", SELL, 100, 8))
    assert states(reports) == [("F", "1", "one", None, "3", "7"), ("5", "1", "two", "one", "3", "5")]
    venue.send(order_line("b", "b2", "buy", "100", "1"))
    reports += client.ask("G", OrigClOrdID="two", **order("three", SELL, 103, 8))
    venue.send(order_line("b", "b3", "buy", "103", "6"))
    reports += client.ask("F", OrigClOrdID="three", ClOrdID="four")
    assert states(reports[2:]) == [
        ("F", "1", "two", None, "4", "4"),
        ("5", "1", "three", "two", "4", "4"),
        ("F", "1", "three", None, "5", "3"),
        ("4", "4", "four", "three", "5", "0"),
    ]
    assert {report["OrderID"] for report in reports} == {placed["OrderID"]}
    assert reports[-1]["AvgPx"] == "100.6"


def test_replaces_need_not_wait_for_their_orders(venue):
    client = venue.fix("a")
    requests = [("D", order("1", BUY, 90, 1)), ("D", order("ice", BUY, 90, 9, MaxFloor=3))]
    requests += [("G", {"OrigClOrdID": str(n)} | order(str(n + 1), BUY, 90 + n, 1)) for n in (1, 2)]
    requests += [("G", {"OrigClOrdID": "3"} | order("wrong", SELL, 95, 1))]
    requests += [("G", {"OrigClOrdID": "ice"} | order("ice2", BUY, 91, 9, MaxFloor=3))]
    client.socket.sendall(b"".join(client.encode(kind, **fields) for kind, fields in requests))
    assert [message("ExecType", "ClOrdID", "Text") for message in client.drain()] == [
        ("0", "1", None),
        ("0", "ice", None),
        ("5", "2", None),
        ("5", "3", None),
        (None, "wrong", "bad_terms"),
        ("5", "ice2", None),
    ]


def test_other_terms_can_be_replaced_until_the_order_has_traded(venue):
    client = venue.fix("a")
    client.ask("D", **order("stop", SELL, None, 5, OrdType=3, StopPx=90))
    reports = client.ask("G", OrigClOrdID="stop", **order("moved", SELL, None, 5, OrdType=3, StopPx=95))
    assert states(reports) == [("E", "E", "moved", "stop", "0", "5"), ("5", "0", "moved", "stop", "0", "5")]
    assert reports[1]("StopPx", "WorkingIndicator") == ("95", "N")

    client.ask("D", **order("limit", SELL, 100, 5))
    venue.send(order_line("b", "b", "buy", "100", "1"))
    reject = client.ask("G", OrigClOrdID="limit", **order("post", SELL, 100, 5, ExecInst=6))[-1]
    assert reject("MsgType", "OrdStatus", "CxlRejResponseTo") == ("9", "1", "2")
    assert reject["Text"].startswith("condition_unmet")


@pytest.mark.parametrize(
    ("terms", "steps"),
    [
        (order("o", BUY, None, 2), "0F"),
        (order("o", BUY, None, None, CashOrderQty=250), "0F"),
        (order("o", BUY, 100, 9, TimeInForce=3), "0FC"),
        (order("o", BUY, 100, 9, TimeInForce=4), "0C"),
        (order("o", BUY, 99, 9, TimeInForce=0, ExecInst=6, MaxFloor=3), "0"),
        (order("o", BUY, 99, 9, TimeInForce=6, ExpireTime="22000101-00:00:00.000"), "0"),
        (order("o", BUY, 120, 1, OrdType=4, StopPx=110, TriggerPriceDirection="U"), "0"),
        (order("o", SELL, None, 1, OrdType=3, TrailingDelta="0.05"), "0"),
    ],
)
def test_each_kind_of_order_is_reported_with_its_terms(venue, terms, steps):
    venue.send(order_line("b", "ask", "sell", "100", "6"), order_line("c", "first", "buy", "100", "1"))
    reports = venue.fix("a").ask("D", **terms)
    assert "".join(report["ExecType"] for report in reports) == steps
    given = {name: str(value) for name, value in terms.items() if value is not None and name != "TimeInForce"}
    assert reports[0].items() >= given.items()


def test_triggers_self_trades_and_lists_are_reported(venue):
    client = venue.fix("a")
    legs = [order("limit", SELL, 110, 2), order("stop", SELL, None, 2, OrdType=3, StopPx=90)]
    assert [leg("ClOrdID", "ListID") for leg in client.ask("E", ListID="l", ContingencyType=1, NoOrders=legs)] == [
        ("limit", "l"),
        ("stop", "l"),
    ]
    venue.send(order_line("b", "bid", "buy", "90", "5"), order_line("c", "hit", "sell", "90", "1"))
    assert sorted(report("ClOrdID", "ExecType") for report in client.drain()) == [
        ("limit", "C"),
        ("stop", "F"),
        ("stop", "L"),
    ]
    client.ask("E", ListID="m", ContingencyType=2, NoOrders=[order("first", SELL, 95, 5), order("then", BUY, 80, 5)])
    reports = client.ask("D", **order("own", BUY, 95, 2, SelfMatchPreventionInstruction="D"))
    assert {report("ClOrdID", "ExecType", "LeavesQty", "Text") for report in reports[1:]} == {
        ("first", "D", "3", "self_trade"),
        ("own", "4", "0", "self_trade"),
    }


def test_each_rejection_gives_its_reason_and_is_sent_again_as_it_was(venue):
    client = venue.fix("a")
    client.ask("D", **order("open", BUY, 90, 1))
    twins = [order("twin", SELL, 110, 2), order("twin", SELL, None, 2, OrdType=3, StopPx=80)]
    answers = []
    for kind, fields, answer, code, text in [
        ("D", order("o", BUY, "90.5", 1), "8", "99", "bad_price: it must be a positive multiple of 1"),
        ("D", order("o", BUY, 90, 10**11), "8", "3", "insufficient_funds"),
        ("D", order("open", BUY, 90, 1), "8", "6", "duplicate_id"),
        ("D", order("o", BUY, 90, 1, Symbol="NOPE"), "8", "1", 'unknown_market: there is no market "NOPE"'),
        ("D", order("o", BUY, 90, 1, Account="b"), "8", "15", "unknown_account"),
        ("D", order("o", BUY, 90, 1, StopPx=95), "8", "11", "bad_terms: OrdType 3 and 4"),
        ("D", order("o" * 37, BUY, 90, 1), "8", "99", "bad_id"),
        ("D", order("o" * 300, BUY, 90, 1), "j", None, "an id has at most 36"),
        ("D", order("o", BUY, "1e2", 1), "3", None, "Incorrect data format"),
        ("F", {"OrigClOrdID": "none", "ClOrdID": "c"}, "9", "1", "unknown_order"),
        ("G", {"OrigClOrdID": "open"} | order("r", BUY, 90, 0), "9", "99", "bad_qty"),
        ("q", {"ClOrdID": "m", "MassCancelRequestType": 1, "Symbol": "NOPE"}, "r", None, "unknown_market"),
        ("E", {"ListID": "l", "ContingencyType": 1, "NoOrders": twins}, "N", None, "duplicate_id"),
    ]:
        (message,) = client.ask(kind, **fields)
        assert (message["MsgType"], message.get("OrdRejReason", message.get("CxlRejReason"))) == (answer, code)
        assert message.get("Text", message.get("ListStatusText")).startswith(text)
        answers.append(message.content)
    assert [message.content for message in client.resend()[1:]] == answers


def test_status_and_mass_cancel_cover_more_orders_than_a_slice(venue):
    venue.send(*(order_line("a", f"o{n}", "buy", "90", "1") for n in range(600)))
    client = venue.fix("a")
    client.send("AF", MassStatusReqID="all", MassStatusReqType=7)
    reports = client.drain()
    assert [report["ClOrdID"] for report in reports] == [f"o{n}" for n in range(600)]
    assert [report.get("LastRptRequested") for report in reports].index("Y") == 599

    *canceled, report = client.ask("q", ClOrdID="m", MassCancelRequestType=1, Symbol="XUSD")
    assert len(canceled) == 600 and report("MsgType", "ClOrdID", "MassCancelResponse") == ("r", "m", "1")
    assert client.ask("H", ClOrdID="o5", OrdStatusReqID="s")[0]("OrdStatus", "OrdStatusReqID") == ("4", "s")
    assert client.ask("H", OrderID=reports[7]["OrderID"])[0]["ClOrdID"] == "o7"
    assert client.ask("H", ClOrdID="never")[0]("ExecType", "OrdStatus") == ("I", "8")
    assert client.ask("AF", MassStatusReqID="none", MassStatusReqType=7)[0]("OrderID", "LastRptRequested") == (
        "NONE",
        "Y",
    )


def test_an_order_with_poss_resend_is_placed_only_if_it_is_new(venue):
    venue.send(order_line("b", "ask", "sell", "100", "9"))
    client = venue.fix("a")
    assert len(client.ask("D", PossResend="Y", **order("once", BUY, 100, 1))) == 2
    assert states(client.ask("D", PossResend="Y", **order("once", BUY, 100, 1))) == [("I", "2", "once", None, "1", "0")]


def test_a_drop_copy_hears_of_every_gateway_and_takes_no_order(venue):
    copy = venue.fix("a", DROP_COPY, rights="read")
    client = venue.fix("a")
    reports = client.ask("D", **order("fix", BUY, 90, 1, TransactTime=timestamp()))
    venue.send(order_line("a", "script", "buy", "91", "1"))
    reports += client.drain()
    assert [report["ExecID"] for report in copy.drain()] == [report["ExecID"] for report in reports]
    assert copy.ask("D", **order("no", BUY, 90, 1))[0]("MsgType", "BusinessRejectReason") == ("j", "6")


def test_both_sides_hear_of_a_deleveraging(venue):
    open_perpetual(venue)
    long, short = venue.fix("a"), venue.fix("b")
    assert long.ask("D", **order("no", SELL, 100, 1, Symbol="X-PERP", ExecInst="E"))[0]["Text"] == "would_not_reduce"
    long.ask("D", **order("long", BUY, 100, 10, Symbol="X-PERP"))
    (stop,) = long.ask(
        "D", **order("s", SELL, None, None, Symbol="X-PERP", OrdType=3, StopPx=50, ClosePosition="Y", TriggerBy="M")
    )
    assert stop("ExecType", "ClosePosition", "TriggerBy") == ("0", "Y", "M")
    venue.send({"op": "mark", "market": "X-PERP", "price": "90"})
    fields = ("ExecType", "Side", "LastQty", "LastPx", "Text")
    for client, expected in (
        (long, ("F", "2", "10", "94", "liquidation")),
        (short, ("F", "1", "10", "94", "deleveraging")),
    ):
        report = client.drain()[-1]
        assert report(*fields) == expected
        assert client.resend()[-1].content == report.content


def test_a_delisting_reports_the_settlement(venue):
    open_perpetual(venue)
    client = venue.fix("a")
    client.ask("D", **order("long", BUY, 100, 10, Symbol="X-PERP"))
    venue.send({"op": "delist", "market": "X-PERP", "price": "101", "why": "a test"})
    assert [report("Side", "LastQty", "LastPx", "Text") for report in client.drain()] == [
        ("2", "10", "101", "delisting")
    ]
