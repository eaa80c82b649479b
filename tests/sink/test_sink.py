"""From a topic into a database."""

import contextlib
import json
import subprocess
from pathlib import Path

import pytest
from support.day import Days, operators_venue
from support.history import crossing_orders, sql
from support.kafka import PARTITIONS
from support.trading import TradingVenue, eventually
from support.venue import Venue, pitside

FIXTURES = Path(__file__).parent / "fixtures"
MESSAGES = [json.loads(line) for line in (FIXTURES / "version-1.jsonl").read_text().splitlines()]
TRADES = [each for each in MESSAGES if each["record"] == "trade"]
MARK = MESSAGES[-1]
LISTINGS = ("trades", "orders", "balances", "candles", "postings", "liquidations", "fundings", "busts", "operations")


def test_two_sinks_share_a_topic_and_reading_it_again_changes_nothing(
    tmp_path, topic, database, sink, script, perpetuals
):
    with Venue(tmp_path, *topic.flags, setup=script + perpetuals) as venue, sink() as first, sink() as second:
        shares = lambda: sorted(each.metric("pitside_sink_partitions") for each in (first, second))  # noqa: E731
        eventually(lambda: shares() == [1, PARTITIONS - 1], seconds=120)
        order = {"op": "order", "account": "a", "id": "late", "market": "BTCUSD", "side": "sell", "price": "91"}
        venue.send(order | {"qty": "0.01"})
        database.wait_for(venue)
    expected = [venue.run("export", listing).stdout for listing in LISTINGS]
    assert [database.export(listing) for listing in LISTINGS] == expected

    database.run("DELETE FROM pitside.offsets")
    with sink() as again:
        again.wait_for("pitside_sink_messages_total", len(topic.read()))
        assert again.metric("pitside_sink_rows_total") == 0 < again.metric("pitside_sink_duplicates_total")
        again.wait_for("pitside_sink_lag_messages", 0)
    assert [database.export(listing) for listing in LISTINGS] == expected
    assert database.reconcile(venue.data)["agrees"]


@pytest.mark.parametrize("way", ["sink", "direct"])
def test_an_operators_day_gives_a_database_the_same_rows_as_sqlite(tmp_path, topic, database, sink, way):
    flags = topic.flags if way == "sink" else ["--history", database.url]
    with operators_venue(tmp_path, *flags) as venue, sink() if way == "sink" else contextlib.nullcontext():
        days = Days(venue, seed=7)
        days.run_one()
        assert {row["opening"] for row in venue.json("admin", "statement", "ben")["balances"]} == {"0"}
        database.wait_for(venue)
    assert days.done["bust"] and database.reconcile(venue.data)["agrees"]
    venue.run("history", "rebuild")
    expected = [venue.run("export", listing).stdout for listing in LISTINGS]
    assert [database.export(listing) for listing in LISTINGS] == expected
    kinds = "SELECT kind, count(*) FROM {}balance_movements GROUP BY 1 ORDER BY 1"
    assert database.rows(kinds.format("pitside.")) == sql(venue.data, kinds.format(""))
    venue.run("history", "rebuild", "--postgres", database.url)
    assert [database.export(listing) for listing in LISTINGS] == expected


def test_rows_count_only_once_every_partition_has_brought_its_mark(topic, database, sink):
    topic.write(0, *MESSAGES)
    topic.write(1, MARK)
    with sink() as running:
        running.wait_for("pitside_sink_messages_total", len(MESSAGES) + 1)
        assert database.rows("SELECT count(*) FROM pitside.trades") == [(len(TRADES),)]
        assert (database.cursor(), database.export("trades", "--json"), database.export("candles", "--json")) == (
            0,
            "",
            "",
        )
        topic.write(2, MARK)
        eventually(lambda: database.cursor() == MARK["seq"])
    assert len(database.export("trades", "--json").splitlines()) == len(TRADES)
    assert database.rows("SELECT sum(trades) FROM pitside.candles") == [(len(TRADES),)]


def test_what_cannot_be_read_is_set_aside_and_counted_and_the_rest_goes_on(topic, database, sink):
    trade = TRADES[0]
    unreadable = [
        (b"\xff\x00 binary", "not a JSON object"),
        (b'{"version":1,' + b" " * 70000 + b"}", "more than 65536 bytes"),
        (trade | {"version": 2}, "version 2"),
        (trade | {"record": "rumour"}, "no kind"),
        (trade | {"shard": 256}, '"shard"'),
        (trade | {"price": "1e9999999"}, '"price"'),
        (trade | {"price": None}, '"price"'),
        (trade | {"number": 2**63}, '"number"'),
        (trade | {"market": "a\0b"}, '"market"'),
        (trade | {"maker_account": "x" * 256}, '"maker_account"'),
        (trade | {"time": "soon"}, '"time"'),
        (MARK | {"hash": "not hexadecimal!"}, '"hash"'),
    ]
    odd = dict(reversed((trade | {"maker_id": "a\tb\n\\.\r", "added_later": [1]}).items()))
    topic.write(0, TRADES[1], TRADES[2], *(message for message, _ in unreadable), odd)
    topic.delete_before(0, 2)
    with sink() as running:
        running.wait_for("pitside_sink_rows_total", 1)
        running.wait_for("pitside_sink_messages_total", len(unreadable) + 1)
        assert running.metric("pitside_sink_set_aside_total") == len(unreadable) + 2
        assert "pitside.set_aside" in running.log.read_text()
    gone, *noted = database.rows("SELECT message_offset, messages, reason, value FROM pitside.set_aside ORDER BY 1")
    assert gone[:2] == (0, 2) and "gone" in gone[2]
    assert [cause in row[2] for row, (_, cause) in zip(noted, unreadable, strict=True)] == [True] * len(unreadable)
    assert noted[0][3] == "\\x" + unreadable[0][0].hex()
    assert database.rows("SELECT maker_id FROM pitside.trades") == [(odd["maker_id"],)]


