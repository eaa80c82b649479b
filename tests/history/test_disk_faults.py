"""History on a file system that loses power or fills up."""

import pytest
from storage.small_venue import order
from storage.test_faults import ROUNDS, disk, venue_on  # noqa: F401 (disk is a fixture)
from support.history import export, reconcile
from support.trading import eventually


def trade(venue, count):
    venue.send(*(line for _ in range(count) for line in (order("x"), order("y", "b", "sell"))))


def wait_for(venue, metric):
    eventually(lambda: f"\n{metric}\n" in venue.http("/metrics")[1])


@pytest.mark.parametrize("durability", ["sync", "none"])
def test_a_power_cut_leaves_no_row_that_the_journal_lost(disk, tmp_path, durability):  # noqa: F811
    with venue_on(disk, tmp_path, "--durability", durability) as venue:
        for seed in range(min(ROUNDS, 20) // 2):
            trade(venue, 10)
            wait_for(venue, "pitside_history_lag_commands 0")
            trade(venue, 10)
            venue.kill()
            disk.tell(f"power-cut {seed}")
            assert reconcile(venue.data)["rows"] >= 30 * (seed + 1)
            venue.start()
    assert reconcile(venue.data)["unstored_commands"] == 0


def test_history_goes_on_once_a_full_disk_has_room(disk, tmp_path):  # noqa: F811
    with venue_on(disk, tmp_path) as venue:
        wait_for(venue, "pitside_history_lag_commands 0")
        disk.tell("capacity 1")
        trade(venue, 2)
        wait_for(venue, "pitside_history_stalled 1")
        disk.tell("capacity 100000000")
        wait_for(venue, "pitside_history_lag_commands 0")
    assert len(export(venue.data, "trades")) == 2 and reconcile(venue.data)["agrees"]
