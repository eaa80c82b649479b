"""What clients see when nodes die, freeze or restart."""

import pytest
from support.cluster import Cluster
from support.flow import Flow
from support.native import BUY, SELL
from support.trading import FUNDS, eventually


def test_each_node_says_its_role_and_takes_orders(cluster):
    for name, role in [("n1", "primary"), ("n2", "backup"), ("n3", "backup"), ("f1", "follower")]:
        node = cluster[name]
        eventually(lambda node=node: sorted(node.json("status")["in_sync"]) == ["n1", "n2", "n3"])
        assert node.json("status")["role"] == role
        assert node.metric(f'pitside_role{{role="{role}"}}') == 1
        assert node.metric("pitside_epoch") == cluster.view()["epoch"]
        assert node.client("a").order(name, BUY, 10, 1).reason == 0
    assert all(node.open_ids() == ["n1", "n2", "n3", "f1"] for node in cluster.nodes.values())
    eventually(lambda: 'pitside_cluster_lag_commands{node="n2"} 0' in cluster["n1"].http("/metrics")[1])
    assert ["role", "backup"] in map(str.split, cluster["n2"].run("status").stdout.splitlines())


@pytest.mark.parametrize("failure", ["kill", "pause"])
def test_a_client_of_a_surviving_node_sees_only_a_pause(cluster, failure):
    watcher = cluster["f1"].client("c")
    watcher.query("Subscribe", market=1, trades=1, depth=1)
    old = cluster.primary()
    with Flow(cluster["f1"]) as flow:
        getattr(old, failure)()
        flow.advance()
        assert cluster.primary() is not old
        old.wake() if failure == "pause" else old.start()
        cluster.settle()
        flow.advance()

    events = watcher.take_events()
    trades, updates = (
        [event.number for event in events if event.kind == kind] for kind in ("PublicTrade", "BookUpdate")
    )
    assert trades == list(range(1, flow.sent + 1))
    assert updates == list(range(updates[0], updates[0] + 2 * flow.sent))


def test_a_woken_primary_answers_nothing_from_its_old_state(cluster):
    old = cluster.primary()
    stale = old.client("a")
    old.pause()
    cluster["f1"].client("a").order("meanwhile", BUY, 10, 1)
    stale.write(stale.numbered("PlaceOrder", market=1, id="late", side=BUY, price=10, qty=1))
    old.wake()
    cluster.settle()
    assert old.json("status")["role"] == "backup"
    for node in (old, cluster.primary()):
        assert node.open_ids() in (["meanwhile"], ["meanwhile", "late"])


def test_a_client_of_the_dead_node_goes_to_another_of_its_list(cluster):
    old = cluster.primary()
    with Flow(old, *cluster.backups()) as flow:
        old.kill()
        flow.advance()
    # And so does one that starts only now.
    remote = ["--url", cluster.urls, "--token", flow.token]
    assert "BID" in old.run("watch", "XUSD", "--once", *remote).stdout.upper()
    assert old.json("load", "--seconds", "0.1", "--rate", 100, "--resting", 10, *remote)["answered"] == 10
    assert old.json("status", *remote)["role"] != "follower"


def test_a_session_resumes_elsewhere_with_the_events_that_it_missed(cluster):
    old = cluster.primary()
    client = old.client("a")
    first = client.order("m", SELL, 100, 5)
    seen = client.take_events()[-1].account_seq
    old.kill()
    cluster["f1"].client("b").order("t", BUY, 100, 5)

    resumed = cluster["n3"].client("a", session=client.welcome.session, events_after=seen)
    assert (resumed.welcome.last_request, resumed.welcome.events_lost) == (1, 0)
    assert [event.kind for event in resumed.take_events()] == ["Trade", "Closed"]
    resumed.last_request = 0
    again = resumed.order("m", SELL, 100, 5)
    assert (again.order, again.repeated) == (first.order, 1)


@pytest.mark.parametrize("name", ["n1", "f1"])
def test_cancel_on_disconnect_fires_for_the_sessions_of_a_dead_node_alone(tmp_path, etcd, name):
    with Cluster(tmp_path, etcd=etcd, followers=1, config='cluster.adrift_timeout = "1500ms"') as cluster:
        cluster[name].client("a", cancel_on_disconnect=1).order("goes", BUY, 10, 1)
        survivor = cluster["n3"].client("a", cancel_on_disconnect=1)
        survivor.order("stays", BUY, 10, 1)
        cluster[name].kill()
        eventually(lambda: [order.id for order in survivor.query("GetOrders")] == ["stays"])


def test_a_rolling_restart_hands_over_and_loses_nothing(cluster):
    with Flow(cluster["f1"]) as flow:
        for name in cluster.names:
            cluster[name].stop()
            assert cluster.view()["primary"] != name
            flow.advance()
            cluster.start()


def test_a_cluster_that_is_killed_whole_comes_back_by_itself(cluster):
    with Flow(*cluster.nodes.values()) as flow:
        cluster.kill()
        cluster.start()
        flow.advance()
    eventually(lambda: len({node.json("status")["hash"] for node in cluster.nodes.values()}) == 1)


def test_a_node_that_is_cut_off_says_so_and_stops_its_market_data(tmp_path, etcd):
    with Cluster(tmp_path, etcd=etcd, nodes=1, followers=1, config='cluster.adrift_timeout = "1500ms"') as cluster:
        watcher = cluster["f1"].client("a")
        watcher.query("Subscribe", market=1, depth=1)
        cluster["n1"].pause()
        eventually(lambda: not cluster["f1"].ready())
        assert cluster["f1"].http("/healthz")[0] == 200
        assert watcher.closure()[0] == 4007

        cluster["n1"].wake()
        cluster.settle()
        assert [balance.free for balance in cluster["f1"].client("a").query("GetBalances")] == [FUNDS, FUNDS]


def test_at_the_minimum_commits_wait_until_a_node_is_back(cluster):
    client = cluster["n1"].client("a")
    cluster["n3"].kill()
    client.order("with two", BUY, 10, 1)
    cluster["n2"].kill()
    client.write(client.numbered("PlaceOrder", market=1, id="alone", side=BUY, price=10, qty=1))
    eventually(lambda: not cluster["n1"].ready())
    assert cluster.view()["in_sync"] == ["n1", "n2"]
    assert cluster["n1"].metric("pitside_open_orders") == 0

    cluster["n3"].start()
    cluster.settle()
    assert cluster["n3"].client("a").order("again", BUY, 10, 1).reason == 0
