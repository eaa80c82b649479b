"""What an operator can get wrong."""

import pytest
from support.shards import Front
from support.venue import Venue, pitside


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shard", "256"], "between 0 and 255"),
        (["--shards", "a"], "2 to 32 clusters"),
        (["--shards", "a,,b"], "2 to 32 clusters"),
        (["--shards", ",".join(f"s{number}" for number in range(33))], "2 to 32 clusters"),
        (["--shards", "a,b,a"], "a is named twice"),
        (["--shards", "a,b"], "needs --etcd"),
        (["--shards", "a,b", "--cluster", "a"], "takes the place of --cluster"),
    ],
)
def test_bad_flags_are_refused(tmp_path, flags, cause):
    assert cause in pitside("serve", "--data", tmp_path / "data", *flags, status=2).stderr


def test_a_shard_other_than_0_begins_with_the_sample_assets_alone(tmp_path):
    with Venue(tmp_path, "--shard", 3) as venue:
        assert (venue.json("status")["shard"], venue.json("status")["markets"]) == (3, 0)
        assert venue.json("admin", "assets")["total"] == 3


def test_a_node_that_is_given_the_wrong_number_does_not_join(tmp_path, venue):
    _, shards = venue
    stray = shards[1].add_node("stray", "--follower")
    del stray.flags[stray.flags.index("--shard") : stray.flags.index("--shard") + 2]
    for node in (stray, Front(tmp_path, "swapped", shards[::-1])):
        node.start()
        try:
            assert node.process.wait(timeout=60) == 1
        finally:
            node.kill()
        assert "this cluster is shard 1, and" in node.log.read_text()
    assert shards[1]["n1"].ready()
