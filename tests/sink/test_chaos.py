"""Everything fails, under load, and every row still arrives once."""

import os
import subprocess
import time

from support.cluster import Cluster
from support.flow import Flow
from support.paths import PITSIDE
from support.trading import eventually

OUTAGE_SECONDS = 20 if os.environ.get("PITSIDE_LONG") else 1
# Readers have a low priority, so on a busy machine a heavier load would outrun them for minutes.
RATE = 500 if os.environ.get("PITSIDE_LONG") else 50
# A node that is merely slow must not be taken for dead, which would interrupt the flow.
PATIENT = '[cluster]\npeer_timeout = "10s"\nadrift_timeout = "1m"'


def assert_first_copies_are_in_order(topic):
    """So a consumer need only drop what is not beyond the last that it saw under each key."""
    seen, latest = set(), {}
    for _, key, message in topic.read():
        if message["record"] != "progress" and (place := (message["seq"], message["event"])) not in seen:
            assert place > latest.get(key, (0, 0))
            seen.add(place)
            latest[key] = place


def test_no_row_is_lost_or_doubled_through_any_failure(tmp_path, kafka, postgres, topic, database, sink):
    direct = postgres.database()
    with Cluster(tmp_path, *topic.flags, "--history", direct.url, config=PATIENT) as cluster, sink() as copying:
        first = cluster.primary()
        survivor = cluster.backups()[0]
        command = [
            PITSIDE,
            "load",
            "--rate",
            str(RATE),
            "--resting",
            "200",
            "--seconds",
            "3600",
            "--data",
            survivor.data,
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as load:
            try:
                with Flow(survivor, pause=1 / RATE) as flow:
                    database.wait_for(survivor)
                    assert (
                        survivor.metric("pitside_kafka_messages_total")
                        == 0
                        < first.metric("pitside_kafka_messages_total")
                    )

                    first.kill()
                    second = cluster.wait_for_new_primary(first)
                    eventually(lambda: second.metric("pitside_kafka_messages_total") > 0, seconds=60)
                    first.start()
                    copying.kill()
                    copying.start()

                    kafka.stop()
                    back_at = time.monotonic() + OUTAGE_SECONDS
                    while time.monotonic() < back_at:
                        flow.advance()
                    copying.wait_for("pitside_sink_stalled", 1)
                    kafka.start()
                    flow.advance()
                    assert second.metric("pitside_kafka_lag_commands") > 0
                    cursor = database.cursor()
                    eventually(lambda: database.cursor() > cursor, seconds=180)

                    postgres.crash()
                    flow.advance()
                    postgres.start()
                    flow.advance()
                assert load.poll() is None
            finally:
                load.terminate()

        cluster.settle()
        for store in (database, direct):
            store.wait_for(cluster.primary())
            result = store.reconcile(first.data)
            print({name: result[name] for name in ("rows", "missing", "extra", "different", "notional_difference")})
            assert (result["missing"], result["extra"], result["different"], result["agrees"]) == (0, 0, 0, True)
            assert set(result["notional_difference"].values()) == {"0"}
            assert store.rows("SELECT count(*) FROM pitside.trades WHERE market = 'XUSD'") == [(flow.sent,)]
        assert database.rows("SELECT * FROM pitside.set_aside") == []
        for node in cluster.nodes.values():
            eventually(lambda node=node: node.metric("pitside_kafka_lag_commands") == 0)
    assert_first_copies_are_in_order(topic)
