"""`pitside cluster` against a real etcd, with no node running."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.venue import pitside

STORED = json.loads((Path(__file__).parent / "fixtures/version-1.json").read_text())


class View:
    def __init__(self, etcd):
        self.etcd = etcd
        self.name = uuid.uuid4().hex
        self.key = f"/pitside/{self.name}/view"

    def run(self, *arguments, **options):
        return pitside("cluster", *arguments, *self.etcd.flags, "--cluster", self.name, **options)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def edit(self, **members):
        self.etcd.put(self.key, self.etcd.get(self.key) | members)


@pytest.fixture
def empty(etcd):
    return View(etcd)


@pytest.fixture
def stored(empty):
    """n2 leads, n3 is in sync, n1 is not, and f1 follows."""
    for key, value in STORED.items():
        empty.etcd.put(key.replace("stored", empty.name), value)
    return empty


def test_init_makes_the_view_and_the_secret_only_once(empty, tmp_path):
    assert "pitside cluster init" in empty.run("status", status=1).stderr
    secret = tmp_path / "secret"
    view = empty.json("init", "--nodes", "b, a,c", "--secret-file", secret)
    assert (view["primary"], view["in_sync"], view["min_in_sync"], view["forming"]) == ("b", ["b"], 2, True)
    assert (len(secret.read_text().strip()), secret.stat().st_mode & 0o777) == (64, 0o600)

    again = empty.run("init", "--nodes", "x", "--secret-file", tmp_path / "other", status=1)
    assert "already holds a cluster" in again.stderr
    assert empty.json("status") == view and not (tmp_path / "other").exists()


def test_init_keeps_a_secret_that_is_there(empty, tmp_path):
    (tmp_path / "secret").write_text("sixteen letters!")
    view = empty.json("init", "--nodes", "a,b", "--secret-file", tmp_path / "secret")
    assert (view["min_in_sync"], view["forming"]) == (1, False)
    assert (tmp_path / "secret").read_text() == "sixteen letters!"


@pytest.mark.parametrize(
    ("flags", "secret", "cause"),
    [
        (["--nodes", "a,b,a"], "x" * 16, "a is named twice"),
        (["--nodes", "a b"], "x" * 16, '"a b" is not a name'),
        (["--nodes", ","], "x" * 16, "at least one node"),
        (["--nodes", ",".join("abcdefghij")], "x" * 16, "at most 9 nodes"),
        (["--nodes", "a,b", "--min-in-sync", "3"], "x" * 16, "from 1 to 2"),
        (["--nodes", "a"], "x" * 15 + "\r\n", "needs 16 characters"),
        pytest.param(["--nodes", "a"], "x" * 5000, "larger than 4096 bytes", id="long"),
    ],
)
def test_init_refuses_bad_input_and_makes_nothing(empty, tmp_path, flags, secret, cause):
    (tmp_path / "secret").write_text(secret)
    refusal = empty.run("init", *flags, "--secret-file", tmp_path / "secret", status=2).stderr
    assert cause in refusal and "xxx" not in refusal
    empty.run("status", status=1)


def test_the_first_version_is_read_and_written_back_as_it_was(stored):
    view = stored.json("status")
    assert (view["cluster_id"], view["epoch"], view["in_sync"]) == ("f1e2d3c4b5a69788", 7, ["n2", "n3"])
    assert [(node["name"], node["role"], node["in_sync"]) for node in view["nodes"]] == [
        ("f1", "follower", False),
        ("n1", "backup", False),
        ("n2", "primary", True),
        ("n3", "backup", True),
    ]
    lines = [line.split() for line in stored.run("status").stdout.splitlines()]
    assert ["in_sync", "n2,n3"] in lines and ["n3", "backup", "true", "https://localhost:8083", "[::1]:7003"] in lines
    stored.run("set", "--min-in-sync", 1)
    assert stored.etcd.get(stored.key) == STORED["/pitside/stored/view"] | {"min_in_sync": 1}


@pytest.mark.parametrize(
    ("members", "cause"),
    [({"version": 2}, "of version 2"), ({"epoch": "7"}, '"epoch"'), ({"primary": "n1"}, '"primary"')],
)
def test_a_view_that_cannot_be_read_is_named(stored, members, cause):
    stored.edit(**members)
    refusal = stored.run("status", status=1).stderr
    assert stored.key in refusal and cause in refusal


def test_a_bad_registration_is_passed_over_and_can_be_removed(stored):
    stored.etcd.put(f"/pitside/{stored.name}/nodes/n1", "{")
    assert "nodes/n1 in etcd: it is not a JSON object" in stored.run("status").stderr
    stored.run("remove", "n1")
    assert stored.run("status").stderr == ""


def test_the_minimum_follows_the_number_of_nodes_until_it_is_set(stored):
    stored.edit(in_sync=[{"name": name, "directory": "0" * 15 + "1"} for name in ("n2", "n3", "n5")])
    assert stored.json("add", "n4")["min_in_sync"] == 3
    assert stored.json("remove", "n1")["min_in_sync"] == 2
    stored.run("set", "--min-in-sync", 3)
    assert "from 1 to 2" in stored.run("remove", "n4", status=1).stderr
    assert stored.json("remove", "n4", "--min-in-sync", 2)["min_in_sync"] == 2


def test_the_minimum_never_rises_above_the_set(stored):
    assert "until 3 nodes are in sync" in stored.run("set", "--min-in-sync", 3, status=1).stderr
    assert "min_in_sync is 2" in stored.run("add", "n4").stderr


def test_changes_made_at_once_are_all_kept(stored):
    names = [f"x{number}" for number in range(6)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: stored.run("add", name), names))
    assert sorted(stored.etcd.get(stored.key)["nodes"]) == ["n1", "n2", "n3", *names]
    assert "at most 9" in stored.run("add", "tenth", status=1).stderr


def test_remove_forgets_a_node_only_once_it_has_left_the_set(stored):
    assert "handover" in stored.run("remove", "n2", status=1).stderr
    assert 'no node named "n9"' in stored.run("remove", "n9", status=1).stderr
    assert "still in sync" in stored.run("remove", "n3", "--timeout", "50ms", status=1).stderr
    assert [node["name"] for node in stored.json("remove", "f1")["nodes"]] == ["n1", "n2", "n3"]


def test_a_handover_that_nobody_takes_up_is_withdrawn(stored):
    assert "n1 is not in sync" in stored.run("handover", "n1", status=1).stderr
    assert "n3 did not take over within 50ms" in stored.run("handover", "--timeout", "50ms", status=1).stderr
    assert stored.etcd.get(stored.key) == STORED["/pitside/stored/view"]


def test_only_a_member_is_promoted_without_force(stored):
    assert "--force" in stored.run("promote", "n1", status=1).stderr
    view = stored.json("promote", "n3")
    assert (view["epoch"], view["primary"], view["in_sync"]) == (8, "n3", ["n2", "n3"])

    forced = stored.run("promote", "n1", "--force", "--json")
    view = json.loads(forced.stdout)
    assert (view["epoch"], view["primary"], view["in_sync"]) == (9, "n1", ["n1"])
    assert "is lost, answered or not" in forced.stderr


def test_a_member_that_came_back_with_another_disk_is_no_member(stored):
    registration = STORED["/pitside/stored/nodes/n3"] | {"directory": "0000000000000001"}
    stored.etcd.put(f"/pitside/{stored.name}/nodes/n3", registration)
    assert "with its present data directory" in stored.run("promote", "n3", status=1).stderr


def test_settings_may_come_from_a_nodes_file(stored, tmp_path):
    config = tmp_path / "n1.toml"
    config.write_text(f'etcd.endpoints = ["{stored.etcd.url}/"]\n[cluster]\nname = "{stored.name}"\nnode = "n1"\n')
    assert json.loads(pitside("cluster", "status", "--config", config, "--json").stdout)["epoch"] == 7
