import os
import secrets

import pytest
from support.containers import Network, StandIn
from support.image import BuiltImage
from support.kubernetes import Pods, admitted, api_server, passes
from support.paths import PITSIDE, ROOT
from support.programs import run
from support.trading import eventually


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """With the program that is built already in place of the Containerfile's first stage."""
    folder = tmp_path_factory.mktemp("image")
    run(ROOT / "deploy/image/gather.sh", PITSIDE, folder / "stage/image")
    return BuiltImage(folder, f"--build-context=build={folder}/stage")


@pytest.fixture(scope="session")
def image_of(image):
    return lambda name: image if name.startswith("pitside") else StandIn(name.rpartition("/")[2].partition(":")[0])


@pytest.fixture(scope="session")
def with_history():
    """Only the long form starts Kafka and PostgreSQL. The venue must trade without them."""
    if os.environ.get("PITSIDE_LONG"):
        run(ROOT / "scripts/local_kafka.sh", "--install")
    return bool(os.environ.get("PITSIDE_LONG"))


@pytest.fixture(scope="session")
def manifests(tmp_path_factory):
    """The objects of each kustomization, admitted to a namespace of the strictest pod security standard."""
    with api_server(tmp_path_factory.mktemp("kubernetes")) as kubectl:
        run(*kubectl, "create", "namespace", "pitside")
        run(*kubectl, "label", "namespace", "pitside", "pod-security.kubernetes.io/warn=restricted")
        return {name: admitted(kubectl, ROOT / "deploy/kubernetes" / name) for name in ["venue", "development"]}


@pytest.fixture(scope="session")
def pods(tmp_path_factory, manifests, image_of, with_history):
    """The development overlay, with every node ready."""
    secret = {"cluster-secret": secrets.token_hex(), "postgres-password": secrets.token_hex()}
    with Network(tmp_path_factory.mktemp("pods")) as network:
        pods = Pods(network, manifests["development"], secret, image_of)
        for name in ["etcd-0", *(["kafka-0", "postgres-0"] if with_history else [])]:
            pods[name].start()
        eventually(lambda: pods["etcd-0"].get(2379, "/health"), seconds=60)
        ours = sorted(
            (each for each in pods.containers.values() if each.component), key=lambda c: c.component != "init"
        )
        for container in (each for each in ours if each.runs_once):
            container.complete()
        for container in (each for each in ours if not each.runs_once):
            container.start()
        pods.nodes = [each for each in ours if "startupProbe" in each.spec]
        for node in pods.nodes:
            eventually(lambda node=node: passes(node, "readinessProbe"), seconds=120)
        yield pods
