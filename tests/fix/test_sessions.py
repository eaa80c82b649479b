"""Logons, sequence numbers and resends, on a real venue."""

import ssl

import pytest
from support.certificates import make_certificate
from support.fix import BUY, DROP_COPY, MARKET_DATA, SELL, Client, FixVenue, fix_address, order
from support.trading import eventually, order_line

SNAPSHOTS = '[journal]\nsegment_bytes = "16KiB"\nsnapshot_bytes = "16KiB"\n'


def open_ids(venue):
    return [row.id for row in venue.client("a").query("GetOrders")]


def reconnect(client, venue, **logon):
    """Waits until the venue has seen the last connection end."""
    client.close()
    eventually(lambda: venue.metric("pitside_fix_connections") == 0)
    return client.connect(fix_address(venue)).log_on(**logon)


def trade_through_snapshots(venue, client):
    """Returns the reports."""
    reports = []
    while len(list((venue.data / "snapshots").glob("*.snapshot"))) < 2 or len(reports) < 60:
        reports += client.ask("D", **order(f"o{len(reports)}", BUY, 90, 1))
    return reports


@pytest.mark.parametrize(
    ("account", "client", "logon", "text"),
    [
        (("a",), {}, {"Password": "0" * 64}, "the Username or the Password is wrong"),
        (("a",), {}, {"Username": None}, "a Logon needs the API key"),
        (("a",), {"target": "NYSE"}, {}, "TargetCompID must be"),
        (("a",), {"sender": "x" * 49}, {}, "SenderCompID must be"),
        (("a",), {}, {"HeartBtInt": 3601}, "HeartBtInt must be"),
        (("a", "read"), {}, {}, "this key may not trade"),
        (("a", "admin"), {}, {}, "FIX takes no admin's key"),
    ],
)
def test_a_wrong_logon_is_told_why(venue, account, client, logon, text):
    refused = Client(venue.key(*account), **client).connect(fix_address(venue))
    answer = refused.log_on(**logon)
    assert answer["MsgType"] == "5" and answer["Text"].startswith(text)
    assert refused.read() is None


def test_a_token_logs_on_over_tls(tmp_path):
    certificate, key = make_certificate(tmp_path)
    with FixVenue(tmp_path, "--tls-cert", certificate, "--tls-key", key) as venue:
        keys = venue.json("key", "a", "--ca-file", certificate)
        client = Client(keys).connect(fix_address(venue), ssl.create_default_context(cafile=certificate))
        assert client.log_on(Password=keys["token"])["MsgType"] == "A"
        assert client.ask("D", **order("o", BUY, 90, 1))[0]["ExecType"] == "0"


def test_a_second_logon_is_cut_and_a_revoked_key_is_logged_out(venue):
    client = venue.fix("a")
    assert Client(client.key).connect(fix_address(venue)).log_on() is None
    assert client.drain() == []
    venue.run("key", "--revoke", client.key["api_key"])
    assert client.read()("MsgType", "Text") == ("5", "the key was revoked")
    assert client.read() is None


def test_a_garbled_order_is_asked_for_again_and_applied_once(venue):
    client = venue.fix("a")
    client.socket.sendall(client.encode("D", **order("first", BUY, 90, 1)).replace(b"first", b"fixst"))
    client.send("D", **order("second", BUY, 90, 1))
    assert client.read()("MsgType", "BeginSeqNo", "EndSeqNo") == ("2", "2", "0")
    for number, order_id in (2, "first"), (3, "second"), (2, "first"):
        client.send("D", number=number, resent=True, **order(order_id, BUY, 90, 1))
    assert [report("ExecType", "ClOrdID") for report in client.drain()] == [("0", "first"), ("0", "second")]


def test_a_message_over_the_limit_ends_the_session(venue):
    client = venue.fix("a")
    assert client.ask("D", **order("o", BUY, 90, 1, Text="x" * 8000))[0]["ExecType"] == "0"
    client.send("D", **order("p", BUY, 90, 1, Text="x" * 8192))
    assert client.read()("MsgType", "Text") == ("5", "a message has at most 8192 bytes")


def test_numbers_and_reports_survive_a_kill_and_snapshots(tmp_path):
    with FixVenue(tmp_path, config=SNAPSHOTS) as venue:
        client = venue.fix("a")
        reports = trade_through_snapshots(venue, client)
        placed = len(reports)
        venue.kill()
        venue.start()
        venue.send(order_line("b", "while-away", "sell", "90", "2"))
        expected = client.next_in
        assert int(reconnect(client, venue)["MsgSeqNum"]) == expected + 2
        resent = client.resend()
        assert [message.content for message in resent[:-2]] == [report.content for report in reports]
        assert [message("ExecType", "ClOrdID") for message in resent[-2:]] == [("F", "o0"), ("F", "o1")]
        assert [message.content for message in client.resend(expected + 1)] == [resent[-1].content]

        client.send("D", number=2, resent=True, **order("o0", BUY, 90, 1))
        assert client.drain() == [] and len(open_ids(venue)) == placed - 2
        client.send("D", number=2, **order("o0", BUY, 90, 1))
        assert client.read()["Text"].startswith("MsgSeqNum too low")


