import pytest
from support.cluster import Cluster
from support.etcd import Etcd


@pytest.fixture(scope="session")
def etcd(tmp_path_factory):
    """Shared by the tests that do it no harm."""
    with Etcd(tmp_path_factory.mktemp("shared") / "etcd") as started:
        yield started


@pytest.fixture
def cluster(tmp_path, etcd):
    with Cluster(tmp_path, etcd=etcd, followers=1) as started:
        yield started
