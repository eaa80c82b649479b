"""The manifests: admitted by a real API server, then run with their own arguments, variables, volumes and probes."""

import json

import pytest
from support.kubernetes import passes, selects
from support.paths import PITSIDE
from support.programs import run
from support.trading import eventually
from support.venue import Venue, to_script

ORDER = {"op": "order", "market": "BTCUSD", "price": "100", "qty": "1"}


def of_kind(objects, *kinds):
    return {each["metadata"]["name"]: each["spec"] for each in objects if each["kind"] in kinds}


def test_each_shard_is_spread_and_guarded_on_its_own(manifests):
    objects = manifests["venue"]
    workloads = of_kind(objects, "StatefulSet", "Deployment", "Job")

    def selected(selector):
        return [name for name, spec in workloads.items() if selects(selector, spec["template"]["metadata"]["labels"])]

    for name, spec in of_kind(objects, "StatefulSet").items():
        assert selected(of_kind(objects, "Service")[spec["serviceName"]]["selector"]) == [name]
        assert selected(of_kind(objects, "PodDisruptionBudget")[name]["selector"]["matchLabels"]) == [name]
        ((rule,),) = spec["template"]["spec"]["affinity"]["podAntiAffinity"].values()
        assert selected(rule.get("podAffinityTerm", rule)["labelSelector"]["matchLabels"]) == [name]
        assert spec["podManagementPolicy"] == "Parallel"


def test_our_containers_run_this_release_with_no_cpu_limit(manifests):
    for objects in manifests.values():
        for name, spec in of_kind(objects, "StatefulSet", "Deployment", "Job").items():
            pod = spec["template"]["spec"] if name.startswith("pitside") else {}
            for container in pod.get("containers", []) + pod.get("initContainers", []):
                assert container["image"] == run(PITSIDE, "--version").strip().replace(" ", ":")
                assert "cpu" not in container["resources"].get("limits", {})


def test_a_front_awaits_each_of_its_shards(manifests):
    pod = of_kind(manifests["venue"], "StatefulSet")["pitside-front"]["template"]["spec"]
    awaited = [container["args"][-1].removeprefix("--cluster=") for container in pod["initContainers"]]
    assert len(awaited) == len(of_kind(manifests["venue"], "Job"))
    assert f"--shards={','.join(awaited)}" in pod["containers"][0]["args"]


def test_the_probes_pass(pods):
    assert len(pods.nodes) == 8
    assert all(passes(node, "startupProbe") and passes(node, "livenessProbe") for node in pods.nodes)
    assert passes(pods["pitside-sink"], "livenessProbe")


def view_of_shard_0(pods):
    return json.loads(pods["pitside-init-0"].exec("pitside", "cluster", "status", "--cluster=shard-0", "--json"))


def test_the_init_job_can_run_again(pods):
    before = view_of_shard_0(pods)["cluster_id"]
    pods["pitside-init-0"].complete()
    assert view_of_shard_0(pods)["cluster_id"] == before


def test_an_order_outlives_an_update_of_every_member(pods):
    front, members = pods["pitside-front-0"], [pods[f"pitside-shard-0-{number}"] for number in range(3)]
    sell = ORDER | {"account": "seller", "id": "before", "side": "sell"}
    assert "accepted" in front.exec("pitside", "send", "-", stdin=to_script([sell]))

    for member in reversed(members):
        eventually(lambda: len(view_of_shard_0(pods)["in_sync"]) == 3, seconds=60)
        member.stop()
        member.start()
        eventually(lambda member=member: passes(member, "readinessProbe"), seconds=60)

    buy = ORDER | {"account": "buyer", "id": "after", "side": "buy"}
    assert '"trade"' in members[0].exec("pitside", "send", "-", stdin=to_script([buy]))


def test_the_public_port_has_no_admin_route(pods):
    front = pods["pitside-front-1"]
    assert "BTCUSD" in front.get(8080, "/api/v3/exchangeInfo")
    assert front.get(8080, "/metrics") is None


def test_the_base_makes_up_no_funds(manifests, tmp_path, monkeypatch):
    (settings,) = [each["data"] for each in manifests["venue"] if each["kind"] == "ConfigMap"]
    monkeypatch.setenv("PITSIDE_SETUP", settings["PITSIDE_SETUP"])
    with Venue(tmp_path) as venue:
        assert venue.json("admin", "balances")["total"] == 0


@pytest.mark.long
def test_history_reaches_postgresql_and_the_sidecar_agrees(pods):
    eventually(lambda: passes(pods["pitside-sink"], "readinessProbe"), seconds=200)
    sidecar = pods["pitside-shard-0-1.reconcile"]

    def agrees_afresh():
        sidecar.stop()
        sidecar.start()
        page = eventually(lambda: "pitside_reconcile_agrees" in (text := sidecar.get(9464, "/metrics") or "") and text)
        return "\npitside_reconcile_agrees 1\n" in page and "\npitside_reconcile_unstored_commands 0\n" in page

    eventually(agrees_afresh, seconds=120)
