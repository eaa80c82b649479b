"""Against a real venue under load, through its Binance gateway and its native one."""

import csv
import itertools
import json
import os
import random
import subprocess
import time
from contextlib import contextmanager

import pytest
from support.binance_api import SETUP
from support.feeds import Feed
from support.paths import PITSIDE
from support.relay import Relay
from support.venue import Venue, pitside

MARKET = "BTCUSDT"
LAST = {"price": "77", "qty": "1"}


@contextmanager
def running(venue, output, *arguments):
    with output.open("w") as file:
        process = subprocess.Popen([PITSIDE, *map(str, arguments), "--data", venue.data], stdout=file)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def digest(book):
    return hash(frozenset(book.items()))


def set_level(book, side, price, qty):
    book[side, price] = qty
    if qty == "0":
        del book[side, price]


def venue_books(path):
    """By update number, from what `pitside watch` printed: it shares no code with a feed."""
    book, books = {}, {0: digest({})}
    for event in map(json.loads, path.read_text().splitlines()):
        if "side" in event:
            set_level(book, event["side"], event["price"], event["qty"])
            books[event["number"]] = digest(book)
    return books


def reported_book(book):
    return {(side, price): qty for side, key in [("buy", "bids"), ("sell", "asks")] for price, qty in book[key]}


def live_books(rows):
    """The sequence number and the book after each event that leaves it live."""
    book, live = {}, False
    for (event, sequence), group in itertools.groupby(rows, lambda row: (row["event"], row["sequence"])):
        live = event == "live" or (live and event not in ("stale", "syncing"))
        if event == "clear":
            book = {}
        if event == "depth":
            for row in group:
                set_level(book, row["side"], row["price"], row["qty"])
            if live:
                yield int(sequence), digest(book)


def wait_for_text(path, text):
    while text not in path.read_text():
        time.sleep(0.02)


@pytest.mark.parametrize("gateway", ["binance", "pitside"])
def test_with_four_connections_cut_at_random_a_live_book_is_the_venues(gateway, tmp_path):
    chance = random.Random(1)
    seconds = 60 if os.environ.get("PITSIDE_LONG") else 4
    watched, recording = tmp_path / "watch.jsonl", tmp_path / "feed.tsv.zst"
    with Venue(tmp_path, setup=SETUP) as venue, running(venue, watched, "watch", MARKET, "--json"):
        wait_for_text(watched, "snapshot")
        relay = Relay(venue.address, chance)
        flags = [
            "--venue",
            gateway,
            "--symbols",
            MARKET,
            "--connections",
            4,
            "--url",
            relay.url,
            "--rest-url",
            venue.url,
        ]
        flags += ["--data", venue.data, "--record", recording, "--levels", 1000]
        load = ["load", "--market", MARKET, "--price", 10000, "--resting", 100, "--rate", 1000, "--seconds", 3600]
        with Feed(tmp_path, *flags, every="50ms") as feed:
            feed.book(MARKET, state="live")
            with running(venue, tmp_path / "load.txt", *load):
                feed.until(lambda report: report["updates"] > 0)
                deadline = time.monotonic() + seconds
                for round in itertools.count(1):
                    time.sleep(chance.uniform(0, 0.5))
                    relay.cut(4 if round % 8 == 0 else 1)
                    # The book is to be seen live, and moving, between cuts.
                    feed.skip()
                    since = feed.book(MARKET, state="live")["books"][MARKET]["sequence"]
                    feed.until(lambda report, since=since: report["books"][MARKET]["sequence"] > since)
                    if round > 8 and time.monotonic() > deadline:
                        break
            venue.send({"op": "order", "account": "ann", "id": "last", "market": MARKET, "side": "buy"} | LAST)
            feed.book(MARKET, state="live", bid=list(LAST.values()))
            wait_for_text(watched, '"price":"77"')
            last = feed.stop()
        relay.close()

    truth = venue_books(watched)
    seen = [book for report in feed.seen if (book := report["books"][MARKET])["state"] == "live"]
    assert [book["sequence"] for book in seen if digest(reported_book(book)) != truth[book["sequence"]]] == []
    assert len({book["sequence"] for book in seen}) > 8
    assert sum(connection["reconnects"] for connection in last["connections"]) >= 8
    assert (last["quotes_bad"], last["bad_messages"]) == (0, 0)

    # The reports are samples. The recording has every change.
    export = pitside("feed", "--venue", gateway, "--from", recording, "--csv", "--max-delay", "0").stdout
    every = list(live_books(csv.DictReader(export.splitlines())))
    assert [sequence for sequence, book in every if book != truth[sequence]] == []
    assert {book["sequence"] for book in seen} - {0} <= {sequence for sequence, _ in every}
    print(f"{gateway}: {len(seen)} reports and {len(every)} changes were live and right;", last | {"books": None})


def test_a_native_book_larger_than_a_frame_is_never_seen_half_changed(tmp_path):
    order = {"op": "order", "account": "ann", "market": MARKET, "side": "sell", "qty": "0.01"}
    with Venue(tmp_path, setup=[*SETUP, {"op": "set_capacity", "cancel_slice": 0}]) as venue:
        venue.send(*(order | {"id": f"o{price}", "price": price} for price in range(1000, 4000)))
        flags = ["--symbols", MARKET.lower(), "--connections", 2, "--data", venue.data]
        with Feed(tmp_path, "--venue", "pitside", *flags) as feed:
            feed.book(MARKET, state="live", ask=["1000", "0.01"])
            venue.send({"op": "cancel_all", "account": "ann"})
            assert feed.book(MARKET, state="live", ask=None)["updates"] == 1

        assert "no market NOPE" in venue.run("feed", "--venue", "pitside", "--symbols", "NOPE", status=1).stderr
        refused = pitside("feed", "--venue", "pitside", *flags[:2], "--url", venue.url, "--token", "x", status=1)
        assert "token" in refused.stderr
