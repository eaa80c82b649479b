"""Unmodified QuickFIX, validating by our dictionary, and QuickFIX/J."""

import csv
import itertools
import xml.etree.ElementTree as ET
from collections import Counter

import pytest
from support.cluster import Cluster
from support.fix import (
    BUY,
    DICTIONARY,
    DROP_COPY,
    MARKET_DATA,
    ORDERS,
    SELL,
    FixVenue,
    QuickFix,
    fix_address,
    order,
    subscription,
    write_quickfix_config,
)
from support.paths import BUILD, ROOT, shared_data
from support.practice import Practice, house_order
from support.programs import run
from support.trading import order_line

MARKET = {"Symbol": "BTCUSDT"}


def await_logons(engine, *targets):
    for target in targets or (ORDERS, DROP_COPY, MARKET_DATA):
        engine.expect(target, "logon")


def watch(engine):
    engine.send(MARKET_DATA, "x", SecurityReqID="list", SecurityListRequestType=4)
    assert ("BTCUSDT",) in engine.expect(MARKET_DATA, MsgType="y").entries("Symbol")
    engine.send(MARKET_DATA, "e", SecurityStatusReqID="status", SubscriptionRequestType=1, **MARKET)
    engine.expect(MARKET_DATA, MsgType="f", SecurityTradingStatus=17)
    for name, terms in ("levels", {}), ("orders", {"AggregatedBook": "N"}):
        engine.send(MARKET_DATA, "V", **subscription(name, "012", "BTCUSDT", **terms))
        engine.expect(MARKET_DATA, MsgType="W", MDReqID=name)
    engine.send(MARKET_DATA, "V", **subscription("wrong", symbol="NOPE"))
    engine.expect(MARKET_DATA, MsgType="Y")


def trade(engine, sandbox):
    engine.send(ORDERS, "D", **order("a", BUY, 60_000, 1, MaxFloor="0.5", **MARKET))
    engine.expect(ORDERS, ExecType=0)
    sandbox.script(house_order("hit", "sell", "60000", "0.4"))
    fill = engine.expect(ORDERS, ExecType="F", CumQty="0.4", CommCurrency="BTC")
    engine.send(ORDERS, "G", OrigClOrdID="a", **order("b", BUY, 59_999.5, "0.9", MaxFloor="0.5", **MARKET))
    engine.expect(ORDERS, ExecType=5, ClOrdID="b", OrigClOrdID="a", CumQty="0.4", LeavesQty="0.5")
    sandbox.admin("bust", {"market": "BTCUSDT", "trade": int(fill["TradeID"]), "why": "a test"})
    for target in ORDERS, DROP_COPY:
        engine.expect(target, ExecType="H", ExecRefID=fill["ExecID"], LastQty="0.4", ClOrdID="b")
    engine.expect(MARKET_DATA, MDUpdateAction=2, MDEntryType=2, TradeID=fill["TradeID"])

    engine.send(ORDERS, "H", ClOrdID="b")
    engine.expect(ORDERS, ExecType="I", OrdStatus=1)
    engine.send(ORDERS, "F", OrigClOrdID="b", ClOrdID="c")
    engine.expect(ORDERS, ExecType=4, ClOrdID="c")
    engine.send(ORDERS, "F", OrigClOrdID="b", ClOrdID="d")
    engine.expect(ORDERS, MsgType=9, CxlRejReason=1)
    legs = [
        order("up", SELL, 70_000, "0.1", **MARKET),
        order("down", SELL, 49_000, "0.1", OrdType=4, StopPx=50_000, **MARKET),
    ]
    for _ in range(2):
        engine.send(ORDERS, "E", ListID="pair", ContingencyType=1, NoOrders=legs)
    engine.expect(ORDERS, MsgType="N", ListStatusText="duplicate_id")
    engine.send(ORDERS, "AF", MassStatusReqID="all", MassStatusReqType=7)
    engine.expect(ORDERS, LastRptRequested="Y", ClOrdID="down")
    engine.send(ORDERS, "q", ClOrdID="e", MassCancelRequestType=7)
    engine.expect(ORDERS, MsgType="r", MassCancelResponse=7)
    engine.send(ORDERS, "D", **order("f", BUY, 1, 1, Symbol="NOPE"))
    engine.expect(ORDERS, ExecType=8, OrdRejReason=1)
    engine.send(ORDERS, "D", **order("g", BUY, "one", 1, **MARKET))
    engine.expect(ORDERS, "admin", MsgType=3, RefTagID=44)
    engine.send(DROP_COPY, "D", **order("h", BUY, 1, 1, **MARKET))
    engine.expect(DROP_COPY, MsgType="j")


def lose_reports(engine, sandbox):
    """One on its way, and then many in a part of the journal that is deleted."""
    sandbox.admin("fault", {"kind": "sequence_gap", "count": 1, "path": "/fix/PITSIDE-DC"})
    engine.send(ORDERS, "D", **order("lost", BUY, 50_000, "0.1", TimeInForce=3, **MARKET))
    engine.expect(DROP_COPY, ClOrdID="lost", ExecType=0, PossDupFlag="Y")
    engine.tell("logout", ORDERS)
    engine.expect(ORDERS, "logout")
    account = {"account": sandbox.keys["account"], "tif": "ioc"}
    sandbox.script(house_order("away", "buy", "50000", "0.1") | account)
    marks = lambda: set((sandbox.data / "archive").glob("*.deleted"))  # noqa: E731
    for _ in range(4):
        before = marks()
        while marks() <= before:
            sandbox.script(*[house_order("filler", "buy", "1000", "0.1", "ETHUSDT") | {"tif": "ioc"}] * 200)
    engine.tell("logon", ORDERS)
    engine.expect(ORDERS, MsgType="B")