def test_a_sink_with_messages_in_hand_outlives_the_loss_of_its_connection(topic, database, sink):
    topic.write(0, TRADES[0])
    with sink() as running:
        running.wait_for("pitside_sink_rows_total", 1)
        with subprocess.Popen(["psql", "-Xq", database.url], stdin=subprocess.PIPE, text=True) as holder:
            print("BEGIN; LOCK pitside.offsets;", file=holder.stdin, flush=True)
            eventually(lambda: database.rows("SELECT 1 FROM pg_locks WHERE relation = 'pitside.offsets'::regclass"))
            topic.write(0, TRADES[1])
            [(waiting,)] = eventually(lambda: database.rows("SELECT pid FROM pg_locks WHERE NOT granted"))
            topic.write(0, *(TRADES[0] | {"seq": seq} for seq in range(100, 1100)))
            database.run(f"SELECT pg_terminate_backend({waiting})")
        running.wait_for("pitside_sink_rows_total", 1002)
        assert (running.metric("pitside_sink_failures_total"), running.metric("pitside_sink_duplicates_total")) == (
            1,
            0,
        )


def test_shards_share_a_topic_and_a_database(tmp_path, topic, database, sink):
    with (
        TradingVenue(tmp_path / "0", *topic.flags) as first,
        TradingVenue(tmp_path / "7", *topic.flags, "--shard", 7) as second,
        sink(),
    ):
        for shard, venue in ((0, first), (7, second)):
            venue.send(*crossing_orders(shard + 1))
            database.wait_for(venue, shard)
            assert database.reconcile(venue.data)["agrees"]
            assert len(database.export("trades", "--json", "--shard", shard).splitlines()) == shard + 1
    assert {key for _, key, _ in topic.read()} == {"0", "0/XUSD", "7", "7/XUSD"}


def test_a_shard_is_filled_from_one_topic_only(topic, database, sink):
    topic.write(0, MARK)
    with sink() as running:
        running.wait_for("pitside_sink_messages_total", 1)
        database.run("UPDATE pitside.marks SET topic = 'older'")
        topic.write(0, TRADES[0])
        eventually(lambda: "shard 0 is from the topic older" in running.log.read_text())
        assert database.rows("SELECT * FROM pitside.trades") == []
        database.run("DELETE FROM pitside.marks")
        running.wait_for("pitside_sink_rows_total", 1)


def test_a_venue_answers_from_the_database_that_a_sink_fills(tmp_path, topic, database, sink):
    config = '[history]\ntail_rows = 16\nquery_timeout = "1m"\nfilled_by_sink = true'
    with TradingVenue(tmp_path, *topic.flags, "--history", database.url, config=config) as venue, sink() as running:
        venue.send(*crossing_orders(60))
        assert [trade.number for trade in venue.client("a").query("GetPastTrades")] == list(range(1, 61))
        assert venue.metric("pitside_history_rows_total") == running.metric("pitside_sink_duplicates_total") == 0


def test_the_first_schema_opens_and_a_later_one_is_left_alone(topic, database, sink):
    database.run((FIXTURES / "version-1.sql").read_text())
    assert database.export("trades") == (FIXTURES / "version-1.csv").read_text()
    exported = [database.export(listing) for listing in LISTINGS]
    movements = "SELECT * FROM pitside.balance_movements ORDER BY seq, event, account, asset, kind, amount"
    moved = database.rows(movements)
    database.run("UPDATE pitside.version SET version = 1000")
    with sink() as running:
        eventually(lambda: "schema has version 1000" in running.log.read_text())
        assert running.metric("pitside_sink_stalled") == 1
        database.run("UPDATE pitside.version SET version = 1")
        running.wait_for("pitside_sink_stalled", 0)
        eventually(lambda: database.rows("SELECT version FROM pitside.version") == [(2,)])
    assert [database.export(listing) for listing in LISTINGS] == exported
    assert database.rows(movements) == moved != []


def test_the_second_schema_holds_what_the_kept_messages_of_perpetuals_give(postgres, topic, database, sink):
    kept = postgres.database()
    kept.run((FIXTURES / "version-2.sql").read_text())
    *messages, mark = map(json.loads, (FIXTURES / "version-1-perpetuals.jsonl").read_text().splitlines())
    topic.write(0, *messages)
    for partition in range(PARTITIONS):
        topic.write(partition, mark)
    with sink() as running:
        eventually(lambda: database.cursor() == mark["seq"], seconds=120)
        assert running.metric("pitside_sink_set_aside_total") == 0
    for listing in LISTINGS:
        assert database.export(listing, "--json") == kept.export(listing, "--json") != ""


def test_bad_flags_are_refused_and_no_password_is_shown(topic):
    assert "--postgres" in pitside("sink", *topic.flags, status=2).stderr
    assert "--kafka-topic" in pitside("sink", "--kafka-topic", "a b", status=2).stderr
    for command in (["sink", "--postgres"], ["export", "trades", "--postgres"], ["serve", "--history"]):
        for url in ("postgres://me:hidden@[", "postgress://me:hidden@localhost"):
            refusal = pitside(*command, url, status=2).stderr
            assert "postgres://" in refusal and "hidden" not in refusal
