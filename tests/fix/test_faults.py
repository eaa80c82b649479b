"""The sandbox's faults, as a FIX client meets them."""

import time

import pytest
from support.fix import BUY, MARKET_DATA, ORDERS, Client, fix_address, order, subscription
from support.practice import house_order

BID = order("bid", BUY, 50_000, "0.01", Symbol="BTCUSDT")


def logged_on(sandbox, target=ORDERS, **logon):
    client = Client(sandbox.keys, target).connect(fix_address(sandbox))
    assert client.log_on(**logon)["MsgType"] == "A"
    return client


@pytest.mark.parametrize("kind", ["sequence_gap", "no_answer", "silence"])
def test_a_lost_report_shows_as_a_gap_and_is_resent(sandbox, kind):
    client = logged_on(sandbox)
    sandbox.admin("fault", {"kind": kind, "count": 1})
    client.send("D", **BID)
    client.send("1", TestReqID="next")
    assert client.read(in_sequence=False)("MsgSeqNum", "TestReqID") == ("3", "next")
    assert [report("ExecType", "ClOrdID") for report in client.resend(2)] == [("0", "bid")]


def test_a_timeout_carries_the_order_out_and_cuts_the_connection(sandbox):
    client = logged_on(sandbox)
    sandbox.admin("fault", {"kind": "timeout", "count": 1})
    client.send("D", **BID)
    assert client.read() is None
    assert client.connect(fix_address(sandbox)).log_on()["MsgSeqNum"] == "3"
    assert client.resend(2)[0]["ClOrdID"] == "bid"


@pytest.mark.parametrize(("kind", "reason"), [("rate_limit", "0"), ("server_error", "4")])
def test_a_refused_order_is_not_carried_out(sandbox, kind, reason):
    client = logged_on(sandbox)
    sandbox.admin("fault", {"kind": kind, "count": 1, "path": "/fix"})
    assert client.ask("D", **BID)[0]("MsgType", "BusinessRejectReason", "BusinessRejectRefID") == ("j", reason, "bid")
    assert client.ask("D", **BID)[0]["ExecType"] == "0"


def test_a_missed_heartbeat_leaves_no_gap(sandbox):
    client = logged_on(sandbox)
    sandbox.admin("fault", {"kind": "missed_heartbeat", "count": 1})
    assert client.ask("1", TestReqID="unanswered") == []


def test_a_drop_hits_only_its_path(sandbox):
    client, watcher = logged_on(sandbox), logged_on(sandbox, MARKET_DATA)
    sandbox.admin("fault", {"kind": "drop", "path": "/fix/PITSIDE-MD"})
    assert watcher.read() is None and client.drain() == []


def test_a_delay_keeps_the_order_of_messages(sandbox):
    client = logged_on(sandbox)
    sandbox.admin("fault", {"kind": "delay", "by": "300ms", "count": 1})
    sent = time.monotonic()
    assert client.ask("D", **BID)[0]["ClOrdID"] == "bid"
    assert time.monotonic() - sent >= 0.3


def test_a_skewed_clock_rejects_and_logs_out(sandbox):
    client = logged_on(sandbox)
    sandbox.admin("fault", {"kind": "clock_skew", "by": "5m", "count": 1})
    client.send("D", **BID)
    assert [client.read()("MsgType", "SessionRejectReason") for _ in range(2)] == [("3", "10"), ("5", None)]


def test_a_gap_in_market_data_is_mended_by_a_snapshot(sandbox):
    client = logged_on(sandbox, MARKET_DATA)
    client.ask("V", **subscription("book", symbol="BTCUSDT"))
    sandbox.admin("fault", {"kind": "depth_gap", "count": 1})
    sandbox.script(house_order("lost", "buy", "50000", "1"), house_order("seen", "buy", "49000", "1"))
    assert client.read(in_sequence=False)("MsgSeqNum", "MDEntryPx") == ("5", "49000")
    assert client.resend(4) == []
    assert client.read().entries("MDEntryType", "MDEntryPx") == [("0", "50000"), ("0", "49000")]


def test_the_port_stays_through_a_reset(sandbox):
    client = logged_on(sandbox)
    sandbox.admin("reset", {})
    assert client.read() is None
    host, port = sandbox.keys["fix"].split(":")
    assert client.connect((host, int(port))).log_on(ResetSeqNumFlag="Y")["MsgType"] == "A"