def test_quickfix_goes_through_every_message_with_the_sandboxs_configuration(tmp_path):
    config = '[journal]\nsegment_bytes = "16KiB"\nsnapshot_bytes = "16KiB"\nold_segments = "delete"\n'
    with Practice(tmp_path, "sandbox", config=config) as sandbox, QuickFix(sandbox.keys["quickfix_config"]) as engine:
        assert sandbox.http("/fix/dictionary.xml") == (200, DICTIONARY.read_text())
        await_logons(engine)
        watch(engine)
        trade(engine, sandbox)
        lose_reports(engine, sandbox)
        for target in ORDERS, DROP_COPY, MARKET_DATA:
            engine.drain(target)
        used = engine.sent_types | {message.get("MsgType") for _, _, message in engine.heard}
        assert used >= {message.get("msgtype") for message in ET.parse(DICTIONARY).find("messages")}


def test_quickfix_gets_each_report_once_through_a_kill_of_the_primary(tmp_path, etcd):
    count = 1500
    with Cluster(tmp_path, "--fix-listen", "127.0.0.1:0", etcd=etcd) as cluster:
        primary, backups = cluster.primary(), cluster.backups()
        primary.send(order_line("b", "ask", "sell", "100", str(2 * count)))
        addresses = [fix_address(node) for node in (primary, *backups)]
        config = write_quickfix_config(tmp_path, primary.key("a"), addresses, (ORDERS, DROP_COPY))
        with QuickFix(config) as engine:
            await_logons(engine, ORDERS, DROP_COPY)
            engine.send(ORDERS, "D", **order("resting", BUY, 90, 1))
            # Each fills at once, so a second copy of it would trade again.
            for number in range(count):
                engine.send(ORDERS, "D", **order(f"o{number}", BUY, 100, 1))
                if number == count // 2:
                    engine.expect(ORDERS, ClOrdID="o10")
                    primary.kill()
            cluster.wait_for_new_primary(primary).send(order_line("c", "hit", "sell", "90", "1"))
            for target in ORDERS, DROP_COPY:
                engine.expect(target, ClOrdID=f"o{count - 1}", ExecType="F")
                engine.expect(target, ClOrdID="resting", ExecType="F")
                engine.drain(target)
                reports = engine.messages(target)
                ids = ["resting", *(f"o{number}" for number in range(count))]
                assert Counter(report("ClOrdID", "ExecType") for report in reports) == Counter(
                    itertools.product(ids, "0F")
                )
                assert len({report["ExecID"] for report in reports}) == len(reports)
        assert [row["left"] for row in backups[0].send(state=True) if row.get("state") == "order"] == [str(count)]


def lobster_commands(path):
    sizes = {}
    with path.open() as file:
        for row, (_, kind, name, size, price, side) in enumerate(csv.reader(file)):
            maker, taker = (("a", "buy"), ("b", "sell"))[:: int(side)]
            if kind == "1":
                sizes[name] = int(size)
                yield order_line(maker[0], name, maker[1], price, size)
            elif kind == "2":
                sizes[name] -= int(size)
                yield {"op": "amend", "account": maker[0], "id": name, "qty": str(sizes[name])}
            elif kind == "3":
                yield {"op": "cancel", "account": maker[0], "id": name}
            elif kind == "4":
                yield order_line(taker[0], f"t{row}", taker[1], price, size, tif="ioc")


def test_quickfixs_book_by_order_equals_the_cores_through_the_aapl_hour(tmp_path):
    commands = list(lobster_commands(shared_data("lobster/AAPL_clean_message.csv")))
    with FixVenue(tmp_path) as venue:
        venue.send({"op": "deposit", "account": "a", "asset": "USD", "amount": str(10**15)})
        with QuickFix(write_quickfix_config(tmp_path, venue.key("c"), [fix_address(venue)], [MARKET_DATA])) as engine:
            await_logons(engine, MARKET_DATA)
            engine.send(MARKET_DATA, "V", **subscription("book", AggregatedBook="N"))
            for start in range(0, len(commands), 1000):
                rows = venue.send(*commands[start : start + 1000], state=True)
                assert not [row for row in rows if row.get("event") == "rejected"]
                resting = [row for row in rows if row.get("state") == "order"]
                book = [
                    (str(int(row["side"] == "sell")), row["price"], row["left"], str(row["number"])) for row in resting
                ]
                assert engine.book() == book
            assert len(book) == 308


def test_quickfixj_logs_on_and_trades_with_the_sandboxs_configuration(sandbox):
    if not (BUILD / "quickfixj/complete").exists():
        pytest.skip("`./run test fix` installs QuickFIX/J")
    sandbox.script(house_order("ask", "sell", "60000", "1"))
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", BUILD / "quickfixj/*"]
    output = run(*java, ROOT / "tests/fix/quickfixj/Trader.java", sandbox.keys["quickfix_config"], timeout=200)
    fills = sorted(line for line in output.splitlines() if line.startswith("filled"))
    assert fills == ["filled PITSIDE 0.25 60000", "filled PITSIDE-DC 0.25 60000"]
