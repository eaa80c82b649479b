"""The master secret is changed while a venue runs."""

import json
import shutil
import subprocess

from support.binance_api import ApiError, Rest
from support.cluster import Cluster
from support.flow import Flow
from support.history import export, reconcile
from support.paths import PITSIDE
from support.trading import TradingVenue, eventually, order_line
from support.venue import pitside


def works(node, key):
    """Both as a token and as a signature, or neither."""
    by_token = node.http("/account/v1/statement?lines=false", token=key["token"])[0]
    client = Rest(node.url, key)
    try:
        by_signature = "balances" in client.get("account")
    except ApiError:
        by_signature = False
    finally:
        client.connection.close()
    assert by_token == (200 if by_signature else 401)
    return by_signature


def steal_secret(node, folder):
    """A function that says whether the copy still makes its holder an admin."""
    folder.mkdir()
    shutil.copy(node.data / "secret", folder)
    return (
        lambda at: subprocess.run(
            [PITSIDE, "admin", "assets", "--data", folder, "--url", at.url], capture_output=True
        ).returncode
        == 0
    )


def holds_a_secret(node):
    secrets = [line.split()[-1] for line in (node.data / "secrets").read_text().splitlines()[1:]]
    others = [path.read_bytes() for path in node.data.rglob("*") if path.is_file() and "secret" not in path.name]
    return any(
        form in content for each in secrets for form in (each.encode(), bytes.fromhex(each)) for content in others
    )


def test_both_work_through_a_failover_and_then_only_the_new_one(tmp_path, etcd):
    with Cluster(tmp_path, etcd=etcd, followers=1) as cluster:
        first, (asked, absent) = cluster.primary(), cluster.backups()
        old, is_admin = first.json("key", "a"), steal_secret(first, tmp_path / "copy")
        absent.stop()
        with Flow(first, asked) as flow:
            said = asked.run("secret", "change", "--overlap", "1h", "--why", "routine").stdout
            flow.advance()
        assert "generation 1 of the master secret is in force; generation 0 and its 2 keys work until" in said
        new = cluster["f1"].json("key", "a")
        absent.start()
        cluster.settle()
        first.kill()
        cluster.wait_for_new_primary(first)
        cluster.start()
        nodes = list(cluster.nodes.values())
        assert all(works(node, old) and works(node, new) and is_admin(node) for node in nodes)
        assert len({(node.data / "secret").read_text() for node in nodes}) == 1

        cluster["f1"].run("secret", "retire")
        cluster.kill()
        cluster.start()
        assert all(works(node, new) and not works(node, old) and not is_admin(node) for node in nodes)
        assert [key["api_key"] for key in first.json("key", "--list")["keys"]] == [new["api_key"]]
    assert not any(map(holds_a_secret, nodes))


def test_a_node_that_joins_later_gets_both(tmp_path, etcd):
    with Cluster(tmp_path, etcd=etcd, nodes=1) as cluster:
        old = cluster["n1"].json("key", "a")
        cluster["n1"].run("secret", "change", "--overlap", "1h")
        new = cluster["n1"].json("key", "a")
        late = cluster.add_node("late", "--follower")
        cluster.start()
        assert works(late, old) and works(late, new)
        assert late.json("secret", "status")["old_keys"] == 1


def test_the_overlap_ends_by_itself_and_with_it_the_old_keys_connections(tmp_path):
    with TradingVenue(tmp_path) as venue:
        client, old = venue.client("a"), venue.key("a")
        is_admin = steal_secret(venue, tmp_path / "copy")
        venue.run("secret", "change", "--overlap", "1s")
        new = venue.json("key", "a")
        eventually(lambda: venue.json("secret", "status")["previous"] is None)
        assert works(venue, new) and not works(venue, old) and not is_admin(venue)
        assert client.closure()[1] == "the key was revoked"
    ops = [(row["op"], row["key"]) for row in export(venue.data, "operations") if "secret" in row["op"]]
    assert ops == [("change_secret", "root"), ("retire_secret", None)] and reconcile(venue.data)["agrees"]


def test_with_no_overlap_an_admin_that_is_logged_in_by_the_old_secret_is_thrown_out(tmp_path):
    with TradingVenue(tmp_path) as venue:
        (tmp_path / "copy").mkdir()
        shutil.copy(venue.data / "secret", tmp_path / "copy")
        command = [PITSIDE, "send", "-", "--data", tmp_path / "copy", "--url", venue.url]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, text=True, **pipes) as session:
            print(json.dumps(order_line("a", "before", "buy", 1, 1)), file=session.stdin, flush=True)
            assert "accepted" in session.stdout.readline()
            venue.run("secret", "change", "--overlap", "0s", "--why", "a leak")
            session.communicate(json.dumps(order_line("a", "after", "buy", 1, 1)) + "\n", timeout=60)
        assert session.returncode == 1
        assert [order["id"] for order in venue.json("admin", "orders")["orders"]] == ["before"]


def test_a_backup_made_in_the_overlap_has_both_and_a_replaced_secret_neither(tmp_path):
    with TradingVenue(tmp_path / "venue") as venue:
        old = venue.key("a")
        venue.run("secret", "change", "--overlap", "1h")
        new = venue.json("key", "a")
        assert [bool(key.get("retires")) for key in venue.json("key", "--list")["keys"]].count(True) == 1
        restored = TradingVenue(tmp_path / "restored")
        venue.run("backup", restored.data)
    assert (restored.data / "secrets").stat().st_mode & 0o777 == 0o600
    with restored:
        assert works(restored, old) and works(restored, new)
    restored.run("secret", "replace")
    with restored:
        assert not works(restored, old) and not works(restored, new) and works(restored, restored.json("key", "a"))


def test_a_bad_change_of_the_secret_is_refused(tmp_path):
    with TradingVenue(tmp_path) as venue:
        for flags, said in [([], "overlap"), (["--overlap", "7"], "overlap: "), (["--overlap", "366d"], "365d")]:
            assert said in venue.run("secret", "change", *flags, status=2).stderr
        assert "only one master secret works" in venue.run("secret", "retire", status=1).stderr
        venue.run("secret", "change", "--overlap", "1h")
        assert "Retire the earlier one" in venue.run("secret", "change", "--overlap", "1h", status=1).stderr
    (venue.data / "secrets").write_text("pitside-secrets-1\n0 nonsense\n")
    assert "secrets: line 2" in pitside("serve", "--data", venue.data, "--listen", "127.0.0.1:0", status=2).stderr