def test_what_the_journal_has_lost_is_owned_up_to(tmp_path):
    with FixVenue(tmp_path, config=SNAPSHOTS + 'old_segments = "delete"\n') as venue:
        client = venue.fix("a")
        reports = trade_through_snapshots(venue, client)
        eventually(lambda: client.drain() == [] and list((venue.data / "archive").glob("*.deleted")))
        reports += client.ask("D", **order("last", BUY, 90, 1))
        resent = [message.content for message in client.resend()]
        assert 0 < len(resent) < len(reports) and resent == [report.content for report in reports[-len(resent) :]]
        assert client.read()("MsgType", "Headline") == ("B", "Reports could not be resent")


def test_a_long_resend_goes_in_steps_for_several_clients(venue):
    clients = [venue.fix("a", DROP_COPY, sender=f"C{n}") for n in range(3)]
    for client in clients:
        client.close()
    venue.send(*(order_line("a", f"o{n}", "buy", "90", "1") for n in range(6000)))
    eventually(lambda: venue.metric("pitside_fix_connections") == 0)
    for client in clients:
        client.connect(fix_address(venue)).log_on()
        client.send("2", BeginSeqNo=2, EndSeqNo=0)
    for client in clients:
        assert [client.read()["ClOrdID"] for _ in range(6000)] == [f"o{n}" for n in range(6000)]


def test_a_reset_begins_both_numbers_anew_at_any_time(venue):
    client = venue.fix("a")
    client.ask("D", **order("old", BUY, 90, 1))
    assert reconnect(client, venue, ResetSeqNumFlag="Y")("MsgSeqNum", "ResetSeqNumFlag") == ("1", "Y")
    client.ask("D", **order("newer", BUY, 90, 1))
    assert client.log_on(ResetSeqNumFlag="Y")["MsgSeqNum"] == "1"
    client.ask("D", **order("newest", BUY, 90, 1))
    assert [message["ClOrdID"] for message in client.resend()] == ["newest"]


@pytest.mark.parametrize("ending", ["close", "silence", "kill"])
def test_cancel_on_disconnect_takes_only_that_connections_orders(venue, ending):
    client = venue.fix("a")
    client.ask("D", **order("stays", SELL, 110, 1))
    reconnect(client, venue, CancelOnDisconnect="Y", HeartBtInt=int(ending == "silence"))
    client.send("D", **order("goes", SELL, 110, 1))
    while "ExecType" not in client.read():
        pass
    if ending == "kill":
        venue.kill()
        venue.start()
    elif ending == "close":
        client.close()
    eventually(lambda: open_ids(venue) == ["stays"])
    reconnect(client, venue)
    assert client.resend()[-1]("ExecType", "ClOrdID") == ("4", "goes")


def test_a_stop_logs_out_and_the_session_outlasts_native_ones(tmp_path):
    with FixVenue(tmp_path, config='[native]\nsession_timeout = "1ms"\n') as venue:
        client, watcher = venue.fix("a"), venue.fix("a", MARKET_DATA)
        venue.stop()
        assert [each.read()["Text"] for each in (client, watcher)] == ["the venue is stopping"] * 2
        venue.start()
        venue.client("a").close()
        eventually(lambda: venue.metric("pitside_native_sessions") == 0)
        assert reconnect(client, venue)["MsgSeqNum"] == "3"


def test_an_account_has_only_so_many_sessions_and_a_forgotten_one_must_reset(tmp_path):
    with FixVenue(tmp_path, config="[fix]\nsessions_per_account = 2\n") as venue:
        first, second = venue.fix("a", sender="A"), venue.fix("a", sender="B")
        third = Client(first.key, sender="C").connect(fix_address(venue))
        assert third.log_on()["Text"] == "the account has 2 connections already"
        first.close()
        second.close()
        assert reconnect(third, venue, ResetSeqNumFlag="Y")["MsgType"] == "A"
        third.close()
        assert reconnect(first, venue) is None
        assert "the session is not known" in venue.log.read_text()
        assert reconnect(first, venue, ResetSeqNumFlag="Y")["MsgSeqNum"] == "1"


def test_a_connection_that_has_not_logged_on_makes_way(tmp_path):
    with FixVenue(tmp_path, config="[fix]\nmax_connections = 2\n") as venue:
        venue.key("b")
        client = venue.fix("a")
        stranger = Client(None).connect(fix_address(venue))
        other = venue.fix("b")
        assert stranger.read() is None
        assert Client(None).connect(fix_address(venue)).read() is None
        assert client.drain() == other.drain() == []


def test_a_client_that_does_not_read_is_dropped_and_loses_nothing(tmp_path):
    with FixVenue(tmp_path, config='[fix]\nmax_backlog_bytes = "2MiB"\n') as venue:
        client = venue.fix("a", DROP_COPY)
        orders = [order_line("a", f"{n:036}", "buy", "90", "1", tif="ioc") for n in range(2000)]
        orders += [order_line("a", "last", "buy", "90", "1"), {"op": "cancel", "account": "a", "id": "last"}]
        while "dropped the FIX session" not in venue.log.read_text():
            venue.send(*orders)
        reconnect(client, venue)
        assert [message("ExecType", "ClOrdID") for message in client.resend(client.next_in - 2)] == [("4", "last")]
