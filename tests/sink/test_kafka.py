"""What a venue publishes, as an outside client reads it."""

import json
from pathlib import Path

import pytest
from support.history import crossing_orders, export
from support.kafka import PARTITIONS
from support.trading import SETUP, TradingVenue, eventually
from support.venue import Venue, pitside

FIXTURES = [Path(__file__).parent / "fixtures" / name for name in ("version-1.jsonl", "version-1-perpetuals.jsonl")]


def wait_until_published(venue):
    eventually(lambda: venue.metric("pitside_kafka_lag_commands") == 0, seconds=120)


def records(topic, *kinds):
    found = [message for _, _, message in topic.read() if message["record"] != "progress"]
    chosen = [message for message in found if not kinds or message["record"] in kinds]
    return sorted(chosen, key=lambda message: (message["seq"], message["event"]))


def without(message, *names):
    return {name: value for name, value in message.items() if name not in names}


def test_messages_are_those_of_the_documented_version_and_agree_with_the_export(tmp_path, topic, script, perpetuals):
    with Venue(tmp_path, *topic.flags, setup=script + perpetuals) as venue:
        wait_until_published(venue)
    spot, later = ([json.loads(line) for line in path.read_text().splitlines()] for path in FIXTURES)
    assert len({each["record"] for each in spot + later}) == 13
    # The first fixture's journal did not begin by raising the rules and setting the capacity.
    kept = [each | {"seq": each["seq"] + 2} for each in spot] + later
    kept = [without(each, "time", "created") for each in kept if each["record"] != "progress"]
    # It has no operations either, and the second goes on beyond the set-up, with a bust.
    kept = [each for each in kept if each["seq"] <= 2 + len(script + perpetuals)]
    sent = [each for each in records(topic) if each["record"] != "operation" or each["seq"] > 2 + len(script)]
    assert [{name: each[name] for name in old} for each, old in zip(sent, kept, strict=True)] == kept

    listings = {"order_closed": "orders"} | {
        kind: kind + "s" for kind in ("trade", "posting", "liquidation", "funding", "operation")
    }
    for kind, listing in listings.items():
        rows = [without(each, "version", "record", "shard", "movements") for each in records(topic, kind)]
        assert rows == export(venue.data, listing)
    movements = [movement for each in records(topic) for movement in each.get("movements", [])]
    assert movements == [{name: row[name] for name in movements[0]} for row in export(venue.data, "balances")]

    last = {}
    for _, key, each in topic.read():
        if each["record"] != "progress":
            assert key == "/".join(filter(None, ("0", each.get("market"))))
            assert (each["seq"], each["event"]) > last.get(key, ())
            last[key] = each["seq"], each["event"]


def test_a_market_stays_in_order_in_one_partition_and_a_restart_repeats_nothing(tmp_path, topic):
    with TradingVenue(tmp_path, *topic.flags) as venue:
        venue.send(*crossing_orders(50))
        wait_until_published(venue)
        venue.kill()
        venue.start()
        venue.send(*crossing_orders(50, "later"))
        wait_until_published(venue)
    messages = topic.read()
    market = [(partition, key, each) for partition, key, each in messages if each.get("market")]
    assert {key for _, key, _ in market} == {"0/XUSD"} and len({partition for partition, _, _ in market}) == 1
    places = [(each["seq"], each["event"]) for _, _, each in market]
    assert places == sorted(set(places))
    assert [each["number"] for _, _, each in market if each["record"] == "trade"] == list(range(1, 101))
    last = {partition: each for partition, _, each in messages}
    assert [(each["record"], each["partitions"]) for each in last.values()] == [("progress", PARTITIONS)] * PARTITIONS


def test_a_topic_that_holds_another_journal_is_left_alone(tmp_path, topic):
    with TradingVenue(tmp_path / "first", *topic.flags) as venue:
        venue.send(*crossing_orders(2))
        wait_until_published(venue)
    before = records(topic)
    with TradingVenue(tmp_path / "second", *topic.flags) as venue:
        venue.send(*crossing_orders(20, "other"))
        eventually(lambda: "of another journal" in venue.log.read_text(), seconds=60)
        assert venue.metric("pitside_kafka_stalled") == 1
    assert records(topic) == before


def test_publishing_can_begin_after_a_command(tmp_path, topic):
    last = 2 + len(SETUP)  # the first commands raise the rules and set the capacity
    with TradingVenue(tmp_path, *topic.flags, config=f"kafka.after_command = {last - 1}") as venue:
        wait_until_published(venue)
    assert [(each["record"], each["seq"]) for each in records(topic)] == [("transfer", last), ("operation", last)]


def test_tls_and_sasl_settings_reach_the_broker_and_a_refusal_is_logged(tmp_path, kafka, topic):
    properties = tmp_path / "kafka.properties"
    common = (
        f"# a comment\nsecurity.protocol = sasl_ssl\nssl.ca.location={kafka.authority.cert}\r\nsasl.mechanism=PLAIN\n"
    )
    flags = ["--kafka", kafka.secure_address, "--kafka-topic", topic.name, "--kafka-properties", properties]
    properties.write_text(common + "sasl.username=venue\nsasl.password=mistyped")
    with TradingVenue(tmp_path, *flags) as venue:
        eventually(lambda: "Authentication failed" in venue.log.read_text(), seconds=60)
        assert venue.metric("pitside_kafka_stalled") == 1 and "mistyped" not in venue.log.read_text()
        venue.send(*crossing_orders(3))
    properties.write_text(common + f"sasl.username=venue\nsasl.password={kafka.password}")
    with venue:
        wait_until_published(venue)
    assert len(records(topic, "trade")) == 3


@pytest.mark.parametrize(
    "text, cause",
    [
        ("\nacks=1", 'properties:2: "acks" is Pitside\'s to set'),
        ("no.such=1", "properties:1: No such configuration property"),
        ("sasl.password hidden", "properties:1: a line is name=value"),
        ("security.protocol=ssl\nssl.ca.location=missing.pem", "ssl.ca.location failed"),
    ],
)
def test_wrong_properties_are_refused_at_the_start(tmp_path, topic, text, cause):
    (tmp_path / "properties").write_text(text)
    flags = [*topic.flags, "--kafka-properties", tmp_path / "properties"]
    refusal = pitside("serve", "--data", tmp_path / "data", "--listen", "127.0.0.1:0", *flags, status=2).stderr
    assert cause in refusal and "hidden" not in refusal
