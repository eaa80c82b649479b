"""What a live feed says to an exchange, and how it meets one that fails."""

import json
import re
import signal
import time
import urllib.request
from contextlib import suppress

import pytest
from support.feeds import Feed, binance_depth, binance_snapshot, exchange
from support.venue import pitside
from websockets.exceptions import ConnectionClosed

BINANCE = ["--venue", "binance", "--symbols", "x"]
SUBSCRIBED = {"result": None, "id": 1}


@pytest.fixture
def venue():
    with exchange() as stand_in:
        stand_in.answer = lambda _: binance_snapshot(100)
        yield stand_in


def deribit_book(change, previous=None):
    data = {"instrument_name": "X", "timestamp": time.time_ns() // 10**6, "change_id": change, "asks": []}
    data |= {"bids": [["new", 9, change]]} | ({"type": "change", "prev_change_id": previous} if previous else {})
    return {"jsonrpc": "2.0", "method": "subscription", "params": {"channel": "book.X.100ms", "data": data}}


@pytest.mark.parametrize(
    ("name", "path", "words"),
    [
        ("binance", "/stream", ['"SUBSCRIBE"', '"x@depth@100ms"', '"x@bookTicker"', '"x@trade"']),
        ("binance-futures", "/public/stream", ['"x@depth@100ms"']),
        ("deribit", "/ws/api/v2", ['"public/subscribe"', '"book.X.100ms"', '"quote.X"', '"trades.X.100ms"']),
        ("okx", "/ws/v5/public", ['"subscribe"', '"books"', '"bbo-tbt"', '"trades"', '"instId": "X"']),
        ("kraken", "/v2", ['"method": "subscribe"', '"book"', '"symbol": ["X"]', '"depth": 1000']),
    ],
)
def test_it_subscribes_in_the_venues_words(name, path, words, venue, tmp_path):
    with Feed(tmp_path, "--venue", name, "--symbols", "x", *venue.flags):
        peer = venue.accept()
        request = json.dumps(peer.request())
    assert peer.path == path
    assert [word for word in words if word not in request] == []


def test_a_server_that_pings_but_sends_no_data_makes_the_book_stale_and_is_dialled_again(venue, tmp_path):
    with Feed(tmp_path, *BINANCE, "--max-silence", "2s", *venue.flags) as feed:
        peer = venue.accept()
        peer.send(SUBSCRIBED)
        feed.book("X", state="live")

        def stale_despite_pings(report):
            with suppress(ConnectionClosed):
                peer.connection.ping()
                peer.send({"result": None, "id": 9})
            return report["books"]["X"]["state"] == "stale"

        assert feed.until(stale_despite_pings)["books"]["X"]["bid"] == ["9", "100"]
        venue.answer = lambda _: binance_snapshot(7)
        venue.accept().send(SUBSCRIBED)
        assert feed.book("X", state="live", bid=["9", "7"])["connections"][0]["reconnects"] >= 1


def test_after_a_gap_it_fetches_a_snapshot_no_sooner_than_the_venue_allows(venue, tmp_path):
    answers = [binance_snapshot(100), (429, "", {"Retry-After": "1"}), binance_snapshot(102)]
    venue.answer = lambda _: answers.pop(0)
    with Feed(tmp_path, *BINANCE, *venue.flags) as feed:
        venue.accept().send(binance_depth(101), binance_depth(103))
        assert feed.book("X", state="live", bid=["9", "103"])["gaps"] == 1
    assert venue.fetches[0][1] == "/api/v3/depth?symbol=X&limit=1000"
    assert venue.fetches[2][0] - venue.fetches[1][0] >= 1


def test_it_answers_a_heartbeat_and_after_a_gap_subscribes_again(venue, tmp_path):
    with Feed(tmp_path, "--venue", "deribit", "--symbols", "X", *venue.flags) as feed:
        peer = venue.accept()
        peer.send({"jsonrpc": "2.0", "method": "heartbeat", "params": {"type": "test_request"}})
        peer.send(deribit_book(1), deribit_book(3, previous=2))
        methods = [peer.request()["method"].removeprefix("public/") for _ in range(5)]
        assert methods == ["subscribe", "set_heartbeat", "test", "unsubscribe", "subscribe"]
        peer.send(deribit_book(4), deribit_book(5, previous=4))
        assert feed.book("X", state="live", bid=["9", "5"])["gaps"] == 1


def test_a_connection_that_keeps_losing_is_replaced_with_no_gap(venue, tmp_path):
    with Feed(tmp_path, *BINANCE, "--connections", 2, "--max-lag", "5ms", *venue.flags) as feed:
        fast, slow = venue.accept(), venue.accept()
        number = 100
        while venue.peers.empty():
            updates = [binance_depth(number := number + 1) for _ in range(20)]
            fast.send(*updates)
            feed.book("X", sequence=number)
            time.sleep(0.02)
            with suppress(ConnectionClosed):
                slow.send(*updates)
        fast.send(binance_depth(number + 1))
        report = feed.book("X", state="live", sequence=number + 1)
    winner, loser = sorted(report["connections"], key=lambda connection: connection["reconnects"])
    assert (winner["wins"], winner["reconnects"], report["resyncs"]) == (number - 99, 0, 0)
    assert (loser["wins"], loser["reconnects"]) == (0, 1)
    assert loser["duplicates"] >= 20 and loser["lag_ns"]["p50"] > 5_000_000


def test_a_bad_message_is_counted_and_cannot_write_to_the_terminal(venue, tmp_path):
    with Feed(tmp_path, *BINANCE, *venue.flags) as feed:
        venue.accept().send("\x1b[2Jnonsense", binance_depth(101))
        assert feed.book("X", state="live", sequence=101)["bad_messages"] == 1
        assert r"\x1b[2Jnonsense" in feed.log.read_text()


def test_a_symbol_that_the_venue_refuses_ends_the_run(venue, tmp_path):
    venue.answer = lambda _: (400, {"code": -1121, "msg": "Invalid symbol."})
    with Feed(tmp_path, *BINANCE, *venue.flags) as feed:
        venue.accept().send(SUBSCRIBED)
        assert feed.process.wait(60) == 1
        assert re.search("symbol=X.*Invalid symbol", feed.log.read_text())


def test_it_serves_metrics(venue, tmp_path):
    with Feed(tmp_path, *BINANCE, *venue.flags) as feed:
        venue.accept().send(binance_depth(101))
        feed.book("X", state="live", sequence=101)
        url = re.search(r"http://127.0.0.1:\d+/metrics", feed.log.read_text())[0]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            page = response.read().decode()
    assert 'pitside_feed_book_state{venue="binance",symbol="X",state="live"} 1' in page
    assert 'pitside_feed_connection_wins_total{venue="binance",connection="0"} 1' in page


def test_threads_take_depth_by_symbol_while_quotes_have_a_connection_of_their_own(venue, tmp_path):
    with Feed(tmp_path, "--venue", "binance", "--symbols", "X,Y", "--threads", 2, *venue.flags) as feed:
        peers = {" ".join(peer.request()["params"]): peer for peer in [venue.accept() for _ in range(3)]}
        assert sorted(peers) == ["x@bookTicker y@bookTicker", "x@depth@100ms x@trade", "y@depth@100ms y@trade"]
        peers["x@depth@100ms x@trade"].send(binance_depth(101))
        peers["y@depth@100ms y@trade"].send(binance_depth(101, "Y"), binance_depth(102, "Y"))
        feed.book("X", state="live", bid=["9", "101"])
        feed.book("Y", state="live", bid=["9", "102"])
        feed.until(lambda report: report["updates"] == 3)
        assert len(feed.stop()["connections"]) == 3


def test_a_subscriber_joins_late_notices_a_killed_publisher_and_follows_the_next(venue, tmp_path):
    name = f"test-{time.monotonic_ns()}"
    with Feed(tmp_path, *BINANCE, "--publish", name, *venue.flags) as first:
        peer = venue.accept()
        peer.send(binance_depth(101))
        first.book("X", state="live", sequence=101)
        with Feed(tmp_path, "--venue", f"shm:{name}") as reader:
            reader.book("X", state="live", bid=["9", "101"], ask=["10", "1"])
            reader.process.send_signal(signal.SIGSTOP)
            peer.send(binance_depth(102))
            first.book("X", sequence=102)
            first.process.kill()
            first.process.wait()
            reader.process.send_signal(signal.SIGCONT)
            reader.book("X", state="stale", bid=["9", "102"])

            venue.answer = lambda _: binance_snapshot(5)
            with Feed(tmp_path, *BINANCE, "--publish", name, *venue.flags) as second:
                venue.accept().send(SUBSCRIBED)
                reader.book("X", state="live", bid=["9", "5"])
                second.stop()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--venue", "binanse", "--symbols", "X"], 'did you mean "binance"'),
        (["--venue", "okx"], "needs 1 to 1024 symbols"),
        (["--venue", "okx", "--symbols", "X,x"], "given twice"),
        (["--venue", "okx", "--symbols", "=SUM(A1)"], "is no symbol"),
        (["--venue", "deribit", "--symbols", "X", "--connections", 33], "1 to 32 connections"),
        ([*BINANCE, "--threads", 2], "threads are too many"),
        ([*BINANCE, "--channels", "candles"], "not quotes, depth or trades"),
        ([*BINANCE, "--max-delay", "5"], "--max-delay"),
        ([*BINANCE, "--publish", "a/b"], "no name for shared memory"),
    ],
)
def test_bad_usage_is_refused_before_any_connection(flags, cause, venue):
    assert cause in pitside("feed", *flags, *venue.flags, status=2).stderr
    assert venue.peers.empty()
